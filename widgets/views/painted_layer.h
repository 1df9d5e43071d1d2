#pragma once

#include <QPainter>
#include <QWidget>
#include <functional>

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

}  // namespace limn
