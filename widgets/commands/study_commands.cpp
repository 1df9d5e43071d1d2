#include "widgets/commands/study_commands.h"

#include <QDateTime>
#include <QLocale>
#include <ranges>

#include "core/io/arrays/array_paths.h"
#include "core/proposals/sample_list.h"
#include "core/volume/stack.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialogs.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

using Path = std::filesystem::path;

struct Recovered {
    std::shared_ptr<LoadedStudy> study;
    /// Null unless it is a case of one.
    std::shared_ptr<WorkList> list;
};

QString topicOf(const Recoverable& found) {
    return toText(found.journal);
}

}  // namespace

StudyCommands::StudyCommands(const Actions& actions, QMenu& menu) : actions_(actions), bench_(actions.bench) {
    connect(&bench_, &Workbench::opened, this, &StudyCommands::greet);
    connect(&bench_, &Workbench::seriesNeeded, this, &StudyCommands::askForSeries);
    connect(&bench_, &Workbench::readerNeeded, this, &StudyCommands::askForReader);
    const auto openPath = [this](const Path& path) { open({path}); };
    waysToStart_ << actions.add(menu,
                                {"open",
                                 tr("&Open a Study…"),
                                 {"Ctrl+O"},
                                 "open",
                                 tr("A volume file, or one file of a DICOM series"),
                                 false},
                                [this, openPath] {
                                    chooseFileToOpen(actions_.window, tr("Open a Study"), actions_.folder(),
                                                     volumeFilter(), openPath);
                                });
    waysToStart_ << actions.add(menu,
                                {"openFolder",
                                 tr("Open a &Folder…"),
                                 {"Ctrl+Shift+O"},
                                 "folder",
                                 tr("A DICOM study, a Zarr stack, slices, or many studies as a work list"),
                                 false},
                                [this, openPath] {
                                    chooseFolder(actions_.window, tr("Open a Folder"), actions_.folder(),
                                                 openPath);
                                });
    waysToStart_ << actions.add(
        menu,
        {"openSample", tr("Try the Sa&mple Study"), {}, "sample", tr("Generated CTs of six abdomens"), false},
        [this] { openSample(); });
    actions.add(
        menu,
        {"openSampleHeart",
         tr("Try the Sample &Heart"),
         {},
         {},
         tr("A generated cine MR of one heartbeat"),
         false},
        [this] {
            bench_.cases().load(
                "Making the sample heart",
                [file = bench_.sampleHeart()](const Progress& progress) { writeSampleHeart(file, progress); },
                [this] { bench_.cases().open({bench_.sampleHeart()}); });
        });
    actions.add(menu, {.id = "recover", .text = tr("Recover &Unsaved Work"), .needsStudy = false},
                [this] { offerRecovery({}, true); });
}

void StudyCommands::addStudyCommands(QMenu& menu) {
    details_ = actions_.add(menu, {"studyDetails", tr("Study Deta&ils and Spacing…"), {"Ctrl+I"}},
                            [this] { editSpacing(); });
    QAction* series = actions_.add(menu, {"chooseSeries", tr("Choose Another Series…")},
                                   [this] { askForSeries({bench_.session()->study().path}); });
    connect(&bench_, &Workbench::sessionChanged, this, [series](const Session* session) {
        series->setEnabled(session && session->study().seriesCount > 1);
    });
    actions_.add(menu, {"closeStudy", tr("&Close the Study"), {"Ctrl+W"}},
                 [this] { bench_.cases().leave([this] { bench_.cases().close(); }); });
}

void StudyCommands::open(const OpenRequest& request) {
    bench_.cases().open(request, [this, path = request.path] {
        Q_EMIT opened(toText(std::filesystem::absolute(path).lexically_normal()));
    });
}

void StudyCommands::askForReader(const OpenRequest& request, const std::vector<Reader>& readers) {
    chooseReader(actions_.window, readers, request.reader,
                 [this, list = request.path](const Reader& reader) { bench_.cases().openAs(list, reader); });
}

void StudyCommands::changeReader() {
    const FolderLayout& layout = bench_.cases().walker().list()->layout();
    bench_.cases().load(
        "Looking for readers", [folder = layout.folder](const Progress&) { return readersOf(folder); },
        [this, request = OpenRequest{.path = layout.folder, .reader = layout.reader.name}](
            const std::vector<Reader>& readers) { askForReader(request, readers); });
}

