#include "core/edit/finishing.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/edit/shape.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// Lets a length of exactly n voxels reach n voxels, whatever the rounding.
constexpr double kLengthTolerance = 1e-4;

enum class Touching : bool { ByFaces, ByCorners };

/// The connected parts of a shape or of its complement, as runs along x.
class Islands {
public:
    Islands(const Shape& shape, std::uint8_t value, Touching touching, const Progress& progress) {
        const Size3 size = shape.box.size();
        const std::int64_t slack = touching == Touching::ByCorners ? 1 : 0;
        std::vector<std::size_t> rowStarts{0};
        forEachRow(shape.box, [&](const Index3& row) {
            const Index3 local = row - shape.box.low;
            if (local.y == 0) progress.report(static_cast<double>(local.z) / static_cast<double>(size.z));
            addRuns(std::span(shape.inside).subspan(size.offsetOf(local), size.x), row, value);
            rowStarts.push_back(runs_.size());
            const auto runsOf = [&](std::int64_t y, std::int64_t z) {
                const bool exists = y >= 0 && y < size.y && z >= 0;
                return exists ? Range{rowStarts[y + z * size.y], rowStarts[y + z * size.y + 1]} : Range{};
            };
            const Range own = runsOf(local.y, local.z);
            join(own, runsOf(local.y - 1, local.z), slack);
            for (std::int64_t y = local.y - slack; y <= local.y + slack; ++y)
                join(own, runsOf(y, local.z - 1), slack);
        });
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            parents_[run] = rootOf(run);
            LabelExtent& extent = extents_[parents_[run]];
            extent = {extent.voxels + runs_[run].count(), extent.box.united(runs_[run])};
        }
    }

    /// By each island's number.
    const std::map<std::size_t, LabelExtent>& extents() const { return extents_; }

    /// Sets the voxels of each island that chosen(number, extent) picks.
    template <typename Chosen>
    void fill(Shape& shape, std::uint8_t value, const Chosen& chosen) const {
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            if (!chosen(parents_[run], extents_.at(parents_[run]))) continue;
            std::fill_n(&shape.inside[shape.box.offsetOf(runs_[run].low)], runs_[run].count(), value);
        }
    }

private:
    struct Range {
        std::size_t begin = 0, end = 0;
    };

    void addRuns(std::span<const std::uint8_t> voxels, const Index3& row, std::uint8_t value) {
        for (auto begin = std::ranges::find(voxels, value); begin != voxels.end();) {
            const auto end = std::find(begin, voxels.end(), 1 - value);
            parents_.push_back(runs_.size());
            runs_.push_back(
                {row + Index3{begin - voxels.begin(), 0, 0}, row + Index3{end - voxels.begin(), 1, 1}});
            begin = std::find(end, voxels.end(), value);
        }
    }

    void join(Range a, Range b, std::int64_t slack) {
        while (a.begin < a.end && b.begin < b.end) {
            const Box &first = runs_[a.begin], &second = runs_[b.begin];
            if (first.low.x < second.high.x + slack && second.low.x < first.high.x + slack) {
                const std::size_t root = rootOf(b.begin);
                parents_[rootOf(a.begin)] = root;
            }
            ++(first.high.x < second.high.x ? a.begin : b.begin);
        }
    }

    std::size_t rootOf(std::size_t run) {
        while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
        return run;
    }

    std::vector<Box> runs_;
    std::vector<std::size_t> parents_;
    std::map<std::size_t, LabelExtent> extents_;
};

/// Gives `value` to the voxels that lie within a distance of one that has it.
LabelVolume spread(const FinishingTarget& target, std::uint8_t value, double millimetres,
                   const Progress& progress) {
    if (!(millimetres > 0)) return target.labels;
    Shape shape = Shape::of(target, value ? millimetres : 0);
    Spacing spacing = target.geometry.spacing();
    for (double& step : spacing) step /= millimetres;
    const auto distances =
        squaredDistances(shape.inside, value, shape.box.size(), spacing, progress.part(0, 0.9));
    for (std::size_t i = 0; i < distances.size(); ++i) {
        if (distances[i] <= 1 + kLengthTolerance) shape.inside[i] = value;
    }
    return shape.appliedTo(target, progress);
}

