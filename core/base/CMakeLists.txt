find_package(TBB REQUIRED GLOBAL)
# Other packages ask for this later, which would change every flag, and rebuild everything, at the second configure.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED GLOBAL)

limn_library(base SOURCES byte_size.cpp job.cpp parallel.cpp tasks.cpp PUBLIC Threads::Threads PRIVATE TBB::tbb)
if(LIMN_SANITIZE STREQUAL "thread")
    # ThreadSanitizer cannot see TBB's synchronisation, and would report races inside it.
    target_compile_definitions(limn_base PRIVATE LIMN_PLAIN_THREADS)
endif()
