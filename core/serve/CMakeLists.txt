# Apart from the rest, which needs the readers, so that ThreadSanitizer covers it.
limn_library(clients SOURCES client.cpp clients.cpp turns.cpp PUBLIC limn_engine PRIVATE limn_free_memory)
if(LIMN_COMPUTE_ONLY)
    return()
endif()

find_package(VTK REQUIRED COMPONENTS vtksys)
# Its CMake package would bring TLS, and inflate request bodies before their sizes can be checked.
find_path(LIMN_HTTPLIB_FOLDER httplib.h REQUIRED)
find_library(LIMN_BLOSC2_LIBRARY blosc2 REQUIRED)

limn_library(serve
    SOURCES access.cpp fields.cpp gzip_voxels.cpp http_server.cpp itk_snap.cpp nninteractive.cpp packed_array.cpp
            server.cpp voxel_stream.cpp
    PUBLIC limn_clients limn_io
    PRIVATE limn_json limn_addresses ${LIMN_BLOSC2_LIBRARY} VTK::vtksys zlib-ng::zlib)
target_include_directories(limn_serve SYSTEM PUBLIC ${LIMN_HTTPLIB_FOLDER})
target_compile_definitions(limn_serve PUBLIC CPPHTTPLIB_LISTEN_BACKLOG=128 PRIVATE LIMN_VERSION="${PROJECT_VERSION}")
# Only this loops over voxels, and -O2 leaves such loops unvectorised. The rest compiles much sooner with -O1.
target_compile_options(limn_serve PRIVATE -O1)
set_source_files_properties(voxel_stream.cpp PROPERTIES COMPILE_OPTIONS -O3)
