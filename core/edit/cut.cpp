#include "core/edit/cut.h"

#include "core/edit/parts.h"
#include "core/volume/overlap.h"

namespace limn {

std::vector<FlatPoint> allRightOf(const FlatPoint& from, const FlatPoint& to) {
    constexpr double kBeyondAnyScreen = 1e7;
    const double length = std::hypot(to.u - from.u, to.v - from.v);
    if (length == 0) return {};
    const double u = (to.u - from.u) / length * kBeyondAnyScreen,
                 v = (to.v - from.v) / length * kBeyondAnyScreen;
    return {{from.u - u, from.v - v},
            {from.u + u, from.v + v},
            {from.u + u - v, from.v + v + u},
            {from.u - u - v, from.v - v + u}};
}

Offcuts seenWithin(const std::vector<FlatPoint>& outline, const Projection& project,
                   const LabelLayers& labels, const Geometry& grid, const std::set<Label>& ids,
                   const Progress& progress) {
    Offcuts offcuts;
    if (outline.size() < 3) return offcuts;
    const Polygon polygon(outline);
    for (const LabelVolume& layer : labels) {
        for (const Run& run : labelledRuns(only(layer, ids))) {
            throwIfStopped(progress.stop);
            forEachVoxel(run.box(), [&](const Index3& voxel) {
                const std::optional<FlatPoint> seen = project(grid.centreOf(voxel));
                if (seen && polygon.encloses(*seen)) offcuts[run.value].add(voxel);
            });
        }
    }
    return offcuts;
}

void cutAway(Document& document, const Offcuts& offcuts) {
    const LabelLayers before = document.shown();
    document.beginGesture("Cut");
    for (const auto& [id, mask] : offcuts) document.paint(mask, {Ink::Kind::Erase, id});
    document.uncheckChangedSince(before);
    document.endGesture();
}

}  // namespace limn
