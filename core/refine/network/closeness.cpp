#include "core/refine/network/closeness.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/refine/network/intensity_model.h"

namespace limn {
namespace {

/// A blur along one axis of a cube, whose cells lie `stride` apart along it. It skips the lines that are
/// empty.
std::vector<float> blurred(const std::vector<float>& cells, std::int64_t edge, std::int64_t stride,
                           std::span<const float> shares) {
    constexpr float kNegligible = 1e-4F;
    std::vector<float> result(cells.size());
    for (std::int64_t first = 0; first < std::ssize(cells); first += edge) {
        const float* const row = &cells[first];
        int filled = 0;
        for (std::int64_t x = 0; x < edge; ++x) filled += row[x] > 0 ? 1 : 0;
        const std::int64_t from = first / stride % edge;
        for (std::int64_t to = 0; to < edge && filled > 0; ++to) {
            const float share = shares[to * edge + from];
            if (share < kNegligible) continue;
            float* const sums = &result[first + (to - from) * stride];
            for (std::int64_t x = 0; x < edge; ++x) sums[x] += share * row[x];
        }
    }
    return result;
}

std::vector<float> nearness(std::int64_t edge, std::span<const std::int8_t> marks, std::int8_t side,
                            std::span<const float> shares) {
    std::vector<float> cells(marks.size());
    for (auto mark = std::ranges::find(marks, side); mark != marks.end();
         mark = std::find(mark + 1, marks.end(), side)) {
        const std::int64_t cell = mark - marks.begin(), from = cell % edge;
        for (std::int64_t to = 0; to < edge; ++to) cells[cell - from + to] += shares[to * edge + from];
    }
    cells = blurred(blurred(cells, edge, edge, shares), edge, edge * edge, shares);
    for (float& cell : cells) cell = sharedTanh(8 * cell);
    return cells;
}

}  // namespace

std::vector<std::int8_t> closenessOf(int edge, std::span<const std::int8_t> marks, double sigma) {
    const std::vector<float> shares = blurShares(edge, sigma);
    std::array<std::vector<float>, 2> sides;
    parallelEach(2, [&](std::int64_t i) { sides[i] = nearness(edge, marks, i == 0 ? 1 : -1, shares); });
    std::vector<std::int8_t> closeness(marks.size());
    std::ranges::transform(sides[0], sides[1], closeness.begin(), [](float inside, float outside) {
        return static_cast<std::int8_t>(toFixed(Features::kFullBelief * (inside - outside)));
    });
    return closeness;
}

}  // namespace limn
