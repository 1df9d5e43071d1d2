limn_library(edit
    SOURCES brush.cpp document.cpp doubt.cpp fill_between_slices.cpp finishing.cpp history.cpp ink.cpp
            label_algebra.cpp lasso.cpp live_refinement.cpp prompts.cpp shape.cpp slice_plane.cpp
    PUBLIC limn_volume limn_compute limn_refine)
