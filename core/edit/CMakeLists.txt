limn_library(edit
    SOURCES brush.cpp case_refiner.cpp checked_slices.cpp contour.cpp crossing.cpp cut.cpp document.cpp
            document_frames.cpp document_images.cpp document_labels.cpp edge_finder.cpp enclosure.cpp fences.cpp
            fill_between_slices.cpp finishing.cpp finishing_rules.cpp flat_area.cpp flood.cpp growing.cpp
            history.cpp ink.cpp label_algebra.cpp lasso.cpp layering.cpp live_refinement.cpp object_edits.cpp
            parts.cpp prompts.cpp proposal.cpp shape.cpp slice_copy.cpp slice_plane.cpp takeover.cpp threshold.cpp
            uncertainty.cpp work.cpp
    PUBLIC limn_volume limn_compute limn_refine)
