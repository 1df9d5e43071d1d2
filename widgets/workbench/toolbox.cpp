#include "widgets/workbench/toolbox.h"

#include "core/display/region_drag.h"
#include "core/edit/lasso.h"
#include "core/volume/label_colours.h"
#include "core/volume/objects.h"
#include "widgets/common/theme.h"
#include "widgets/workbench/object_tools.h"
#include "widgets/workbench/plane_tools.h"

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
    const RegionDrag region(document.geometry(), document.settings().region,
                            axisAcross(document.geometry(), plane.normal()), start.at,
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
        if (selection_.empty() || selection_.front() != options_.label) selection_ = {options_.label};
        bench_.scene().adjust(&Appearance::layer, layer());
        chosenName_ = bench_.document().labelSet().describe(options_.label).name;
        bench_.scene().choose(selection_);
        inkDraft();
    }
    if (options_.tool != Tool::Align) firstToAlign_.reset();
    Q_EMIT changed();
}

void Toolbox::select(std::vector<Label> ids) {
    selection_ = std::move(ids);
    choose(&ToolOptions::label, selection_.at(0));
}

// A polygon is filled as the options are then, which its colour shows.
void Toolbox::inkDraft() {
    std::optional<Contour> draft = bench_.document().draft();
    if (!draft || draft->ink.kind != Ink::Kind::Paint) return;
    const LabelInfo label = bench_.document().labelSet().describe(options_.label);
    const bool takesIt = options_.label != kNoLabel && !label.objects && !label.locked && label.visible;
    draft->ink = {Ink::Kind::Paint, takesIt ? label.id : draft->ink.label,
                  options_.range,   layer(),
                  rangeImage_,      options_.over};
    bench_.document().setDraft(std::move(draft));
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
    options_.over.reset();
    firstToAlign_.reset();
    selection_.clear();
    if (const LabelSet& labels = bench_.document().labelSet();
        labels.describe(options_.label).name != chosenName_) {
        const auto namesake = std::ranges::find(labels, chosenName_, &LabelInfo::name);
        if (namesake != labels.end()) options_.label = namesake->id;
    }
    if (!isPrompt(options_.tool) && options_.tool != Tool::Polygon) options_.tool = Tool::Scribble;
    followLabels();
}

void Toolbox::followLabels() {
    const LabelSet& labels = bench_.document().labelSet();
    if (!labels.contains(options_.label)) options_.label = labels.empty() ? kNoLabel : labels.begin()->id;
    std::erase_if(selection_, [&](Label id) { return !labels.contains(id); });
    if (options_.over > kNoLabel && !labels.contains(*options_.over)) options_.over.reset();
    announce();
}

void Toolbox::stepBrush(int presses) {
    choose(&ToolOptions::brush, {sizes_->stepped(options_.brush.diameter, presses), options_.brush.shape});
}

void Toolbox::stepLabel(int places) {
    if (order_.empty()) return;
    const auto count = std::ssize(order_);
    auto place = std::ranges::find(order_, options_.label) - order_.begin();
    if (place == count && places > 0) --place;
    select({order_[((place + places) % count + count) % count]});
}

void Toolbox::addLabel() {
    LabelSet labels = bench_.document().labelSet();
    const Label id = freeIdBeside(bench_.document().shown(), labels);
    LabelInfo label = LabelInfo::standard(id);
    label.colour = freeColour(labels, id);
    const auto other = std::ranges::find(labels, false, &LabelInfo::objects);
    label.layer = !choseObjects() ? layer() : (other != labels.end() ? other->layer : labels.freeLayer());
    label.evidence = labels.describe(options_.label).evidence;
    labels.put(std::move(label));
    bench_.document().setLabelSet("Add label", labels);
    if (!paints(options_.tool) && !isPrompt(options_.tool)) options_.tool = Tool::Scribble;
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
    if (start.eraser || erases(tool)) {
        return {Ink::Kind::Erase, options_.eraseAll ? kNoLabel : options_.label, options_.range};
    }
    return {
        .kind = Ink::Kind::Paint, .label = options_.label, .range = options_.range, .over = options_.over};
}

std::optional<Ink> Toolbox::directInk() {
    Ink ink{.kind = Ink::Kind::Paint, .label = options_.label, .over = options_.over};
    if (!prepareFor(ink)) return std::nullopt;
    ink.label = subject();
    return ink;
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
    if (options_.tool == Tool::Turn) return turnDrag(bench_.scene(), plane, start);
    if (options_.tool == Tool::Align) return alignDrag(bench_, start, firstToAlign_);
    if (options_.tool == Tool::PlaneCut) return planeCutDrag(plane, start);
    if (options_.tool == Tool::Polygon && polygon().continuesAt(plane, start))
        return polygon().begin(plane, start, {});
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
    document.fillDraft();
    if (!ink.isDirect()) mentionCheck(plane, start);
    if (first) mentionCover(ink, *first);
    if (!choseObjects()) {
        advice_.expect(ink, first);
    } else if (ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint) {
        if (!bench_.tasks().attempt([&] { ink.label = objectFor(ink, first); })) return {};
        bench_.scene().pick({ink.label});
    }
    lastMarked_ = first.value_or(lastMarked_);
    if (options_.tool == Tool::Polygon) return polygon().begin(plane, start, ink);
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
    const RegionDrag box(bench_.document().geometry(), options_.box,
                         axisAcross(plane.geometry(), plane.normal()), start.at,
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
        Labelling& labelling = bench_.session()->labelling();
        const std::optional<Index3> inside =
            wide && ink.kind == Ink::Kind::Scribble
                ? labelling.add({Prompt::Loop{{path.begin(), path.end()}, normal}, ink})
                : std::nullopt;
        if (!inside) labelling.add({Prompt::Point{start.at, normal}, ink});
        lastMarked_ = inside.value_or(lastMarked_);
        // A loop round an object marks that one, and not the new one that was picked for it.
        const Label marked = inside ? bench_.document().scribbles()[ink.layer].at(*inside) : kNoLabel;
        if (bench_.document().labelSet().isObject(marked)) bench_.scene().pick({marked});
    };
    return {.finishPath = finish, .shape = options_.tool == Tool::Click ? PathShape::Box : PathShape::Loop};
}

