#include "widgets/commands/study_commands.h"

#include <QDateTime>
#include <QLocale>
#include <ranges>

#include "core/io/import_labels.h"
#include "core/sample/sample_study.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialogs.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

using Path = std::filesystem::path;

/// A study, or a work list, or neither if a series must be chosen first.
struct Opened {
    std::shared_ptr<LoadedStudy> study;
    std::shared_ptr<WorkList> list;
};

void addScribbles(LoadedStudy& loaded, const OpenRequest& request, const Progress& progress) {
    ImportedLabels read = importScribbles(request.scribbles, loaded.study, request.background, progress);
    loaded.work.scribbles = std::move(read.voxels);
    for (const LabelInfo& label : read.names) {
        if (!loaded.work.labelSet.contains(label.id)) loaded.work.labelSet.put(label);
    }
    loaded.warnings.insert(loaded.warnings.end(), read.warnings.begin(), read.warnings.end());
}

Opened read(const OpenRequest& request, const Progress& progress) {
    const bool withWork = !request.labels.empty() || !request.scribbles.empty();
    const bool forOneStudy = withWork || request.choice.frame;
    if (std::error_code ignored;
        std::filesystem::is_directory(request.path, ignored) && !request.choice.series) {
        if (FolderLayout layout = FolderLayout::read(request.path, progress.part(0, 0.05));
            layout.isWorkList() && (!forOneStudy || layout.cases.size() > 1 || layout.isDataSet)) {
            if (withWork)
                layout.warnings.emplace_back(
                    "--labels and --scribbles are for one study, and were not used.");
            return {.list = std::make_shared<WorkList>(std::move(layout))};
        }
    }
    try {
        auto loaded = std::make_shared<LoadedStudy>(LoadedStudy::of(
            openStudy(request.path, request.choice, progress.part(0.05, withWork ? 0.6 : 1))));
        if (!request.labels.empty()) loaded->addPrior(request.labels, progress.part(0.6, 0.85));
        if (!request.scribbles.empty()) addScribbles(*loaded, request, progress.part(0.85, 1));
        return {.study = loaded};
    } catch (const SeriesChoiceNeeded&) {
        return {};
    }
}

QString topicOf(const Recoverable& found) {
    return toText(found.journal);
}

}  // namespace

StudyCommands::StudyCommands(const Actions& actions, QMenu& menu, Leave leave)
    : actions_(actions), bench_(actions.bench), leave_(std::move(leave)) {
    const auto openPath = [this](const Path& path) { open({path}); };
    waysToStart_ << actions.add(
        menu,
        {"open",
         tr("&Open a Study…"),
         {"Ctrl+O"},
         "open",
         tr("A volume file, or one file of a DICOM series"),
         false},
        [this, openPath] {
            chooseFileToOpen(
                actions_.window, tr("Open a Study"), actions_.folder(),
                tr("Studies (*.nii *.nii.gz *.hdr *.nrrd *.nhdr *.mha *.mhd *.tif *.tiff *.dcm DICOMDIR)"),
                openPath);
        });
    waysToStart_ << actions.add(menu,
                                {"openFolder",
                                 tr("Open a &Folder…"),
                                 {"Ctrl+Shift+O"},
                                 "folder",
                                 tr("A DICOM study, or many studies as a work list"),
                                 false},
                                [this, openPath] {
                                    chooseFolder(actions_.window, tr("Open a Folder"), actions_.folder(),
                                                 openPath);
                                });
    waysToStart_ << actions.add(
        menu,
        {"openSample", tr("Try the Sa&mple Study"), {}, "sample", tr("A generated CT of an abdomen"), false},
        [this] { openSample(); });
    actions.add(menu, {.id = "recover", .text = tr("Recover &Unsaved Work"), .needsStudy = false},
                [this] { offerRecovery({}, true); });
}

