#include "widgets/views/scene.h"

#include "core/display/label_centre.h"
#include "core/io/case_images.h"

namespace limn {
namespace {

constexpr int kFlashMilliseconds = 450, kRestMilliseconds = 150;

/// At the work, if there is any: elsewhere it would seem to be lost.
Index3 firstPlaceToLook(const Document& document) {
    for (const LabelLayers* layers : {&document.scribbles(), &document.shown()}) {
        const std::map<Label, int> held = layers->layerOfEach();
        if (!held.empty()) return centreOfLabel((*layers)[held.begin()->second], held.begin()->first).value();
    }
    const Size3& size = document.geometry().size();
    return {size.x / 2, size.y / 2, size.z / 2};
}

}  // namespace

Scene::Scene(QObject* parent) : QObject(parent) {
    restTimer_.setSingleShot(true);
    connect(&restTimer_, &QTimer::timeout, this, [this] {
        Q_EMIT frameRested();
        Q_EMIT labelsChanged();
        Q_EMIT appearanceChanged();
    });
    highlightTimer_.setSingleShot(true);
    connect(&highlightTimer_, &QTimer::timeout, this, [this] {
        highlight_.reset();
        Q_EMIT overlayChanged(std::exchange(highlightBox_, {}));
    });
}

void Scene::show(const Study& study, Document& document) {
    const Size3& size = study.image->size();
    if (study.path != study_.path || study.series != study_.series || size != lastSize_) {
        crosshair_ = firstPlaceToLook(document);
    }
    study_ = study;
    lastSize_ = size;
    focus_ = study.geometry().centreOf(crosshair_);
    turn_.reset();
    document_ = &document;
    subscription_ = document.subscribe([this](const Change& change) { follow(change); });
    repaintPalette();
    listImages();
    Q_EMIT studyChanged();
    Q_EMIT imagesChanged();
    Q_EMIT appearanceChanged();
}

void Scene::clear() {
    subscription_.reset();
    document_ = nullptr;
    restTimer_.stop();
    study_.image.reset();
    study_.inTime.reset();
    for (ImageLook& look : images_) look.voxels.reset();
    highlight_.reset();
    outlined_.reset();
    preview_.reset();
    secondSet_.reset();
    selection_.clear();
    rulers_.clear();
    pins_.clear();
    chosen_.clear();
    appearance_.alone = paintedAlone_ = false;
    Q_EMIT studyChanged();
}

int Scene::numberOf(const std::string& name) const {
    const auto found = std::ranges::find(images_, name, &ImageLook::name);
    return found == images_.end() ? 0 : static_cast<int>(found - images_.begin());
}

void Scene::showImage(int number) {
    if (number < 0 || number >= std::ssize(images_) || std::exchange(shownImage_, number) == number) return;
    Q_EMIT appearanceChanged();
}

std::vector<CaseImage> Scene::heldImages() const {
    std::vector<CaseImage> held = document_->work().images;
    std::erase_if(held, [](const CaseImage& image) { return !image.voxels; });
    held.insert(held.begin(), firstImageOf(study_));
    return held;
}

void Scene::followFrame() {
    study_.showTimePoint(document_->frame());
    for (const CaseImage& image : heldImages()) {
        if (image.inTime) images_[numberOf(image.name())].follow(image);
    }
    highlight_.reset();
    preview_.reset();
    secondSet_.reset();
    restTimer_.start(playing_ ? 3 * kRestMilliseconds : kRestMilliseconds);
    Q_EMIT frameChanged();
}

void Scene::listImages() {
    const std::vector<ImageLook> before = std::exchange(images_, {});
    std::string shown = before.empty() ? std::string() : before[shownImage_].name;
    for (const CaseImage& image : heldImages()) {
        ImageLook& look = images_.emplace_back(ImageLook::of(image, static_cast<int>(images_.size())));
        const auto known = std::ranges::find(before, look.name, &ImageLook::name);
        if (known == before.end()) {
            if (!before.empty() && before.front().voxels) shown = look.name;  // it has just been added
            continue;
        }
        look.map = known->map;
        look.opacity = known->opacity;
        if (known->voxels) look.window = known->window;
    }
    shownImage_ = numberOf(shown);
}

void Scene::setCrosshair(Index3 voxel) {
    if (!empty()) moveCrosshair(voxel, {});
}

void Scene::setCrosshair(const WorldPoint& at) {
    if (empty()) return;
    std::optional<WorldPoint> focus;
    if (turn_) {
        const Geometry slices = turn_->slicesThrough(geometry());
        GridPoint inside = slices.toGrid(at);
        for (int axis = 0; axis < 3; ++axis)
            inside[axis] = std::clamp(inside[axis], 0.0, static_cast<double>(slices.size()[axis] - 1));
        focus = slices.toWorld(inside);
    }
    const GridPoint point = geometry().toGrid(at);
    moveCrosshair({std::llround(point.x), std::llround(point.y), std::llround(point.z)}, focus);
}

void Scene::moveCrosshair(Index3 voxel, const std::optional<WorldPoint>& focus) {
    for (int axis = 0; axis < 3; ++axis)
        voxel[axis] = std::clamp<std::int64_t>(voxel[axis], 0, lastSize_[axis] - 1);
    crosshair_ = voxel;
    const WorldPoint place = focus.value_or(geometry().centreOf(voxel));
    if (std::exchange(focus_, place) != place) Q_EMIT crosshairMoved();
}

void Scene::setTurn(const std::optional<Turn>& turn) {
    if (empty() || (!turn && !turn_)) return;
    turn_ = turn;
    Q_EMIT turned();
    turn ? setCrosshair(turn->pivot) : setCrosshair(crosshair_);
}

void Scene::choose(std::vector<Label> ids) {
    if (empty() || ids == chosen_) return;
    chosen_ = std::move(ids);
    if (appearance_.alone) repaintPalette();
    if (appearance_.ghost) Q_EMIT overlayChanged(geometry().box());
    Q_EMIT choiceChanged();
}

void Scene::pick(std::vector<Label> ids) {
    std::erase_if(ids, [&](Label id) { return empty() || !document_->labelSet().isObject(id); });
    if (ids == selection_) return;
    selection_ = std::move(ids);
    if (appearance_.alone) repaintPalette();
    Q_EMIT overlayChanged(geometry().box());
    Q_EMIT selectionChanged();
}

void Scene::setPreview(std::optional<LabelVolume> voxels) {
    if (empty() || (!voxels && !preview_)) return;
    preview_ = std::move(voxels);
    Q_EMIT overlayChanged(geometry().box());
}

void Scene::setSecondSet(std::optional<SecondSet> set) {
    if (empty()) return;
    secondSet_ = std::move(set);
    Q_EMIT annotationsChanged();
    Q_EMIT overlayChanged(geometry().box());
}

void Scene::setRulers(std::vector<Ruler> rulers) {
    rulers_ = std::move(rulers);
    Q_EMIT annotationsChanged();
}

void Scene::setPins(std::vector<Index3> voxels) {
    pins_ = std::move(voxels);
    Q_EMIT annotationsChanged();
}

void Scene::flash(const LabelVolume& voxels) {
    for (const auto& [value, extent] : voxels.census()) highlightBox_ = highlightBox_.united(extent.box);
    highlight_ = voxels;
    highlightTimer_.start(kFlashMilliseconds);
    Q_EMIT overlayChanged(highlightBox_);
}

void Scene::outline(const std::optional<Geometry>& grid) {
    outlined_ = grid ? std::optional(cornersOf(*grid)) : std::nullopt;
    Q_EMIT annotationsChanged();
}

std::optional<Corners> Scene::region() const {
    if (empty()) return {};
    const std::optional<Box>& box = document_->settings().region;
    if (!box || box->empty()) return {};
    return cornersOf(geometry().cropped(*box));
}

void Scene::follow(const Change& change) {
    if (change.images) {
        listImages();
        Q_EMIT imagesChanged();
        Q_EMIT appearanceChanged();
    }
    if (change.frame) followFrame();
    if (change.labelSet) {
        pick(selection_);
        repaintPalette();
        Q_EMIT appearanceChanged();
    }
    const bool waits = change.frame && !change.editFinished && !playing_;
    for (const Box& box :
         {change.scribbles, change.drawn, appearance_.uncertainty ? change.uncertainty : Box{}}) {
        if (!box.empty() && !waits) Q_EMIT overlayChanged(box);
    }
    if (!change.shown.empty() && !waits) Q_EMIT labelsChanged();
    const bool wasCoarse = std::exchange(coarse_, document_->isCoarse());
    if (change.settings || change.marks || wasCoarse != coarse_) Q_EMIT annotationsChanged();
}

void Scene::repaintPalette() {
    const LabelSet& names = document_->labelSet();
    Palette palette(names);
    if (appearance_.alone) {
        const bool ofObjects = names.objects() && std::ranges::count(chosen_, names.objects()->id) > 0;
        std::set<Label> ids(chosen_.begin(), chosen_.end());
        if (ofObjects) ids.insert(selection_.begin(), selection_.end());
        palette = palette.only(ids, ofObjects && selection_.empty());
    }
    if (palette == palette_) return;
    palette_ = std::move(palette);
    Q_EMIT overlayChanged(geometry().box());
    Q_EMIT paletteChanged();
}

}  // namespace limn
