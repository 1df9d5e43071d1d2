# Their loops over cells are worth vectorising.
if(NOT LIMN_SANITIZE)
    add_compile_options(-O3 -fno-math-errno -fno-trapping-math)
endif()

limn_library(learn
    SOURCES box_cutter.cpp case_grid.cpp clean_up.cpp cores.cpp field.cpp intensities.cpp model.cpp model_file.cpp
            outputs.cpp predictor.cpp proposal.cpp working_case.cpp
    PUBLIC limn_network
    PRIVATE limn_atomic_file limn_edit limn_json zlib-ng::zlib)

add_subdirectory(training)
