limn_library(volume
    SOURCES blocks.cpp brick_table.cpp chunk_cache.cpp class_scores.cpp field.cpp geometry.cpp image.cpp label_colours.cpp label_layers.cpp label_set.cpp
            label_volume.cpp objects.cpp overlap.cpp room.cpp score_channels.cpp stack.cpp transform.cpp value_sample.cpp
            voxel_source.cpp
    PUBLIC limn_base
    PRIVATE limn_host_memory)
if(NOT LIMN_SANITIZE)
    set_source_files_properties(field.cpp label_volume.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
