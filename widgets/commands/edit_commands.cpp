#include "widgets/commands/edit_commands.h"

#include <QActionGroup>

#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"

namespace limn {
namespace {

void nameStep(QAction* action, const QString& verb, const std::optional<std::string>& step) {
    action->setEnabled(step.has_value());
    action->setText(step ? verb + ' ' + asCaption(QString::fromStdString(*step)) : verb);
}

}  // namespace

EditActions addEditCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox) {
    Workbench& bench = actions.bench;
    EditActions made{};
    made.undo = actions.add(menu, {"undo", tr("Undo"), {"Ctrl+Z", "Z"}, "undo"}, [&] {
        bench.document().draft() ? toolbox.polygon().removeLastPoint() : bench.document().undo();
    });
    made.redo = actions.add(menu, {"redo", tr("Redo"), {"Ctrl+Shift+Z", "Ctrl+Y", "Y"}, "redo"},
                            [&bench] { bench.document().redo(); });
    menu.addSeparator();
    made.accept =
        actions.add(menu,
                    {"accept",
                     tr("&Accept"),
                     {"Return", "Enter"},
                     "accept",
                     tr("Turn the live result into labels, and clear its strokes")},
                    [&bench] {
                        if (bench.document().draft()) return bench.document().fillDraft();
                        bench.whenSettled([&bench](const SettledWork&) { bench.document().accept(); });
                    });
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
        const bool drafts = document && document->draft();
        nameStep(made.undo, tr("&Undo"),
                 drafts ? "Last point" : (document ? document->undoName() : std::nullopt));
        nameStep(made.redo, tr("Re&do"), document && !drafts ? document->redoName() : std::nullopt);
        clearStrokes->setEnabled(document && !document->scribbles().allZero());
        made.accept->setEnabled(clearStrokes->isEnabled() || drafts ||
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
          {"lassoCut",
           tr("Lasso &Cut"),
           {"X", "7"},
           "cut",
           tr("Clear what you draw round: on one slice, or right through in the 3D view")}},
         {Tool::Polygon,
          {"polygon",
           tr("Pol&ygon"),
           {"Shift+B"},
           "polygon",
           tr("Click points, and drag them. Enter fills it, Ctrl+click removes a point, and Esc all")}},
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
        {{Tool::PlaneCut,
          {"planeCut",
           tr("Cut with &a Plane"),
           {"Ctrl+Shift+X"},
           {},
           tr("Drag a line in any view. The shaded side goes, on all slices")}}},
        {{Tool::Turn,
          {"turn",
           tr("&Turn the Views"),
           {"Shift+U"},
           "turn",
           tr("Drag round the crosshair, and the other two views turn with it")}},
         {Tool::Align,
          {"align",
           tr("Align with Two &Points"),
           {"Shift+J"},
           {},
           tr("Drag from one to the other, or click them on any slices")}}},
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

}  // namespace limn
