#include "widgets/commands/export_commands.h"

#include "core/io/study_folder.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialogs.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

using Path = std::filesystem::path;

QString tr(const char* text) {
    return QMenu::tr(text);
}

QString writingTitle(const Path& file) {
    return tr("Writing %1").arg(toText(file.filename()));
}

/// Surfaces, statistics and tables cannot give the labels back.
bool keepsVoxels(const Path& file) {
    return hasVolumeExtension(file) || toText(file).endsWith(".dcm", Qt::CaseInsensitive);
}

}  // namespace

ExportCommands::ExportCommands(const Actions& actions, QMenu& menu)
    : actions_(actions), bench_(actions.bench) {
    labels_ = actions.add(menu,
                          {"exportLabels",
                           tr("&Export Labels…"),
                           {"Ctrl+E"},
                           "export",
                           tr("What is on screen, as a label volume, surfaces, statistics or a label table")},
                          [this] { exportLabels(); });
    labels_->setIconText(tr("Export"));
    actions.add(menu, {"exportScribbles", tr("Export Scribbles…")}, [this] { exportScribbles(); });
    actions.add(menu, {"exportImage", tr("Export the Image…")}, [this] { exportImage(); });
    actions.add(
        menu, {.id = "exportDataset", .text = tr("Export a &Data Set…"), .needsStudy = false}, [this] {
            const Session* session = bench_.session();
            const bool listed = session && !session->origin().ticket.folder.empty();
            chooseDataset(actions_.window, listed ? session->origin().ticket.folder : actions_.folder(),
                          [this](const DatasetRequest& request, OnlyDone onlyDone) {
                              exportDataset(request, onlyDone);
                          });
        });
}

Path ExportCommands::suggestion(const std::string& suffix) const {
    // Within a work list's folder, the file would be taken for a new case.
    const Path& list = bench_.session()->origin().ticket.folder;
    return (list.empty() ? actions_.folder() : list.parent_path()) /
           (bench_.session()->study().name + suffix);
}

void ExportCommands::report(const Path& file, const Warnings& warnings) const {
    bench_.tell({Notice::Kind::Info, tr("Exported %1").arg(toText(file))});
    bench_.warn(warnings);
}

void ExportCommands::exportLabels(const std::function<void()>& then) const {
    std::vector<FileKind> kinds;
    std::ranges::copy_if(labelExportKinds(), std::back_inserter(kinds), [this](const FileKind& kind) {
        return kind.extension != ".dcm" || bench_.session()->study().isDicom();
    });
    const auto write = bench_.forSession([this, then](Session&, const Path& file) {
        bench_.whenSettled([this, then, file](const SettledWork& settled) {
            if (!settled.coarse) {
                writeLabels(file, settled, then);
                return;
            }
            ask(actions_.window, tr("Export a coarse result?"),
                tr("Memory was short, so some of these labels were refined at a lower resolution, and their "
                   "edges are "
                   "less exact. Raise the budget under Edit > Device and Memory to refine the strokes "
                   "fully."),
                {{tr("Export Coarse Labels"), bench_.forSession([this, file, settled, then](Session&) {
                      writeLabels(file, settled, then);
                  })}});
        });
    });
    chooseFileToSave(actions_.window, tr("Export Labels"), suggestion("_labels"), kinds, write);
}

void ExportCommands::writeLabels(const Path& file, const SettledWork& settled,
                                 const std::function<void()>& then) const {
    auto finish = bench_.forSession([file, edit = settled.edit, then](Session& session) {
        // A work list's case is saved by its list.
        if (keepsVoxels(file) && session.origin().ticket.folder.empty()) session.document().markSaved(edit);
        if (then) then();
    });
    bench_.tasks().run(
        writingTitle(file),
        [file, settled, study = bench_.session()->study()](const Progress& progress) {
            Warnings warnings =
                limn::exportLabels(file, study, settled.shown, settled.work.labelSet, progress);
            if (settled.coarse) warnings.push_back(file.filename().string() + " holds a coarse result.");
            return warnings;
        },
        [this, file, finish](const Warnings& warnings) mutable {
            report(file, warnings);
            finish();
        });
}

void ExportCommands::exportScribbles() const {
    chooseFileToSave(
        actions_.window, tr("Export Scribbles"), suggestion("_scribbles"), volumeExportKinds(),
        bench_.forSession([this](Session& session, const Path& file) {
            bench_.tasks().run(
                writingTitle(file),
                [file, study = session.study(), work = session.document().work()](const Progress& progress) {
                    return limn::exportScribbles(file, study, work.scribbles, work.labelSet, progress);
                },
                [this, file](const Warnings& warnings) { report(file, warnings); });
        }));
}

void ExportCommands::exportImage() const {
    chooseFileToSave(actions_.window, tr("Export the Image"), suggestion("_image"), volumeExportKinds(),
                     bench_.forSession([this](Session& session, const Path& file) {
                         bench_.tasks().run(
                             writingTitle(file),
                             [file, study = session.study()](const Progress& progress) {
                                 limn::exportImage(file, study, progress);
                             },
                             [this, file] { report(file, {}); });
                     }));
}

void ExportCommands::exportDataset(const DatasetRequest& request, OnlyDone onlyDone) const {
    bench_.tasks().run(
        writingTitle(request.out),
        [wanted = request, onlyDone](const Progress& progress) mutable {
            const Warnings listing = takeListedCases(wanted, onlyDone, {progress.stop});
            DatasetSummary summary = limn::exportDataset(wanted, progress);
            summary.warnings.insert(summary.warnings.end(), listing.begin(), listing.end());
            return summary;
        },
        [this, out = request.out](const DatasetSummary& summary) {
            bench_.tell({Notice::Kind::Info, tr("Exported %1 training and %2 test cases to %3")
                                                 .arg(summary.trainingCases)
                                                 .arg(summary.testCases)
                                                 .arg(toText(out))});
            bench_.warn(summary.warnings);
        });
}

}  // namespace limn
