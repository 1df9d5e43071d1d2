#include "core/motion/flow.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/progress.h"

// Minimises a robust difference of two features, plus the flow's squared gradient, from coarse cells to fine
// ones. The steps are Adam's, blurred.

namespace limn {
namespace {

constexpr float kStiffness = 0.16F;
/// Differences beyond this count by their size, and not by its square.
constexpr float kUsualDifference = 0.7F;
constexpr std::int64_t kCellsPerTask = 1 << 14;

/// A cell's value, and its contrast against those round it, which shows faint edges too.
using Features = std::array<float, 2>;

std::vector<Features> featuresOf(const Field& picture, const Cells& level, double coarseness) {
    constexpr float kContrastWeight = 0.7F, kLeastVariance = 0.1F;
    const Widths around = level.widths(6 * std::sqrt(coarseness));
    const Field values = smoothed(regridded(picture, level.size), level.widths(0.7 * coarseness));
    Field contrast = smoothed(values, around), variance(values.box);
    for (std::size_t i = 0; i < values.values.size(); ++i) {
        contrast.values[i] = values.values[i] - contrast.values[i];
        variance.values[i] = contrast.values[i] * contrast.values[i];
    }
    variance = smoothed(std::move(variance), around);
    std::vector<Features> features(values.values.size());
    for (std::size_t i = 0; i < features.size(); ++i)
        features[i] = {values.values[i],
                       kContrastWeight * contrast.values[i] / std::sqrt(variance.values[i] + kLeastVariance)};
    return features;
}

/// The eight cells round a displaced one.
struct Corners {
    Corners(const Size3& size, const Index3& at, const std::array<float, 3>& step) {
        std::int64_t stride = 1;
        for (int axis = 0; axis < 3; stride *= size[axis++]) {
            const auto last = static_cast<float>(size[axis] - 1);
            const float wanted = static_cast<float>(at[axis]) + step[axis],
                        place = std::clamp(wanted, 0.0F, last);
            const auto low = static_cast<std::int64_t>(place);
            first += low * stride;
            beyond[axis] = place - static_cast<float>(low);
            next[axis] = low + 1 < size[axis] && wanted >= 0 ? stride : 0;
        }
    }

    /// The value there, and then its slope along each axis.
    template <typename Read>
    std::array<float, 4> sample(const Read& read) const {
        const auto mix = [](float a, float b, float share) { return a + share * (b - a); };
        std::array<float, 2> value{}, slopeX{}, slopeY{};
        for (int side = 0; side < 2; ++side) {
            const std::int64_t at = first + side * next[2];
            const float a = read(at), b = read(at + next[0]), c = read(at + next[1]),
                        d = read(at + next[1] + next[0]);
            const float near = mix(a, b, beyond[0]), far = mix(c, d, beyond[0]);
            value[side] = mix(near, far, beyond[1]);
            slopeX[side] = mix(b - a, d - c, beyond[1]);
            slopeY[side] = far - near;
        }
        return {mix(value[0], value[1], beyond[2]), mix(slopeX[0], slopeX[1], beyond[2]),
                mix(slopeY[0], slopeY[1], beyond[2]), value[1] - value[0]};
    }

    std::int64_t first = 0;
    std::array<std::int64_t, 3> next{};
    std::array<float, 3> beyond{};
};

template <typename Visit>
void forEachDisplaced(const Flow& flow, const Visit& visit) {
    const Size3 size = flow[0].box.size();
    parallelFor(size.y * size.z, kCellsPerTask / size.x + 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row) {
            Index3 at{0, row % size.y, row / size.y};
            for (std::int64_t i = row * size.x; at.x < size.x; ++at.x, ++i)
                visit(i, Corners(size, at, {flow[0].values[i], flow[1].values[i], flow[2].values[i]}));
        }
    });
}

/// Adds the slope of the cost of one component's gradient. Both count in that component's cells.
void addStiffness(const Field& component, double ownEdge, const Cells& level, Field& slope) {
    const Size3& size = level.size;
    std::int64_t stride = 1;
    for (int axis = 0; axis < 3; stride *= size[axis++]) {
        const auto weight = static_cast<float>(2 * kStiffness * std::pow(ownEdge / level.edge[axis], 2));
        const std::int64_t run = stride * size[axis];
        for (std::int64_t start = 0; start < size.count(); start += run) {
            const float* value = &component.values[start];
            float* out = &slope.values[start];
            for (std::int64_t i = 0; i < run - stride; ++i) out[i] += weight * (value[i] - value[i + stride]);
            for (std::int64_t i = stride; i < run; ++i) out[i] += weight * (value[i] - value[i - stride]);
        }
    }
}

class Adam {
public:
    explicit Adam(const Box& box) : mean_(box), square_(box) {}

