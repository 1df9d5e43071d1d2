#include "core/refine/blur.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace limn {

std::vector<float> gaussian(std::int64_t length, double sigma) {
    std::vector<float> weights(length);
    for (std::int64_t d = 0; d < length; ++d) {
        const double weight = std::exp(-static_cast<double>(d * d) / (2 * sigma * sigma));
        weights[d] = weight < 1e-12 ? 0 : static_cast<float>(weight);  // subnormal numbers are slow
    }
    return weights;
}

void blurCubes(std::vector<float>& cubes, std::int64_t edge, double sigma) {
    const auto radius = std::min<std::int64_t>(std::llround(4 * sigma), edge - 1);
    const std::vector<float> weights = gaussian(edge, sigma);
    const auto reach = [&](std::int64_t from) {
        return std::views::iota(std::max<std::int64_t>(from - radius, 0), std::min(from + radius + 1, edge));
    };
    std::vector<float> shares(edge * edge);  // [from][to]
    for (std::int64_t to = 0; to < edge; ++to) {
        float total = 0;
        for (const std::int64_t from : reach(to)) total += weights[std::abs(to - from)];
        for (const std::int64_t from : reach(to))
            shares[from * edge + to] = weights[std::abs(to - from)] / total;
    }

    const std::int64_t rows = std::ssize(cubes) / edge;
    std::vector<float> next(cubes.size());
    std::vector<bool> filled(rows), nextFilled(rows);
    const auto add = [&](std::int64_t row, const float* values, float share) {
        float* out = &next[row * edge];
        for (std::int64_t x = 0; x < edge; ++x) out[x] += share * values[x];
        nextFilled[row] = true;
    };
    const auto advance = [&] {
        for (std::int64_t row = 0; row < rows; ++row) {
            if (filled[row]) std::fill_n(&cubes[row * edge], edge, 0.0F);
        }
        cubes.swap(next);
        filled = std::exchange(nextFilled, std::vector<bool>(rows));
    };
    for (std::int64_t row = 0; row < rows; ++row) {
        const float* values = &cubes[row * edge];
        int nonZero = 0;
        for (std::int64_t x = 0; x < edge; ++x) nonZero += values[x] != 0 ? 1 : 0;
        filled[row] = nonZero > 0;
        for (std::int64_t x = 0; x < edge && nonZero > 0; ++x) {
            if (values[x] != 0) add(row, &shares[x * edge], values[x]);
        }
    }
    advance();
    for (const std::int64_t stride : {std::int64_t{1}, edge}) {
        for (std::int64_t row = 0; row < rows; ++row) {
            if (!filled[row]) continue;
            const std::int64_t from = row / stride % edge;
            for (const std::int64_t to : reach(from))
                add(row + (to - from) * stride, &cubes[row * edge], shares[from * edge + to]);
        }
        advance();
    }
}

}  // namespace limn
