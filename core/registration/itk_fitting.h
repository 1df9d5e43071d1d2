#pragma once

#include "core/base/progress.h"
#include "core/volume/image.h"
#include "core/volume/transform.h"

// ITK's optimisers on Mattes' mutual information, for two images from levelOf(). Calls throw Cancelled, and
// give nothing if the images lose their overlap.

namespace limn {

struct Fitting {
    const Image &moving, &fixed;
    int samples = 0;
};

enum class Freedom : bool { Rigid, Affine };

/// The first step is so many cells long.
std::optional<Affine> fitAffine(const Fitting& fitting, const Affine& start, Freedom freedom,
                                double firstStep, const Progress& progress);

/// The B-spline that comes before `affine`. The fittings go from coarse to fine, and cover one box.
std::optional<Warp> fitWarp(std::span<const Fitting> fittings, const Affine& affine,
                            const Progress& progress);

}  // namespace limn
