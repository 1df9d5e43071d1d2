#include "widgets/commands/label_commands.h"

#include <QColorDialog>

#include "core/display/label_centre.h"
#include "core/volume/label_colours.h"
#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/question.h"
#include "widgets/workbench/object_tools.h"

namespace limn {
namespace {

using Ids = std::set<Label>;

Ids selectedIn(const Toolbox& toolbox) {
    return {toolbox.selection().begin(), toolbox.selection().end()};
}

QString nameOfLabel(const Workbench& bench, Label id) {
    return QString::fromStdString(bench.document().labelSet().describe(id).name);
}

bool anyIs(bool LabelInfo::* member, bool value, const LabelSet& labels, const Ids& ids) {
    return std::ranges::any_of(ids, [&](Label id) { return labels.describe(id).*member == value; });
}

template <typename T>
void setInAll(Document& document, const std::string& editName, const Ids& ids, T LabelInfo::* member,
              const T& value) {
    LabelSet labels = document.labelSet();
    for (const Label id : ids) {
        if (!labels.contains(id)) continue;
        LabelInfo label = labels.describe(id);
        label.*member = value;
        labels.put(std::move(label));
    }
    document.setLabelSet(editName + (ids.size() > 1 ? " labels" : " label"), labels);
}

/// Several get colours that differ.
void recolour(const Actions& actions, const Ids& ids) {
    Document& document = actions.bench.document();
    if (ids.size() > 1)
        return document.setLabelSet("Recolour labels", withColoursApart(document.labelSet(), ids));
    const LabelInfo label = document.labelSet().describe(*ids.begin());
    if (label.objects) return;
    auto* dialog =
        new QColorDialog(QColor(label.colour.red, label.colour.green, label.colour.blue), &actions.window);
    QObject::connect(
        dialog, &QColorDialog::colorSelected, dialog,
        [apply = actions.bench.forSession([ids](Session& session, const QColor& colour) {
            setInAll(session.document(), "Recolour", ids, &LabelInfo::colour,
                     {static_cast<std::uint8_t>(colour.red()), static_cast<std::uint8_t>(colour.green()),
                      static_cast<std::uint8_t>(colour.blue())});
        })](const QColor& colour) mutable { apply(colour); });
    showDialog(dialog);
}

void toggleLocks(Workbench& bench, const Ids& ids) {
    if (!anyIs(&LabelInfo::locked, false, bench.document().labelSet(), ids))
        return setInAll(bench.document(), "Unlock", ids, &LabelInfo::locked, false);
    bench.whenSettled([&bench, ids](const SettledWork&) {
        setInAll(bench.document(), "Lock", ids, &LabelInfo::locked, true);
    });
}

void removeLabels(Workbench& bench, const Ids& ids) {
    bench.document().fillDraft();
    LabelSet labels = bench.document().labelSet();
    for (const Label id : ids) {
        if (labels.describe(id).locked)
            return bench.tell({Notice::Kind::Info,
                               tr("%1 is locked. Unlock it to remove it.").arg(nameOfLabel(bench, id))});
    }
    const QString text =
        ids.size() > 1
            ? tr("%1 labels have been removed. Undo brings them back.").arg(ids.size())
            : tr("%1 has been removed. Undo brings it back.").arg(nameOfLabel(bench, *ids.begin()));
    labels.remove(ids);
    bench.document().setLabelSet(ids.size() > 1 ? "Remove labels" : "Remove label", labels);
    bench.tell({Notice::Kind::Info, text});
}

void jumpToChosen(Workbench& bench, const Toolbox& toolbox) {
    if (toolbox.choseObjects() && toolbox.subject() == kNoLabel) return stepObject(bench, 1);
    const int layer = bench.document().labelSet().describe(toolbox.options().label).layer;
    if (const std::optional<Index3> voxel =
            centreOfLabel(bench.document().shown()[layer], toolbox.subject())) {
        bench.scene().setCrosshair(*voxel);
    } else {
        bench.tell({Notice::Kind::Info, tr("That label has no voxels yet.")});
    }
}

/// Where labels overlap, each press goes on to the one beneath.
void chooseAtPointer(Workbench& bench, Toolbox& toolbox, const ViewGrid& views) {
    const std::vector<Label> ids = views.labelsAtPointer();
    if (ids.empty()) return bench.tell({Notice::Kind::Info, tr("There is no label under the pointer.")});
    const auto place = static_cast<std::size_t>(std::ranges::find(ids, toolbox.subject()) - ids.begin());
    const Label id = ids[place + 1 < ids.size() ? place + 1 : 0];
    bench.scene().pick({id});
    if (!bench.document().labelSet().isObject(id)) toolbox.select({id});
}

}  // namespace

LabelActions addLabelCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox, const ViewGrid& views,
                              const ExportCommands& exports) {
    Workbench& bench = actions.bench;
    Scene& scene = bench.scene();
    const Label& chosen = toolbox.options().label;
    LabelActions made{};
    made.add = actions.add(menu, {"addLabel", tr("&New Label"), {"Ctrl+N"}, "add"},
                           [&toolbox] { toolbox.addLabel(); });
    actions.add(menu, {"nextLabel", tr("Next Label"), {"W", ">", "."}}, [&toolbox] { toolbox.stepLabel(1); });
    actions.add(menu, {"previousLabel", tr("Previous Label"), {"Q", "<", ","}},
                [&toolbox] { toolbox.stepLabel(-1); });
    actions.add(menu, {"labelAtPointer", tr("Choose the One under the &Pointer"), {";", "Shift+E"}},
                [&] { chooseAtPointer(bench, toolbox, views); });
    // The list does these two itself.
    made.find = actions.add(menu, {"findLabel", tr("&Search the Labels"), {"Ctrl+Shift+F"}}, [] {});
    menu.addSeparator();
    made.rename = actions.add(menu, {"renameLabel", tr("&Rename"), {"F2"}}, [] {});
    made.recolour =
        actions.add(menu, {"recolourLabel", tr("&Colour…")}, [&] { recolour(actions, selectedIn(toolbox)); });
    made.hide = actions.add(menu, {"hideLabel", tr("&Hide or Show"), {"H"}, "eye"}, [&] {
        const Ids ids = selectedIn(toolbox);
        const bool hides = anyIs(&LabelInfo::visible, true, bench.document().labelSet(), ids);
        setInAll(bench.document(), hides ? "Hide" : "Show", ids, &LabelInfo::visible, !hides);
    });
    made.alone = actions.add(menu,
                             {"showAlone",
                              tr("Show Al&one"),
                              {"Shift+H"},
                              "eye",
                              tr("Only the selected labels, or the picked objects")},
                             [&] { scene.adjust(&Appearance::alone, !scene.appearance().alone); });
    made.alone->setCheckable(true);
    made.alone->setIconVisibleInMenu(false);
    made.lock = actions.add(menu, {"lockLabel", tr("&Lock or Unlock"), {"Ctrl+L"}, "unlock"},
                            [&] { toggleLocks(bench, selectedIn(toolbox)); });
    QAction* separate = actions.add(menu,
                                    {"separateLabel",
                                     tr("Move to Another La&yer"),
                                     {"Shift+L"},
                                     {},
                                     tr("So that it may overlap the labels of this one")},
                                    [&] {
                                        bench.whenSettled([&bench, id = chosen](const SettledWork&) {
                                            bench.document().moveToLayer(id, bench.document().roomFor(id));
                                        });
                                    });
    made.jump = actions.add(menu, {"jumpToLabel", tr("&Jump to Label"), {"F"}, "jump"},
                            [&] { jumpToChosen(bench, toolbox); });
    QAction* merge = actions.add(
        menu, {"mergeLabels", tr("Merge the Selected"), {}, {}, tr("Into the one that was clicked last")},
        [&] {
            bench.whenSettled([&bench, ids = selectedIn(toolbox), into = chosen](const SettledWork&) {
                bench.document().mergeLabels(ids, into);
            });
        });
    QAction* write = actions.add(menu, {"exportSelected", tr("&Export the Selected…")},
                                 [&] { exports.exportLabels({}, selectedIn(toolbox)); });
    QAction* afresh = actions.add(menu,
                                  {"startAfresh",
                                   tr("Start &Afresh"),
                                   {"Shift+Backspace"},
                                   {},
                                   tr("Empty this label, and keep the others as they are")},
                                  [&] { bench.document().startAfresh(chosen); });
    made.remove = actions.add(menu, {"removeLabel", tr("Re&move"), {}, "remove"},
                              [&] { removeLabels(bench, selectedIn(toolbox)); });
    made.context = {made.rename, made.recolour, made.jump, separate, nullptr, made.hide, made.alone,
                    made.lock,   nullptr,       merge,     write,    nullptr, afresh,    made.remove};

    const auto follow = [=, &bench, &scene, &toolbox, &chosen] {
        const bool any = bench.session() && !bench.document().labelSet().empty();
        const auto count = toolbox.selection().size();
        const bool several = any && count > 1;
        for (QAction* action :
             {made.recolour, made.hide, made.alone, made.lock, made.jump, write, made.remove})
            action->setEnabled(any);
        for (QAction* action : {made.rename, separate, afresh}) action->setEnabled(any && !several);
        made.alone->setChecked(scene.appearance().alone);
        made.recolour->setText(several ? tr("&Colour Them Apart") : tr("&Colour…"));
        made.remove->setText(several ? tr("Re&move %1 Labels").arg(count) : tr("Re&move Label"));
        merge->setEnabled(several);
        merge->setText(several
                           ? tr("Merge %1 into %2").arg(count - 1).arg(asCaption(nameOfLabel(bench, chosen)))
                           : tr("Merge the Selected"));
    };
    QObject::connect(&toolbox, &Toolbox::changed, &menu, follow);
    QObject::connect(&scene, &Scene::appearanceChanged, &menu, follow);
    QObject::connect(&bench, &Workbench::sessionChanged, &menu, follow);
    follow();
    return made;
}

}  // namespace limn
