limn_library(search
    SOURCES answer.cpp cell_shape.cpp corrections.cpp detail.cpp edge_opinion.cpp estimate.cpp
            find_from_proposal.cpp find_object.cpp find_repair.cpp framing.cpp nearness.cpp proposed_part.cpp
            search.cpp settle.cpp size_search.cpp
    PUBLIC limn_crf limn_network)
