find_package(TBB REQUIRED GLOBAL)
# Other packages ask for this later, which would change every flag, and rebuild everything, at the second configure.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED GLOBAL)

limn_library(base SOURCES byte_size.cpp job.cpp tasks.cpp PUBLIC Threads::Threads PRIVATE TBB::tbb)
# Whatever links these objects takes them in place of parallel.cpp.
add_library(limn_without_tbb OBJECT parallel_without_tbb.cpp)
target_include_directories(limn_without_tbb PRIVATE "${PROJECT_SOURCE_DIR}")
if(LIMN_SANITIZE STREQUAL "thread")
    target_sources(limn_base PRIVATE "$<TARGET_OBJECTS:limn_without_tbb>")
else()
    target_sources(limn_base PRIVATE parallel.cpp)
    set_source_files_properties(parallel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
