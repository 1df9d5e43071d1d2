limn_library(flush_to_disk SOURCES flush_to_disk.cpp)
