#include "widgets/workbench/toolbox.h"

#include "core/display/region_drag.h"
#include "core/edit/lasso.h"
#include "core/edit/prompts.h"
#include "widgets/common/theme.h"
#include "widgets/workbench/object_tools.h"

namespace limn {
namespace {

constexpr double kLightestPenScale = 0.5, kEdgeGripPixels = 7, kSmallestBoxPixels = 8;
constexpr auto kExtentTopic = "extent";

bool isPrompt(Tool tool) {
    return tool == Tool::Click || tool == Tool::Encircle;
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

Toolbox::Toolbox(Workbench& bench) : bench_(bench), advice_(bench) {
    connect(&bench, &Workbench::sessionChanged, this, &Toolbox::followSession);
    connect(&bench.scene(), &Scene::selectionChanged, this, [this] {
        if (bench_.scene().picked() != kNoLabel) options_.label = bench_.document().labelSet().objects()->id;
        announce();
    });
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished) ++editsSinceBegin_;
        if (change.labelSet) followLabels();
        if (change.frame && rangeImage_) rangeImage_ = bench_.scene().image().voxels;
        mentionExtents();
    });
}

void Toolbox::announce() {
    if (!options_.range) rangeImage_.reset();
    if (bench_.session()) {
        if (needsObjects(options_.tool) && !choseObjects()) options_.tool = Tool::Scribble;
        if (options_.range && !rangeImage_) rangeImage_ = bench_.scene().image().voxels;
        bench_.scene().adjust(&Appearance::layer, layer());
    }
    Q_EMIT changed();
}

int Toolbox::layer() const {
    return bench_.document().labelSet().describe(options_.label).layer;
}

void Toolbox::followSession() {
    rangeImage_.reset();
    if (!bench_.session()) return;
    const BrushSizes sizes(bench_.document().geometry());
    const bool similar = sizes_ && sizes.usual < sizes_->usual * 1.5 && sizes_->usual < sizes.usual * 1.5;
    double& diameter = options_.brush.diameter;
    diameter = similar ? std::clamp(diameter, sizes.smallest, sizes.largest) : sizes.usual;
    sizes_ = sizes;
    options_.range.reset();
    options_.box.reset();
    if (!isPrompt(options_.tool)) options_.tool = Tool::Scribble;
    followLabels();
}

void Toolbox::followLabels() {
    const LabelSet& labels = bench_.document().labelSet();
    if (!labels.contains(options_.label)) options_.label = labels.empty() ? kNoLabel : labels.begin()->id;
    announce();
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
    LabelInfo label = LabelInfo::standard(id);
    const auto other = std::ranges::find(labels, false, &LabelInfo::objects);
    label.layer = !choseObjects() ? layer() : (other != labels.end() ? other->layer : labels.freeLayer());
    label.evidence = labels.describe(options_.label).evidence;
    labels.put(std::move(label));
    bench_.document().setLabelSet("Add label", labels);
    if (options_.tool != Tool::Paint && options_.tool != Tool::LassoFill && !isPrompt(options_.tool))
        options_.tool = Tool::Scribble;
    choose(&ToolOptions::label, id);
}

void Toolbox::stepExtent() {
    bench_.whenSettled([this](const SettledWork&) {
        const std::optional<Extents> extents = bench_.document().extentsNear(lastMarked_, layer());
        if (!extents) {
            bench_.tell(
                {Notice::Kind::Info,
                 tr("There is no other extent to show. Add a click or a stroke to change the result."),
                 kExtentTopic});
            return;
        }
        const std::size_t next = (extents->chosen + 1) % extents->sizes.size();
        bench_.document().chooseExtent({extents->voxel, extents->sizes[next]}, layer());
        const bool larger = extents->sizes[next] > extents->sizes[extents->chosen];
        const QString text = larger ? tr("Extent %1 of %2: larger.") : tr("Extent %1 of %2: smaller.");
        bench_.tell({Notice::Kind::Info, text.arg(next + 1).arg(extents->sizes.size()), kExtentTopic});
    });
}

void Toolbox::mentionExtents() {
    if (toldOfExtents_ || options_.tool != Tool::Click ||
        !bench_.document().extentsNear(lastMarked_, layer()))
        return;
    toldOfExtents_ = true;
    bench_.tell(
        {Notice::Kind::Info,
         tr("Too little or too much? Press / for another extent, or Ctrl+click a part to take it away."),
         kExtentTopic});
}

