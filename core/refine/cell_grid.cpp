#include "core/refine/cell_grid.h"

#include <algorithm>
#include <array>

#include "core/base/checked.h"
#include "core/base/parallel.h"
#include "core/kernels/arithmetic.h"

namespace limn {
namespace {

/// The voxels that make up one cell along one axis.
struct Footprint {
    std::int64_t first = 0;
    std::vector<float> weights;
};

std::vector<Footprint> footprints(std::int64_t voxels, int edge) {
    std::vector<Footprint> all(edge);
    for (std::int64_t cell = 0; cell < edge; ++cell) {
        if (voxels <= edge) {
            const Between at =
                Between::of(cell, static_cast<float>(voxels) / static_cast<float>(edge), voxels);
            all[cell] = {at.low, {1 - at.towardsHigh}};
            if (at.towardsHigh > 0) all[cell].weights.push_back(at.towardsHigh);
            continue;
        }
        const std::int64_t begin = cell * voxels, end = begin + voxels;  // in 1/edge of a voxel
        all[cell].first = begin / edge;
        for (std::int64_t voxel = begin / edge; voxel * edge < end; ++voxel) {
            const std::int64_t overlap = std::min(end, (voxel + 1) * edge) - std::max(begin, voxel * edge);
            all[cell].weights.push_back(static_cast<float>(overlap) / static_cast<float>(voxels));
        }
    }
    return all;
}

/// readRow(first voxel, out) gives a row of the box. Memory does not grow with the box's height or depth.
template <typename ReadRow>
std::vector<float> resample(const CellGrid& grid, const ReadRow& readRow) {
    const Size3 voxels = grid.box.size(), size = grid.size();
    const auto xs = footprints(voxels.x, grid.edge), ys = footprints(voxels.y, grid.edge),
               zs = footprints(voxels.z, grid.edge);
    std::vector<float> cells(size.count());
    parallelFor(size.y * size.z, size.y / 2, [&](std::int64_t begin, std::int64_t end) {
        std::vector<float> row(voxels.x), sum(voxels.x);
        for (std::int64_t line = begin; line < end; ++line) {
            const Footprint &y = ys[line % size.y], &z = zs[line / size.y];
            std::ranges::fill(sum, 0.0F);
            for (std::int64_t k = 0; k < std::ssize(z.weights); ++k) {
                for (std::int64_t j = 0; j < std::ssize(y.weights); ++j) {
                    readRow(grid.box.low + Index3{0, y.first + j, z.first + k}, std::span(row));
                    const float weight = z.weights[k] * y.weights[j];
                    for (std::int64_t x = 0; x < voxels.x; ++x) sum[x] += weight * row[x];
                }
            }
            for (std::int64_t x = 0; x < size.x; ++x) {
                float value = 0;
                for (std::int64_t i = 0; i < std::ssize(xs[x].weights); ++i)
                    value += xs[x].weights[i] * sum[xs[x].first + i];
                cells[line * size.x + x] = value;
            }
        }
    });
    return cells;
}

}  // namespace

void readFiniteRow(const Image& image, const Index3& first, std::span<float> out) {
    constexpr float kLargest = 1e30F;  // sums of such values stay finite
    const auto slope = static_cast<float>(image.rescale().slope),
               intercept = static_cast<float>(image.rescale().intercept);
    image.visit([&](auto stored) {
        const auto* values = stored.data() + image.size().offsetOf(first);
        for (std::size_t x = 0; x < out.size(); ++x) {
            const float value = static_cast<float>(values[x]) * slope + intercept;
            out[x] = std::abs(value) <= kLargest ? value : 0;
        }
    });
}

Box CellGrid::cellsOf(const Box& voxels) const {
    const Box part = voxels.intersected(box);
    if (part.empty()) return {};
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t length = box.high[axis] - box.low[axis];
        const std::int64_t low = 2 * (part.low[axis] - box.low[axis]),
                           high = 2 * (part.high[axis] - box.low[axis]);
        // The cells that hold these voxels' centres, or else the cells whose centres these voxels hold.
        cells.low[axis] = (length > edge ? (low + 1) * edge : low * edge + length - 1) / (2 * length);
        cells.high[axis] =
            length > edge ? (high - 1) * edge / (2 * length) + 1 : (high * edge + length - 1) / (2 * length);
    }
    return cells;
}

Box CellGrid::voxelsOf(const Box& cells) const {
    if (cells.empty()) return {};
    Box voxels;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t length = box.high[axis] - box.low[axis];
        voxels.low[axis] = box.low[axis] + cells.low[axis] * length / edge;
        voxels.high[axis] = box.low[axis] + divideRoundingUp(cells.high[axis] * length, edge);
    }
    return voxels;
}

std::vector<float> CellGrid::sample(const Image& image) const {
    return resample(*this,
                    [&](const Index3& first, std::span<float> out) { readFiniteRow(image, first, out); });
}

std::vector<float> CellGrid::sample(const LabelVolume& labels, Label label) const {
    return resample(*this, [&](const Index3& first, std::span<float> out) {
        const std::vector<Label> row = labels.read({first, first + Index3{std::ssize(out), 1, 1}});
        std::ranges::transform(row, out.begin(), [&](Label held) { return held == label ? 1.0F : -1.0F; });
    });
}

std::vector<float> CellGrid::sample(const CellGrid& other, std::span<const float> values,
                                    float beyond) const {
    std::array<std::vector<std::optional<Between>>, 3> places;
    for (int axis = 0; axis < 3; ++axis) {
        const auto length = static_cast<double>(box.size()[axis]),
                   otherLength = static_cast<double>(other.box.size()[axis]);
        for (int cell = 0; cell < edge; ++cell) {
            const double voxel =
                static_cast<double>(box.low[axis] - other.box.low[axis]) + (cell + 0.5) * length / edge;
            const auto position = static_cast<float>(voxel * other.edge / otherLength - 0.5);
            const bool covered = voxel >= 0 && voxel <= otherLength;
            places[axis].push_back(covered ? std::optional(Between::at(position, other.edge)) : std::nullopt);
        }
    }
    std::vector<float> cells(size().count());
    parallelEach(edge, [&](std::int64_t plane) {
        forEachVoxel({{0, 0, plane}, {edge, edge, plane + 1}}, [&](const Index3& at) {
            const auto &x = places[0][at.x], &y = places[1][at.y], &z = places[2][at.z];
            cells[size().offsetOf(at)] = x && y && z ? interpolate(values, other.size(), *x, *y, *z) : beyond;
        });
    });
    return cells;
}

std::vector<std::int8_t> CellGrid::marks(const std::vector<Scribble>& strokes, Label label) const {
    std::vector<std::int8_t> marks(size().count());
    std::vector<std::int32_t> balance(marks.size());
    for (const Scribble& stroke : strokes) {
        if (!stroke.box.overlaps(box)) continue;
        for (const Run& run : stroke.runs) {
            forEachVoxel(cellsOf(run.box()), [&](const Index3& at) {
                const std::int64_t cell = size().offsetOf(at);
                const auto voxels =
                    static_cast<std::int32_t>(voxelsOf(Box::ofVoxel(at)).intersected(run.box()).count());
                balance[cell] += stroke.value == label ? voxels : -voxels;
                marks[cell] = balance[cell] >= 0 ? 1 : -1;
            });
        }
    }
    return marks;
}

}  // namespace limn
