#include "widgets/workbench/object_tools.h"

#include "core/display/label_centre.h"
#include "core/edit/object_edits.h"
#include "core/volume/objects.h"

namespace limn {
namespace {

void say(Workbench& bench, const char* text) {
    bench.tell({Notice::Kind::Info, Workbench::tr(text), "objects"});
}

void merge(Workbench& bench, const std::vector<Label>& ids) {
    if (ids.size() < 2) return say(bench, "To merge objects, draw a line from one into the other.");
    mergeObjects(bench.document(), ids);
    bench.scene().pick({ids.front()});
}

/// Calls back with the line, once the objects on screen are up to date.
Drag lineDrag(Workbench& bench, const std::function<void(std::span<const WorldPoint>)>& then) {
    const auto finish = [&bench, then](std::span<const WorldPoint> path) {
        bench.whenSettled([then, line = std::vector(path.begin(), path.end())](const SettledWork& settled) {
            if (settled.work.labelSet.objects()) then(line);
        });
    };
    return {.finishPath = finish, .shape = PathShape::Line};
}

}  // namespace

Drag splitDrag(Workbench& bench, const ViewPlane& plane) {
    return lineDrag(bench, [&bench, normal = plane.normal()](std::span<const WorldPoint> line) {
        const std::optional<Label> made = splitObject(bench.document(), normal, line);
        made ? bench.scene().pick({*made}) : say(bench, "To split an object, draw a line right across it.");
    });
}

Drag mergeDrag(Workbench& bench) {
    return lineDrag(bench, [&bench](std::span<const WorldPoint> line) {
        merge(bench, objectsAlong(bench.document(), line));
    });
}

void pickAt(Scene& scene, const WorldPoint& at, bool adding) {
    const std::optional<Index3> voxel = scene.geometry().voxelAt(at);
    const Document& document = scene.document();
    const Label id = voxel ? document.shown()[document.labelSet().objects()->layer].at(*voxel) : kNoLabel;
    std::vector<Label> ids = adding ? scene.selection() : std::vector<Label>();
    if (std::erase(ids, id) == 0) ids.push_back(id);
    scene.pick(std::move(ids));
    if (id != kNoLabel) scene.setCrosshair(*voxel);
}

void stepObject(Workbench& bench, int by) {
    const Document& document = bench.document();
    const Census objects = objectsOf(document.shown(), document.labelSet());
    if (objects.empty()) return say(bench, "There are no objects yet. Click inside one.");
    auto next =
        by > 0 ? objects.upper_bound(bench.scene().picked()) : objects.lower_bound(bench.scene().picked());
    if (by > 0 && next == objects.end()) next = objects.begin();
    if (by < 0) next = std::prev(next == objects.begin() ? objects.end() : next);
    bench.scene().pick({next->first});
    bench.scene().setCrosshair(
        centreOfLabel(document.shown()[document.labelSet().objects()->layer], next->first).value());
}

void mergePicked(Workbench& bench) {
    bench.whenSettled([&bench, ids = bench.scene().selection()](const SettledWork& settled) {
        if (settled.work.labelSet.objects()) merge(bench, ids);
    });
}

void deletePicked(Workbench& bench) {
    bench.whenSettled([&bench, ids = bench.scene().selection()](const SettledWork& settled) {
        if (!settled.work.labelSet.objects()) return;
        deleteObjects(bench.document(), ids);
        const bool stepsOn = bench.scene().appearance().alone &&
                             lastObjectOf(bench.document().shown(), settled.work.labelSet) != kNoLabel;
        stepsOn ? stepObject(bench, 1) : bench.scene().pick({});
    });
}

}  // namespace limn
