#include "widgets/workbench/toolbox.h"

#include "core/display/region_drag.h"
#include "core/edit/lasso.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr double kLightestPenScale = 0.5, kEdgeGripPixels = 7;

bool isBrush(Tool tool) {
    return tool <= Tool::Erase;
}

Drag brushDrag(Document& document, const Ink& ink, const Brush& brush, const ViewPlane& plane) {
    return {.move =
                [stroke =
                     std::make_shared<Stroke>(document, ink, brush, plane.normal())](const Pointer& pointer) {
                    stroke->moveTo(pointer.at, std::lerp(kLightestPenScale, 1.0, pointer.pressure));
                },
            .cancel = [&document] { document.cancelGesture(); }};
}

Drag lassoDrag(Document& document, const Ink& ink, const ViewPlane& plane) {
    return {.finishPath = [&document, ink, normal = plane.normal()](std::span<const WorldPoint> path) {
        document.paint(lasso(document.geometry(), normal, path), ink);
    }};
}

Drag regionDrag(Document& document, const ViewPlane& plane, const Pointer& start) {
    const RegionDrag region(document.geometry(), document.settings().region, plane.axis(), start.at,
                            kEdgeGripPixels * start.millimetresPerPixel);
    document.beginGesture("Region");
    return {.move =
                [&document, region, from = start.pixel](const Pointer& pointer) {
                    if (!document.inGesture() || pointer.pixel == from) return;
                    RefineSettings settings = document.settings();
                    settings.region = region.boxAt(pointer.at);
                    document.setSettings(settings);
                },
            .finish = [&document] { document.endGesture(); },
            .cancel = [&document] { document.cancelGesture(); }};
}

}  // namespace

Toolbox::Toolbox(Workbench& bench) : bench_(bench) {
    connect(&bench, &Workbench::sessionChanged, this, &Toolbox::followSession);
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished) ++editsSinceBegin_;
        if (change.labelSet) followLabels();
    });
}

void Toolbox::followSession() {
    if (!bench_.session()) return;
    const BrushSizes sizes(bench_.document().geometry());
    const bool similar = sizes_ && sizes.usual < sizes_->usual * 1.5 && sizes_->usual < sizes.usual * 1.5;
    double& diameter = options_.brush.diameter;
    diameter = similar ? std::clamp(diameter, sizes.smallest, sizes.largest) : sizes.usual;
    sizes_ = sizes;
    options_.range.reset();
    options_.tool = Tool::Scribble;
    followLabels();
}

void Toolbox::followLabels() {
    const LabelSet& labels = bench_.document().labelSet();
    if (!labels.contains(options_.label)) options_.label = labels.empty() ? kNoLabel : labels.begin()->id;
    Q_EMIT changed();
}

void Toolbox::stepBrush(int presses) {
    choose(&ToolOptions::brush, {sizes_->stepped(options_.brush.diameter, presses), options_.brush.shape});
}

void Toolbox::stepLabel(int places) {
    const LabelSet& labels = bench_.document().labelSet();
    if (labels.empty()) return;
    const auto count = std::ssize(labels);
    const auto place = std::ranges::find(labels, options_.label, &LabelInfo::id) - labels.begin();
    choose(&ToolOptions::label, labels.begin()[((place + places) % count + count) % count].id);
}

void Toolbox::addLabel() {
    LabelSet labels = bench_.document().labelSet();
    const Label id = labels.freeId();
    labels.ensure(id);
    bench_.document().setLabelSet("Add label", labels);
    if (options_.tool != Tool::Paint && options_.tool != Tool::LassoFill) options_.tool = Tool::Scribble;
    choose(&ToolOptions::label, id);
}

Ink Toolbox::inkFor(const Pointer& start) const {
    const Tool tool = options_.tool;
    if (tool <= Tool::EraseStrokes) {
        if (start.eraser || tool == Tool::EraseStrokes) return {Ink::Kind::EraseStrokes};
        if (tool == Tool::Background) return {Ink::Kind::Background, kNoLabel, options_.range};
        return {Ink::Kind::Scribble, options_.label, options_.range};
    }
    if (start.eraser || tool == Tool::Erase || tool == Tool::LassoCut) {
        return {Ink::Kind::Erase, options_.eraseAll ? kNoLabel : options_.label, options_.range};
    }
    return {Ink::Kind::Paint, options_.label, options_.range};
}

/// Makes sure that the ink will show, or says why it cannot.
bool Toolbox::prepareFor(Ink& ink) {
    bench_.scene().adjust(&Appearance::overlay, true);
    if (ink.label == kNoLabel && (ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint)) {
        addLabel();
        ink.label = options_.label;
    }
    const LabelInfo* label = bench_.document().labelSet().find(ink.label);
    if (!label || (!label->locked && label->visible)) return true;
    const QString why = label->locked ? tr("%1 is locked. Unlock it in the list to change it.")
                                      : tr("%1 is hidden. Show it in the list to change it.");
    bench_.tell({Notice::Kind::Info, why.arg(QString::fromStdString(label->name))});
    return false;
}

Drag Toolbox::begin(const ViewPlane& plane, const Pointer& start) {
    editsSinceBegin_ = 0;
    if (options_.tool == Tool::Crosshair) return crosshairDrag(bench_.scene());
    if (options_.tool == Tool::Contrast) return contrastDrag(bench_.scene(), start);
    Document& document = bench_.document();
    if (options_.tool == Tool::Region) return regionDrag(document, plane, start);

    Ink ink = inkFor(start);
    if (!prepareFor(ink)) return {};
    return isBrush(options_.tool) ? brushDrag(document, ink, options_.brush, plane)
                                  : lassoDrag(document, ink, plane);
}

void Toolbox::takeBackClick() {
    if (bench_.session() && editsSinceBegin_ == 1) bench_.document().undo();
}

SliceTool::Look Toolbox::look() const {
    Look look{colours::kText};
    if (isBrush(options_.tool)) look.diameter = options_.brush.diameter;
    const Ink ink = inkFor({});
    if (bench_.session() && ink.kind != Ink::Kind::Erase && ink.kind != Ink::Kind::EraseStrokes) {
        const Rgba& colour = bench_.scene().palette()[ink.label == kNoLabel ? kBackgroundStroke : ink.label];
        look.colour = QColor(colour.red, colour.green, colour.blue);
    }
    return look;
}

}  // namespace limn
