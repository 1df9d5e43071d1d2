#include "core/refine/network/closeness.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/compute/blur.h"
#include "core/kernels/features.h"

namespace limn {
namespace {

std::vector<float> nearness(std::int64_t edge, std::span<const std::int8_t> marks, std::int8_t side,
                            double sigma) {
    std::vector<float> cells(marks.size());
    std::ranges::transform(marks, cells.begin(),
                           [side](std::int8_t mark) { return mark == side ? 1.0F : 0.0F; });
    cells = blurred(std::move(cells), {edge, edge, edge}, {sigma, sigma, sigma});
    for (float& cell : cells) cell = sharedTanh(8 * cell);
    return cells;
}

}  // namespace

std::vector<std::int8_t> closenessOf(int edge, std::span<const std::int8_t> marks, double sigma) {
    std::array<std::vector<float>, 2> sides;
    parallelEach(2, [&](std::int64_t i) { sides[i] = nearness(edge, marks, i == 0 ? 1 : -1, sigma); });
    std::vector<std::int8_t> closeness(marks.size());
    std::ranges::transform(sides[0], sides[1], closeness.begin(), [](float inside, float outside) {
        return static_cast<std::int8_t>(toFixed(Features::kFullBelief * (inside - outside)));
    });
    return closeness;
}

}  // namespace limn
