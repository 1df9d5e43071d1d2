#include "widgets/commands/object_commands.h"

#include "core/edit/object_edits.h"
#include "core/proposals/region_learning.h"
#include "core/volume/objects.h"
#include "widgets/commands/menu_text.h"
#include "widgets/workbench/object_tools.h"

namespace limn {
namespace {

constexpr auto kTopic = "objects";

bool isUnnamed(const LabelInfo& label) {
    return label.name == LabelInfo::standard(label.id).name;
}

void turnInto(Workbench& bench, Toolbox& toolbox, const std::set<Label>& ids,
              const std::function<void()>& then = {}) {
    bench.whenSettled([=, &bench, &toolbox](const SettledWork& settled) {
        const LabelInfo first = settled.work.labelSet.describe(ids.empty() ? kNoLabel : *ids.begin());
        bench.document().turnIntoObjects(
            ids, ids.size() == 1 && !isUnnamed(first) ? first.name : tr("Object").toStdString());
        toolbox.choose(&ToolOptions::label, bench.document().labelSet().objects()->id);
        if (then) then();
    });
}

/// The kind takes the place of the blank label that a case starts with, so that its objects count from 1.
void startObjects(Workbench& bench, Toolbox& toolbox) {
    const Document& document = bench.document();
    const LabelSet& labels = document.labelSet();
    const auto begin = [&bench, &toolbox] {
        toolbox.choose(&ToolOptions::label, bench.document().labelSet().objects()->id);
        toolbox.choose(&ToolOptions::tool, Tool::Click);
        bench.tell({Notice::Kind::Hint,
                    tr("Click or scribble in each object, and it takes the next number. F2 names the kind, "
                       "and F9 lists them."),
                    kTopic});
    };
    if (labels.objects()) return begin();
    const bool blank = labels.size() == 1 && isUnnamed(*labels.begin()) && document.shown().allZero() &&
                       document.scribbles().allZero();
    turnInto(bench, toolbox, blank ? std::set{labels.begin()->id} : std::set<Label>(), begin);
}

void turnUnnamedInto(Workbench& bench, Toolbox& toolbox) {
    const std::set<Label> ids = numberedLabels(bench.document().labelSet());
    if (ids.size() < 2)
        throw InputError("Fewer than two labels are named by their number",
                         "Turn one label's parts into objects instead");
    turnInto(bench, toolbox, ids);
}

void offerObjects(Workbench& bench, QAction* turn) {
    constexpr std::int64_t kMany = 30;
    if (!bench.session() || bench.document().labelSet().objects()) return;
    const auto count = std::ssize(numberedLabels(bench.document().labelSet()));
    if (count < kMany) return;
    bench.tell(
        {Notice::Kind::Hint,
         tr("There are %1 numbered labels. As objects of one kind, they can be picked, split and merged.")
             .arg(count),
         kTopic,
         {{tr("Turn into Objects"), [turn] { turn->trigger(); }}}});
}

void adopt(Workbench& bench, const LabelVolume& found, const Box& box) {
    Document& document = bench.document();
    if (!document.labelSet().objects()) return;
    const std::int64_t added = adoptObjects(document, found, box);
    bench.tell(
        {Notice::Kind::Hint,
         added == 0
             ? tr("Limn has found no other object. Finish a larger box, and learn again.")
             : tr("Limn proposes %1 more objects. Check them, or undo to take them all away.").arg(added),
         kTopic});
}

void learnFromRegion(Workbench& bench, Toolbox& toolbox, const std::shared_ptr<Job>& learning) {
    if (!bench.document().settings().region) {
        toolbox.choose(&ToolOptions::tool, Tool::Region);
        bench.tell({Notice::Kind::Info,
                    tr("First drag a box in which all objects are labelled, and its edges in another view. "
                       "Then choose this again."),
                    kTopic});
        return;
    }
    const Box finished = liftRegion(bench.document());
    bench.whenSettled([&bench, learning, finished](const SettledWork& settled) {
        const FinishedRegion region(bench.session()->study(), bench.session()->images(), settled.shown(),
                                    settled.work.labelSet, finished);
        *learning = bench.tasks().start(
            tr("Learning from the box"),
            [region, settings = bench.learning().roundSettings(), &compute = bench.compute()](
                const Progress& progress) { return region.findObjects(settings, compute, progress); },
            bench.forFrame([&bench, box = region.box](Session&, const LabelVolume& found) {
                bench.whenSettled([&bench, found, box](const SettledWork&) { adopt(bench, found, box); });
            }));
        QString text = tr("Limn is learning for about a minute. You can work on meanwhile.");
        if (region.neighbourhood(bench.compute().settings().ramBudget) != region.objects.box())
            text += ' ' + tr("In this stack, it proposes the objects near the box. limn-cli learn and "
                             "predict label all of it.");
        bench.tell({Notice::Kind::Info, text, kTopic});
    });
}

}  // namespace

ObjectActions addObjectCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox) {
    Workbench& bench = actions.bench;
    Scene& scene = bench.scene();
    ObjectActions made{};
    made.start =
        actions.add(menu,
                    {"startObjects",
                     tr("&Label Objects"),
                     {"Ctrl+Shift+N"},
                     "objects",
                     tr("Many of one kind, such as nuclei or lesions, each with a number of its own")},
                    [&] { startObjects(bench, toolbox); });
    QAction* parts = actions.add(menu, {"partsToObjects", tr("Turn This Label's &Parts into Objects")},
                                 [&] { turnInto(bench, toolbox, {toolbox.options().label}); });
    QAction* numbered = actions.add(menu, {"labelsToObjects", tr("Turn &Numbered Labels into Objects")},
                                    [&] { turnUnnamedInto(bench, toolbox); });
    menu.addSeparator();
    made.next = actions.add(menu, {"nextObject", tr("Next Object"), {"Shift+W"}, "case-next"},
                            [&] { stepObject(bench, 1); });
    made.previous = actions.add(menu, {"previousObject", tr("Previous Object"), {"Shift+Q"}, "case-previous"},
                                [&] { stepObject(bench, -1); });
    QAction* merge =
        actions.add(menu, {"mergeObjects", tr("&Merge the Picked"), {"Ctrl+M"}}, [&] { mergePicked(bench); });
    made.remove = actions.add(menu, {"deleteObjects", tr("&Delete the Picked"), {"Del"}, "remove"},
                              [&] { deletePicked(bench); });
    menu.addSeparator();
    const auto learning = std::make_shared<Job>();
    made.learn = actions.add(menu,
                             {"learnFromRegion",
                              tr("Learn from the &Box"),
                              {},
                              {},
                              tr("Finish the objects in the region box, and Limn proposes all the rest")},
                             [&bench, &toolbox, learning] { learnFromRegion(bench, toolbox, learning); });

    const auto follow = [=, &bench, &scene, &toolbox] {
        const bool any = bench.session() && bench.document().labelSet().objects();
        for (QAction* action : {made.next, made.previous, made.learn}) action->setEnabled(any);
        parts->setEnabled(bench.session() && toolbox.options().label != kNoLabel && !toolbox.choseObjects());
        made.remove->setEnabled(any && !scene.selection().empty());
        merge->setEnabled(any && scene.selection().size() > 1);
    };
    QObject::connect(&toolbox, &Toolbox::changed, &menu, follow);
    QObject::connect(&bench, &Workbench::sessionChanged, &menu, [follow, learning] {
        learning->cancel();
        follow();
    });
    // Queued, since an edit first clears the hints away.
    QObject::connect(
        &bench, &Workbench::opened, &menu, [&bench, numbered] { offerObjects(bench, numbered); },
        Qt::QueuedConnection);
    QObject::connect(
        &bench, &Workbench::documentChanged, &menu,
        [&bench, numbered](const Change& change) {
            if (change.labelSet && !change.shown.empty()) offerObjects(bench, numbered);
        },
        Qt::QueuedConnection);
    return made;
}

}  // namespace limn
