#include "core/edit/enclosure.h"

#include <algorithm>
#include <limits>

#include "core/edit/shape.h"

namespace limn {
namespace {

constexpr std::int64_t kMostCells = 24, kCellsPerMarginCell = 6, kMostSamples = 4;

/// The voxels of a cell, if so many cells cover the box.
Box voxelsOf(const Index3& cell, const Size3& cells, const Box& box) {
    Box voxels;
    for (int axis = 0; axis < 3; ++axis) {
        // Counted from a whole box earlier, so that the margin's cells round the same way.
        const auto start = [&, size = box.size()[axis]](std::int64_t index) {
            return box.low[axis] - size + ((index + cells[axis]) * size + cells[axis] - 1) / cells[axis];
        };
        voxels.low[axis] = start(cell[axis]);
        voxels.high[axis] = start(cell[axis] + 1);
    }
    return voxels;
}

Index3 cellOf(Index3 voxel, const Size3& cells, const Box& box) {
    for (int axis = 0; axis < 3; ++axis)
        voxel[axis] = (voxel[axis] - box.low[axis]) * cells[axis] / box.size()[axis];
    return voxel;
}

float meanIn(const Box& box, const Enclosure::ValueAt& valueAt) {
    const Size3 size = box.size();
    const Size3 samples{std::min(size.x, kMostSamples), std::min(size.y, kMostSamples),
                        std::min(size.z, kMostSamples)};
    double sum = 0, count = 0;
    forEachVoxel(Box::of(samples), [&](Index3 at) {
        for (int axis = 0; axis < 3; ++axis) at[axis] = (2 * at[axis] + 1) * size[axis] / (2 * samples[axis]);
        const double value = valueAt(box.low + at);
        if (!std::isfinite(value)) return;
        sum += value;
        ++count;
    });
    return count > 0 ? static_cast<float>(sum / count) : std::numeric_limits<float>::quiet_NaN();
}

}  // namespace

Enclosure::Enclosure(const Mask& enclosed, const ValueAt& valueAt) {
    const Box box = enclosed.box();
    Index3 margin, blur;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t size = box.size()[axis];
        inner[axis] = std::min(size, kMostCells);
        margin[axis] = size == 1 ? 0 : std::max<std::int64_t>(1, inner[axis] / kCellsPerMarginCell);
        // A cell of one voxel is as noisy as the image.
        blur[axis] = size >= kMostCells / 2 && size < 2 * kMostCells ? 1 : 0;
    }
    cells = Box::of(inner).grown(margin);
    forEachVoxel(cells, [&](const Index3& cell) {
        values.push_back(meanIn(voxelsOf(cell, inner, box).grown(blur), valueAt));
    });

    inside.resize(values.size());
    voxels.resize(values.size());
    for (const Box& run : enclosed.runs()) {
        const std::int64_t last = cellOf(run.high - Index3{1, 1, 1}, inner, box).x;
        for (Index3 cell = cellOf(run.low, inner, box); cell.x <= last; ++cell.x) {
            const Box own = voxelsOf(cell, inner, box);
            const auto offCentre = [&](const Index3& at) {
                const Index3 twice = at + at + Index3{1, 1, 1} - own.low - own.high;
                return twice.x * twice.x + twice.y * twice.y + twice.z * twice.z;
            };
            const Index3 voxel{std::clamp((own.low.x + own.high.x - 1) / 2, run.low.x, run.high.x - 1),
                               run.low.y, run.low.z};
            const std::int64_t i = cells.offsetOf(cell);
            if (inside[i] == 0 || offCentre(voxel) < offCentre(voxels[i])) voxels[i] = voxel;
            inside[i] = 1;
        }
    }
}

std::vector<float> Enclosure::depthsIn(const std::vector<std::uint8_t>& part) const {
    Spacing spacing{};
    for (int axis = 0; axis < 3; ++axis) spacing[axis] = 1 / static_cast<double>(inner[axis]);
    std::vector<float> depths = squaredDistances(part, 0, cells.size(), spacing, {});
    const float deepest = std::ranges::max(depths);
    for (float& depth : depths) depth = depth < deepest ? std::sqrt(depth / deepest) : 1;
    return depths;
}

}  // namespace limn
