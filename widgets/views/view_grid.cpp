#include "widgets/views/view_grid.h"

#include <QVTKOpenGLNativeWidget.h>

#include <QApplication>
#include <QGridLayout>

namespace limn {

void ViewGrid::prepareOpenGl() {
    QSurfaceFormat::setDefaultFormat(QVTKOpenGLNativeWidget::defaultFormat());
}

ViewGrid::ViewGrid(Scene& scene, SliceTool& tool, QWidget* parent) : QWidget(parent) {
    // Dropping mouse moves while the window is busy would cut the corners off strokes.
    QApplication::setAttribute(Qt::AA_CompressHighFrequencyEvents, false);
    for (const Orientation orientation : kOrientations) {
        auto* view = new SliceView(scene, tool, orientation, this);
        slices_[static_cast<int>(orientation)] = view;
        connect(view, &SliceView::maximiseRequested, this, [this, view] { toggleMaximised(view); });
    }
    surfaces_ = new SurfaceView(scene, this);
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
}

void ViewGrid::fit() {
    for (SliceView* view : slices_) view->fit();
    surfaces_->fit();
}

void ViewGrid::toggleMaximised() {
    toggleMaximised(active_);
}

void ViewGrid::toggleMaximised(const QWidget* view) {
    maximised_ = !maximised_;
    for (QWidget* other : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        other->setVisible(!maximised_ || other == view);
    }
}

}  // namespace limn
