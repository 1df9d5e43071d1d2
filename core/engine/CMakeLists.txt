limn_library(engine SOURCES labelling.cpp memory_hold.cpp proportions.cpp PUBLIC limn_edit)
