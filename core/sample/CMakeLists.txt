limn_library(sample SOURCES sample_study.cpp PUBLIC limn_volume)
