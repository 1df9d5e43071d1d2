#include "widgets/commands/slice_commands.h"

#include <QActionGroup>

#include "core/edit/slice_copy.h"
#include "widgets/commands/menu_text.h"
#include "widgets/workbench/plane_tools.h"

namespace limn {
namespace {

constexpr auto kSliceTopic = "slice";

/// The view goes along, so that the next press copies on.
void copyToNeighbour(Workbench& bench, Toolbox& toolbox, SliceView& view, int slices) {
    const Viewport viewport = *view.viewport();
    const ViewPlane& plane = viewport.plane;
    const int ahead = slices * plane.forward();
    if (viewport.slice + ahead < 0 || viewport.slice + ahead >= plane.sliceCount())
        return bench.tell({Notice::Kind::Info, tr("This is the last slice."), kSliceTopic});
    const std::optional<Ink> ink = toolbox.directInk();
    if (!ink) return;
    const WorldVector step = plane.slices().steps()[plane.axis()] * ahead;
    const WorldPoint from = plane.unproject(plane.project(bench.scene().focus()), viewport.slice);
    if (!plane.isTurned() && bench.document().work().checked.contains(
                                 {toolbox.options().label, plane.axis(), viewport.slice + ahead}))
        return bench.tell(
            {Notice::Kind::Info, tr("That slice is checked, and stays as it is."), kSliceTopic});
    bench.whenSettled([=, &bench](const SettledWork&) {
        const SliceCopy outcome = ink->label == kNoLabel
                                      ? SliceCopy::Nothing
                                      : copySlice(bench.document(), *ink, {from, plane.normal()}, step);
        if (outcome == SliceCopy::Nothing)
            return bench.tell(
                {Notice::Kind::Info, tr("The chosen label has nothing on this slice to copy."), kSliceTopic});
        if (outcome == SliceCopy::Blocked)
            return bench.tell(
                {Notice::Kind::Info,
                 tr("Nothing was copied. The voxels there are locked, or Paint over rules them out."),
                 kSliceTopic});
        bench.scene().setCrosshair(from + step);
        if (ink->over) bench.tell({Notice::Kind::Info, tr("The copy covers only what Paint over allows.")});
        if (outcome == SliceCopy::Replaced)
            bench.tell({Notice::Kind::Info,
                        tr("The copy has replaced the label's outline here. Undo brings that back."),
                        kSliceTopic});
    });
}

void toggleChecked(Workbench& bench, Label id, const Viewport& viewport) {
    if (viewport.plane.isTurned())
        throw InputError("Only the study's own slices can be checked",
                         "Press Shift+D to straighten the views");
    const CheckedSlice slice{id, viewport.plane.axis(), viewport.slice};
    if (bench.document().work().checked.contains(slice)) return bench.document().setChecked(slice, false);
    bench.whenSettled([&bench, slice](const SettledWork&) { bench.document().setChecked(slice, true); });
}

void addSlabCommands(const Actions& actions, QMenu& menu) {
    Scene& scene = actions.bench.scene();
    const auto usualThickness = [&scene] {
        constexpr double kUsualVoxels = 20;
        const Spacing spacing = scene.geometry().spacing();
        return roundLengthBelow(
            std::max(kUsualVoxels * std::ranges::min(spacing), 5 * std::ranges::max(spacing)));
    };
    auto* exclusive = new QActionGroup(&menu);
    for (const auto& [kind, command] :
         {std::pair(Slab::Kind::Slice, Command{"slabOff", tr("&One Slice")}),
          std::pair(Slab::Kind::Maximum, Command{"slabMaximum", tr("Slab: Ma&ximum")}),
          std::pair(Slab::Kind::Minimum, Command{"slabMinimum", tr("Slab: M&inimum")}),
          std::pair(Slab::Kind::Mean, Command{"slabMean", tr("Slab: &Mean")})}) {
        QAction* action = exclusive->addAction(actions.add(menu, command, [&scene, kind, usualThickness] {
            const double thickness = scene.appearance().slab.thickness;
            scene.adjust(&Appearance::slab, {kind, thickness > 0 ? thickness : usualThickness()});
        }));
        action->setCheckable(true);
        QObject::connect(&scene, &Scene::appearanceChanged, action, [action, kind, &scene] {
            if (scene.appearance().slab.kind == kind) action->setChecked(true);
        });
    }
    // A thickness from a CT would take in all of a microscope's stack.
    QObject::connect(
        &scene, &Scene::studyChanged, &menu,
        [&scene, usualThickness] {
            constexpr double kMostTimesUsual = 100;
            if (scene.empty()) return;
            const Slab slab = scene.appearance().slab;
            if (slab.thickness > kMostTimesUsual * usualThickness() ||
                slab.thickness < std::ranges::min(scene.geometry().spacing()))
                scene.adjust(&Appearance::slab,
                             {slab.kind, slab.kind == Slab::Kind::Slice ? 0 : usualThickness()});
        },
        Qt::QueuedConnection);
}

}  // namespace

void addSliceCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox, ViewGrid& views) {
    Workbench& bench = actions.bench;
    actions.add(menu, {"copySliceUp", tr("Copy the Label to the Slice Above"), {"Ctrl+Shift+Up"}},
                [&] { copyToNeighbour(bench, toolbox, views.activeSlice(), 1); });
    actions.add(menu, {"copySliceDown", tr("Copy the Label to the Slice Below"), {"Ctrl+Shift+Down"}},
                [&] { copyToNeighbour(bench, toolbox, views.activeSlice(), -1); });
    actions.add(menu,
                {"checkSlice",
                 tr("Check or Uncheck This Slice"),
                 {"Shift+Return", "Shift+Enter"},
                 {},
                 tr("Refinement leaves the chosen label alone on a checked slice")},
                [&] { toggleChecked(bench, toolbox.options().label, *views.activeSlice().viewport()); });
}

void addPlaneCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox) {
    Workbench& bench = actions.bench;
    actions.add(menu, {"alignWithLabel", tr("Align with the Label's &Long Axis"), {"Shift+I"}}, [&] {
        bench.whenSettled(
            [&bench, id = toolbox.subject()](const SettledWork&) { alignWithLabel(bench, id); });
    });
    actions.add(menu, {"straighten", tr("&Straighten the Views"), {"Shift+D"}},
                [&bench] { bench.scene().setTurn({}); });
    menu.addSeparator();
    addSlabCommands(actions, menu);
}

}  // namespace limn
