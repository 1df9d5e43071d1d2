# Their loops over cells are worth vectorising.
if(NOT LIMN_SANITIZE)
    add_compile_options(-O3 -fno-math-errno -fno-trapping-math)
endif()

limn_library(motion SOURCES carry.cpp clearest_image.cpp flow.cpp match.cpp smoothing.cpp vote.cpp PUBLIC limn_edit)
