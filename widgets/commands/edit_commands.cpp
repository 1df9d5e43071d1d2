#include "widgets/commands/edit_commands.h"

#include <QActionGroup>
#include <QColorDialog>

#include "core/display/label_centre.h"
#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"
#include "widgets/dialogs/question.h"
#include "widgets/workbench/object_tools.h"

namespace limn {
namespace {

/// Calls `update` now, and whenever the document or the session changes.
void keepUpdated(Workbench& bench, QObject* context, const std::function<void()>& update) {
    QObject::connect(&bench, &Workbench::sessionChanged, context, update);
    QObject::connect(&bench, &Workbench::documentChanged, context, update);
    update();
}

void nameStep(QAction* action, const QString& verb, const std::optional<std::string>& step) {
    action->setEnabled(step.has_value());
    action->setText(step ? verb + ' ' + asCaption(QString::fromStdString(*step)) : verb);
}

void editLabel(Document& document, Label id, const std::string& editName,
               const std::function<void(LabelInfo&)>& edit) {
    LabelSet labels = document.labelSet();
    if (!labels.contains(id)) return;
    LabelInfo label = labels.describe(id);
    edit(label);
    labels.put(label);
    document.setLabelSet(editName, labels);
}

void recolour(const Actions& actions, Label id) {
    if (actions.bench.document().labelSet().describe(id).objects) return;
    const Colour now = actions.bench.document().labelSet().describe(id).colour;
    auto* dialog = new QColorDialog(QColor(now.red, now.green, now.blue), &actions.window);
    QObject::connect(dialog, &QColorDialog::colorSelected, dialog,
                     [apply = actions.bench.forSession([id](Session& session, const QColor& colour) {
                         editLabel(session.document(), id, "Recolour label", [&](LabelInfo& label) {
                             label.colour = {static_cast<std::uint8_t>(colour.red()),
                                             static_cast<std::uint8_t>(colour.green()),
                                             static_cast<std::uint8_t>(colour.blue())};
                         });
                     })](const QColor& colour) mutable { apply(colour); });
    showDialog(dialog);
}

void toggleLock(Workbench& bench, Label id) {
    if (bench.document().labelSet().describe(id).locked) {
        editLabel(bench.document(), id, "Unlock label", [](LabelInfo& label) { label.locked = false; });
        return;
    }
    bench.whenSettled([&bench, id](const SettledWork&) {
        editLabel(bench.document(), id, "Lock label", [](LabelInfo& label) { label.locked = true; });
    });
}

void removeLabel(Workbench& bench, Label id) {
    LabelSet labels = bench.document().labelSet();
    const LabelInfo label = labels.describe(id);
    const QString name = QString::fromStdString(label.name);
    if (label.locked) {
        bench.tell({Notice::Kind::Info, tr("%1 is locked. Unlock it to remove it.").arg(name)});
        return;
    }
    labels.remove(id);
    bench.document().setLabelSet("Remove label", labels);
    bench.tell({Notice::Kind::Info, tr("%1 has been removed. Undo brings it back.").arg(name)});
}

}  // namespace

EditActions addEditCommands(const Actions& actions, QMenu& menu) {
    Workbench& bench = actions.bench;
    EditActions made{};
    made.undo = actions.add(menu, {"undo", tr("Undo"), {"Ctrl+Z", "Z"}, "undo"},
                            [&bench] { bench.document().undo(); });
    made.redo = actions.add(menu, {"redo", tr("Redo"), {"Ctrl+Shift+Z", "Ctrl+Y", "Y"}, "redo"},
                            [&bench] { bench.document().redo(); });
    menu.addSeparator();
    made.accept = actions.add(
        menu,
        {"accept",
         tr("&Accept"),
         {"Return", "Enter"},
         "accept",
         tr("Turn the live result into labels, and clear its strokes")},
        [&bench] { bench.whenSettled([&bench](const SettledWork&) { bench.document().accept(); }); });
    QAction* clearStrokes = actions.add(menu, {"clearStrokes", tr("Clear All &Strokes"), {"Ctrl+Backspace"}},
                                        [&bench] { bench.document().clearStrokes(); });
    QAction* clearRegion =
        actions.add(menu, {"clearRegion", tr("Remove the &Region Box"), {"Shift+K"}}, [&bench] {
            RefineSettings settings = bench.document().settings();
            settings.region.reset();
            bench.document().setSettings(settings);
        });
    keepUpdated(bench, &menu, [=, &bench] {
        const Document* document = bench.session() ? &bench.document() : nullptr;
        nameStep(made.undo, tr("&Undo"), document ? document->undoName() : std::nullopt);
        nameStep(made.redo, tr("Re&do"), document ? document->redoName() : std::nullopt);
        clearStrokes->setEnabled(document && !document->scribbles().allZero());
        made.accept->setEnabled(clearStrokes->isEnabled() ||
                                (document && document->work().state() == FrameState::Carried));
        clearRegion->setEnabled(document && document->settings().region);
    });
    return made;
}

QList<QList<QAction*>> addToolCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox) {
    const std::vector<std::vector<std::pair<Tool, Command>>> groups{
        {{Tool::Click,
          {"click",
           tr("Cl&ick"),
           {"O"},
           "click",
           tr("Click inside a structure, or drag a box round it. Ctrl+click takes a part away")}},
         {Tool::Encircle,
          {"encircle",
           tr("E&ncircle"),
           {"Shift+O"},
           "encircle",
           tr("Draw round a structure on one slice, and Limn finds the rest")}}},
        {{Tool::Scribble,
          {"scribble",
           tr("&Scribble"),
           {"B", "1"},
           "scribble",
           tr("Draw inside a structure, and Limn finds the rest")}},
         {Tool::Background,
          {"background",
           tr("&Background"),
           {"N", "2"},
           "background",
           tr("Draw over what belongs to none of the labels")}},
         {Tool::EraseStrokes,
          {"eraseStrokes",
           tr("&Erase Strokes"),
           {"E", "3"},
           "erase-strokes",
           tr("Remove strokes, and what followed from them")}}},
        {{Tool::Paint,
          {"paint", tr("&Paint"), {"P", "4"}, "paint", tr("Label exactly the voxels under the brush")}},
         {Tool::Erase,
          {"erase",
           tr("Erase &Label"),
           {"Shift+P", "5"},
           "erase",
           tr("Clear exactly the voxels under the brush")}},
         {Tool::LassoFill,
          {"lassoFill",
           tr("Lasso &Fill"),
           {"L", "6"},
           "lasso",
           tr("Label what you draw round, on one slice")}},
         {Tool::LassoCut,
          {"lassoCut", tr("Lasso &Cut"), {"X", "7"}, "cut", tr("Clear what you draw round, on one slice")}},
         {Tool::Threshold,
          {"threshold",
           tr("&Threshold"),
           {"Shift+T"},
           "threshold",
           tr("Label by value. Drag a box, or its edges, to limit it")}}},
        {{Tool::Region,
          {"region",
           tr("&Region Box"),
           {"K", "8"},
           "region",
           tr("Drag a box, or its edges, to limit refinement")}},
         {Tool::Crosshair,
          {"crosshair", tr("Cross&hair"), {"C", "9"}, "crosshair", tr("With any tool, hold Shift and move")}},
         {Tool::Contrast,
          {"contrast",
           tr("&Window and Level"),
           {"V", "0"},
           "contrast",
           tr("With any tool, hold Ctrl and drag")}},
         {Tool::Ruler,
          {"ruler", tr("R&uler"), {"Shift+R"}, "ruler", tr("Drag to measure. A click clears the rulers")}}},
        {{Tool::Pick,
          {"pick",
           tr("Pic&k an Object"),
           {"Shift+A"},
           "pick",
           tr("Click an object. Ctrl+click picks several")}},
         {Tool::Split,
          {"split", tr("Split an &Object"), {"Shift+X"}, "split", tr("Draw a line across it, on one slice")}},
         {Tool::Merge,
          {"mergeTool",
           tr("&Merge Objects"),
           {"Shift+M"},
           "merge",
           tr("Draw a line from one into the other")}}}};

    auto* exclusive = new QActionGroup(&menu);
    QList<QList<QAction*>> made;
    for (const auto& group : groups) {
        made.emplace_back();
        for (const auto& [tool, command] : group) {
            QAction* action = actions.add(menu, command, [&bench = actions.bench, &toolbox, tool] {
                if (needsObjects(tool))
                    toolbox.choose(&ToolOptions::label, bench.document().labelSet().objects()->id);
                toolbox.choose(&ToolOptions::tool, tool);
            });
            action->setCheckable(true);
            exclusive->addAction(action);
            QObject::connect(&toolbox, &Toolbox::changed, action, [=, &bench = actions.bench, &toolbox] {
                if (needsObjects(tool))
                    action->setEnabled(bench.session() && bench.document().labelSet().objects());
                if (toolbox.options().tool == tool) action->setChecked(true);
            });
            made.back() << action;
        }
        menu.addSeparator();
    }
    actions.add(menu,
                {"nextExtent",
                 tr("Ne&xt Extent"),
                 {"/"},
                 {},
                 tr("Show a larger or smaller structure for the last click")},
                [&toolbox] { toolbox.stepExtent(); });
    actions.add(menu, {"largerBrush", tr("Larger Brush"), {"+", "="}}, [&toolbox] { toolbox.stepBrush(1); });
    actions.add(menu, {"smallerBrush", tr("Smaller Brush"), {"-", "_"}},
                [&toolbox] { toolbox.stepBrush(-1); });
    return made;
}

