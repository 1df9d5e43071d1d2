#include "widgets/commands/image_commands.h"

#include "widgets/commands/menu_text.h"
#include "widgets/commands/registration_dialog.h"
#include "widgets/commands/time_commands.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialogs.h"

namespace limn {
namespace {

/// With one image, it steps through the study's channels or else its time points.
void step(Workbench& bench, int by) {
    Scene& scene = bench.scene();
    const Study& study = scene.study();
    if (const auto count = static_cast<int>(scene.images().size()); count > 1) {
        scene.showImage((scene.shownImage() + by + count) % count);
    } else if (study.channelCount() == 1) {
        stepFrame(bench, by);
    } else if (const int channel = study.time.channelOf(study.frame - 1) + by;
               channel >= 0 && channel < study.channelCount()) {
        bench.cases().showChannel(channel);
    }
}

void offerRegistration(const Actions& actions, const ImageSource& image, std::optional<double> misalignment) {
    Workbench& bench = actions.bench;
    const QString text =
        misalignment ? tr("%1 lies about %2 off the first image.")
                           .arg(QString::fromStdString(image.name),
                                QString::fromStdString(formatLength(*misalignment, bench.scene().unit())))
                     : tr("%1 does not overlap the case, so it has not been added.")
                           .arg(toText(image.path.filename()));
    bench.tell(
        {Notice::Kind::Warning, text, {}, {{tr("Line It Up…"), bench.forSession([&actions, image](Session&) {
                                                showRegistration(actions, image);
                                            })}}});
}

void removeShown(Workbench& bench) {
    const std::string name = bench.scene().image().name;
    bench.document().removeImage(name);
    QString text =
        tr("%1 has been removed from the case. Undo brings it back.").arg(QString::fromStdString(name));
    if (std::ranges::count(bench.document().labelSet(), name, &LabelInfo::evidence) > 0) {
        text += ' ' + tr("Labels that were found in it now follow %1.")
                          .arg(QString::fromStdString(bench.scene().images().front().name));
    }
    bench.tell({Notice::Kind::Info, text});
}

}  // namespace

void addImage(const Actions& actions, const std::filesystem::path& path, std::optional<int> series) {
    Workbench& bench = actions.bench;
    const auto askForSeries = [&actions, &bench, path] {
        bench.tasks().run(
            tr("Listing the series"),
            [path](const Progress& progress) { return listSeries(path, Thumbnails::Yes, progress); },
            bench.forSession([&actions, &bench, path](Session&, const std::vector<SeriesSummary>& all) {
                chooseSeries(actions.window, all, bench.forSession([&actions, path](Session&, int number) {
                    addImage(actions, path, number);
                }));
            }));
    };
    bench.cases().addImages(path, series,
                            {askForSeries, std::bind_front(offerRegistration, std::cref(actions))});
}

QAction* addImageCommands(const Actions& actions, QMenu& menu) {
    Workbench& bench = actions.bench;
    Scene& scene = bench.scene();
    QAction* add =
        actions.add(menu,
                    {"addImage",
                     tr("&Add an Image…"),
                     {"Ctrl+Shift+I"},
                     "add",
                     tr("Another sequence, modality or channel of this case")},
                    [&actions] {
                        chooseFileToOpen(
                            actions.window, tr("Add an Image"), actions.folder(), volumeFilter(),
                            actions.bench.forSession([&actions](Session&, const std::filesystem::path& path) {
                                addImage(actions, path);
                            }));
                    });
    QObject::connect(&bench, &Workbench::opened, add, [&actions](const Opening& opening) {
        for (const CaseImage& image : opening.asked)
            actions.bench.cases().checkAlignment(image,
                                                 std::bind_front(offerRegistration, std::cref(actions)));
    });
    QAction* remove =
        actions.add(menu, {"removeImage", tr("&Remove the Shown Image")}, [&bench] { removeShown(bench); });
    QAction* lineUp = actions.add(
        menu,
        {"registerImage",
         tr("&Line Up with the First Image…"),
         {"Ctrl+Shift+R"},
         {},
         tr("Register the shown image, or move it by hand")},
        [&actions, &bench] {
            showRegistration(actions,
                             bench.session()->images().at(std::max(bench.scene().shownImage(), 1)).source);
        });
    menu.addSeparator();
    QAction* next =
        actions.add(menu, {"nextFrame", tr("&Next Image or Frame"), {"]"}}, [&bench] { step(bench, 1); });
    QAction* previous = actions.add(menu, {"previousFrame", tr("&Previous Image or Frame"), {"["}},
                                    [&bench] { step(bench, -1); });
    menu.addSeparator();

    std::vector<std::pair<QAction*, Arrangement>> toggles;
    for (const auto& [command, arrangement] :
         {std::pair(Command{"fuse", tr("&Fuse the Images"), {"Shift+F"}}, Arrangement::Fused),
          std::pair(Command{"sideBySide", tr("Show Them &Side by Side"), {"Shift+S"}},
                    Arrangement::SideBySide),
          std::pair(Command{"checkerboard", tr("Show a &Checkerboard")}, Arrangement::Checkerboard)}) {
        toggles.emplace_back(actions.add(menu, command,
                                         [&scene, arrangement] {
                                             scene.adjust(&Appearance::arrangement,
                                                          scene.appearance().arrangement == arrangement
                                                              ? Arrangement::One
                                                              : arrangement);
                                         }),
                             arrangement);
        toggles.back().first->setCheckable(true);
    }
    const auto follow = [=, &scene] {
        const bool several = !scene.empty() && scene.images().size() > 1;
        lineUp->setEnabled(several);
        remove->setEnabled(several && scene.shownImage() > 0);
        for (QAction* action : {next, previous})
            action->setEnabled(several || (!scene.empty() && scene.study().frameCount > 1));
        for (const auto& [action, arrangement] : toggles) {
            action->setEnabled(several);
            action->setChecked(scene.appearance().arrangement == arrangement);
        }
    };
    QObject::connect(&scene, &Scene::appearanceChanged, &menu, follow);
    QObject::connect(&bench, &Workbench::sessionChanged, &menu, follow);
    return add;
}

}  // namespace limn
