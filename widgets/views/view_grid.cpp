#include "widgets/views/view_grid.h"

#include <QVTKOpenGLNativeWidget.h>

#include <QApplication>
#include <QGridLayout>

namespace limn {

void ViewGrid::prepareOpenGl() {
    QSurfaceFormat::setDefaultFormat(QVTKOpenGLNativeWidget::defaultFormat());
}

ViewGrid::ViewGrid(Scene& scene, SliceTool& tool, QWidget* parent)
    : QWidget(parent), scene_(scene), tool_(tool) {
    // Dropping mouse moves while the window is busy would cut the corners off strokes.
    QApplication::setAttribute(Qt::AA_CompressHighFrequencyEvents, false);
    for (const Orientation orientation : kOrientations)
        slices_[static_cast<int>(orientation)] = makeSlice(orientation, {});
    surfaces_ = new SurfaceView(scene, tool, this);
    connect(surfaces_, &SurfaceView::maximiseRequested, this, [this] { toggleMaximised(surfaces_); });
    active_ = activeSlice_ = slices_.front();
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* focused) {
        if (!focused || focused->parent() != this) return;
        active_ = focused;
        if (auto* view = qobject_cast<SliceView*>(focused)) activeSlice_ = view;
    });

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    grid->addWidget(&slice(Orientation::Axial), 0, 0);
    grid->addWidget(&slice(Orientation::Sagittal), 0, 1);
    grid->addWidget(&slice(Orientation::Coronal), 1, 0);
    grid->addWidget(surfaces_, 1, 1);
    setMinimumSize(320, 240);
    connect(&scene, &Scene::appearanceChanged, this, &ViewGrid::arrange);
    connect(&scene, &Scene::frameChanged, this, [this] { activeSlice_->redrawSoon(); });
}

SliceView* ViewGrid::makeSlice(Orientation orientation, std::optional<int> image) {
    auto* view = new SliceView(scene_, tool_, orientation, this, image);
    connect(view, &SliceView::maximiseRequested, this, [this, view] { toggleMaximised(view); });
    connect(view, &SliceView::hovered, this, &ViewGrid::hovered);
    connect(view, &SliceView::reframed, this, [this, view] {
        for (SliceView* tile : tiles_) {
            if (tile != view) tile->lookAs(*view);
        }
    });
    return view;
}

void ViewGrid::arrange() {
    const bool sideBySide =
        scene_.appearance().arrangement == Arrangement::SideBySide && scene_.images().size() > 1;
    const int count = sideBySide ? static_cast<int>(scene_.images().size()) : 0;
    if (count == std::ssize(tiles_)) return;

    SliceView& plain = slice(activeSlice_->orientation());
    if (!tiles_.empty()) plain.lookAs(*tiles_.front());
    const std::vector<QWidget*> before = views();
    const bool hadKeyboard = isAncestorOf(QApplication::focusWidget());
    for (SliceView* tile : std::exchange(tiles_, {})) tile->deleteLater();
    const int columns = static_cast<int>(std::ceil(std::sqrt(count)));
    for (int image = 0; image < count; ++image) {
        SliceView* tile = tiles_.emplace_back(makeSlice(plain.orientation(), image));
        tile->lookAs(plain);
        static_cast<QGridLayout*>(layout())->addWidget(tile, image / columns, image % columns);
    }
    for (QWidget* view : before) view->hide();
    for (QWidget* view : views()) view->show();
    maximised_ = false;
    active_ = activeSlice_ = tiles_.empty() ? &plain : tiles_[scene_.shownImage()];
    if (hadKeyboard) active_->setFocus();
}

std::vector<QWidget*> ViewGrid::views() const {
    if (!tiles_.empty()) return {tiles_.begin(), tiles_.end()};
    return {slices_[0], slices_[2], slices_[1], surfaces_};
}

std::vector<QWidget*> ViewGrid::shownViews() const {
    std::vector<QWidget*> shown = views();
    std::erase_if(shown, [](const QWidget* view) { return view->isHidden(); });
    return shown;
}

std::vector<Label> ViewGrid::labelsAtPointer() const {
    std::optional<Index3> hovered;
    for (const SliceView* view : findChildren<SliceView*>()) {
        if (view->isVisible() && !hovered) hovered = view->hoveredVoxel();
    }
    if (!hovered && surfaces_->underMouse()) {
        const Label hit = surfaces_->labelAt(surfaces_->mapFromGlobal(QCursor::pos()));
        return hit == kNoLabel ? std::vector<Label>() : std::vector{hit};
    }
    const Index3 voxel = hovered.value_or(scene_.crosshair());
    std::vector<Label> shown, hidden;
    for (const LabelVolume& layer : scene_.document().shown()) {
        const Label id = layer.at(voxel);
        std::vector<Label>& ids = scene_.palette()[id].alpha > 0 ? shown : hidden;
        if (id != kNoLabel) ids.insert(ids.begin(), id);
    }
    return shown.empty() ? hidden : shown;
}

void ViewGrid::showTool() {
    for (SliceView* view : findChildren<SliceView*>()) view->showTool();
    surfaces_->showTool();
}

void ViewGrid::fit() {
    for (SliceView* view : findChildren<SliceView*>()) view->fit();
    surfaces_->fit();
}

void ViewGrid::toggleMaximised() {
    toggleMaximised(active_);
}

void ViewGrid::toggleMaximised(const QWidget* view) {
    maximised_ = !maximised_;
    for (QWidget* other : views()) {
        other->setVisible(!maximised_ || other == view);
    }
}

}  // namespace limn
