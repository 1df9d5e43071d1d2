#include "core/compute/blur.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace limn {
namespace {

/// The blur of one line.
class Line {
public:
    Line(std::int64_t length, double sigma) : length_(length), totals_(length) {
        std::vector<float> half = gaussian(length, sigma);
        std::erase(half, 0.0F);
        radius_ = std::ssize(half) - 1;
        weights_.assign(half.rbegin(), half.rend() - 1);
        weights_.insert(weights_.end(), half.begin(), half.end());
        for (std::int64_t to = 0; to < length; ++to) {
            for (std::int64_t from = first(to); from < end(to); ++from)
                totals_[to] += weights_[radius_ + to - from];
        }
    }

    /// The places that one reaches.
    std::int64_t first(std::int64_t at) const { return std::max<std::int64_t>(at - radius_, 0); }
    std::int64_t end(std::int64_t at) const { return std::min(at + radius_ + 1, length_); }
    float share(std::int64_t to, std::int64_t from) const {
        return weights_[radius_ + to - from] / totals_[to];
    }

private:
    std::int64_t length_, radius_ = 0;
    std::vector<float> weights_, totals_;
};

bool isEmpty(const float* row, std::int64_t length) {
    int filled = 0;
    for (std::int64_t x = 0; x < length; ++x) filled += row[x] > 0 ? 1 : 0;
    return filled == 0;
}

void spreadAlong(const Line& line, const float* row, std::int64_t length, float* sums) {
    for (std::int64_t from = 0; from < length; ++from) {
        const float value = row[from];
        if (value == 0) continue;
        for (std::int64_t to = line.first(from), end = line.end(from); to < end; ++to)
            sums[to] += line.share(to, from) * value;
    }
}

/// Onto the rows that lie `stride` apart. `sums` is the row's own.
void spreadAcross(const Line& line, const float* row, std::int64_t length, std::int64_t from,
                  std::int64_t stride, float* sums) {
    constexpr float kNegligible = 1e-4F;
    for (std::int64_t to = line.first(from); to < line.end(from); ++to) {
        const float share = line.share(to, from);
        if (share < kNegligible) continue;
        float* const target = sums + (to - from) * stride;
        for (std::int64_t x = 0; x < length; ++x) target[x] += share * row[x];
    }
}

}  // namespace

std::vector<float> gaussian(std::int64_t length, double sigma) {
    std::vector<float> weights(length);
    for (std::int64_t d = 0; d < length; ++d) {
        const double weight = std::exp(-static_cast<double>(d * d) / (2 * sigma * sigma));
        weights[d] = weight < 1e-12 ? 0 : static_cast<float>(weight);  // subnormal numbers are slow
    }
    return weights;
}

std::vector<float> blurShares(int length, double sigma) {
    const Line line(length, sigma);
    std::vector<float> shares(std::int64_t{length} * length);
    for (std::int64_t to = 0; to < length; ++to) {
        for (std::int64_t from = line.first(to); from < line.end(to); ++from)
            shares[to * length + from] = line.share(to, from);
    }
    return shares;
}

std::vector<float> blurred(std::vector<float> cells, const Size3& size, const std::array<double, 3>& sigma,
                           const std::stop_token& stop) {
    constexpr std::int64_t kCellsPerThread = 1 << 19;
    std::vector<float> sums;
    for (int axis = 0; axis < 3 && !cells.empty(); ++axis) {
        const Line line(size[axis], sigma[axis]);
        // Each thread takes planes that nothing spreads out of.
        const int outer = axis == 2 ? 1 : 2, inner = 3 - outer;
        sums.assign(cells.size(), 0);
        parallelFor(size[outer], 1 + kCellsPerThread / (size.x * size[inner]),
                    [&](std::int64_t begin, std::int64_t end) {
                        for (Index3 at; (at[outer] = begin++) < end;) {
                            throwIfStopped(stop);
                            for (at[inner] = 0; at[inner] < size[inner]; ++at[inner]) {
                                const std::int64_t row = size.offsetOf(at);
                                if (isEmpty(&cells[row], size.x)) continue;
                                axis == 0 ? spreadAlong(line, &cells[row], size.x, &sums[row])
                                          : spreadAcross(line, &cells[row], size.x, at[axis],
                                                         axis == 1 ? size.x : size.x * size.y, &sums[row]);
                            }
                        }
                    });
        std::swap(cells, sums);
    }
    return cells;
}

}  // namespace limn
