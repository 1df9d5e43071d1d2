#include "widgets/views/surface_view.h"

#include <QVTKOpenGLNativeWidget.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkCellPicker.h>
#include <vtkMatrix4x4.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVolume.h>

#include <QMouseEvent>

#include "widgets/common/theme.h"
#include "widgets/views/painted_layer.h"
#include "widgets/views/surface_mesher.h"
#include "widgets/views/volume_rendering.h"

namespace limn {
namespace {

constexpr int kRedrawDelay = 40, kVolumeDelay = 250;
constexpr double kDegreesPerPixel = 0.5, kDegreesPerKey = 10, kSeeThroughOpacity = 0.35;

/// VTK's space has the patient's axes, and the study's diagonal as 256 units from its origin, so that
/// single precision does for nanometres too.
class Space {
public:
    explicit Space(const Geometry& geometry) : origin_(geometry.origin()) {
        const Corners corners = cornersOf(geometry);
        scale_ = kDiagonal / (corners.back() - corners.front()).length();
        for (int axis = 0; axis < 3; ++axis) {
            for (int row = 0; row < 3; ++row)
                fromGrid->SetElement(row, axis, geometry.steps()[axis][row] * scale_);
        }
    }

    WorldVector fromWorld(const WorldPoint& at) const { return (at - origin_) * scale_; }
    WorldPoint toWorld(const double* at) const {
        return origin_ + WorldVector{at[0], at[1], at[2]} * (1 / scale_);
    }

    static constexpr double kDiagonal = 256;
    vtkNew<vtkMatrix4x4> fromGrid;

private:
    WorldPoint origin_;
    double scale_;
};

vtkSmartPointer<vtkActor> actorOf(vtkPolyData* shape) {
    vtkNew<vtkPolyDataMapper> mapper;
    mapper->SetInputData(shape);
    mapper->ScalarVisibilityOff();
    auto actor = vtkSmartPointer<vtkActor>::New();
    actor->SetMapper(mapper);
    return actor;
}

vtkSmartPointer<vtkActor> boxActor(const Corners& corners, const Space& space, const QColor& colour) {
    vtkNew<vtkPoints> points;
    vtkNew<vtkCellArray> edges;
    for (int corner = 0; corner < 8; ++corner) {
        const WorldVector at = space.fromWorld(corners[corner]);
        points->InsertNextPoint(at.x, at.y, at.z);
        for (const int bit : {1, 2, 4}) {
            if ((corner & bit) == 0) edges->InsertNextCell({corner, corner | bit});
        }
    }
    vtkNew<vtkPolyData> shape;
    shape->SetPoints(points);
    shape->SetLines(edges);
    auto actor = actorOf(shape);
    actor->GetProperty()->SetColor(colour.redF(), colour.greenF(), colour.blueF());
    actor->GetProperty()->LightingOff();
    actor->PickableOff();
    return actor;
}

vtkSmartPointer<vtkActor> dotsActor(const SurfaceMesher::Overview& overview, const Palette& palette,
                                    const Space& space) {
    vtkNew<vtkPoints> points;
    vtkNew<vtkCellArray> dots;
    vtkNew<vtkUnsignedCharArray> tints;
    tints->SetNumberOfComponents(3);
    for (const auto& [id, at] : overview.dots) {
        dots->InsertNextCell({points->InsertNextPoint(at.x, at.y, at.z)});
        tints->InsertNextTuple3(palette[id].red, palette[id].green, palette[id].blue);
    }
    vtkNew<vtkPolyData> shape;
    shape->SetPoints(points);
    shape->SetVerts(dots);
    shape->GetPointData()->SetScalars(tints);
    auto actor = actorOf(shape);
    actor->GetMapper()->ScalarVisibilityOn();
    actor->SetUserMatrix(space.fromGrid);
    actor->GetProperty()->SetPointSize(3);
    actor->GetProperty()->LightingOff();
    return actor;
}

}  // namespace

struct SurfaceView::Parts {
    QVTKOpenGLNativeWidget* widget = nullptr;
    vtkNew<vtkRenderer> renderer;
    std::optional<Space> space;
    std::map<Label, vtkSmartPointer<vtkActor>> surfaces;
    std::vector<vtkSmartPointer<vtkActor>> boxes;
    vtkSmartPointer<vtkVolume> volume;
    SurfaceMesher::Overview overview;
    vtkSmartPointer<vtkActor> dots;
    std::optional<SurfaceMesher> mesher;

    vtkCamera& camera() const { return *renderer->GetActiveCamera(); }

