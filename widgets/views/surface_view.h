#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>

#include "widgets/common/task_runner.h"
#include "widgets/views/drag.h"
#include "widgets/views/scene.h"

namespace limn {

/// The 3D view: the labels' surfaces, the boxes, and optionally a volume rendering. It keeps the labels in
/// frame until the user moves the camera.
class SurfaceView : public QWidget {
    Q_OBJECT

public:
    SurfaceView(Scene& scene, SliceTool& tool, QWidget* parent = nullptr);
    ~SurfaceView() override;

    /// The labels whose surfaces are on show.
    std::vector<Label> surfaces() const;
    /// Looks at the labels from the front again.
    void fit();
    /// Call when the tool looks different.
    void showTool();
    /// kNoLabel if there is none at that pixel.
    Label labelAt(const QPointF& pixel) const;
    /// Where it shows each point now, in its pixels.
    Projection projection() const;
    /// What it shows, on black and without the boxes.
    QImage picture(const QSize& size);

Q_SIGNALS:
    void maximiseRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Parts;

    void followStudy();
    void followLabels();
    void paintSurface(Label label);
    void followPalette();
    void followAppearance();
    void followBoxes();
    void rebuildVolume();
    void orbit(const QPointF& degrees);
    void dolly(double factor);
    void cameraMoved();
    void redrawSoon();
    void redraw();
    void paintLayer(QPainter& painter) const;

    Scene& scene_;
    SliceTool& tool_;
    /// What the tool last did here, and the path of a cut that is being drawn.
    std::optional<PathShape> cutShape_;
    QPolygonF cut_;
    std::unique_ptr<Parts> parts_;
    QWidget* layer_;
    QTimer redrawTimer_, volumeTimer_;
    bool followsLabels_ = true;
    QPointF pressedAt_, lastAt_;
    TaskRunner volumeBuilder_;
    Job volumeTask_;
    /// The image and window that the volume rendering is, or is being, made with.
    std::optional<std::pair<std::shared_ptr<const Image>, IntensityWindow>> volumeWindow_;
};

}  // namespace limn
