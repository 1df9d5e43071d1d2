#include "core/measure/diameter.h"

#include <algorithm>
#include <cmath>

#include "core/base/progress.h"

namespace limn {
namespace {

/// The voxels on the convex hull of each slice, among which are those of the whole hull.
std::vector<Index3> outermost(const Runs& runs) {
    std::vector<Index3> points;
    for (const int side : {-1, 1}) {
        std::size_t first = points.size();
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const Run& run = runs[i];
            const std::size_t beyond = i + side;
            if (beyond < runs.size() && runs[beyond].y == run.y && runs[beyond].z == run.z) continue;
            const Index3 at{side < 0 ? run.begin : run.end - 1, run.y, run.z};
            if (points.size() > first && points.back().z != at.z) first = points.size();
            while (points.size() >= first + 2) {
                const Index3 last = points.back() - points.end()[-2], next = at - points.back();
                if (side * (last.x * next.y - last.y * next.x) > 0) break;
                points.pop_back();
            }
            points.push_back(at);
        }
    }
    return points;
}

}  // namespace

double longestDiameter(const Runs& runs, const Geometry& grid, const std::stop_token& stop) {
    const std::vector<Index3> hull = outermost(runs);
    if (hull.empty()) return 0;
    Box box;
    for (const Index3& at : hull) box = box.united(Box::ofVoxel(at));
    const WorldPoint middle =
        grid.centreOf(box.low) + (grid.centreOf(box.high) - grid.centreOf(box.low)) * 0.5;
    std::vector<std::pair<double, WorldVector>> points;
    for (const Index3& at : hull) {
        const WorldVector way = grid.centreOf(at) - middle;
        points.emplace_back(way.length(), way);
    }
    std::ranges::sort(points, std::greater(), [](const auto& point) { return point.first; });

    // Two opposite faces add one step to the way between two centres.
    const double longestStep = std::ranges::max(grid.spacing());
    double longest = 0;
    for (auto a = points.begin(); a != points.end(); ++a) {
        throwIfStopped(stop);
        for (auto b = a; b != points.end() && a->first + b->first + longestStep > longest; ++b) {
            const WorldVector way = a->second - b->second;
            const double squared = way.dot(way), needed = longest - longestStep;
            if (needed > 0 && squared <= needed * needed) continue;
            for (const WorldVector& step : grid.steps())
                longest =
                    std::max(longest, std::sqrt(squared + 2 * std::abs(way.dot(step)) + step.dot(step)));
        }
    }
    return longest;
}

}  // namespace limn