void StudyCommands::askForSeries(const OpenRequest& request) {
    bench_.cases().load(
        "Listing the series",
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
    bench_.cases().load(
        "Making the sample studies",
        [folder = bench_.sampleFolder()](const Progress& progress) { writeSampleList(folder, progress); },
        [this] { bench_.cases().open({bench_.sampleFolder()}); });
}

void StudyCommands::greet(const Opening& opening) {
    if (opening.restarted) return;
    const Session& session = *bench_.session();
    if (!session.study().spacingKnown) {
        bench_.tell({Notice::Kind::Warning,
                     tr("The voxels' size is unknown, so lengths and volumes are in voxels."),
                     {},
                     {{tr("Set the Spacing…"), [this] { details_->trigger(); }}}});
    }
    offerPyramid();
    if (opening.recovered) return;
    if (std::error_code absent;
        std::filesystem::equivalent(session.origin().ticket.folder, bench_.sampleFolder(), absent) &&
        bench_.document().shown().allZero()) {
        bench_.tell({Notice::Kind::Hint,
                     bench_.cases().walker().list()->count(CaseState::Done) == 0
                         ? tr("Scribble inside the liver, the large grey organ on the left, and watch its "
                              "outline appear in 3D. Then choose Done, next case.")
                         : tr("Limn is learning from what you have finished. Wait half a minute for its "
                              "proposal, or scribble on."),
                     Workbench::kHintTopic});
    }
    if (const Work& work = bench_.document().work();
        session.study().inTime && work.state() == FrameState::Empty && work.frames().size() == 1) {
        bench_.tell({Notice::Kind::Hint,
                     tr("This study has %1 time points, each with labels of its own. Label one, then choose "
                        "Carry. If they are channels, say so in the Time menu.")
                         .arg(work.frameCount()),
                     Workbench::kHintTopic});
    }
    offerRecovery(session.origin());
}

void StudyCommands::offerPyramid() {
    constexpr std::int64_t kFewVoxels = std::int64_t{1} << 27;
    const Study& study = bench_.session()->study();
    const std::shared_ptr<const Stack>& stack = study.image->stack();
    if (!stack || stack->levels().back()->layout().size.count() <= kFewVoxels) return;
    const auto write = bench_.forSession([this](Session& session, const Path& file) {
        bench_.tasks().run(
            tr("Making a pyramid in %1").arg(toText(file.filename())),
            [file, own = session.study()](const Progress& progress) { exportAllFrames(file, own, progress); },
            [this, file] {
                bench_.tell(
                    {.text =
                         tr("%1 is ready. It has the same grid, so labels that you export here open on it.")
                             .arg(toText(file.filename())),
                     .choices = {{tr("Open It"), [this, file] { open({file}); }}}});
            });
    });
    // In a work list's folder, it would be one more case.
    const Path& list = bench_.session()->origin().ticket.folder;
    const Path folder = (list.empty() ? holderOf(study.path) : list).parent_path();
    const auto choose = [this, write, beside = folder / (study.name + "_pyramid")] {
        static constexpr FileKind kZarr[] = {{"OME-Zarr", ".ome.zarr"}};
        actions_.chooseOutput(tr("Make a Pyramid"), beside, kZarr, Output::Image, write);
    };
    bench_.tell(
        {Notice::Kind::Info,
         tr("This stack stays on the disk, and has no smaller copies of itself (a pyramid), so it is slow to "
            "draw from afar. Limn can write a copy with them."),
         {},
         {{tr("Make a Pyramid…"), choose}}});
}

void StudyCommands::editSpacing() {
    showStudyDetails(actions_.window, bench_.session()->study(),
                     bench_.forSession([this](const Session& session, const Spacing& spacing) {
                         bench_.cases().start(session.withSpacing(spacing), true);
                     }));
}

void StudyCommands::offerRecovery(const std::optional<WorkOrigin>& of, bool sayIfNone) {
    const auto offer = [this](const Recoverable& found) {
        const std::string& reader = found.origin.ticket.reader;
        const QString name =
            QString::fromStdString(found.origin.name + (reader.empty() ? "" : " by " + reader));
        if (bench_.cases().isAnothersWork(found.origin)) {
            return bench_.tell(
                {Notice::Kind::Hint,
                 tr("There is unsaved work on %1. It is offered when %2 is opened for %3.")
                     .arg(name, toText(found.origin.ticket.folder.filename()),
                          reader.empty() ? tr("its own labels") : QString::fromStdString(reader)),
                 topicOf(found)});
        }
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
                // A reader is not offered another's work.
                if (!of ||
                    (found.origin.ticket.reader == of->ticket.reader && (sameList || found.belongsTo(*of))))
                    offer(found);
            }
        });
}

void StudyCommands::recoverWork(const Recoverable& found, const Path& movedTo) {
    const auto work = [found, movedTo](const Progress& progress) -> std::variant<Recovered, QString> {
        try {
            Recovered result{std::make_shared<LoadedStudy>(recover(found, movedTo, progress))};
            const Path& folder = result.study->origin.ticket.folder;
            if (std::error_code ignored; std::filesystem::is_directory(folder, ignored)) {
                result.list = std::make_shared<WorkList>(
                    FolderLayout::readAs(folder, result.study->origin.ticket.reader, {progress.stop}));
            }
            return result;
        } catch (const StudyMoved& moved) {
            return QString::fromUtf8(moved.what());
        }
    };
    bench_.cases().load("Recovering " + found.origin.name, work, [this, found](const auto& outcome) {
        if (const auto* result = std::get_if<Recovered>(&outcome)) {
            bench_.scene().forgetPlace();  // so that the views go to the work
            bench_.cases().switchTo(result->study, result->list);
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
