limn_library(flush_to_disk SOURCES flush_to_disk.cpp)
limn_library(host_memory SOURCES host_memory.cpp)
limn_library(shared_library SOURCES shared_library.cpp PRIVATE ${CMAKE_DL_LIBS})
