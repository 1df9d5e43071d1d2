# Apart from the rest, so that its users need not link ITK.
limn_library(atomic_file SOURCES atomic_file.cpp PUBLIC limn_base PRIVATE limn_flush_to_disk)

limn_library(io SOURCES study.cpp PUBLIC limn_atomic_file limn_volume)