    void setSurface(Label label, vtkPolyData* shape) {
        if (const auto old = surfaces.extract(label)) renderer->RemoveActor(old.mapped());
        if (!shape) return;
        const auto actor = actorOf(shape);
        actor->SetUserMatrix(space->fromGrid);
        actor->GetProperty()->SetDiffuse(0.8);
        actor->GetProperty()->SetSpecular(0.18);
        actor->GetProperty()->SetSpecularPower(25);
        renderer->AddActor(actor);
        surfaces[label] = actor;
    }

    /// Frames the visible surfaces, but never so closely that their place in the study is lost.
    void frame() const {
        vtkBoundingBox bounds;
        for (const auto& [label, actor] : surfaces) {
            if (actor->GetVisibility()) bounds.AddBounds(actor->GetBounds());
        }
        if (dots && dots->GetVisibility()) bounds.AddBounds(dots->GetBounds());
        if (bounds.IsValid() && !volume) {
            bounds.Inflate(std::max(0.0, Space::kDiagonal / 8 - bounds.GetDiagonalLength()) / 3);
            std::array<double, 6> limits{};
            bounds.GetBounds(limits.data());
            renderer->ResetCamera(limits.data());
            camera().Dolly(1.15);
        } else {
            renderer->ResetCamera();
        }
    }
};

SurfaceView::SurfaceView(Scene& scene, QWidget* parent)
    : QWidget(parent), scene_(scene), parts_(std::make_unique<Parts>()) {
    setAccessibleName(tr("3D view"));
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    parts_->widget = new QVTKOpenGLNativeWidget(this);
    parts_->widget->setAttribute(Qt::WA_TransparentForMouseEvents);
    parts_->widget->setFocusPolicy(Qt::NoFocus);
    parts_->widget->renderWindow()->SetMultiSamples(0);
    parts_->widget->renderWindow()->AddRenderer(parts_->renderer);
    parts_->renderer->SetBackground(0.063, 0.075, 0.098);
    layer_ = new PaintedLayer([this](QPainter& painter) { paintLayer(painter); }, this);

    redrawTimer_.setObjectName("redraw");
    redrawTimer_.setSingleShot(true);
    volumeTimer_.setSingleShot(true);
    connect(&redrawTimer_, &QTimer::timeout, this, &SurfaceView::redraw);
    connect(&volumeTimer_, &QTimer::timeout, this, &SurfaceView::rebuildVolume);
    connect(&scene, &Scene::studyChanged, this, &SurfaceView::followStudy);
    connect(&scene, &Scene::appearanceChanged, this, &SurfaceView::followAppearance);
    connect(&scene, &Scene::annotationsChanged, this, &SurfaceView::followBoxes);
    connect(&scene, &Scene::labelsChanged, this, &SurfaceView::followLabels);
    connect(&scene, &Scene::selectionChanged, this, &SurfaceView::followLabels);
}

SurfaceView::~SurfaceView() = default;

std::vector<Label> SurfaceView::surfaces() const {
    std::vector<Label> labels;
    for (const auto& [label, actor] : parts_->surfaces) {
        if (actor->GetVisibility()) labels.push_back(label);
    }
    return labels;
}

void SurfaceView::followStudy() {
    parts_->mesher.reset();
    parts_->renderer->RemoveAllViewProps();
    parts_->surfaces.clear();
    parts_->volume = nullptr;
    parts_->dots = nullptr;
    volumeTask_.cancel();
    volumeWindow_.reset();
    if (scene_.empty()) return;

    parts_->space.emplace(scene_.geometry());
    const auto takeSurface = [this](Label label, vtkPolyData* shape) {
        parts_->setSurface(label, shape);
        if (shape) paintSurface(label);
        redrawSoon();
    };
    parts_->mesher.emplace(scene_.geometry(), takeSurface, [this](SurfaceMesher::Overview overview) {
        parts_->overview = std::move(overview);
        if (parts_->dots) parts_->renderer->RemoveActor(std::exchange(parts_->dots, nullptr));
        if (!parts_->overview.dots.empty())
            parts_->renderer->AddActor(parts_->dots =
                                           dotsActor(parts_->overview, scene_.palette(), *parts_->space));
        followAppearance();
        redrawSoon();
    });
    followLabels();
    followBoxes();
    fit();
}

void SurfaceView::followLabels() {
    parts_->mesher->follow(scene_.document().shown(), scene_.document().labelSet(), scene_.picked());
}

void SurfaceView::paintSurface(Label label) {
    vtkActor& actor = *parts_->surfaces.at(label);
    const vtkMTimeType before = actor.GetMTime();
    const Rgba& colour = scene_.palette()[label];
    vtkProperty& look = *actor.GetProperty();
    look.SetAmbientColor(colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0);
    look.SetDiffuseColor(look.GetAmbientColor());
    look.SetAmbient(label == scene_.picked() ? 0.6 : 0.16);
    look.SetOpacity(scene_.appearance().seeThrough || parts_->overview.enclosing.contains(label)
                        ? kSeeThroughOpacity
                        : 1);
    actor.SetVisibility(colour.alpha > 0);
    if (actor.GetMTime() != before) redrawSoon();
}

void SurfaceView::followAppearance() {
    if (scene_.empty()) return;
    for (const auto& entry : parts_->surfaces) paintSurface(entry.first);
    if (parts_->dots) {
        const bool visible = scene_.palette()[parts_->overview.dots.front().first].alpha > 0;
        if (parts_->dots->GetVisibility() != int{visible}) redrawSoon();
        parts_->dots->SetVisibility(visible);
    }
    const Appearance& appearance = scene_.appearance();
    const auto wanted = appearance.volumeRendering
                            ? std::optional(std::pair(scene_.image().voxels, scene_.image().shadedWindow()))
                            : std::nullopt;
    if (std::exchange(volumeWindow_, wanted) != wanted) volumeTimer_.start(kVolumeDelay);
}

void SurfaceView::rebuildVolume() {
    const auto replace = [this](const vtkSmartPointer<vtkVolume>& volume) {
        parts_->renderer->RemoveVolume(std::exchange(parts_->volume, volume));
        if (volume) {
            volume->SetUserMatrix(parts_->space->fromGrid);
            parts_->renderer->AddVolume(volume);
        }
        redrawSoon();
    };
    volumeTask_.cancel();
    if (!volumeWindow_) {
        replace(nullptr);
        return;
    }
    volumeTask_ = volumeBuilder_.start(
        {},
        [image = volumeWindow_->first, window = volumeWindow_->second](const Progress&) {
            return makeVolumeRendering(*image, window, Space::kDiagonal);
        },
        replace);
}

void SurfaceView::followBoxes() {
    if (scene_.empty()) return;
    for (const auto& actor : std::exchange(parts_->boxes, {})) parts_->renderer->RemoveActor(actor);
    const auto add = [&](const std::optional<Corners>& corners, const QColor& colour) {
        if (corners)
            parts_->renderer->AddActor(
                parts_->boxes.emplace_back(boxActor(*corners, *parts_->space, colour)));
    };
    add(cornersOf(scene_.geometry()), colours::kBorder);
    add(scene_.region(), colours::kQuietText);
    add(scene_.outlined(), colours::kWarning);
    redrawSoon();
}

void SurfaceView::fit() {
    vtkCamera& camera = parts_->camera();
    camera.SetFocalPoint(0, 0, 0);
    camera.SetPosition(-0.3, -1, 0.25);
    camera.SetViewUp(0, 0, 1);
    camera.OrthogonalizeViewUp();
    followsLabels_ = true;
    redrawSoon();
}

void SurfaceView::orbit(const QPointF& degrees) {
    parts_->camera().Azimuth(-degrees.x());
    parts_->camera().Elevation(std::clamp(degrees.y(), -45.0, 45.0));
    parts_->camera().OrthogonalizeViewUp();
    cameraMoved();
}

void SurfaceView::dolly(double factor) {
    const double distance = parts_->camera().GetDistance();
    parts_->camera().Dolly(distance /
                           std::clamp(distance / factor, Space::kDiagonal / 200, Space::kDiagonal * 20));
    cameraMoved();
}

void SurfaceView::cameraMoved() {
    followsLabels_ = false;
    redrawTimer_.start(0);
}

void SurfaceView::redrawSoon() {
    if (!redrawTimer_.isActive()) redrawTimer_.start(kRedrawDelay);
}

void SurfaceView::redraw() {
    if (scene_.empty() || !isVisible()) return;
    if (scene_.document().inGesture()) {  // rendering surfaces must not make the brush stutter
        redrawSoon();
        return;
    }
    if (followsLabels_) parts_->frame();
    parts_->renderer->ResetCameraClippingRange();
    if (parts_->widget->isValid()) parts_->widget->renderWindow()->Render();
    layer_->update();
}

void SurfaceView::paintLayer(QPainter& painter) const {
    if (scene_.empty()) return;
    const QRectF frame = QRectF(rect()).adjusted(8, 5, -8, -5);
    drawCaption(painter, frame, Qt::AlignLeft | Qt::AlignTop, tr("3D"), colours::kText);
    if (parts_->surfaces.empty() && !parts_->volume) {
        drawCaption(painter, frame, Qt::AlignCenter, tr("Surfaces appear here\nas you scribble"),
                    colours::kQuietText);
    }
    if (parts_->dots && parts_->dots->GetVisibility())
        drawCaption(painter, frame, Qt::AlignRight | Qt::AlignTop, tr("Distant objects are dots"),
                    colours::kQuietText);
    if (!scene_.study().orientationKnown) return;

    const QPointF centre = frame.bottomLeft() + QPointF(32, -32);
    const vtkMatrix4x4* view = parts_->camera().GetViewTransformMatrix();
    for (int axis = 0; axis < 3; ++axis) {
        const double side = axis == 1 ? -1 : 1;
        const QPointF along = QPointF(view->GetElement(0, axis), -view->GetElement(1, axis)) * side;
        painter.setPen(QPen(colours::kQuietText, 1.2));
        painter.drawLine(centre, centre + along * 20);
        drawCaption(painter, QRectF(centre + along * 29 - QPointF(10, 10), QSizeF(20, 20)), Qt::AlignCenter,
                    QString(QChar("LAS"[axis])), colours::kWarning);
    }
}

void SurfaceView::resizeEvent(QResizeEvent*) {
    parts_->widget->setGeometry(rect());
    layer_->setGeometry(rect());
    redrawSoon();
}

void SurfaceView::showEvent(QShowEvent*) {
    redrawSoon();
}

void SurfaceView::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = lastAt_ = event->position();
}

