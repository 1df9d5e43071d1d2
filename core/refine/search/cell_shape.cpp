#include "core/refine/search/cell_shape.h"

#include <algorithm>
#include <cmath>

namespace limn {
namespace {

Runs runsOf(const std::vector<std::uint8_t>& mask, std::int32_t edge) {
    Runs runs;
    for (std::int32_t row = 0; row < edge * edge; ++row) {
        const std::uint8_t* const first = mask.data() + std::int64_t{row} * edge;
        const std::uint8_t* const last = first + edge;
        for (const std::uint8_t* begin = std::find(first, last, 1); begin != last;) {
            const std::uint8_t* end = std::find(begin, last, 0);
            runs.push_back({row / edge, row % edge, static_cast<std::int32_t>(begin - first),
                            static_cast<std::int32_t>(end - first)});
            begin = std::find(end, last, 1);
        }
    }
    return runs;
}

}  // namespace

CellShape::CellShape(const CellGrid& grid, std::span<const float> scores, float threshold,
                     std::span<const Scribble* const> strokes)
    : grid_(grid) {
    std::vector<std::uint8_t> inside(scores.size());
    std::ranges::transform(scores, inside.begin(), [threshold](float score) { return score > threshold; });
    Runs markers;
    for (const Scribble* stroke : strokes) {
        for (const Run& run : stroke->runs) {
            if (run.under == labelOfStroke(run.value)) continue;
            const Box cells = grid.cellsOf(run.box());
            forEachRow(cells, [&](const Index3& row) {
                std::fill_n(&inside[grid.size().offsetOf(row)], cells.size().x, 1);
                markers.push_back({static_cast<std::int32_t>(row.z), static_cast<std::int32_t>(row.y),
                                   static_cast<std::int32_t>(row.x),
                                   static_cast<std::int32_t>(cells.high.x)});
            });
        }
    }
    const Runs all = runsOf(inside, grid.edge);
    const std::vector<std::int32_t> parts =
        connectRuns(all, Touch::ByFace, [](const Run&, const Run&) { return true; });
    std::vector<bool> kept(all.size());
    for (const Run& marker : markers) kept[parts[runsOverlapping(all, marker).data() - all.data()]] = true;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!kept[parts[i]]) continue;
        runs_.push_back(all[i]);
        cells_ = cells_.united(all[i].box());
    }
}

GridPoint CellShape::centre() const {
    GridPoint sum;
    double cells = 0;
    for (const Run& run : runs_) {
        const double length = run.end - run.begin;
        sum = {sum.x + length * (run.begin + run.end) / 2, sum.y + length * (run.y + 0.5),
               sum.z + length * (run.z + 0.5)};
        cells += length;
    }
    for (int axis = 0; axis < 3; ++axis) {
        sum[axis] =
            static_cast<double>(grid_.box.low[axis]) +
            sum[axis] / std::max(cells, 1.0) * static_cast<double>(grid_.box.size()[axis]) / grid_.edge;
    }
    return sum;
}

double CellShape::voxels() const {
    double cells = 0;
    for (const Run& run : runs_) cells += run.end - run.begin;
    return cells * static_cast<double>(grid_.box.count()) / static_cast<double>(grid_.size().count());
}

Box CellShape::pushedOut(Box wanted, double share) const {
    constexpr double kPressure = 0.002;  // the share of a wall that must be covered
    for (int axis = 0; axis < 3; ++axis) {
        Box lowWall = Box::of(grid_.size()), highWall = lowWall;
        lowWall.high[axis] = 1;
        highWall.low[axis] = grid_.edge - 1;
        const auto pressed = [&](const Box& wall) {
            std::int64_t covered = 0;
            if (cells_.overlaps(wall)) {
                for (const Run& run : runs_) covered += run.box().intersected(wall).count();
            }
            return static_cast<double>(covered) > kPressure * static_cast<double>(wall.count());
        };
        const auto step =
            std::max<std::int64_t>(2, std::llround(share * static_cast<double>(grid_.box.size()[axis])));
        if (pressed(lowWall)) wanted.low[axis] = std::min(wanted.low[axis], grid_.box.low[axis] - step);
        if (pressed(highWall)) wanted.high[axis] = std::max(wanted.high[axis], grid_.box.high[axis] + step);
    }
    return wanted;
}

std::vector<std::uint8_t> CellShape::mask(int margin) const {
    std::vector<std::uint8_t> mask(grid_.size().count());
    for (const Run& run : runs_) {
        const Box near = run.box().grown({margin, margin, margin}).intersected(Box::of(grid_.size()));
        forEachRow(near, [&](const Index3& row) {
            std::fill_n(&mask[grid_.size().offsetOf(row)], near.size().x, 1);
        });
    }
    return mask;
}

}  // namespace limn