    /// Turns slopes into steps of about `rate`. `number` counts from 1.
    Field stepFor(Field slope, int number, double rate) {
        constexpr float kMeanKept = 0.8F, kSquareKept = 0.95F, kLeastSlope = 3e-4F;
        const auto gain = static_cast<float>(rate / (1 - std::pow(kMeanKept, number))),
                   squareGain = static_cast<float>(1 / (1 - std::pow(kSquareKept, number)));
        for (std::size_t i = 0; i < slope.values.size(); ++i) {
            float& value = slope.values[i];
            mean_.values[i] = kMeanKept * mean_.values[i] + (1 - kMeanKept) * value;
            square_.values[i] = kSquareKept * square_.values[i] + (1 - kSquareKept) * value * value;
            value = -gain * mean_.values[i] / (std::sqrt(squareGain * square_.values[i]) + kLeastSlope);
        }
        return slope;
    }

private:
    Field mean_, square_;
};

void descend(Flow& flow, const Field& source, const Field& target, const Cells& level, double coarseness,
             const std::stop_token& stop) {
    const int rounds = coarseness > 1 ? 40 : 25;
    const std::vector<Features> from = featuresOf(source, level, coarseness),
                                to = featuresOf(target, level, coarseness);
    const Widths blur = level.widths(std::max(coarseness, 2.5));
    const Box box = Box::of(level.size);
    std::vector<Adam> optimisers(3, Adam(box));
    Flow slopes{Field(box), Field(box), Field(box)};
    for (int round = 0; round < rounds; ++round) {
        throwIfStopped(stop);
        forEachDisplaced(flow, [&](std::int64_t i, const Corners& corners) {
            const auto value = corners.sample([&](std::int64_t at) { return from[at][0]; }),
                       contrast = corners.sample([&](std::int64_t at) { return from[at][1]; });
            const float a = value[0] - to[i][0], b = contrast[0] - to[i][1],
                        scale = 1 / std::sqrt(a * a + b * b + kUsualDifference * kUsualDifference);
            for (int axis = 0; axis < 3; ++axis)
                slopes[axis].values[i] = scale * (a * value[axis + 1] + b * contrast[axis + 1]);
        });
        const double rate = 0.25 * coarseness * std::min(1.0, 2.1 - 2.0 * round / rounds);
        parallelEach(3, [&](std::int64_t axis) {
            if (axis == level.sliced || level.size[static_cast<int>(axis)] == 1) return;
            Field& slope = slopes[axis];
            addStiffness(flow[axis], level.edge[axis], level, slope);
            slope = smoothed(optimisers[axis].stepFor(smoothed(std::move(slope), blur), round + 1,
                                                      rate / level.edge[axis]),
                             blur);
            std::ranges::transform(flow[axis].values, slope.values, flow[axis].values.begin(), std::plus());
        });
    }
}

Cells coarsened(Cells cells, double coarseness) {
    for (int axis = 0; axis < 3; ++axis) {
        if (axis == cells.sliced || cells.edge[axis] >= coarseness) continue;
        const double length = static_cast<double>(cells.size[axis]) * cells.edge[axis];
        cells.size[axis] = std::max<std::int64_t>(1, std::llround(length / coarseness));
        cells.edge[axis] = length / static_cast<double>(cells.size[axis]);
    }
    return cells;
}

void regrid(Flow& flow, const Size3& size) {
    for (int axis = 0; axis < 3; ++axis) {
        const float gain = static_cast<float>(size[axis]) / static_cast<float>(flow[axis].box.size()[axis]);
        flow[axis] = regridded(flow[axis], size);
        for (float& value : flow[axis].values) value *= gain;
    }
}

}  // namespace

Widths Cells::widths(double length) const {
    Widths all{};
    for (int axis = 0; axis < 3; ++axis) all[axis] = axis == sliced ? 0 : length / edge[axis];
    return all;
}

Flow findFlow(const Field& source, const Field& target, const Cells& cells, Detail detail,
              const std::stop_token& stop) {
    constexpr double kFewestAcross = 20;
    double longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis != cells.sliced)
            longest = std::max(longest, static_cast<double>(cells.size[axis]) * cells.edge[axis]);
    }
    int coarseness = 4;
    while (longest / (2 * coarseness) >= kFewestAcross) coarseness *= 2;

    const Field still(Box::of({1, 1, 1}));
    Flow flow{still, still, still};
    for (; coarseness >= (detail == Detail::Full ? 1 : 2); coarseness /= 2) {
        const Cells level = coarsened(cells, coarseness);
        regrid(flow, level.size);
        descend(flow, source, target, level, coarseness, stop);
    }
    regrid(flow, cells.size);
    return flow;
}

Field pulled(const Field& source, const Flow& flow) {
    Field found(source.box);
    forEachDisplaced(flow, [&](std::int64_t i, const Corners& corners) {
        found.values[i] = corners.sample([&](std::int64_t at) { return source.values[at]; })[0];
    });
    return found;
}

}  // namespace limn
