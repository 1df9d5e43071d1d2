#include "widgets/commands/menu_text.h"
#include "widgets/dialogs/question.h"
#include "widgets/review/agreement_view.h"
#include "widgets/review/reader_choice.h"

namespace limn {
namespace {

enum class Own : bool { Kept, Replaced };

void adoptConsensus(Workbench& bench, const Proposal& consensus, Own own) {
    Document& document = bench.document();
    document.beginGesture("Consensus");
    if (own == Own::Replaced) document.clearFrame();
    const bool taken = bench.tasks().attempt([&] { document.adoptProposal(consensus); });
    taken ? document.endGesture() : document.cancelGesture();
    if (!taken) return;
    bench.warn(consensus.warnings);
    bench.tell(
        {Notice::Kind::Hint,
         tr("The consensus is a proposal to mend. U shows where the readers disagree, and J goes there."),
         Workbench::kHintTopic});
}

void offerConsensus(const Actions& actions, const Proposal& consensus) {
    Workbench& bench = actions.bench;
    const Work& work = bench.document().work();
    const bool hasOwn =
        !work.scribbles.allZero() || std::ranges::any_of(work.labels.census(), [&](const auto& entry) {
            return !work.proposed.contains(entry.first) && !work.labelSet.describe(entry.first).locked;
        });
    if (!hasOwn) return adoptConsensus(bench, consensus, Own::Kept);
    const auto adopting = [&](Own own) {
        return bench.forFrame([&bench, consensus, own](Session&) { adoptConsensus(bench, consensus, own); });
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
        bench.forFrame(
            [&actions](Session&, const Proposal& consensus) { offerConsensus(actions, consensus); }));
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
