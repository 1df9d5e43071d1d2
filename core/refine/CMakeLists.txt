# Their loops over cells are worth vectorising.
add_compile_options(-O3 -fno-math-errno -fno-trapping-math)

add_subdirectory(inputs)
add_subdirectory(network)
add_subdirectory(crf)
add_subdirectory(search)

limn_library(refine
    SOURCES likeness.cpp proposal_revision.cpp refinement.cpp refiner.cpp
    PUBLIC limn_compute limn_volume limn_refine_inputs
    PRIVATE limn_search)
