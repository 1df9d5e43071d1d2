limn_library(crf
    SOURCES crf_solver.cpp evidence.cpp evidence_contest.cpp rough.cpp scores_contest.cpp tiling.cpp
    PUBLIC limn_refine_inputs)