Ink Toolbox::inkFor(const Pointer& start) const {
    const Tool tool = options_.tool;
    if (isPrompt(tool))
        return start.eraser ? Ink{Ink::Kind::Background} : Ink{Ink::Kind::Scribble, options_.label};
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

    if (options_.tool == Tool::Threshold) return boxDrag(plane, start);
    if (options_.tool == Tool::Ruler) return rulerDrag(bench_.scene(), start);
    if (options_.tool == Tool::Split) return splitDrag(bench_, plane);
    if (options_.tool == Tool::Merge) return mergeDrag(bench_);
    if (options_.tool == Tool::Pick) {
        pickAt(bench_.scene(), start.at, false);
        return {};
    }
    Ink ink = inkFor(start);
    if (!prepareFor(ink)) return {};
    ink.layer = layer();
    ink.image = rangeImage_;
    const std::optional<Index3> first = document.geometry().voxelAt(start.at);
    if (!choseObjects()) {
        advice_.expect(ink, first);
    } else if (ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint) {
        if (!bench_.tasks().attempt([&] { ink.label = objectFor(ink, first); })) return {};
        bench_.scene().pick({ink.label});
    }
    lastMarked_ = first.value_or(lastMarked_);
    if (isPrompt(options_.tool)) return promptDrag(ink, plane, start);
    return isBrush(options_.tool) ? brushDrag(document, ink, options_.brush, plane)
                                  : lassoDrag(document, ink, plane);
}

// A click inside an object could add nothing to it, so it marks a neighbour that the object has swallowed.
Label Toolbox::objectFor(const Ink& ink, const std::optional<Index3>& start) const {
    const Document& document = bench_.document();
    const Label beneath = start ? document.shown()[layer()].at(*start) : kNoLabel;
    if (!isPrompt(options_.tool) && document.labelSet().isObject(beneath)) return beneath;
    return ink.isDirect() && bench_.scene().picked() != kNoLabel ? bench_.scene().picked()
                                                                 : document.nextObject();
}

Drag Toolbox::boxDrag(const ViewPlane& plane, const Pointer& start) {
    const RegionDrag box(bench_.document().geometry(), options_.box, plane.axis(), start.at,
                         kEdgeGripPixels * start.millimetresPerPixel, RegionDrag::Depth::AsWide);
    return {.move =
                [this, box, from = start.pixel](const Pointer& pointer) {
                    if (pointer.pixel != from) choose(&ToolOptions::box, box.boxAt(pointer.at));
                },
            .cancel = [this, before = options_.box] { choose(&ToolOptions::box, before); }};
}

// With either tool, a path too small to enclose anything is a click.
Drag Toolbox::promptDrag(const Ink& ink, const ViewPlane& plane, const Pointer& start) {
    const auto finish = [this, ink, start, normal = plane.normal()](std::span<const WorldPoint> path) {
        const bool wide = std::ranges::any_of(path, [&](const WorldPoint& at) {
            return (at - start.at).length() >= kSmallestBoxPixels * start.millimetresPerPixel;
        });
        const std::optional<Index3> inside = wide && ink.kind == Ink::Kind::Scribble
                                                 ? encircle(bench_.document(), ink.label, normal, path)
                                                 : std::nullopt;
        if (!inside) click(bench_.document(), ink, normal, start.at);
        lastMarked_ = inside.value_or(lastMarked_);
    };
    return {.finishPath = finish, .boxed = options_.tool == Tool::Click};
}

void Toolbox::takeAway(const ViewPlane& plane, const Pointer& at) {
    if (options_.tool == Tool::Pick) pickAt(bench_.scene(), at.at, true);
    if (isPrompt(options_.tool))
        click(bench_.document(), {.kind = Ink::Kind::Background, .layer = layer()}, plane.normal(), at.at);
}

void Toolbox::takeBackClick() {
    if (bench_.session() && editsSinceBegin_ == 1) bench_.document().retract();
}

SliceTool::Look Toolbox::look() const {
    Look look{colours::kText};
    if (isBrush(options_.tool)) look.diameter = options_.brush.diameter;
    const Ink ink = inkFor({});
    if (bench_.session() && !choseObjects() && ink.kind != Ink::Kind::Erase &&
        ink.kind != Ink::Kind::EraseStrokes) {
        const Rgba& colour = bench_.scene().palette()[ink.label == kNoLabel ? kBackgroundStroke : ink.label];
        look.colour = QColor(colour.red, colour.green, colour.blue);
    }
    return look;
}

}  // namespace limn
