#include "widgets/commands/view_commands.h"

#include <QBuffer>

#include "core/io/atomic_file.h"
#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"

namespace limn {
namespace {

constexpr double kOpacityStep = 0.1, kZoomStep = 1.4;

QAction* addToggle(const Actions& actions, QMenu& menu, const Command& command, bool Appearance::* member) {
    Scene& scene = actions.bench.scene();
    QAction* action =
        actions.add(menu, command, [&scene, member] { scene.adjust(member, !(scene.appearance().*member)); });
    action->setCheckable(true);
    action->setIconVisibleInMenu(false);  // it would hide the tick
    QObject::connect(&scene, &Scene::appearanceChanged, action,
                     [=, &scene] { action->setChecked(scene.appearance().*member); });
    return action;
}

QList<QAction*> addWindows(const Actions& actions, QMenu& menu) {
    Scene& scene = actions.bench.scene();
    QList<QAction*> windows{actions.add(menu, {"automaticWindow", tr("Automatic"), {"Ctrl+J"}}, [&scene] {
        scene.adjust(&ImageLook::window, automaticWindow(*scene.image().voxels));
    })};
    menu.addSection(tr("CT"));
    for (const WindowPreset& preset : kCtPresets) {
        const QString name = QString::fromUtf8(preset.name);
        windows << actions.add(menu, {"window" + name, name, {QString("Ctrl+%1").arg(windows.size())}},
                               [&scene, preset] { scene.adjust(&ImageLook::window, preset.window); });
    }
    return windows;
}

/// Each press on one result goes on to the next most uncertain place.
std::function<void()> uncertaintyTour(Workbench& bench, ViewGrid& views) {
    auto rank = std::make_shared<std::size_t>();
    QObject::connect(&bench, &Workbench::sessionChanged, &views, [rank] { *rank = 0; });
    QObject::connect(&bench, &Workbench::documentChanged, &views, [rank](const Change& change) {
        if (!change.uncertainty.empty()) *rank = 0;
    });
    return [&bench, rank] {
        if (const std::optional<Index3> voxel = bench.document().uncertainty().mostUncertain((*rank)++)) {
            bench.scene().setCrosshair(*voxel);
        } else {
            bench.tell({Notice::Kind::Info,
                        tr("Nothing is in doubt. Doubt comes with a live result or a prediction.")});
        }
    };
}

void saveScreenshot(const Actions& actions, ViewGrid& views) {
    static constexpr std::array<FileKind, 1> kPng{{{"PNG picture", ".png"}}};
    Workbench& bench = actions.bench;
    const auto save = [&bench, picture = views.grab().toImage()](const std::filesystem::path& file) {
        bench.tasks().run(
            tr("Saving the screenshot"),
            [picture, file](const Progress&) {
                QBuffer png;
                picture.save(&png, "PNG");
                writeFileAtomically(file, {png.data().constData(), static_cast<std::size_t>(png.size())});
            },
            [&bench, file] { bench.tell({Notice::Kind::Info, tr("Saved %1").arg(toText(file))}); });
    };
    actions.chooseOutput(tr("Save Screenshot"), actions.folder() / bench.session()->study().name, kPng,
                         Output::Other, save);
}

}  // namespace

ViewActions addViewCommands(const Actions& actions, QMenu& menu, ViewGrid& views) {
    Scene& scene = actions.bench.scene();
    const auto fade = [&scene](double by) {
        return [&scene, by] {
            scene.adjust(&Appearance::fillOpacity, std::clamp(scene.appearance().fillOpacity + by, 0.0, 1.0));
        };
    };
    const auto zoom = [&scene, &views](double factor) {
        return [&scene, &views, factor] {
            SliceView& view = views.activeSlice();
            view.zoom(factor, view.viewport()->toPixel(scene.focus()));
        };
    };

    ViewActions made;
    made.windows = addWindows(actions, *menu.addMenu(tr("&Window")));
    made.planes = menu.addMenu(tr("&Planes and Slabs"));
    made.overlay = addToggle(
        actions, menu, {"overlay", tr("&Labels and Strokes"), {"G", "S"}, "eye", tr("Show or hide them")},
        &Appearance::overlay);
    actions.add(menu, {"moreFill", tr("More Fill"), {"D"}}, fade(kOpacityStep));
    actions.add(menu, {"lessFill", tr("Less Fill"), {"A"}}, fade(-kOpacityStep));
    made.uncertainty = addToggle(actions, menu,
                                 {"doubt",
                                  tr("&Uncertainty"),
                                  {"U"},
                                  "doubt",
                                  tr("Show where the result is in doubt. J jumps there.")},
                                 &Appearance::uncertainty);
    actions.add(menu, {"jumpToDoubt", tr("&Jump to Where a Stroke Is Needed"), {"J"}},
                uncertaintyTour(actions.bench, views));
    menu.addSeparator();
    addToggle(actions, menu, {"showCrosshair", tr("Show the &Crosshair"), {"Shift+C"}},
              &Appearance::crosshair);
    addToggle(actions, menu,
              {"ghost",
               tr("&Ghost of the Neighbouring Slice"),
               {"Shift+G"},
               {},
               tr("The chosen label's outline on the slice that you came from")},
              &Appearance::ghost);
    addToggle(actions, menu, {"interpolate", tr("&Smooth the Image"), {"I"}}, &Appearance::interpolate);
    addToggle(actions, menu, {"seeThrough", tr("See Through the Su&rfaces"), {"T"}}, &Appearance::seeThrough);
    addToggle(actions, menu, {"volumeRendering", tr("&Volume Rendering"), {"Shift+V"}},
              &Appearance::volumeRendering);
    menu.addSeparator();
    actions.add(menu, {"zoomIn", tr("Zoom In"), {"Ctrl++", "Ctrl+="}}, zoom(kZoomStep));
    actions.add(menu, {"zoomOut", tr("Zoom Out"), {"Ctrl+-"}}, zoom(1 / kZoomStep));
    actions.add(menu, {"fit", tr("&Fit the Views"), {"R", "Ctrl+F"}}, [&views] { views.fit(); });
    actions.add(menu, {"maximise", tr("&Maximise or Restore the View"), {"M"}},
                [&views] { views.toggleMaximised(); });
    actions.add(menu, {"screenshot", tr("Save Screensho&t…"), {"F12"}},
                [&] { saveScreenshot(actions, views); });
    return made;
}

}  // namespace limn
