limn_library(network
    SOURCES built_in_tensors.cpp cell_grid.cpp closeness.cpp intensity_model.cpp loaded_layers.cpp network.cpp
            network_stage.cpp tensors.cpp
    PUBLIC limn_refine_inputs
    PRIVATE limn_json)

set(weights "${PROJECT_SOURCE_DIR}/resources/network")
set_source_files_properties(built_in_tensors.cpp PROPERTIES
    COMPILE_DEFINITIONS "LIMN_WEIGHTS=\"${weights}\""
    OBJECT_DEPENDS "${weights}/broad.safetensors;${weights}/ring.safetensors")
