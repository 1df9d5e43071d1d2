#include "widgets/commands/import_commands.h"

#include <variant>
#include "core/io/import_labels.h"
#include "core/io/label_table.h"
#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/question.h"

namespace limn {
namespace {

QString readingTitle(const std::filesystem::path& file) {
    return tr("Reading %1").arg(toText(file.filename()));
}

/// Names and colours from a file go to the labels that the user has not named or coloured.
void adoptScribbles(Document& document, const ImportedLabels& read) {
    LabelSet labels = document.labelSet();
    for (const LabelInfo& named : read.names) {
        const LabelInfo held = labels.describe(named.id), standard = LabelInfo::standard(named.id);
        if (held.name == standard.name && held.colour == standard.colour) labels.putName(named);
    }
    document.beginGesture("Open scribbles");
    document.setLabelSet("Open scribbles", labels);
    document.replaceScribbles(read.voxels);
    document.endGesture();
}

}  // namespace

ImportCommands::ImportCommands(const Actions& actions, QMenu& menu)
    : bench_(actions.bench), window_(actions.window) {
    const QString volumes = volumeFilter();
    const auto add = [&](const Command& command, const QString& filter, auto open, bool hasVoxels = true) {
        actions.add(
            menu, command,
            [this, &actions, title = QString(command.text).remove('&').remove("…"), filter, open, hasVoxels] {
                if (hasVoxels) bench_.cases().requireSight();
                chooseFileToOpen(actions.window, title, actions.folder(), filter,
                                 bench_.forSession([this, open](Session&, const std::filesystem::path& file) {
                                     (this->*open)(file);
                                 }));
            });
    };
    add({"openLabels", tr("Open &Labels…"), {"Ctrl+Shift+L"}}, volumes, &ImportCommands::openLabels);
    add({"openPrediction", tr("Open &Prediction…")}, volumes, &ImportCommands::openPrediction);
    add({"openProposal",
         tr("Open a Doubtful Predictio&n…"),
         {},
         {},
         tr("As a proposal: one stroke can move a whole label, or find it afresh")},
        volumes, &ImportCommands::openProposal);
    add({"openScribbles", tr("Open Scri&bbles…")}, volumes, &ImportCommands::openScribbles);
    add({"openLabelTable", tr("Open Label &Table…")}, tr("Label tables (*.label *.txt *.ctbl *.csv)"),
        &ImportCommands::openLabelTable, false);
}

void ImportCommands::replaceLabels(const std::function<void(Document&)>& replace, Scope scope) const {
    const Work& work = bench_.document().work();
    if (std::ranges::all_of(scope == Scope::EveryFrame ? work.frames() : std::vector{&work},
                            [](const Work* frame) { return frame->scribbles.allZero(); }))
        return replace(bench_.document());
    const auto drop = [replace, scope](Session& session) {
        session.document().beginGesture("Open labels");
        scope == Scope::EveryFrame ? session.document().clearStrokesOfEveryFrame()
                                   : session.document().clearStrokes();
        replace(session.document());
        session.document().endGesture();
    };
    ask(window_, tr("What should happen to your strokes?"),
        tr("Drop them to see the file as it is, or apply them to it as repairs. Undo brings them back."),
        {{tr("Drop the Strokes"), bench_.forSession(drop)},
         {tr("Apply Them to the File"),
          bench_.forSession([replace](Session& session) { replace(session.document()); })}});
}

void ImportCommands::takeLabels(const ImportedLabels& read) const {
    const auto take = [this, read](Session& session) {
        if (session.study().inTime && !read.inTime.empty()) {
            replaceLabels(
                [read](Document& document) {
                    document.replaceFrames("Open labels", read.inTime, read.names);
                },
                Scope::EveryFrame);
        } else {
            replaceLabels([read](Document& document) {
                document.replaceLabels("Open labels", read.voxels, read.names);
            });
        }
        bench_.warn(read.warnings);
    };
    if (read.suspicion.empty()) return take(*bench_.session());
    ask(window_, tr("Is this the right file?"),
        QString::fromStdString(read.suspicion) + ". " + tr("To look at an image, use Images > Add an Image."),
        {{tr("Open It as Labels"), bench_.forSession(take)}});
}

void ImportCommands::openLabels(const std::filesystem::path& file) const {
    bench_.tasks().run(
        readingTitle(file),
        [file, study = bench_.session()->study()](const Progress& progress) {
            return importLabels(file, study, progress);
        },
        bench_.forFrame([this](Session&, const ImportedLabels& read) { takeLabels(read); }));
}

void ImportCommands::openPrediction(const std::filesystem::path& file) const {
    bench_.tasks().run(
        readingTitle(file),
        [file, study = bench_.session()->study()](const Progress& progress) {
            return importPrior(file, study, progress);
        },
        bench_.forFrame([this](Session&, ImportedPrior read) {
            if (auto* labels = std::get_if<LabelLayers>(&read.content))
                return takeLabels({.voxels = *labels,
                                   .names = read.names,
                                   .warnings = read.warnings,
                                   .suspicion = read.suspicion,
                                   .inTime = read.inTime});
            replaceLabels([this, scores = std::make_shared<const ClassScores>(std::get<ClassScores>(std::move(
                                     read.content)))](Document&) { bench_.openPrediction(scores); });
            bench_.warn(read.warnings);
        }));
}

void ImportCommands::openProposal(const std::filesystem::path& file) const {
    const CaseToLabel given{bench_.session()->study(), bench_.session()->images(),
                            bench_.document().labelSet()};
    bench_.tasks().run(
        readingTitle(file),
        [given, file, source = FileProposer(file, bench_.document().settings()), &compute = bench_.compute()](
            const Progress& progress) -> std::variant<Proposal, std::map<int, Proposal>> {
            if (auto frames = proposalsInTime(file, given, progress); !frames.empty()) return frames;
            return source.propose(given, compute, progress);
        },
        bench_.forFrame([this](Session& session, const auto& read) {
            session.document().endGesture();
            if (const auto* proposal = std::get_if<Proposal>(&read)) {
                session.document().adoptProposal(*proposal);
                return bench_.showProposal(*proposal);
            }
            const auto& frames = std::get<std::map<int, Proposal>>(read);
            session.document().adoptCarried(frames);
            bench_.showProposal(frames.begin()->second);
        }));
}

void ImportCommands::openScribbles(const std::filesystem::path& file) const {
    bench_.tasks().run(
        readingTitle(file),
        [file, study = bench_.session()->study()](const Progress& progress) {
            return importScribbles(file, study, {}, progress);
        },
        bench_.forFrame([this](Session& session, const ImportedLabels& read) {
            adoptScribbles(session.document(), read);
            bench_.warn(read.warnings);
        }));
}

void ImportCommands::openLabelTable(const std::filesystem::path& file) const {
    bench_.tasks().run(
        readingTitle(file), [file](const Progress&) { return readLabelTable(file); },
        bench_.forSession([](Session& session, const LabelSet& table) {
            LabelSet labels = session.document().labelSet();
            for (const LabelInfo& label : table) labels.putName(label);
            session.document().setLabelSet("Open label table", labels);
        }));
}

}  // namespace limn
