#include "widgets/commands/time_commands.h"

#include "core/cases/lining_up.h"
#include "core/io/text.h"
#include "widgets/commands/menu_text.h"

namespace limn {
namespace {

void showCarried(Workbench& bench, const Carried& carried) {
    bench.document().endGesture();
    const int taken = bench.document().adoptCarried(carried.frames);
    bench.warn(carried.warnings);
    if (taken == 0)
        return bench.tell({Notice::Kind::Info, tr("Nothing was carried: drawn frames stay as they are. Clear "
                                                  "a frame to have it carried again.")});
    const std::string poor = doubtfulFrames(carried.frames);
    bench.tell({Notice::Kind::Hint,
                tr("The labels of %1 are a proposal. Scribble where they are wrong, and carry again.")
                        .arg(QString::fromStdString(counted(taken, "frame"))) +
                    (poor.empty() ? "" : ' ' + QString::fromStdString(poor)),
                Workbench::kHintTopic});
}

void carry(Workbench& bench, const std::shared_ptr<Job>& job) {
    bench.whenSettled([&bench, job](const SettledWork& settled) {
        *job = bench.tasks().start(
            tr("Carrying the labels"),
            [request = CarryRequest{bench.session()->images(), settled.inTime(), settled.work.labelSet,
                                    settled.work.settings},
             &compute = bench.compute()](const Progress& progress) {
                return carryInTime(request, compute, progress);
            },
            [&bench, names = settled.work.labelSet](const Carried& carried) {
                const LabelSet& now = bench.document().labelSet();
                if (!std::ranges::all_of(names,
                                         [&](const LabelInfo& label) { return now.contains(label.id); }))
                    throw InputError("A label was removed while the labels were being carried",
                                     "Carry them again");
                showCarried(bench, carried);
            });
    });
}

void carryFrom(Workbench& bench, const std::filesystem::path& study, const std::filesystem::path& labels) {
    bench.tasks().run(
        tr("Carrying the labels"),
        [=, to = bench.session()->study(), known = bench.document().labelSet(),
         &compute = bench.compute()](const Progress& progress) {
            auto [from, read] = readLabelledStudy(study, labels, progress.part(0, 0.1));
            return carryToStudy(from, std::move(read), to, known, compute, progress.part(0.1, 1));
        },
        bench.forFrame([&bench](Session& session, const Proposal& proposal) {
            session.document().endGesture();
            session.document().adoptProposal(proposal);
            bench.showProposal(proposal);
        }));
}

void chooseOtherStudy(const Actions& actions) {
    chooseFileToOpen(actions.window, tr("The Other Study"), actions.folder(), volumeFilter(),
                     [&actions](const std::filesystem::path& study) {
                         if (!actions.bench.session()) return;
                         chooseFileToOpen(
                             actions.window, tr("The Other Study's Labels"), study.parent_path(),
                             volumeFilter(),
                             actions.bench.forSession([&bench = actions.bench, study](
                                                          Session&, const std::filesystem::path& labels) {
                                 carryFrom(bench, study, labels);
                             }));
                     });
}

}  // namespace

void stepFrame(Workbench& bench, int by) {
    Document& document = bench.document();
    const int count = document.frameCount();
    if (!document.inGesture()) document.openFrame(((document.frame() + by) % count + count) % count);
}

TimeActions addTimeCommands(const Actions& actions, QMenu& menu) {
    Workbench& bench = actions.bench;
    const auto job = std::make_shared<Job>();
    const TimeActions made{
        .previous = actions.add(menu, {"earlierFrame", tr("&Previous Frame"), {"Ctrl+Left"}, "chevron-left"},
                                [&bench] { stepFrame(bench, -1); }),
        .next = actions.add(menu, {"laterFrame", tr("&Next Frame"), {"Ctrl+Right"}, "chevron-right"},
                            [&bench] { stepFrame(bench, 1); }),
        .play = actions.add(menu, {"play", tr("P&lay"), {"Shift+Space"}, "play"}, [] {}),
        .carry = actions.add(menu,
                             {"carry",
                              tr("&Carry"),
                              {"Ctrl+Shift+C"},
                              {},
                              tr("Carry the labels of the drawn frames to all the others")},
                             [&bench, job] { carry(bench, job); })};
    made.play->setCheckable(true);
    menu.insertSeparator(made.carry);
    actions.add(menu,
                {"carryFrom",
                 tr("Carry from Another &Study…"),
                 {},
                 {},
                 tr("Propose the labels of an earlier scan of this patient")},
                [&actions] { chooseOtherStudy(actions); });
    QAction* acceptAll = actions.add(
        menu,
        {"acceptFrames",
         tr("&Accept Every Frame"),
         {},
         {},
         tr("Carried frames then count as drawn, also for training")},
        [&bench] {
            bench.whenSettled([&bench](const SettledWork&) { bench.document().acceptEveryFrame(); });
        });
    QAction* clear = actions.add(menu, {"clearFrame", tr("Clear This &Frame")},
                                 [&bench] { bench.document().clearFrame(); });
    menu.addSeparator();
    QAction* areTime =
        actions.add(menu,
                    {"framesAreTime",
                     tr("The Frames Are &Time Points"),
                     {},
                     {},
                     tr("Otherwise they are channels, which share one set of labels")},
                    [&bench] { bench.cases().takeFramesFor(FramesAre{!bench.session()->study().inTime}); });
    areTime->setCheckable(true);

    const auto follow = [=, &bench] {
        const Session* session = bench.session();
        const bool inTime = session && session->study().inTime;
        for (QAction* action : {made.previous, made.next, made.play, made.carry, acceptAll, clear})
            action->setEnabled(inTime);
        areTime->setEnabled(session && session->study().frameCount > 1 && !session->study().path.empty());
        areTime->setChecked(inTime);
    };
    QObject::connect(areTime, &QAction::triggered, &menu, follow);
    QObject::connect(&bench, &Workbench::sessionChanged, &menu, [follow, job] {
        job->cancel();
        follow();
    });
    return made;
}

}  // namespace limn
