#include "core/edit/edge_finder.h"

#include <queue>

#include "core/compute/blur.h"
#include "core/edit/brush.h"
#include "core/edit/slice_plane.h"
#include "core/volume/transform.h"

namespace limn {
namespace {

/// An edge that rises by less than this share of the window in a voxel is taken for noise.
constexpr double kFaintestEdge = 0.03;

/// A rectangle of the plane, in square cells, with the image's smoothed shades from 0 to 1.
class ShadePatch {
public:
    ShadePatch(const EdgeFinder& finder, const WorldPoint& origin, const WorldVector& step, const Box& cells)
        : box(cells), origin_(origin), along_(step), aside_(finder.normal.cross(step)) {
        constexpr double kSmoothingVoxels = 0.7;
        const Image& image = *finder.image;
        const Geometry& grid = image.geometry();
        forEachVoxel(box, [&](const Index3& cell) {
            double value = 0;
            forEachNeighbour(grid.box(), grid.toGrid(placeOf(cell)), [&](const Index3& voxel, double weight) {
                value += weight * image.valueAt(voxel);
            });
            const double shade = (value - finder.window.low) / (finder.window.high - finder.window.low);
            shades_.push_back(shade > 0 ? static_cast<float>(std::min(shade, 1.0)) : 0);
        });
        const double cellsPerVoxel = std::max(1.0, BrushSizes(grid).smallest / step.length()),
                     sigma = kSmoothingVoxels * cellsPerVoxel;
        shades_ = blurred(std::move(shades_), box.size(), {sigma, sigma, sigma}, {});
        faintest = kFaintestEdge / cellsPerVoxel;
    }

    WorldPoint placeOf(const Index3& cell) const {
        return origin_ + along_ * static_cast<double>(cell.x) + aside_ * static_cast<double>(cell.y);
    }
    /// The cells that have a slope.
    Box inner() const { return box.grown({-1, -1, 0}); }
    /// How much the shade rises from one cell to the next, along x and y.
    WorldVector slopeAt(const Index3& cell) const {
        const std::int64_t i = box.offsetOf(cell), row = box.size().x;
        return {(shades_[i + 1] - shades_[i - 1]) / 2, (shades_[i + row] - shades_[i - row]) / 2, 0};
    }

    Box box;
    /// The slope of the faintest edge.
    double faintest;

private:
    WorldPoint origin_;
    WorldVector along_, aside_;
    std::vector<float> shades_;
};

}  // namespace

WorldPoint EdgeFinder::nearest(const WorldPoint& at, double reach) const {
    constexpr std::int64_t kMostCells = 12, kRim = 6;
    const Geometry& grid = image->geometry();
    const double edge = std::max(BrushSizes(grid).smallest / 3, reach / kMostCells);
    const WorldVector along = normal.cross(grid.steps()[(axisAcross(grid, normal) + 1) % 3]).normalised();
    const auto radius = static_cast<std::int64_t>(reach / edge);
    const Box near = Box::ofVoxel({}).grown({radius, radius, 0});
    const ShadePatch patch(*this, at, along * edge, near.grown({kRim, kRim, 0}));
    Index3 best;
    double clearest = patch.faintest;
    forEachVoxel(near, [&](const Index3& cell) {
        // Of equally clear places along an edge, the nearest wins.
        const double away = (patch.placeOf(cell) - at).length() / reach,
                     clarity = patch.slopeAt(cell).length() * (1 - away * away / 3);
        if (away <= 1 && clarity > clearest) std::tie(best, clearest) = std::tie(cell, clarity);
    });
    return patch.placeOf(best);
}

// Dijkstra's search, in which a step is cheap if the shade changes across it.
std::vector<WorldPoint> EdgeFinder::operator()(const WorldPoint& from, const WorldPoint& to) const {
    constexpr std::int64_t kMostCells = 100, kRim = 8;
    // Without this, the way would go far round for any stronger edge.
    constexpr double kLeastCost = 0.12;
    const std::int64_t length = std::min<std::int64_t>(
        kMostCells, std::llround(2 * (to - from).length() / BrushSizes(image->geometry()).smallest));
    if (length < 2) return {};
    const Index3 start, end{length, 0, 0};
    const std::int64_t margin = length * 3 / 5 + kRim;
    const ShadePatch patch(*this, from, (to - from) * (1 / static_cast<double>(length)),
                           Box{start, end + Index3{1, 1, 1}}.grown({margin, margin, 0}));
    // The edge that is meant is about as clear as at the two points.
    const double usual =
        std::max(patch.faintest, (patch.slopeAt(start).length() + patch.slopeAt(end).length()) / 2);

    const Box cells = patch.inner();
    std::vector<double> costs(cells.count(), HUGE_VAL);
    std::vector<std::int64_t> before(cells.count());
    using Entry = std::pair<double, std::int64_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
    waiting.emplace(costs[cells.offsetOf(start)] = 0, cells.offsetOf(start));
    while (waiting.top().second != cells.offsetOf(end)) {
        const auto [cost, here] = waiting.top();
        waiting.pop();
        if (cost > costs[here]) continue;
        const Index3 cell = cells.indexAt(here);
        forEachVoxel(Box::ofVoxel(cell).grown({1, 1, 0}).intersected(cells), [&](const Index3& next) {
            const std::int64_t there = cells.offsetOf(next);
            if (costs[there] <= cost) return;
            const WorldVector step{static_cast<double>(next.x - cell.x), static_cast<double>(next.y - cell.y),
                                   0};
            const double across = (patch.slopeAt(cell) + patch.slopeAt(next)).cross(step).z / step.length() /
                                  usual,
                         total = cost + step.length() * (kLeastCost + 1 / (1 + across * across));
            if (total >= costs[there]) return;
            before[there] = here;
            waiting.emplace(costs[there] = total, there);
        });
    }
    std::vector<WorldPoint> way;
    for (std::int64_t at = before[cells.offsetOf(end)]; at != cells.offsetOf(start); at = before[at])
        way.push_back(patch.placeOf(cells.indexAt(at)));
    std::ranges::reverse(way);
    return way;
}

}  // namespace limn
