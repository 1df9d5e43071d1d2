#include "core/motion/smoothing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/compute/blur.h"

namespace limn {
namespace {

constexpr std::int64_t kCellsPerThread = 1 << 15;

/// The weights by distance, which add up to 1 over both sides. Empty if the blur would change nothing.
std::vector<float> tapsFor(double sigma, std::int64_t length) {
    constexpr double kFaintest = 0.35, kReach = 2.5;
    if (sigma < kFaintest || length == 1) return {};
    std::vector<float> taps = gaussian(std::llround(kReach * sigma) + 1, sigma);
    const float total = 2 * std::reduce(taps.begin(), taps.end()) - taps[0];
    for (float& tap : taps) tap /= total;
    return taps;
}

template <typename Visit>
void forEachRowInParallel(const Size3& size, const Visit& visit) {
    parallelFor(size.y * size.z, kCellsPerThread / size.x + 1, [&](std::int64_t begin, std::int64_t end) {
        std::vector<float> scratch;
        for (std::int64_t row = begin; row < end; ++row)
            visit(Index3{0, row % size.y, row / size.y}, scratch);
    });
}

void blurAlong(int axis, std::span<const float> taps, const Field& from, Field& to) {
    const Size3 size = from.box.size();
    const std::int64_t radius = std::ssize(taps) - 1, width = size.x;
    forEachRowInParallel(size, [&](const Index3& row, std::vector<float>& padded) {
        const float* own = &from.values[size.offsetOf(row)];
        if (axis == 0) {
            padded.assign(radius, own[0]);
            padded.insert(padded.end(), own, own + width);
            padded.insert(padded.end(), radius, own[width - 1]);
        }
        const auto rowAt = [&](std::int64_t distance) -> const float* {
            if (axis == 0) return &padded[radius + distance];
            Index3 other = row;
            other[axis] = std::clamp<std::int64_t>(row[axis] + distance, 0, size[axis] - 1);
            return &from.values[size.offsetOf(other)];
        };
        float* out = &to.values[size.offsetOf(row)];
        const float middle = taps[0];
        for (std::int64_t x = 0; x < width; ++x) out[x] = middle * own[x];
        for (std::int64_t distance = 1; distance <= radius; ++distance) {
            const float *before = rowAt(-distance), *after = rowAt(distance), tap = taps[distance];
            for (std::int64_t x = 0; x < width; ++x) out[x] += tap * (before[x] + after[x]);
        }
    });
}

void blurWithinAlong(int axis, std::span<const float> taps, std::span<const Label> labels, const Field& from,
                     Field& to) {
    const Size3 size = from.box.size();
    const std::int64_t radius = std::ssize(taps) - 1,
                       stride = std::array{std::int64_t{1}, size.x, size.x * size.y}[axis];
    forEachRowInParallel(size, [&](Index3 at, std::vector<float>&) {
        for (std::int64_t cell = size.offsetOf(at); at.x < size.x; ++at.x, ++cell) {
            to.values[cell] = from.values[cell];
            if (labels[cell] == kNoLabel) continue;
            float sum = 0, weight = 0;
            for (std::int64_t distance = -std::min(radius, at[axis]);
                 distance <= std::min(radius, size[axis] - 1 - at[axis]); ++distance) {
                const std::int64_t other = cell + distance * stride;
                const float tap = labels[other] == labels[cell] ? taps[std::abs(distance)] : 0;
                sum += tap * from.values[other];
                weight += tap;
            }
            to.values[cell] = sum / weight;
        }
    });
}

template <typename Pass>
Field alongEachAxis(Field field, const Widths& sigma, const Pass& pass) {
    Field next(field.box);
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<float> taps = tapsFor(sigma[axis], field.box.size()[axis]);
        if (taps.empty()) continue;
        pass(axis, taps, field, next);
        std::swap(field, next);
    }
    return field;
}

}  // namespace

Field smoothed(Field field, const Widths& sigma) {
    return alongEachAxis(std::move(field), sigma, blurAlong);
}

Field smoothedWithin(Field field, std::span<const Label> labels, const Widths& sigma) {
    return alongEachAxis(std::move(field), sigma,
                         [&](int axis, std::span<const float> taps, const Field& from, Field& to) {
                             blurWithinAlong(axis, taps, labels, from, to);
                         });
}

Field regridded(const Field& field, const Size3& size, const Box& part) {
    if (field.box.size() == size) return field.within(part);
    const auto read = [&](const Box& box, std::span<float> out) {
        std::ranges::copy(field.within(box).values, out.begin());
    };
    return Regridding(field.box.size(), size).apply(read, part);
}

}  // namespace limn
