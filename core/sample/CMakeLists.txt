limn_library(sample SOURCES sample_heart.cpp sample_study.cpp PUBLIC limn_volume)
