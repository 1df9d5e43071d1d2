#include "widgets/worklist/effort_plot.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kHeight = 104;
constexpr std::size_t kFewestColumns = 8, kMostDescribed = 20;
/// The share of the height that the tallest bar takes, which leaves good proposals' points above the bars.
constexpr double kTallestBar = 0.55;

}  // namespace

EffortPlot::EffortPlot(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Strokes and proposals, case by case"));
    setFixedHeight(kHeight);
}

void EffortPlot::display(std::vector<Effort> efforts) {
    std::erase_if(efforts, [](const Effort& effort) { return !effort.finished; });
    efforts_ = std::move(efforts);
    QStringList lines;
    for (const Effort& effort : std::span(efforts_).last(std::min(efforts_.size(), kMostDescribed)))
        lines << describe(effort);
    setAccessibleDescription(lines.join('\n'));
    setVisible(!efforts_.empty());
    update();
}

QString EffortPlot::describe(const Effort& effort) {
    const QString strokes = effort.strokes == 1 ? tr("1 stroke") : tr("%1 strokes").arg(effort.strokes);
    return QString::fromStdString(effort.name) + ": " + strokes + ", " +
           (effort.dice ? tr("proposal with a Dice of %1").arg(*effort.dice, 0, 'f', 2) : tr("no proposal"));
}

QRectF EffortPlot::area() const {
    return QRectF(rect()).adjusted(4, fontMetrics().height() + 8, -fontMetrics().horizontalAdvance("0.5") - 8,
                                   -6);
}

QRectF EffortPlot::columnOf(std::size_t number) const {
    const double width = area().width() / static_cast<double>(std::max(efforts_.size(), kFewestColumns));
    return {area().left() + width * static_cast<double>(number), area().top(), width, area().height()};
}

void EffortPlot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours::kBase);
    painter.drawRoundedRect(rect(), 4, 4);
    QFont small = font();
    small.setPointSizeF(0.85 * small.pointSizeF());
    painter.setFont(small);
    const QRectF plot = area(), heading = QRectF(rect()).adjusted(6, 3, -6, 0);
    const auto heightOf = [&](double share) { return plot.bottom() - share * plot.height(); };
    for (const double dice : {0.0, 0.5, 1.0}) {
        painter.setPen(colours::kBorder);
        painter.drawLine(QLineF(plot.left(), heightOf(dice), plot.right(), heightOf(dice)));
        painter.setPen(colours::kDone);
        painter.drawText(QRectF(plot.right() + 4, heightOf(dice) - 10, 30, 20), Qt::AlignVCenter,
                         QString::number(dice));
    }
    painter.drawText(heading, Qt::AlignRight, tr("Proposal's Dice"));
    painter.setPen(colours::kAccent);
    painter.drawText(heading, Qt::AlignLeft, tr("Strokes"));

    int most = 1;
    for (const Effort& effort : efforts_) most = std::max(most, effort.strokes);
    const bool roomForCounts =
        columnOf(0).width() > painter.fontMetrics().horizontalAdvance(QString::number(most)) + 2;
    QPolygonF points;
    for (std::size_t number = 0; number < efforts_.size(); ++number) {
        const Effort& effort = efforts_[number];
        const QRectF column = columnOf(number);
        QRectF bar = column.adjusted(0.18 * column.width(), 0, -0.18 * column.width(), 0);
        bar.setTop(std::min(heightOf(kTallestBar * effort.strokes / most), plot.bottom() - 1));
        painter.fillRect(bar, colours::kAccent.darker(150));
        if (roomForCounts)
            painter.drawText(QRectF(column.topLeft(), QPointF(column.right(), bar.top())),
                             Qt::AlignHCenter | Qt::AlignBottom, QString::number(effort.strokes));
        if (effort.dice) points << QPointF(column.center().x(), heightOf(*effort.dice));
    }
    painter.setPen(QPen(colours::kDone, 1.3));
    painter.setBrush(colours::kDone);
    painter.drawPolyline(points);
    for (const QPointF& point : roomForCounts ? points : QPolygonF()) painter.drawEllipse(point, 2.2, 2.2);
}

bool EffortPlot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    for (std::size_t number = 0; number < efforts_.size(); ++number) {
        if (columnOf(number).contains(help->pos()))
            QToolTip::showText(help->globalPos(), asPlain(describe(efforts_[number])), this,
                               columnOf(number).toRect());
    }
    return true;
}

}  // namespace limn
