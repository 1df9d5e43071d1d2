#include "widgets/views/slice_annotations.h"

#include "widgets/common/theme.h"
#include "widgets/views/painted_layer.h"

namespace limn {
namespace {

constexpr QColor kCaption{0xc9, 0xd1, 0xdc};

void drawCrosshair(QPainter& painter, const Scene& scene, const Viewport& viewport) {
    constexpr double kGap = 9;
    const QPointF centre = viewport.toPixel(scene.focus());
    const double reach = centre.manhattanLength() + viewport.size.width() + viewport.size.height();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(QPen(QColor(120, 200, 255, 115), 0));
    for (int axis = 0; axis < 3; ++axis) {
        if (axis == viewport.plane.axis()) continue;
        const WorldVector step = viewport.plane.slices().steps()[axis].normalised();
        const QPointF along(step.dot(viewport.plane.right()), step.dot(viewport.plane.down()));
        for (const int side : {-1, 1})
            painter.drawLine(centre + along * kGap * side, centre + along * reach * side);
    }
    painter.restore();
}

void drawBox(QPainter& painter, const Viewport& viewport, const std::optional<Corners>& box,
             const QPen& pen) {
    if (!box) return;
    QPolygonF polygon;
    for (const WorldPoint& at : viewport.plane.section(*box, viewport.slice)) polygon << viewport.toPixel(at);
    painter.setPen(pen);
    painter.drawPolygon(polygon);
}

void drawRulers(QPainter& painter, const Scene& scene, const Viewport& viewport) {
    const auto onSlice = [&](const WorldPoint& at) { return viewport.plane.sliceOf(at) == viewport.slice; };
    for (const auto& [from, to] : scene.rulers()) {
        if (!onSlice(from) || !onSlice(to)) continue;
        const QLineF line(viewport.toPixel(from), viewport.toPixel(to));
        for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3.5), QPen(colours::kDone, 1.5)}) {
            painter.setPen(pen);
            painter.drawLine(line);
            for (const QPointF& end : {line.p1(), line.p2()}) painter.drawEllipse(end, 2, 2);
        }
        drawCaption(painter, QRectF(line.p2() + QPointF(12, -10), QSizeF(120, 20)), Qt::AlignVCenter,
                    QString::fromStdString(formatLength((to - from).length(), scene.unit())), colours::kDone);
    }
}

void drawPins(QPainter& painter, const Scene& scene, const Viewport& viewport) {
    for (int number = 0; const Index3& voxel : scene.pins()) {
        ++number;
        if (viewport.plane.sliceOf(scene.geometry().centreOf(voxel)) != viewport.slice) continue;
        const QPointF tip = viewport.toPixel(GridPoint::of(voxel));
        const QRectF head(tip + QPointF(8, -26), QSizeF(18, 18));
        painter.save();
        painter.setPen(QPen(colours::kWarning, 1.5));
        painter.setBrush(colours::kWarning);
        painter.drawLine(tip, head.center());
        painter.drawEllipse(head);
        painter.setPen(colours::kViewport);
        painter.drawText(head, Qt::AlignCenter, QString::number(number));
        painter.restore();
    }
}

/// On other slices it is faint, so that it is not forgotten.
void drawDraft(QPainter& painter, const Scene& scene, const Viewport& viewport) {
    const std::optional<Contour>& draft = scene.document().draft();
    if (!draft || !draft->liesOn(viewport.plane.normal(), {}, HUGE_VAL)) return;
    const bool isHere = viewport.plane.sliceOf(draft->points().front()) == viewport.slice;
    const Rgba tint = scene.palette()[draft->ink.label];
    const QColor colour(tint.red, tint.green, tint.blue);
    QPolygonF drawn, closing;
    for (const WorldPoint& at : draft->outline()) {
        if (closing.empty()) drawn << viewport.toPixel(at);
        if (!closing.empty() || at == draft->points().back()) closing << viewport.toPixel(at);
    }
    painter.save();
    painter.setOpacity(isHere ? 1 : 0.35);
    painter.setPen(QPen(colour, 1.2, Qt::DotLine));
    painter.drawPolyline(closing << drawn.front());
    drawPath(painter, drawn, PathShape::Line, colour);
    painter.setPen(QPen(colours::kViewport, 1));
    for (const WorldPoint& at : isHere ? draft->points() : std::vector<WorldPoint>()) {
        const bool isFirst = at == draft->points().front();
        painter.setBrush(isFirst ? colours::kText : colour);
        painter.drawEllipse(viewport.toPixel(at), isFirst ? 5 : 3.5, isFirst ? 5 : 3.5);
    }
    painter.restore();
}

/// A tick beside the scroll bar for each of the chosen label's. Returns whether this slice is one.
bool drawChecks(QPainter& painter, const Scene& scene, const Viewport& viewport) {
    constexpr double kBarEnd = 14;
    const ViewPlane& plane = viewport.plane;
    bool isChecked = false;
    for (const auto& [label, axis, slice] : scene.document().work().checked) {
        if (plane.isTurned() || label != scene.chosenLabel() || axis != plane.axis()) continue;
        const double share =
            static_cast<double>(slice) / std::max(1.0, static_cast<double>(plane.sliceCount() - 1));
        const double y =
            std::lerp(kBarEnd, viewport.size.height() - kBarEnd, plane.forward() > 0 ? 1 - share : share);
        painter.fillRect(QRectF(viewport.size.width() - 16, y - 1, 5, 2), colours::kDone);
        isChecked = isChecked || slice == viewport.slice;
    }
    return isChecked;
}

