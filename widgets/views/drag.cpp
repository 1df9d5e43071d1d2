#include "widgets/views/drag.h"

#include "widgets/views/scene.h"

namespace limn {

Drag crosshairDrag(Scene& scene) {
    return {.move = [&scene](const Pointer& pointer) { scene.setCrosshair(pointer.at); }};
}

Drag rulerDrag(Scene& scene, const Pointer& start) {
    constexpr double kClickPixels = 3;
    return {.move =
                [&scene, start, before = scene.rulers()](const Pointer& pointer) {
                    std::vector<Ruler> rulers = before;
                    if ((pointer.pixel - start.pixel).manhattanLength() > kClickPixels)
                        rulers.push_back({start.at, pointer.at});
                    scene.setRulers(std::move(rulers));
                },
            .finish =
                [&scene, count = scene.rulers().size()] {
                    if (scene.rulers().size() == count) scene.setRulers({});
                },
            .cancel = [&scene, before = scene.rulers()] { scene.setRulers(before); }};
}

Drag turnDrag(Scene& scene, const ViewPlane& plane, const Pointer& start) {
    // So near the crosshair, the least move would spin them round.
    constexpr double kDeadPixels = 12;
    const WorldVector normal = plane.normal();
    Turn before = scene.turn().value_or(Turn::of(scene.geometry(), {})).along(normal);
    before.pivot = plane.unproject(plane.project(scene.focus()), plane.sliceOf(start.at));
    return {
        .move =
            [&scene, before, normal, first = std::optional<WorldVector>()](const Pointer& pointer) mutable {
                const WorldVector arm = pointer.at - before.pivot;
                if (arm.length() < kDeadPixels * pointer.millimetresPerPixel) return;
                if (first)
                    scene.setTurn(
                        before.about(normal, std::atan2(first->cross(arm).dot(normal), first->dot(arm))));
                first = first.value_or(arm);
            },
        .cancel = [&scene, turn = scene.turn()] { scene.setTurn(turn); }};
}

Drag contrastDrag(Scene& scene, const Pointer& start) {
    constexpr double kPixelsToDouble = 150, kPixelsPerWidth = 300;
    const IntensityWindow before = scene.image().window;
    return {.move =
                [&scene, before, from = start.pixel](const Pointer& pointer) {
                    const QPointF moved = pointer.pixel - from;
                    scene.adjust(&ImageLook::window,
                                 {before.level + before.width * moved.y() / kPixelsPerWidth,
                                  before.width * std::exp2(moved.x() / kPixelsToDouble)});
                },
            .cancel = [&scene, before] { scene.adjust(&ImageLook::window, before); }};
}

}  // namespace limn