void StudyCommands::addStudyCommands(QMenu& menu) {
    details_ = actions_.add(menu, {"studyDetails", tr("Study Deta&ils and Spacing…"), {"Ctrl+I"}},
                            [this] { editSpacing(); });
    QAction* series = actions_.add(menu, {"chooseSeries", tr("Choose Another Series…")},
                                   [this] { askForSeries({bench_.session()->study().path}); });
    QAction* next = actions_.add(menu, {"nextFrame", tr("Next Frame"), {"]"}},
                                 [this] { showFrame(bench_.session()->study().frame + 1); });
    QAction* previous = actions_.add(menu, {"previousFrame", tr("Previous Frame"), {"["}},
                                     [this] { showFrame(bench_.session()->study().frame - 1); });
    connect(&bench_, &Workbench::sessionChanged, this, [=](const Session* session) {
        series->setEnabled(session && session->study().seriesCount > 1);
        next->setEnabled(session && session->study().frame < session->study().frameCount);
        previous->setEnabled(session && session->study().frame > 1);
    });
    actions_.add(menu, {"closeStudy", tr("&Close the Study"), {"Ctrl+W"}},
                 [this] { leave_([this] { bench_.close(); }); });
}

/// The newest request wins.
template <typename Work, typename Done>
void StudyCommands::load(const QString& title, Work work, Done done) {
    bench_.tasks().abandon(loading_);
    loading_ = bench_.tasks().run(title, std::move(work), std::move(done));
}

void StudyCommands::open(const OpenRequest& request) {
    load(
        tr("Opening %1").arg(toText(request.path.filename())),
        [request](const Progress& progress) { return read(request, progress); },
        [this, request](const Opened& result) {
            if (result.study) {
                start(result.study);
            } else if (result.list) {
                leave_([this, list = result.list] {
                    bench_.close();
                    Q_EMIT workListOpened(list, true);
                });
            } else {
                askForSeries(request);
            }
            Q_EMIT opened(toText(std::filesystem::absolute(request.path).lexically_normal()));
        });
}

void StudyCommands::askForSeries(const OpenRequest& request) {
    load(
        tr("Listing the series"),
        [path = request.path](const Progress& progress) {
            return listSeries(path, Thumbnails::Yes, progress);
        },
        [this, request](const std::vector<SeriesSummary>& series) {
            chooseSeries(actions_.window, series, [this, chosen = request](int number) mutable {
                chosen.choice.series = number;
                open(chosen);
            });
        });
}

void StudyCommands::openSample() {
    load(
        tr("Making the sample study"),
        [](const Progress& progress) {
            auto loaded = std::make_shared<LoadedStudy>(LoadedStudy::of(
                Study::of(makeSampleStudy(progress).image, std::string(SampleStudy::kName), "CT")));
            loaded->work.labelSet.put({SampleStudy::kLiver, "Liver", defaultColour(SampleStudy::kLiver)});
            return loaded;
        },
        [this](const std::shared_ptr<LoadedStudy>& loaded) { start(loaded); });
}

void StudyCommands::start(const std::shared_ptr<LoadedStudy>& loaded) {
    leave_([this, loaded] {
        const bool recovered = !loaded->recoveredFrom.empty();
        bench_.start(std::move(*loaded));
        const Session& session = *bench_.session();
        if (!session.study().spacingKnown) {
            bench_.tell({Notice::Kind::Warning,
                         tr("The voxels' size is unknown, so lengths and volumes are in voxels."),
                         {},
                         {{tr("Set the Spacing…"), [this] { details_->trigger(); }}}});
        }
        if (recovered) return;
        if (session.study().path.empty()) {
            bench_.tell({Notice::Kind::Hint, QString::fromUtf8(SampleStudy::kHint)});
        }
        offerRecovery(session.origin());
    });
}

/// For the same work on another frame or spacing of the study.
void StudyCommands::restartWith(LoadedStudy loaded) {
    loaded.warnings.clear();
    bench_.start(std::move(loaded));
}

