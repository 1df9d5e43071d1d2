find_package(zstd REQUIRED GLOBAL)
# Their headers lie beside those of zstd. blosc has no CMake package, and ITK has its own say in that of HDF5.
foreach(library IN ITEMS blosc hdf5 zip)
    find_library(LIMN_${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(limn_io PRIVATE ${LIMN_${library}_LIBRARY})
endforeach()
target_link_libraries(limn_io PRIVATE limn_flush_to_disk zstd::libzstd_shared)

target_sources(limn_io PRIVATE
    arrays/array_formats.cpp arrays/array_paths.cpp arrays/atomic_folder.cpp
    arrays/array_reader.cpp arrays/attributes.cpp arrays/chunk_codecs.cpp arrays/consolidated_metadata.cpp
    arrays/chunk_stream.cpp arrays/coarser_levels.cpp arrays/hdf5_array.cpp arrays/hdf5_search.cpp
    arrays/hdf5_writer.cpp arrays/npy_file.cpp arrays/npy_header.cpp arrays/npz_file.cpp arrays/number_type.cpp
    arrays/ome_image.cpp arrays/ome_plan.cpp arrays/ome_writer.cpp arrays/shard_index.cpp arrays/stored_array.cpp
    arrays/zarr_array.cpp arrays/zarr_node.cpp arrays/zarr_search.cpp)
