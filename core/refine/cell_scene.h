#pragma once

#include <array>

#include "core/kernels/features.h"
#include "core/refine/cell_grid.h"

namespace limn {

/// How the marked structure's intensities differ from the rest's.
struct IntensityModel {
    Contrast contrast;
    float linearScale = 1;
    std::array<float, Contrast::kBins> logLikelihoodRatio{};
};

/// What the network is shown of one box. The fields mean what they do in the Features kernel.
struct CellScene {
    CellGrid grid;
    std::vector<float> image;
    std::vector<std::int8_t> marks;
    std::vector<float> belief;
    bool beliefIsPrior = false;

    // Set by summarise().
    IntensityModel intensities;
    std::vector<float> wideFields;
    /// 1 close to inside marks and -1 close to outside ones: the ring network's guess. Empty if there is a
    /// belief.
    std::vector<float> closeness;

    /// Works out the statistics that the features need, from the fields above them.
    void summarise();
    /// The model of the structure that the marks and this belief, which may be empty, outline.
    IntensityModel modelFor(std::span<const float> believed) const;
};

}  // namespace limn
