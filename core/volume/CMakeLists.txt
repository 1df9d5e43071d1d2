limn_library(volume
    SOURCES class_scores.cpp geometry.cpp image.cpp label_layers.cpp label_set.cpp label_volume.cpp objects.cpp overlap.cpp
            score_channels.cpp
    PUBLIC limn_base)
