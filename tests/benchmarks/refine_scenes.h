#pragma once

#include <array>

#include "tests/support/phantom.h"

// The generated studies that the refinement benchmarks share.

namespace limn::test {

/// An abdomen at 0.8 x 0.8 x 1.5 mm. The first organ is liver-sized: 1.6 litres, or 1.7 million voxels.
inline constexpr std::array<Blob, 5> kOrgans{{{{185, 240, 170}, {115, 92, 38}, 110, 1},
                                              {{385, 290, 175}, {45, 55, 28}, 140, 2},
                                              {{170, 330, 95}, {35, 40, 36}, 190, 3},
                                              {{345, 335, 100}, {35, 40, 36}, 190, 4},
                                              {{320, 180, 160}, {30, 45, 40}, 60, 5}}};
inline constexpr Size3 kAbdomen{512, 512, 300};

inline std::shared_ptr<const Image> abdomen(const Size3& size) {
    return imageOf<std::int16_t>(Geometry::aligned(size, {0.8, 0.8, 1.5}), {kOrgans.begin(), kOrgans.end()},
                                 35);
}

/// For each of the first organs: a cross inside it, and a ring round it on the same slice.
inline RefineRequest firstStrokes(const std::shared_ptr<const Image>& image, std::size_t organs) {
    const std::vector<Blob> marked(kOrgans.begin(), kOrgans.begin() + static_cast<std::ptrdiff_t>(organs));
    RefineRequest request = requestFor(image, marked);
    for (const Blob& organ : marked) {
        Box slice = organ.box(1.3);
        slice.low.z = std::llround(organ.centre.z);
        slice.high.z = slice.low.z + 1;
        paint(request.scribbles, slice, kBackgroundStroke, [&](const Index3& at) {
            return organ.holds(at, 1.25) && !organ.holds(at, 1.21) &&
                   std::ranges::none_of(kOrgans, [&](const Blob& other) { return other.holds(at); });
        });
    }
    return request;
}

}  // namespace limn::test
