#pragma once

#include <QPainter>
#include <QPainterPath>
#include <QWidget>
#include <functional>
#include "widgets/views/drag.h"

namespace limn {

/// A clear sheet over a VTK view, for text and thin lines. Repainting it renders nothing beneath.
class PaintedLayer : public QWidget {
public:
    PaintedLayer(std::function<void(QPainter&)> paint, QWidget* parent)
        : QWidget(parent), paint_(std::move(paint)) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        paint_(painter);
    }

private:
    std::function<void(QPainter&)> paint_;
};

/// Text on a dark patch, which reads on any image.
inline void drawCaption(QPainter& painter, const QRectF& within, Qt::Alignment alignment, const QString& text,
                        const QColor& colour) {
    painter.setPen(colour);
    const QRectF patch =
        painter.boundingRect(within, static_cast<int>(alignment), text).adjusted(-4, -1, 4, 1);
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(12, 14, 18, 170));
    painter.drawRoundedRect(patch, 4, 4);
    painter.restore();
    painter.drawText(within, static_cast<int>(alignment), text);
}

/// Draws a path so that it reads on any image. Of a Side, it shades all that lies to the right.
inline void drawPath(QPainter& painter, const QPolygonF& path, PathShape shape, const QColor& colour) {
    if (shape == PathShape::Side && path.size() == 2 && path[0] != path[1]) {
        constexpr double kPixelsToShade = 6000;
        const QPointF along = (path[1] - path[0]) * (kPixelsToShade / QLineF(path[0], path[1]).length()),
                      right(-along.y(), along.x());
        QPainterPath side;
        side.addPolygon(
            QPolygonF{{path[0] - along, path[0] + along, path[0] + along + right, path[0] - along + right}});
        painter.fillPath(side, QColor(255, 70, 70, 70));
    }
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3), QPen(colour, 1.4)}) {
        painter.setPen(pen);
        shape == PathShape::Loop || shape == PathShape::Box ? painter.drawPolygon(path)
                                                            : painter.drawPolyline(path);
    }
}

}  // namespace limn
