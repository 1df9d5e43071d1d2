#include <algorithm>

#include "core/edit/finishing.h"
#include "core/edit/shape.h"

namespace limn {
namespace {

Box sliceOf(Box box, int axis, std::int64_t place) {
    box.low[axis] = place;
    box.high[axis] = place + 1;
    return box;
}

/// The slices across each axis that hold some of the shape, in rising order.
std::array<std::vector<std::int64_t>, 3> drawnSlices(const Shape& shape) {
    std::array<std::vector<std::uint8_t>, 3> drawn;
    for (int axis = 0; axis < 3; ++axis) drawn[axis].resize(shape.box.size()[axis]);
    forEachVoxel(shape.box, [&](const Index3& voxel) {
        if (!shape.inside[shape.box.offsetOf(voxel)]) return;
        for (int axis = 0; axis < 3; ++axis) drawn[axis][voxel[axis] - shape.box.low[axis]] = 1;
    });
    std::array<std::vector<std::int64_t>, 3> slices;
    for (int axis = 0; axis < 3; ++axis) {
        for (std::int64_t i = 0; i < std::ssize(drawn[axis]); ++i) {
            if (drawn[axis][i]) slices[axis].push_back(shape.box.low[axis] + i);
        }
    }
    return slices;
}

/// The share of a label's extent along an axis that is empty. Between outlines on a few slices it is
/// nearly all, where two objects side by side leave less.
double emptyShare(const std::vector<std::int64_t>& drawn) {
    return 1 - static_cast<double>(drawn.size()) / static_cast<double>(drawn.back() - drawn.front() + 1);
}

/// A drawn slice, as the signed distance to its outline: negative inside.
class Outline {
public:
    Outline(const FinishingTarget& target, const Box& slice, const Progress& progress) : size_(slice.size()) {
        const Shape shape = Shape::within(target, slice);
        Spacing spacing = target.geometry.spacing();
        const double finest = std::ranges::min(spacing);
        for (double& step : spacing) step /= finest;
        const auto toInside = squaredDistances(shape.inside, 1, size_, spacing, {progress.stop});
        const auto toOutside = squaredDistances(shape.inside, 0, size_, spacing, {progress.stop});
        const auto farthest = static_cast<float>(size_.x + size_.y + size_.z);
        double voxels = 0;
        for (std::int64_t i = 0; i < size_.count(); ++i) {
            distances_.push_back(shape.inside[i] ? 0.5F - std::min(std::sqrt(toOutside[i]), farthest)
                                                 : std::sqrt(toInside[i]) - 0.5F);
            if (!shape.inside[i]) continue;
            ++voxels;
            for (int axis = 0; axis < 3; ++axis) centre_[axis] += static_cast<double>(size_.indexAt(i)[axis]);
        }
        for (int axis = 0; axis < 3; ++axis) centre_[axis] /= voxels;
    }

    /// So many parts of the way from this outline's centre to another's.
    Index3 shiftTowards(const Outline& other, double share) const {
        Index3 shift;
        for (int axis = 0; axis < 3; ++axis)
            shift[axis] = std::llround((other.centre_[axis] - centre_[axis]) * share);
        return shift;
    }

    /// How many voxels lie inside both, with this one shifted.
    std::int64_t overlap(const Outline& other, const Index3& shift) const {
        std::int64_t voxels = 0;
        forEachVoxel(Box::of(size_), [&](const Index3& voxel) {
            if (other.at(voxel) < 0 && at(voxel - shift) < 0) ++voxels;
        });
        return voxels;
    }

    float at(const Index3& voxel) const {
        Index3 nearest;
        for (int axis = 0; axis < 3; ++axis)
            nearest[axis] = std::clamp<std::int64_t>(voxel[axis], 0, size_[axis] - 1);
        const Index3 beyond = voxel - nearest;
        return distances_[size_.offsetOf(nearest)] +
               static_cast<float>(std::abs(beyond.x) + std::abs(beyond.y) + std::abs(beyond.z));
    }

private:
    Size3 size_;
    std::vector<float> distances_;
    GridPoint centre_;
};

}  // namespace

LabelVolume fillBetweenSlices(const FinishingTarget& target, const Progress& progress) {
    Shape shape = Shape::of(target);
    if (shape.box.empty()) return target.labels;
    const auto drawnByAxis = drawnSlices(shape);
    const auto axis =
        static_cast<int>(std::ranges::max_element(drawnByAxis, {}, emptyShare) - drawnByAxis.begin());
    const std::vector<std::int64_t>& drawn = drawnByAxis[axis];

    for (std::size_t i = 1; i < drawn.size(); ++i) {
        const std::int64_t first = drawn[i - 1], last = drawn[i];
        if (last == first + 1) continue;
        const Outline from(target, sliceOf(shape.box, axis, first), progress);
        const Outline to(target, sliceOf(shape.box, axis, last), progress);
        // A slanting vessel's outlines may not overlap at all, and must slide. A label with a part that
        // appears or ends has moved its centre without moving, and must not.
        const bool slides = from.overlap(to, from.shiftTowards(to, 1)) > from.overlap(to, {});
        for (std::int64_t place = first + 1; place < last; ++place) {
            progress.report(static_cast<double>(place - drawn.front()) /
                            static_cast<double>(shape.box.size()[axis]));
            const float share = static_cast<float>(place - first) / static_cast<float>(last - first);
            const Index3 fromShift = from.shiftTowards(to, slides ? share : 0);
            const Index3 toShift = fromShift - from.shiftTowards(to, slides ? 1 : 0);
            const Box slice = sliceOf(shape.box, axis, place);
            forEachVoxel(slice, [&](const Index3& voxel) {
                const Index3 local = voxel - slice.low;
                shape.inside[shape.box.offsetOf(voxel)] =
                    std::lerp(from.at(local - fromShift), to.at(local - toShift), share) < 0;
            });
        }
    }
    return shape.appliedTo(target, progress);
}

}  // namespace limn
