#include "widgets/workbench/polygon_tool.h"

#include "core/edit/edge_finder.h"

namespace limn {
namespace {

constexpr double kPointGripPixels = 8, kSideGripPixels = 4, kClingPixels = 6, kStillPixels = 3;

EdgeFinder edgesOf(const Scene& scene, const WorldVector& normal) {
    const ImageLook& image = scene.image();
    return {image.voxels, {image.window.low(), image.window.high()}, normal};
}

Contour::Route routeOf(const PolygonTool& tool, const WorldVector& normal) {
    return tool.clings ? Contour::Route(edgesOf(tool.scene, normal)) : nullptr;
}

WorldPoint placeOf(const PolygonTool& tool, const WorldVector& normal, const Pointer& pointer) {
    return tool.clings
               ? edgesOf(tool.scene, normal).nearest(pointer.at, kClingPixels * pointer.millimetresPerPixel)
               : pointer.at;
}

}  // namespace

bool PolygonTool::continuesAt(const ViewPlane& plane, const Pointer& at) const {
    const std::optional<Contour>& draft = scene.document().draft();
    return draft && draft->liesOn(plane.normal(), at.at, at.millimetresPerPixel / 100);
}

Drag PolygonTool::begin(const ViewPlane& plane, const Pointer& start, const Ink& ink) const {
    Document& document = scene.document();
    if (!continuesAt(plane, start)) document.fillDraft();
    const std::optional<Contour> before = document.draft();
    Contour contour = before.value_or(Contour(plane.normal()));
    if (!before) contour.ink = ink;
    const std::size_t count = contour.points().size();
    const std::optional<std::size_t> held = contour.pointNear(start.at,
                                                              kPointGripPixels * start.millimetresPerPixel),
                                     side = contour.sideNear(start.at,
                                                             kSideGripPixels * start.millimetresPerPixel);
    const std::size_t number = held.value_or(side && count > 2 ? *side + 1 : count);
    if (!held) {
        contour.insert(number, placeOf(*this, plane.normal(), start), routeOf(*this, plane.normal()));
        document.setDraft(contour);
    }
    const auto moved = std::make_shared<bool>(false);
    return {.move =
                [=, tool = *this, &document](const Pointer& pointer) {
                    *moved = *moved || (pointer.pixel - start.pixel).manhattanLength() > kStillPixels;
                    std::optional<Contour> draft = document.draft();
                    if (!*moved || !draft || number >= draft->points().size() ||
                        !draft->liesOn(draft->normal(), pointer.at, pointer.millimetresPerPixel / 100))
                        return;
                    draft->move(number, placeOf(tool, draft->normal(), pointer),
                                routeOf(tool, draft->normal()));
                    document.setDraft(std::move(draft));
                },
            .finish =
                [=, &document] {
                    if (held == 0U && count > 2 && !*moved) document.fillDraft();
                },
            .cancel = [before, &document] { document.setDraft(before); }};
}

void PolygonTool::removePointAt(const ViewPlane& plane, const Pointer& at) const {
    if (!continuesAt(plane, at)) return;
    Contour contour = *scene.document().draft();
    if (const auto number = contour.pointNear(at.at, kPointGripPixels * at.millimetresPerPixel))
        contour.remove(*number, routeOf(*this, contour.normal()));
    scene.document().setDraft(contour);
}

void PolygonTool::removeLastPoint() const {
    Contour contour = scene.document().draft().value();
    contour.remove(contour.points().size() - 1, routeOf(*this, contour.normal()));
    scene.document().setDraft(contour);
}

std::vector<WorldPoint> PolygonTool::lineTo(const ViewPlane& plane, const Pointer& at) const {
    if (!continuesAt(plane, at)) return {};
    const Contour& draft = *scene.document().draft();
    if (draft.pointNear(at.at, kPointGripPixels * at.millimetresPerPixel) ||
        (draft.points().size() > 2 && draft.sideNear(at.at, kSideGripPixels * at.millimetresPerPixel)))
        return {};
    const WorldPoint from = draft.points().back(), to = placeOf(*this, draft.normal(), at);
    std::vector<WorldPoint> line =
        clings ? edgesOf(scene, draft.normal())(from, to) : std::vector<WorldPoint>();
    line.insert(line.begin(), from);
    line.push_back(to);
    return line;
}

}  // namespace limn
