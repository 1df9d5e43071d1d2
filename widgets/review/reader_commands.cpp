#include "widgets/commands/menu_text.h"
#include "widgets/dialogs/question.h"
#include "widgets/review/agreement_view.h"
#include "widgets/review/reader_choice.h"

namespace limn {
namespace {

using Own = Document::Own;

void adoptConsensus(Workbench& bench, const CaseConsensus& consensus, Own own) {
    if (!bench.tasks().attempt([&] { bench.document().adoptProposals("Consensus", consensus.frames, own); }))
        return;
    bench.tell(
        {Notice::Kind::Hint,
         tr("The consensus is a proposal to mend. U shows where the readers disagree, and J goes there."),
         Workbench::kHintTopic});
    bench.warn(consensus.warnings);
}

void offerConsensus(const Actions& actions, const CaseConsensus& consensus) {
    Workbench& bench = actions.bench;
    const auto hasOwn = [&](const Work* work) {
        const auto isOwn = [&](const auto& entry) {
            return !work->proposed.contains(entry.first) &&
                   !bench.document().labelSet().describe(entry.first).locked;
        };
        return consensus.frames.contains(work->frame) &&
               (!work->scribbles.allZero() || std::ranges::any_of(work->labels.census(), isOwn));
    };
    if (std::ranges::none_of(bench.document().work().frames(), hasOwn))
        return adoptConsensus(bench, consensus, Own::Kept);
    const auto adopting = [&](Own own) {
        return bench.forSession(
            [&bench, consensus, own](Session&) { adoptConsensus(bench, consensus, own); });
    };
    ask(actions.window, tr("This case has labels of its own."),
        tr("The consensus can replace them, or only add those that it lacks. Undo brings them back."),
        {{tr("Replace Them"), adopting(Own::Replaced)}, {tr("Keep Them"), adopting(Own::Kept)}});
}

void findConsensus(const Actions& actions, Consensus how) {
    Workbench& bench = actions.bench;
    bench.cases().requireSight();
    const ListWalker& walker = bench.cases().walker();
    bench.tasks().run(
        tr("Finding the consensus"),
        [how, list = walker.list(), index = walker.openIndex().value(), study = bench.session()->study(),
         names = bench.document().labelSet()](const Progress& progress) {
            return consensusOfReaders(labelsOfReaders(list->layout(), index), study, names, how, progress);
        },
        bench.forSession(
            [&actions](Session&, const CaseConsensus& consensus) { offerConsensus(actions, consensus); }));
}

}  // namespace

void addReaderCommands(const Actions& actions, QMenu& menu) {
    Workbench& bench = actions.bench;
    const QList<QAction*> all{
        actions.add(menu,
                    {"consensusMajority",
                     tr("Consensus by &Majority"),
                     {},
                     {},
                     tr("What more than half of the readers have drawn, as a proposal")},
                    [&actions] { findConsensus(actions, Consensus::Majority); }),
        actions.add(menu,
                    {"consensusStaple",
                     tr("Consensus by STA&PLE"),
                     {},
                     {},
                     tr("Readers who agree well count for more")},
                    [&actions] { findConsensus(actions, Consensus::Staple); }),
        actions.add(menu, {"compareReaders", tr("Compare A&ll Readers")},
                    [&actions] { compareAllReaders(actions); })};
    QObject::connect(&bench, &Workbench::sessionChanged, &menu, [&bench, all](const Session* session) {
        for (QAction* action : all) action->setEnabled(session && bench.cases().walker().openIndex());
    });
}

}  // namespace limn
