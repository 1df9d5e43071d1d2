#include "core/figure/slice_framing.h"

#include <algorithm>

#include "core/edit/parts.h"

namespace limn {
namespace {

/// Where the labels lie, as one plane sees them.
struct Whereabouts {
    Whereabouts(const LabelLayers& labels, const ViewPlane& plane) {
        const Geometry& grid = plane.geometry();
        std::map<Label, std::map<std::int64_t, double>> areas;
        for (const LabelVolume& layer : labels) {
            for (const Run& run : labelledRuns(layer)) {
                const WorldPoint first = grid.centreOf(run.box().low),
                                 last = grid.centreOf(run.box().high - Index3{1, 1, 1});
                std::map<std::int64_t, double>& own = areas[run.value];
                for (const WorldPoint& end : {first, last}) part.include(plane.project(end));
                const auto [low, high] = std::minmax({plane.sliceOf(first), plane.sliceOf(last)});
                for (std::int64_t slice = low; slice <= high; ++slice)
                    own[slice] += (run.end - run.begin) / static_cast<double>(high - low + 1);
            }
        }
        for (const auto& [id, own] : areas) {
            double largest = 0;
            for (const auto& entry : own) largest = std::max(largest, entry.second);
            for (const auto& [slice, area] : own) worth[slice] += std::sqrt(area / largest);
        }
    }

    /// How much of the plane to show.
    PlanePoint sizeIn(const ViewPlane& plane, bool whole) const {
        constexpr double kRoom = 1.4, kLeastShare = 0.3;
        const PlaneRect all = plane.extent();
        if (whole || part.empty()) return {all.width(), all.height()};
        const double margin = (kRoom - 1) * std::max(part.width(), part.height()),
                     least = kLeastShare * std::max(all.width(), all.height());
        return {std::min(all.width(), std::max(part.width() + margin, least)),
                std::min(all.height(), std::max(part.height() + margin, least))};
    }

    /// Round the labels, but no further off the image than need be.
    PlaneRect frame(const ViewPlane& plane, const PlanePoint& size) const {
        const PlaneRect all = plane.extent();
        const PlanePoint middle = all.centre(), wanted = part.empty() ? middle : part.centre();
        const double x = std::max(0.0, all.width() - size.x) / 2,
                     y = std::max(0.0, all.height() - size.y) / 2;
        return PlaneRect::round({std::clamp(wanted.x, middle.x - x, middle.x + x),
                                 std::clamp(wanted.y, middle.y - y, middle.y + y)},
                                size.x, size.y);
    }

    PlaneRect part;
    /// For each slice that has any: how many of them it shows, each by how fully.
    std::map<std::int64_t, double> worth;
};

}  // namespace

std::vector<SlicePanel> SliceFraming::bestSlices(std::span<const ViewPlane> planes) const {
    std::vector<Whereabouts> seen;
    PlanePoint size;
    for (const ViewPlane& plane : planes) {
        const PlanePoint own = seen.emplace_back(labels, plane).sizeIn(plane, whole);
        size = {std::max(size.x, own.x), std::max(size.y, own.y)};
    }
    std::vector<SlicePanel> panels;
    for (std::size_t number = 0; number < planes.size(); ++number) {
        const auto& worth = seen[number].worth;
        const auto best = std::ranges::max_element(worth, {}, [](const auto& entry) { return entry.second; });
        panels.push_back({planes[number], worth.empty() ? planes[number].sliceCount() / 2 : best->first,
                          seen[number].frame(planes[number], size), images});
    }
    return panels;
}

std::vector<SlicePanel> SliceFraming::montage(const ViewPlane& plane, int count) const {
    const Whereabouts seen(labels, plane);
    std::vector<std::int64_t> slices;
    slices.reserve(plane.sliceCount());
    for (const auto& entry : seen.worth) slices.push_back(entry.first);
    for (std::int64_t slice = 0; seen.worth.empty() && slice < plane.sliceCount(); ++slice)
        slices.push_back(slice);
    // From the head to the feet, from the front to the back, and from the right to the left.
    if (plane.forward() > 0) std::ranges::reverse(slices);
    const std::size_t shown = std::min<std::size_t>(count, slices.size());
    const PlaneRect part = seen.frame(plane, seen.sizeIn(plane, whole));
    std::vector<SlicePanel> panels;
    panels.reserve(shown);
    for (std::size_t number = 0; number < shown; ++number)
        panels.push_back({plane, slices[(2 * number + 1) * slices.size() / (2 * shown)], part, images});
    return panels;
}

Sheet sheetFor(std::span<const SlicePanel> panels, int width) {
    constexpr double kUsualShape = 0.6, kCostOfGap = 0.5;
    const double aspect = panels.front().part.height() / panels.front().part.width();
    const int count = static_cast<int>(panels.size());
    const auto costOf = [&](int columns) {
        const int rows = (count + columns - 1) / columns;
        return std::abs(std::log(rows * aspect / columns / kUsualShape)) +
               kCostOfGap * (rows * columns - count);
    };
    int best = count;
    for (int columns = 1; count > 3 && columns < count; ++columns) {
        if (costOf(columns) < costOf(best)) best = columns;
    }
    return {count, best, aspect, width};
}

}  // namespace limn
