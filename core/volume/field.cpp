#include "core/volume/field.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace limn {
namespace {

void addScaled(float* to, const float* from, float weight, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) to[i] += weight * from[i];
}

}  // namespace

Field Field::within(const Box& other) const {
    Field moved(other);
    const Box both = box.intersected(other);
    forEachRow(both, [&](const Index3& row) {
        std::copy_n(&values[box.offsetOf(row)], both.size().x, &moved[row]);
    });
    return moved;
}

Box Field::boxAbove(float least) const {
    Box found;
    const auto above = [least](float value) { return value > least; };
    forEachRow(box, [&](const Index3& first) {
        const std::span row(&values[box.offsetOf(first)], box.size().x);
        const auto begin = std::ranges::find_if(row, above);
        if (begin == row.end()) return;
        const auto end = std::find_if(row.rbegin(), row.rend(), above).base();
        found = found.united(
            {first + Index3{begin - row.begin(), 0, 0}, first + Index3{end - row.begin(), 1, 1}});
    });
    return found;
}

double Field::sum() const {
    return std::reduce(values.begin(), values.end(), 0.0);
}

Regridding::Regridding(const Size3& from, const Size3& to) {
    for (int axis = 0; axis < 3; ++axis) {
        const double ratio = static_cast<double>(from[axis]) / static_cast<double>(to[axis]),
                     radius = std::max(1.0, 0.25 + 0.75 * ratio);
        for (std::int64_t i = 0; i < to[axis]; ++i) {
            const double centre = (static_cast<double>(i) + 0.5) * ratio - 0.5;
            Taps taps{std::max<std::int64_t>(0, static_cast<std::int64_t>(std::floor(centre - radius)) + 1)};
            for (std::int64_t j = taps.first; j < from[axis] && static_cast<double>(j) < centre + radius; ++j)
                taps.weights.push_back(
                    static_cast<float>(radius - std::abs(static_cast<double>(j) - centre)));
            const float total = std::reduce(taps.weights.begin(), taps.weights.end());
            for (float& weight : taps.weights) weight /= total;
            taps_[axis].push_back(std::move(taps));
        }
    }
}

Box Regridding::reachOf(const Box& part) const {
    Box reach;
    for (int axis = 0; axis < 3 && !part.empty(); ++axis) {
        const std::vector<Taps>& all = taps_[axis];
        reach.low[axis] = std::ranges::upper_bound(all, part.low[axis], {}, &Taps::end) - all.begin();
        reach.high[axis] = std::ranges::lower_bound(all, part.high[axis], {}, &Taps::first) - all.begin();
    }
    return reach;
}

std::vector<float> Regridding::planeOf(const BoxReader& read, const Box& slice, const Box& part) const {
    const std::int64_t width = slice.size().x;
    std::vector<float> source(slice.count()), row(width), plane(part.size().x * part.size().y);
    read(slice, source);
    auto out = plane.begin();
    for (std::int64_t y = part.low.y; y < part.high.y; ++y) {
        std::ranges::fill(row, 0.0F);
        for (std::int64_t at = taps_[1][y].first - slice.low.y; const float weight : taps_[1][y].weights)
            addScaled(row.data(), &source[at++ * width], weight, width);
        for (std::int64_t x = part.low.x; x < part.high.x; ++x) {
            const Taps& taps = taps_[0][x];
            *out++ = std::inner_product(taps.weights.begin(), taps.weights.end(),
                                        &row[taps.first - slice.low.x], 0.0F);
        }
    }
    return plane;
}

Field Regridding::apply(const BoxReader& read, const Box& part, const std::stop_token& stop) const {
    constexpr std::int64_t kSlicesPerThread = 32;
    Field result(part);
    if (part.empty()) return result;
    Box source;
    for (int axis = 0; axis < 2; ++axis) {
        source.low[axis] = taps_[axis][part.low[axis]].first;
        source.high[axis] = taps_[axis][part.high[axis] - 1].end();
    }
    parallelFor(part.size().z, kSlicesPerThread, [&](std::int64_t begin, std::int64_t end) {
        std::map<std::int64_t, std::vector<float>> planes;
        for (std::int64_t z = part.low.z + begin; z < part.low.z + end; ++z) {
            throwIfStopped(stop);
            const Taps& taps = taps_[2][z];
            planes.erase(planes.begin(), planes.lower_bound(taps.first));
            for (std::int64_t at = taps.first; at < taps.end(); ++at) {
                std::vector<float>& plane = planes[at];
                if (plane.empty())
                    plane = planeOf(
                        read, {{source.low.x, source.low.y, at}, {source.high.x, source.high.y, at + 1}},
                        part);
                addScaled(&result[{part.low.x, part.low.y, z}], plane.data(), taps.weights[at - taps.first],
                          std::ssize(plane));
            }
        }
    });
    return result;
}

}  // namespace limn