QString slabTitle(const Scene& scene) {
    const Slab& slab = scene.appearance().slab;
    const QStringList kinds{QObject::tr("Maximum over %1"), QObject::tr("Minimum over %1"),
                            QObject::tr("Mean over %1")};
    return kinds[static_cast<int>(slab.kind) - 1].arg(
               QString::fromStdString(formatLength(slab.thickness, scene.unit()))) +
           QObject::tr("\nLabels: middle slice");
}

void drawScaleBar(QPainter& painter, const Scene& scene, const Viewport& viewport, const QRectF& frame) {
    const double millimetres = roundLengthBelow(frame.width() / 5 * viewport.millimetresPerPixel);
    const QPointF end = frame.bottomRight() - QPointF(2, 2);
    const QRectF bar = QRectF(end, end - QPointF(millimetres / viewport.millimetresPerPixel, 2)).normalized();
    painter.fillRect(bar.adjusted(-1, -1, 1, 1), colours::kViewport);
    painter.fillRect(bar, kCaption);
    drawCaption(painter, frame.adjusted(0, 0, -2, -6), Qt::AlignRight | Qt::AlignBottom,
                QString::fromStdString(formatLength(millimetres, scene.unit())), kCaption);
}

void drawImageNames(QPainter& painter, const Scene& scene, std::span<const ImageLook> images,
                    const QRectF& frame) {
    QStringList names;
    for (const ImageLook& image : images) {
        if (names.isEmpty() || image.opacity > 0) names << QString::fromStdString(image.name);
    }
    const bool chosen = images.size() > 1 || images.front().name == scene.image().name;
    drawCaption(painter, frame, Qt::AlignLeft | Qt::AlignBottom,
                painter.fontMetrics().elidedText(names.join(" + "), Qt::ElideRight,
                                                 static_cast<int>(frame.width() * 0.44)),
                chosen ? colours::kAccent : kCaption);
}

void drawLetters(QPainter& painter, const ViewPlane& plane, const QRectF& frame) {
    const auto letter = [&](const WorldVector& direction, Qt::Alignment place) {
        drawCaption(painter, frame, place, QString::fromStdString(directionLetters(direction)),
                    colours::kWarning);
    };
    letter(plane.right(), Qt::AlignRight | Qt::AlignVCenter);
    letter(plane.right() * -1, Qt::AlignLeft | Qt::AlignVCenter);
    letter(plane.down(), Qt::AlignBottom | Qt::AlignHCenter);
    letter(plane.down() * -1, Qt::AlignTop | Qt::AlignHCenter);
}

}  // namespace

QString viewName(Orientation orientation, bool orientationKnown) {
    const QStringList names =
        orientationKnown ? QStringList{QObject::tr("Axial"), QObject::tr("Coronal"), QObject::tr("Sagittal")}
                         : QStringList{"XY", "XZ", "YZ"};
    return names[static_cast<int>(orientation)];
}

void annotateSlice(QPainter& painter, const Scene& scene, const Viewport& viewport, Orientation orientation,
                   std::span<const ImageLook> images) {
    if (scene.appearance().crosshair) drawCrosshair(painter, scene, viewport);
    drawBox(painter, viewport, scene.region(), QPen(colours::kText, 1.2, Qt::DashLine));
    drawBox(painter, viewport, scene.outlined(), QPen(colours::kWarning, 1.5));
    drawRulers(painter, scene, viewport);
    drawPins(painter, scene, viewport);
    drawDraft(painter, scene, viewport);
    const bool isChecked = drawChecks(painter, scene, viewport);

    const Study& study = scene.study();
    const QRectF frame = QRectF({}, viewport.size).adjusted(8, 5, -14, -5);
    if (frame.width() < 100) return;
    QString title = QString("%1  %2 / %3")
                        .arg(viewName(orientation, study.orientationKnown))
                        .arg(viewport.slice + 1)
                        .arg(viewport.plane.sliceCount());
    if (!study.orientationKnown) title += QObject::tr("\nOrientation unknown");
    if (viewport.plane.isTurned()) {
        const int degrees = qRound(viewport.plane.tiltDegrees());
        title += degrees == 0 ? QObject::tr("\nTurned") : QObject::tr("\nTurned by %1°").arg(degrees);
    } else if (study.orientationKnown && viewport.plane.tiltDegrees() >= 0.5) {
        title += QObject::tr("\nTilted %1°").arg(viewport.plane.tiltDegrees(), 0, 'f', 0);
    }
    if (!study.spacingKnown) title += QObject::tr("\nSpacing unknown");
    if (scene.appearance().slab.kind != Slab::Kind::Slice) title += '\n' + slabTitle(scene);
    drawCaption(painter, frame, Qt::AlignLeft | Qt::AlignTop, title, kCaption);
    drawScaleBar(painter, scene, viewport, frame);
    if (scene.images().size() > 1) drawImageNames(painter, scene, images, frame);

    QFont bold = painter.font();
    bold.setBold(true);
    painter.setFont(bold);
    if (study.orientationKnown) drawLetters(painter, viewport.plane, frame);
    QRectF corner = frame.adjusted(0, 0, -6, 0);
    const auto flag = [&](const QString& text, const QColor& colour) {
        drawCaption(painter, corner, Qt::AlignRight | Qt::AlignTop, text, colour);
        corner.translate(0, painter.fontMetrics().height() + 3);
    };
    if (scene.document().isCoarse()) flag(QObject::tr("Coarse result"), colours::kWarning);
    if (scene.secondSet() && scene.secondSet()->first) {
        const int room = static_cast<int>(0.42 * frame.width());
        flag(painter.fontMetrics().elidedText(scene.secondSet()->title, Qt::ElideMiddle, room),
             colours::kAccent);
    }
    if (scene.appearance().alone) flag(QObject::tr("Shown alone"), colours::kAccent);
    if (isChecked) flag(QObject::tr("Checked"), colours::kDone);
}

}  // namespace limn
