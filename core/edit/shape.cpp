#include "core/edit/shape.h"

#include <algorithm>
#include <limits>

#include "core/base/parallel.h"

namespace limn {
namespace {

constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr std::int64_t kLinesPerThread = 256;

/// Calls visit(box) for each layer of bricks within a box, so that no copy of the whole is needed.
template <typename Visit>
void forEachSlab(const Box& box, const Visit& visit) {
    Box slab = box;
    for (; slab.low.z < box.high.z; slab.low.z = slab.high.z) {
        slab.high.z =
            std::min((slab.low.z / LabelVolume::kBrickEdge + 1) * LabelVolume::kBrickEdge, box.high.z);
        visit(slab);
    }
}

/// Calls filter(in, out) for each line along an axis. Each thread has its own copy of the filter.
template <typename Filter>
void filterLines(std::span<float> voxels, const Size3& size, int axis, const Filter& filter,
                 const Progress& progress) {
    const std::int64_t length = size[axis];
    if (length > 1) {
        Size3 starts = size;
        starts[axis] = 1;
        Index3 next;
        next[axis] = 1;
        const std::int64_t stride = size.offsetOf(next);
        parallelFor(starts.count(), kLinesPerThread, [&](std::int64_t begin, std::int64_t end) {
            Filter own = filter;
            std::vector<float> in(length), out(length);
            for (std::int64_t line = begin; line < end; ++line) {
                throwIfStopped(progress.stop);
                float* first = &voxels[size.offsetOf(starts.indexAt(line))];
                for (std::int64_t i = 0; i < length; ++i) in[i] = first[i * stride];
                if (std::equal(in.begin() + 1, in.end(), in.begin())) continue;
                own(in, out);
                for (std::int64_t i = 0; i < length; ++i) first[i * stride] = out[i];
            }
        });
    }
    progress.report((axis + 1) / 3.0);
}

/// One pass of an exact distance transform: the lower envelope of a parabola at each voxel. Round a liver,
/// ITK's takes 2.5 times as long, and the compute-only build has no ITK.
struct LowerEnvelope {
    struct Parabola {
        double place, height, lowestFrom;
    };

    void operator()(std::span<const float> in, std::span<float> out) {
        lowest.clear();
        for (std::size_t i = 0; i < in.size(); ++i) {
            if (in[i] == kFar) continue;
            Parabola added{static_cast<double>(i) * step, in[i], -std::numeric_limits<double>::infinity()};
            for (; !lowest.empty(); lowest.pop_back()) {
                const Parabola& last = lowest.back();
                added.lowestFrom =
                    ((added.height - last.height) / (added.place - last.place) + added.place + last.place) /
                    2;
                if (added.lowestFrom > last.lowestFrom) break;
            }
            lowest.push_back(added);
        }
        std::size_t current = 0;
        const auto heightAt = [&](double place) {
            while (current + 1 < lowest.size() && lowest[current + 1].lowestFrom < place) ++current;
            const double offset = place - lowest[current].place;
            return static_cast<float>(offset * offset + lowest[current].height);
        };
        for (std::size_t i = 0; i < out.size(); ++i) {
            const double place = static_cast<double>(i) * step;
            out[i] = heightAt(place - overhang);
            if (overhang > 0) out[i] = std::min({out[i], in[i], heightAt(place + overhang)});
        }
    }

    double step, overhang;
    std::vector<Parabola> lowest;
};

}  // namespace

Shape Shape::of(const FinishingTarget& target, double margin) {
    Index3 voxels;
    for (int axis = 0; axis < 3; ++axis) {
        const auto size = static_cast<double>(target.labels.size()[axis]);
        voxels[axis] = std::llround(std::min(margin / target.geometry.sliceDistance(axis), size)) + 1;
    }
    return within(target,
                  target.labels.census()[target.label].box.grown(voxels).intersected(target.labels.box()));
}

Shape Shape::within(const FinishingTarget& target, const Box& box) {
    Shape shape{box};
    shape.inside.reserve(shape.box.count());
    forEachSlab(shape.box, [&](const Box& slab) {
        for (const Label label : target.labels.read(slab)) shape.inside.push_back(label == target.label);
    });
    return shape;
}

LabelVolume Shape::appliedTo(const FinishingTarget& target, const Progress& progress) const {
    LabelVolume labels = target.labels;
    forEachSlab(box, [&](const Box& slab) {
        throwIfStopped(progress.stop);
        std::vector<Label> voxels = labels.read(slab);
        const std::uint8_t* wanted = &inside[box.offsetOf(slab.low)];
        for (std::size_t i = 0; i < voxels.size(); ++i) {
            if (voxels[i] == kNoLabel || voxels[i] == target.label)
                voxels[i] = wanted[i] ? target.label : kNoLabel;
        }
        labels.write(slab, voxels);
    });
    progress.report(1);
    return labels;
}

std::vector<float> squaredDistances(std::span<const std::uint8_t> voxels, std::uint8_t value,
                                    const Size3& size, const Spacing& spacing, const Progress& progress,
                                    const Spacing& overhang) {
    std::vector<float> distances(voxels.size());
    std::ranges::transform(voxels, distances.begin(),
                           [&](std::uint8_t voxel) { return voxel == value ? 0 : kFar; });
    for (int axis = 0; axis < 3; ++axis)
        filterLines(distances, size, axis, LowerEnvelope{spacing[axis], overhang[axis]}, progress);
    return distances;
}

}  // namespace limn