LabelActions addLabelCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox) {
    Workbench& bench = actions.bench;
    const Label& chosen = toolbox.options().label;
    LabelActions made{};
    made.add = actions.add(menu, {"addLabel", tr("&New Label"), {"Ctrl+N"}, "add"},
                           [&toolbox] { toolbox.addLabel(); });
    actions.add(menu, {"nextLabel", tr("Next Label"), {"W", ">", "."}}, [&toolbox] { toolbox.stepLabel(1); });
    actions.add(menu, {"previousLabel", tr("Previous Label"), {"Q", "<", ","}},
                [&toolbox] { toolbox.stepLabel(-1); });
    menu.addSeparator();
    made.rename =
        actions.add(menu, {"renameLabel", tr("&Rename"), {"F2"}}, [] {});  // the list edits in place
    made.recolour = actions.add(menu, {"recolourLabel", tr("&Colour…")}, [&] { recolour(actions, chosen); });
    made.hide = actions.add(menu, {"hideLabel", tr("&Hide or Show"), {"H"}, "eye"}, [&] {
        editLabel(bench.document(), chosen, "Hide or show label",
                  [](LabelInfo& label) { label.visible = !label.visible; });
    });
    made.lock = actions.add(menu, {"lockLabel", tr("&Lock or Unlock"), {"Ctrl+L"}, "unlock"},
                            [&] { toggleLock(bench, chosen); });
    made.separate = actions.add(menu,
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
    made.jump = actions.add(menu, {"jumpToLabel", tr("&Jump to Label"), {"F"}, "jump"}, [&] {
        if (toolbox.choseObjects() && toolbox.subject() == kNoLabel) return stepObject(bench, 1);
        const int layer = bench.document().labelSet().describe(chosen).layer;
        if (const std::optional<Index3> voxel =
                centreOfLabel(bench.document().shown()[layer], toolbox.subject())) {
            bench.scene().setCrosshair(*voxel);
        } else {
            bench.tell({Notice::Kind::Info, tr("That label has no voxels yet.")});
        }
    });
    made.afresh = actions.add(menu,
                              {"startAfresh",
                               tr("Start &Afresh"),
                               {"Shift+Backspace"},
                               {},
                               tr("Empty this label, and keep the others as they are")},
                              [&] { bench.document().startAfresh(chosen); });
    made.remove = actions.add(menu, {"removeLabel", tr("Re&move Label"), {}, "remove"},
                              [&] { removeLabel(bench, chosen); });
    keepUpdated(bench, &menu, [=, &bench] {
        for (QAction* action : {made.rename, made.recolour, made.hide, made.lock, made.separate, made.jump,
                                made.afresh, made.remove}) {
            action->setEnabled(bench.session() && !bench.document().labelSet().empty());
        }
    });
    return made;
}

}  // namespace limn