void SurfaceView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - std::exchange(lastAt_, event->position());
    if (event->buttons() == Qt::RightButton) {
        dolly(std::exp2(-moved.y() / 150));
    } else if (event->buttons() == Qt::MiddleButton || event->modifiers().testFlag(Qt::ShiftModifier)) {
        vtkCamera& camera = parts_->camera();
        const vtkMatrix4x4* view = camera.GetViewTransformMatrix();
        const double unitsPerPixel =
            2 * camera.GetDistance() * std::tan(qDegreesToRadians(camera.GetViewAngle() / 2)) / height();
        std::array<double, 3> position{}, focus{};
        for (int axis = 0; axis < 3; ++axis) {
            const double shift =
                view->GetElement(1, axis) * moved.y() - view->GetElement(0, axis) * moved.x();
            position[axis] = camera.GetPosition()[axis] + shift * unitsPerPixel;
            focus[axis] = camera.GetFocalPoint()[axis] + shift * unitsPerPixel;
        }
        camera.SetPosition(position.data());
        camera.SetFocalPoint(focus.data());
        cameraMoved();
    } else if (event->buttons() == Qt::LeftButton) {
        orbit(moved * kDegreesPerPixel);
    }
}

void SurfaceView::mouseReleaseEvent(QMouseEvent* event) {
    if (scene_.empty() || event->button() != Qt::LeftButton || event->position() != pressedAt_) return;
    vtkNew<vtkCellPicker> picker;
    const QPointF at = QPointF(pressedAt_.x(), height() - pressedAt_.y()) * devicePixelRatioF();
    picker->SetTolerance(0.004);
    if (picker->Pick(at.x(), at.y(), 0, parts_->renderer) == 0) return;
    scene_.setCrosshair(parts_->space->toWorld(picker->GetPickPosition()));
    Label hit =
        picker->GetActor() == parts_->dots ? parts_->overview.dots.at(picker->GetCellId()).first : kNoLabel;
    for (const auto& [label, actor] : parts_->surfaces) {
        if (actor == picker->GetActor()) hit = label;
    }
    scene_.pick({hit});
}

void SurfaceView::mouseDoubleClickEvent(QMouseEvent*) {
    pressedAt_ = {-1, -1};
    Q_EMIT maximiseRequested();
}

void SurfaceView::wheelEvent(QWheelEvent* event) {
    dolly(std::exp2(event->angleDelta().y() / 600.0));
}

void SurfaceView::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
        case Qt::Key_Left:
            return orbit({-kDegreesPerKey, 0});
        case Qt::Key_Right:
            return orbit({kDegreesPerKey, 0});
        case Qt::Key_Up:
            return orbit({0, -kDegreesPerKey});
        case Qt::Key_Down:
            return orbit({0, kDegreesPerKey});
        case Qt::Key_PageUp:
            return dolly(1.2);
        case Qt::Key_PageDown:
            return dolly(1 / 1.2);
        default:
            QWidget::keyPressEvent(event);
    }
}

}  // namespace limn