Drag Toolbox::planeCutDrag(const ViewPlane& plane, const Pointer& start) {
    const auto project = [plane](const WorldPoint& at) {
        return FlatPoint{plane.project(at).x, plane.project(at).y};
    };
    const auto finish = [this, project, least = kSmallestBoxPixels * start.millimetresPerPixel](
                            std::span<const WorldPoint> line) {
        if ((line.back() - line.front()).length() >= least)
            cut(allRightOf(project(line.front()), project(line.back())), project);
    };
    return {.finishPath = finish, .shape = PathShape::Side};
}

void Toolbox::cut(const std::vector<FlatPoint>& outline, const Projection& project) {
    Ink ink = inkFor({});
    if (!prepareFor(ink)) return;
    const Scene& scene = bench_.scene();
    const LabelSet& names = bench_.document().labelSet();
    std::set<Label> chosen(selection_.begin(), selection_.end()), ids;
    chosen.insert(scene.selection().begin(), scene.selection().end());
    const bool allObjects = choseObjects() && scene.selection().empty();
    for (const auto& entry : bench_.document().shown().census()) {
        const Label id = entry.first;
        if (scene.palette()[id].alpha > 0 && !names.describe(id).locked &&
            (options_.eraseAll || chosen.contains(id) || (allObjects && names.isObject(id))))
            ids.insert(id);
    }
    cutLabels(bench_, ids, outline, project);
}

void Toolbox::mentionCover(const Ink& ink, const Index3& start) {
    if (ink.kind != Ink::Kind::Paint || !ink.over) return;
    const LabelInfo covered = bench_.document().labelSet().describe(*ink.over);
    const Label beneath =
        bench_.document().shown()[*ink.over == kNoLabel ? layer() : covered.layer].at(start);
    if (beneath == *ink.over || beneath == ink.label) return;
    bench_.tell({Notice::Kind::Info, tr("This paints only over %1, as Paint over is set.")
                                         .arg(*ink.over == kNoLabel ? tr("empty voxels")
                                                                    : QString::fromStdString(covered.name))});
}

void Toolbox::mentionCheck(const ViewPlane& plane, const Pointer& start) {
    if (plane.isTurned() ||
        !bench_.document().work().checked.contains({options_.label, plane.axis(), plane.sliceOf(start.at)}))
        return;
    bench_.tell({Notice::Kind::Info, tr("%1 is checked on this slice, so no stroke changes it here. Paint "
                                        "it, or press Shift+Enter to uncheck it.")
                                         .arg(QString::fromStdString(
                                             bench_.document().labelSet().describe(options_.label).name))});
}

void Toolbox::takeAway(const ViewPlane& plane, const Pointer& at) {
    if (options_.tool == Tool::Pick) pickAt(bench_.scene(), at.at, true);
    if (options_.tool == Tool::Polygon) polygon().removePointAt(plane, at);
    if (isPrompt(options_.tool))
        bench_.session()->labelling().add(
            {Prompt::Point{at.at, plane.normal()}, {.kind = Ink::Kind::Background, .layer = layer()}});
}

bool Toolbox::takeDoubleClick() {
    if (!bench_.session()) return false;
    Document& document = bench_.document();
    if (options_.tool != Tool::Polygon) {
        if (editsSinceBegin_ == 1) document.retract();
        return false;
    }
    if (document.draft() && document.draft()->points().size() == 1) {
        document.setDraft({});
        return false;
    }
    if (document.draft() && document.draft()->points().size() > 2) document.fillDraft();
    return true;
}

std::vector<WorldPoint> Toolbox::lineTo(const ViewPlane& plane, const Pointer& at) const {
    return options_.tool == Tool::Polygon && bench_.session() ? polygon().lineTo(plane, at)
                                                              : std::vector<WorldPoint>();
}

SliceTool::Look Toolbox::look() const {
    Look look{colours::kText};
    if (isBrush(options_.tool)) look.diameter = options_.brush.diameter;
    look.busy = bench_.session() && bench_.session()->refinement().status().busy;
    if (options_.tool == Tool::LassoCut) look.cut = PathShape::Loop;
    if (options_.tool == Tool::PlaneCut) look.cut = PathShape::Side;
    const Ink ink = inkFor({});
    if (bench_.session() && options_.tool != Tool::Align && !choseObjects() && ink.kind != Ink::Kind::Erase &&
        ink.kind != Ink::Kind::EraseStrokes) {
        const Rgba colour = bench_.scene().palette()[ink.label == kNoLabel ? kBackgroundStroke : ink.label];
        look.colour = QColor(colour.red, colour.green, colour.blue);
    }
    return look;
}

}  // namespace limn
