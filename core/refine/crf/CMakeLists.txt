limn_library(crf
    SOURCES crf_solver.cpp label_logits.cpp network_ranking.cpp rough.cpp scores_ranking.cpp tiling.cpp
    PUBLIC limn_refine_inputs)
