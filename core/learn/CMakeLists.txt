# Their loops over cells are worth vectorising.
if(NOT LIMN_SANITIZE)
    add_compile_options(-O3 -fno-math-errno -fno-trapping-math)
endif()

limn_library(learn
    SOURCES box_cutter.cpp case_grid.cpp clean_up.cpp cores.cpp decision.cpp edges.cpp intensities.cpp model.cpp
            model_file.cpp messages.cpp outputs.cpp prediction.cpp predictor.cpp working_case.cpp
    PUBLIC limn_edit limn_network
    PRIVATE limn_atomic_file limn_json limn_search zlib-ng::zlib)

add_subdirectory(training)