/// The axis across which a label is one voxel thick, if there is one.
std::optional<int> flatAxis(const Box& box) {
    for (int axis = 2; axis >= 0; --axis) {
        if (box.size()[axis] == 1) return axis;
    }
    return std::nullopt;
}

}  // namespace

LabelVolume keepLargestIsland(const FinishingTarget& target, const Progress& progress) {
    Shape shape = Shape::of(target);
    const Islands islands(shape, 1, Touching::ByCorners, progress.part(0, 0.9));
    const auto largest = std::ranges::max_element(islands.extents(), {},
                                                  [](const auto& island) { return island.second.voxels; });
    islands.fill(shape, 0, [&](std::size_t number, const LabelExtent&) { return number != largest->first; });
    return shape.appliedTo(target, progress);
}

LabelVolume dropSmallIslands(const FinishingTarget& target, std::int64_t leastVoxels,
                             const Progress& progress) {
    Shape shape = Shape::of(target);

    Islands(shape, 1, Touching::ByCorners, progress.part(0, 0.9))
        .fill(shape, 0, [&](std::size_t, const LabelExtent& island) { return island.voxels < leastVoxels; });
    return shape.appliedTo(target, progress);
}

LabelVolume fillHoles(const FinishingTarget& target, const Progress& progress) {
    const Box extent = target.labels.census()[target.label].box;
    const std::optional<int> flat = flatAxis(extent);
    Shape shape = Shape::within(target, extent);
    Islands(shape, 0, Touching::ByFaces, progress.part(0, 0.9))
        .fill(shape, 1, [&](std::size_t, const LabelExtent& gap) {
            for (int axis = 0; axis < 3; ++axis) {
                const bool opens =
                    gap.box.low[axis] == extent.low[axis] || gap.box.high[axis] == extent.high[axis];
                if (opens && axis != flat) return false;
            }
            return true;
        });
    return shape.appliedTo(target, progress);
}

LabelVolume grow(const FinishingTarget& target, double millimetres, const Progress& progress) {
    return spread(target, 1, millimetres, progress);
}

LabelVolume shrink(const FinishingTarget& target, double millimetres, const Progress& progress) {
    return spread(target, 0, millimetres, progress);
}

LabelVolume smooth(const FinishingTarget& target, double millimetres, const Progress& progress) {
    if (!(millimetres > 0)) return target.labels;
    Shape shape = Shape::of(target, 2 * millimetres);
    const auto voxels = std::ranges::count(shape.inside, 1);
    if (voxels == 0) return target.labels;
    Spacing sigma = target.geometry.spacing();
    for (double& step : sigma) step = millimetres / step;
    std::vector<float> blurred(shape.inside.begin(), shape.inside.end());
    blur(blurred, shape.box.size(), sigma, progress.part(0, 0.8));

    // Cutting at one half would shrink a round label each time, and wipe out a thin one.
    std::vector<float> levels;
    std::ranges::copy_if(blurred, std::back_inserter(levels), [](float level) { return level > 0; });
    std::ranges::nth_element(levels, levels.begin() + voxels - 1, std::greater{});
    const float cut = levels[voxels - 1];
    std::ranges::transform(blurred, shape.inside.begin(), [&](float level) { return level >= cut; });
    return shape.appliedTo(target, progress);
}

LabelVolume margin(const FinishingTarget& target, double millimetres, Label as, const Progress& progress) {
    const FinishingTarget alone{only(target.labels, {target.label}), target.geometry, target.label};
    return renumbered(grow(alone, millimetres, progress), {{target.label, as}});
}

LabelVolume merge(const FinishingTarget& target, Label into, const Progress& progress) {
    progress.report(0);
    return renumbered(target.labels, {{target.label, into}});
}

}  // namespace limn
