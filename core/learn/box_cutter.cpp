#include "core/learn/box_cutter.h"

#include <algorithm>

#include "core/kernels/arithmetic.h"
#include "core/learn/vectorised.h"

namespace limn {
namespace {

GridPoint middleOf(const Size3& box) {
    return {static_cast<double>(box.x - 1) / 2, static_cast<double>(box.y - 1) / 2,
            static_cast<double>(box.z - 1) / 2};
}

/// Of the cells of `part`, under a map that is linear along each row.
template <typename Map>
Places placesOf(const Box& part, const Map& map) {
    Places places;
    for (Plane& plane : places) plane.resize(part.count());
    const int width = static_cast<int>(part.size().x);
    forEachRow(part, [&](const Index3& row) {
        const GridPoint first = map(GridPoint::of(row)), second = map(GridPoint::of(row + Index3{1, 0, 0}));
        for (int axis = 0; axis < 3; ++axis) {
            const auto start = static_cast<float>(first[axis]),
                       step = static_cast<float>(second[axis] - first[axis]);
            float* out = &places[axis][part.offsetOf(row)];
            for (int x = 0; x < width; ++x) out[x] = start + step * static_cast<float>(x);
        }
    });
    return places;
}

}  // namespace

Placement Placement::turned(const WorldVector& angles, const WorldVector& stretch, const Spacing& cell) {
    const double angle = angles.length();
    const WorldVector pole = angle > 0 ? angles.normalised() : WorldVector{};
    Placement placement;
    for (int axis = 0; axis < 3; ++axis) {
        WorldVector& step = placement.steps[axis];
        step = step * (cell[axis] * stretch[axis]);
        step = step * std::cos(angle) + pole.cross(step) * std::sin(angle) +
               pole * (pole.dot(step) * (1 - std::cos(angle)));
        for (int along = 0; along < 3; ++along) step[along] /= cell[along];
    }
    return placement;
}

GridPoint Placement::toGrid(const GridPoint& fromCentre) const {
    const WorldVector way = steps[0] * fromCentre.x + steps[1] * fromCentre.y + steps[2] * fromCentre.z;
    return {centre.x + way.x, centre.y + way.y, centre.z + way.z};
}

Box Placement::footprint(const Size3& box) const {
    Box reached;
    for (int axis = 0; axis < 3; ++axis) {
        double half = 0;
        for (int along = 0; along < 3; ++along) half += std::abs(steps[along][axis]) * middleOf(box)[along];
        reached.low[axis] = std::llround(centre[axis] - half);
        reached.high[axis] = std::llround(centre[axis] + half) + 1;
    }
    return reached;
}

Places Placement::places(const Size3& box) const {
    const GridPoint middle = middleOf(box);
    return placesOf(Box::of(box), [&](const GridPoint& at) {
        return toGrid({at.x - middle.x, at.y - middle.y, at.z - middle.z});
    });
}

Places Placement::placesInBox(const Box& part, const Size3& box) const {
    const GridPoint middle = middleOf(box), first = toGrid({-middle.x, -middle.y, -middle.z});
    const Geometry inGrid(box, {first.x, first.y, first.z}, steps);
    return placesOf(part, [&](const GridPoint& at) { return inGrid.toGrid({at.x, at.y, at.z}); });
}

Plane sampled(const Field& field, const Places& places) {
    Plane plane(places[0].size());
    if (field.box.empty()) return plane;
    const auto interpolate = [&](auto betweenSlices) {
        struct Axis {
            float low, last;
            int stride;
        };
        const Size3 size = field.box.size();
        const auto axisOf = [&](int axis, std::int64_t stride) {
            return Axis{static_cast<float>(field.box.low[axis]), static_cast<float>(size[axis] - 1),
                        static_cast<int>(stride)};
        };
        const Axis axes[3]{axisOf(0, 1), axisOf(1, size.x), axisOf(2, size.x * size.y)};
        const float *values = field.values.data(),
                    *along[3]{places[0].data(), places[1].data(), places[2].data()};
        float* __restrict out = plane.data();
        for (std::size_t i = 0, count = plane.size(); i < count; ++i) {
            int first = 0, next[3];
            float towards[3];
            for (int axis = 0; axis < 3; ++axis) {
                const float at = clamped(along[axis][i] - axes[axis].low, 0.0F, axes[axis].last);
                const int below = static_cast<int>(at);
                towards[axis] = at - static_cast<float>(below);
                first += below * axes[axis].stride;
                next[axis] = towards[axis] > 0 ? axes[axis].stride : 0;
            }
            const auto mix = [&](float low, float high, int axis) {
                return low + (high - low) * towards[axis];
            };
            const auto inRow = [&](int at) { return mix(values[at], values[at + next[0]], 0); };
            const auto inSlice = [&](int at) { return mix(inRow(at), inRow(at + next[1]), 1); };
            out[i] = betweenSlices ? mix(inSlice(first), inSlice(first + next[2]), 2) : inSlice(first);
        }
    };
    vectorised([&] {
        int fractions = 0;
        for (const float z : places[2]) fractions += z != static_cast<float>(static_cast<int>(z)) ? 1 : 0;
        fractions > 0 ? interpolate(std::true_type()) : interpolate(std::false_type());
    });
    return plane;
}

Plane insideOf(const Box& part, const Places& places) {
    Plane inside(places[0].size(), 1);
    for (int axis = 0; axis < 3; ++axis) {
        const float low = static_cast<float>(part.low[axis]) - 0.5F,
                    high = static_cast<float>(part.high[axis]) - 0.5F;
        for (std::size_t i = 0; i < inside.size(); ++i) {
            const float at = places[axis][i];
            inside[i] *= (at >= low ? 1.0F : 0.0F) * (at <= high ? 1.0F : 0.0F);
        }
    }
    return inside;
}

BoxInput::BoxInput(const WorkingCase& source, const Preparation& plan, const Places& places, bool mirrored)
    : inside(insideOf(source.box(), places)), positions(places) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto centre = static_cast<float>(source.centre[axis]),
                   scale = static_cast<float>(source.grid.cell()[axis] / plan.grid.radius *
                                              (mirrored && axis == plan.grid.sideways ? -1 : 1));
        for (float& position : positions[axis]) position = (position - centre) * scale;
    }
    for (const Field& image : source.images) images.push_back(sampled(image, places));
    if (!plan.grid.flat) return;
    neighbours.resize(kNeighbours * images.size());
    const auto gap = static_cast<float>(std::max(1.0, std::round(plan.grid.cell[2] / source.grid.cell()[2])) *
                                        (mirrored && plan.grid.sideways == 2 ? -1 : 1));
    Places beside = places;
    for (int side = 0; side < kNeighbours; ++side) {
        std::ranges::transform(places[2], beside[2].begin(),
                               [&](float z) { return side == 0 ? z - gap : z + gap; });
        for (std::size_t i = 0; i < images.size(); ++i)
            neighbours[kNeighbours * i + side] = sampled(source.images[i], beside);
    }
}

void BoxInput::writeFeatures(int channels, std::span<float> out) const {
    constexpr std::size_t kRun = 256;
    vectorised([&] {
        for (std::size_t first = 0; first < inside.size(); first += kRun) {
            const std::size_t count = std::min(kRun, inside.size() - first);
            std::array<float, kRun> run;
            int channel = 0;
            const auto put = [&](const Plane& plane, const auto& view) {
                for (std::size_t i = 0; i < count; ++i) run[i] = inside[first + i] * view(plane[first + i]);
                for (std::size_t i = 0; i < count; ++i) out[(first + i) * channels + channel] = run[i];
                ++channel;
            };
            put(inside, [](float value) { return value; });
            for (const Plane& plane : positions)
                put(plane, [](float value) { return clamped(value, -2.0F, 2.0F); });
            for (const Plane& image : images) {
                put(image, [](float value) { return sharedAsinh(value); });
                put(image, [](float value) { return 0.5F * sharedAsinh(4 * value); });
            }
            for (const Plane& image : neighbours) put(image, [](float value) { return sharedAsinh(value); });
            while (channel < channels) put(inside, [](float) { return 0.0F; });
        }
    });
}

}  // namespace limn
