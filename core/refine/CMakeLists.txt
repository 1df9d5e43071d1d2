find_package(nlohmann_json REQUIRED)

limn_library(refine
    SOURCES blur.cpp built_in_tensors.cpp cell_grid.cpp cell_shape.cpp crf_solver.cpp evidence.cpp evidence_contest.cpp
            find_object.cpp find_repair.cpp network.cpp network_stage.cpp refinement.cpp refiner.cpp runs.cpp
            cell_scene.cpp scores_contest.cpp search.cpp work_seen.cpp strokes.cpp tiling.cpp
    PUBLIC limn_compute limn_volume
    PRIVATE "$<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>")
set_source_files_properties(blur.cpp cell_grid.cpp cell_shape.cpp evidence.cpp find_object.cpp find_repair.cpp cell_scene.cpp
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")

set(weights "${PROJECT_SOURCE_DIR}/resources/network")
set_source_files_properties(built_in_tensors.cpp PROPERTIES
    COMPILE_DEFINITIONS "LIMN_WEIGHTS_FOLDER=\"${weights}\""
    OBJECT_DEPENDS "${weights}/broad.safetensors;${weights}/ring.safetensors")