void StudyCommands::showFrame(int frame) {
    if (!bench_.session() || frame == bench_.session()->study().frame) return;
    load(
        tr("Opening frame %1").arg(frame),
        [frame, now = bench_.session()->study()](const Progress& progress) {
            Study next = openStudy(now.path, {now.series, frame}, progress);
            const bool spacingWasSet =
                now.spacingKnown != next.spacingKnown || !next.geometry().matches(now.geometry());
            if (spacingWasSet) next = next.withSpacing(now.geometry().spacing());
            if (!next.geometry().matches(now.geometry())) {
                throw InputError(now.path, "That frame lies on another grid",
                                 "Open it by itself, with --frame");
            }
            return LoadedStudy::of(std::move(next));
        },
        bench_.forSession([this](Session&, LoadedStudy read) {
            // The labels stay as they are on screen until the next stroke, which is refined on the new frame.
            bench_.whenSettled([this, loaded = std::move(read)](const SettledWork& settled) mutable {
                loaded.work = settled.work;
                if (!settled.coarse) loaded.shown = settled.shown;
                loaded.unsaved = bench_.document().hasUnsavedWork();
                loaded.origin.ticket = bench_.session()->origin().ticket;
                loaded.recoveredFrom = bench_.session()->journal().path();
                restartWith(std::move(loaded));
            });
        }));
}

void StudyCommands::editSpacing() {
    showStudyDetails(actions_.window, bench_.session()->study(),
                     bench_.forSession([this](const Session& session, const Spacing& spacing) {
                         restartWith(session.withSpacing(spacing));
                     }));
}

void StudyCommands::offerRecovery(const std::optional<WorkOrigin>& of, bool sayIfNone) {
    const auto offer = [this](const Recoverable& found) {
        const QString name = QString::fromStdString(found.origin.name);
        const QDateTime when =
            QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(found.lastEdit));
        const auto confirmDiscard = [this, found, name] {
            ask(actions_.window, tr("Discard the unsaved work on %1?").arg(name),
                tr("This cannot be undone."),
                {{tr("Discard"), [this, found] { bench_.tasks().attempt([&] { discard(found); }); }}});
        };
        bench_.tell(
            {Notice::Kind::Info,
             tr("There is unsaved work on %1, from %2.")
                 .arg(name, QLocale().toString(when, "d MMM yyyy, HH:mm")),
             topicOf(found),
             {{tr("Recover"), [this, found] { recoverWork(found, {}); }}, {tr("Discard…"), confirmDiscard}}});
    };
    bench_.tasks().run(
        tr("Looking for unsaved work"),
        [folder = bench_.journalFolder()](const Progress&) { return findRecoverable(folder); },
        [this, of, sayIfNone, offer](const std::vector<Recoverable>& all) {
            if (all.empty() && sayIfNone)
                bench_.tell({Notice::Kind::Info, tr("No unsaved work was left behind.")});
            for (const Recoverable& found : std::views::reverse(all)) {
                const bool sameList =
                    of && !of->ticket.folder.empty() && found.origin.ticket.folder == of->ticket.folder;
                if (!of || sameList || found.belongsTo(*of)) offer(found);
            }
        });
}

void StudyCommands::recoverWork(const Recoverable& found, const Path& movedTo) {
    const auto work = [found, movedTo](const Progress& progress) -> std::variant<Opened, QString> {
        try {
            Opened result{std::make_shared<LoadedStudy>(recover(found, movedTo, progress))};
            const Path& folder = result.study->origin.ticket.folder;
            if (std::error_code ignored; std::filesystem::is_directory(folder, ignored)) {
                result.list = std::make_shared<WorkList>(FolderLayout::read(folder, {progress.stop}));
            }
            return result;
        } catch (const StudyMoved& moved) {
            return QString::fromUtf8(moved.what());
        }
    };
    load(tr("Recovering %1").arg(QString::fromStdString(found.origin.name)), work,
         [this, found](const auto& outcome) {
             if (const auto* result = std::get_if<Opened>(&outcome)) {
                 leave_([this, recovered = *result] {
                     bench_.close();
                     if (recovered.list) Q_EMIT workListOpened(recovered.list, false);
                     start(recovered.study);
                 });
                 return;
             }
             const auto retry = [this, found](const Path& path) { recoverWork(found, path); };
             bench_.tell({Notice::Kind::Warning,
                          std::get<QString>(outcome),
                          topicOf(found),
                          {{tr("Find the File…"),
                            [this, retry] {
                                chooseFileToOpen(actions_.window, tr("Find the Study"), actions_.folder(), {},
                                                 retry);
                            }},
                           {tr("Find the Folder…"), [this, retry] {
                                chooseFolder(actions_.window, tr("Find the Study"), actions_.folder(), retry);
                            }}}});
         });
}

}  // namespace limn
