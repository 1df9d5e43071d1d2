limn_library(search
    SOURCES anchor.cpp cell_shape.cpp detail.cpp find_object.cpp find_repair.cpp first_answer.cpp
            framing.cpp ladder.cpp look.cpp search.cpp settle.cpp
    PUBLIC limn_crf limn_network)
