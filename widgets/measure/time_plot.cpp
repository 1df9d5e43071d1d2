#include "widgets/measure/time_plot.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>
#include <limits>

#include "widgets/common/theme.h"
#include "widgets/panels/form_parts.h"

namespace limn {
namespace {

/// Beyond so many labels, only the chosen one is drawn.
constexpr std::size_t kMostLines = 12;

QString figure(double value) {
    return QLocale().toString(
        value, 'f',
        std::abs(value) >= 100 || value == 0
            ? 0
            : std::min(6, 2 - static_cast<int>(std::floor(std::log10(std::abs(value))))));
}

}  // namespace

class TimePlot::Canvas : public QWidget {
public:
    struct Line {
        std::vector<double> values;
        QColor colour;
        bool chosen = false;
    };

    explicit Canvas(Workbench& bench) : bench_(bench) {
        setAccessibleName(TimePlot::tr("Plot against time"));
        setToolTip(TimePlot::tr("Full dots are drawn frames. Click to go to a frame."));
        setMinimumSize(200, 70);
        connect(&bench.scene(), &Scene::frameChanged, this, qOverload<>(&QWidget::update));
    }

    /// In seconds, or else the frames' numbers.
    std::vector<double> times;
    bool inSeconds = false, fromZero = false;
    std::vector<Line> lines;

protected:
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override {
        const auto nearest = std::ranges::min_element(
            times, {}, [&](double time) { return std::abs(xOf(time) - event->position().x()); });
        if (bench_.session()) bench_.document().openFrame(static_cast<int>(nearest - times.begin()));
    }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(rect(), colours::kBase);
        double low = fromZero ? 0 : std::numeric_limits<double>::infinity(),
               high = -std::numeric_limits<double>::infinity();
        for (const Line& line : lines) {
            for (const double value : line.values)
                std::tie(low, high) = std::pair(std::fmin(low, value), std::fmax(high, value));
        }
        if (!bench_.session() || !(low <= high)) return;
        if (low == high) high = low + 1;
        const QRectF plot = area();
        const auto yOf = [&](double value) {
            return plot.bottom() - (value - low) / (high - low) * plot.height();
        };
        for (const double value : {low, (low + high) / 2, high}) {
            painter.setPen(colours::kBorder);
            painter.drawLine(QLineF(plot.left(), yOf(value), plot.right(), yOf(value)));
            painter.setPen(colours::kQuietText);
            painter.drawText(QRectF(0, yOf(value) - 10, plot.left() - 6, 20),
                             Qt::AlignRight | Qt::AlignVCenter, figure(value));
        }
        const QRectF below(plot.left(), plot.bottom() + 2, plot.width(), fontMetrics().height());
        for (const auto& [time, side] :
             {std::pair(times.front(), Qt::AlignLeft), std::pair(times.back(), Qt::AlignRight)})
            painter.drawText(
                below, side,
                inSeconds ? TimePlot::tr("%1 s").arg(figure(time)) : TimePlot::tr("Frame %1").arg(time));
        const Document& document = bench_.document();
        const double now = xOf(times.at(document.frame()));
        painter.drawLine(QLineF(now, plot.top(), now, plot.bottom()));

        for (const Line& line : lines) {
            QColor colour = line.colour;
            colour.setAlpha(line.chosen ? 255 : 120);
            painter.setPen(QPen(colour, line.chosen ? 1.8 : 1.1));
            QPolygonF points;
            std::vector<int> frames;
            for (int frame = 0; frame < std::ssize(times); ++frame) {
                if (std::isnan(line.values[frame])) continue;
                points << QPointF(xOf(times[frame]), yOf(line.values[frame]));
                frames.push_back(frame);
            }
            painter.drawPolyline(points);
            for (qsizetype i = 0; line.chosen && i < points.size(); ++i) {
                const bool drawn = document.stateOf(frames[i]) == FrameState::Drawn;
                painter.setBrush(drawn ? colour : colours::kBase);
                if (drawn || plot.width() > 8.0 * static_cast<double>(points.size()))
                    painter.drawEllipse(points[i], 2.6, 2.6);
            }
        }
    }

private:
    QRectF area() const {
        return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("00000") + 10, 10, -10,
                                       -fontMetrics().height() - 4);
    }
    double xOf(double time) const {
        return area().left() + (time - times.front()) / (times.back() - times.front()) * area().width();
    }

    Workbench& bench_;
};

TimePlot::TimePlot(Workbench& bench)
    : bench_(bench),
      label_(new QComboBox),
      quantity_(new QComboBox),
      figures_(new QLabel),
      canvas_(new Canvas(bench)) {
    label_->setAccessibleName(tr("Plotted label"));
    quantity_->setAccessibleName(tr("Plotted quantity"));
    for (QComboBox* box : {label_, quantity_}) {
        box->setFocusPolicy(Qt::TabFocus);
        box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        connect(box, &QComboBox::activated, this, &TimePlot::follow);
    }
    figures_->setObjectName("timeFigures");
    figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    figures_->setAlignment(Qt::AlignTop);
    figures_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Smallest 0000 mL, in frame 000")));
    auto* side = new QVBoxLayout;
    side->addLayout(sideBySide(label_, quantity_));
    side->addWidget(figures_, 1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(canvas_, 1);
    row->addLayout(side);
    hide();
}

void TimePlot::display(std::shared_ptr<const std::vector<MeasurementTable>> tables) {
    tables_ = tables && tables->front().moment ? std::move(tables) : nullptr;
    setVisible(tables_ != nullptr);
    if (!tables_) return label_->clear();
    const MeasurementTable& first = tables_->front();
    const QVariant chosen = label_->currentData();
    label_->clear();
    for (const auto& entry : *first.moment->curves)
        label_->addItem(QString::fromStdString(first.names.describe(entry.first).name), entry.first);
    label_->setCurrentIndex(std::max(label_->findData(chosen), 0));
    QStringList quantities{tr("Volume")};
    for (const MeasurementTable::Column& image : first.images)
        quantities << (image.suvFactor ? tr("Mean SUV") : tr("Mean")) +
                          (first.images.size() > 1 ? ", " + QString::fromStdString(image.image) : "");
    const int usual = bench_.session()->study().modality == "PT" ? 1 : 0;
    limn::display(quantity_, quantities,
                  chosen.isValid()
                      ? std::min<int>(quantity_->currentIndex(), static_cast<int>(quantities.size()) - 1)
                      : usual);
    follow();
}

void TimePlot::chooseLabel(Label id) {
    if (const int index = label_->findData(id); index >= 0) label_->setCurrentIndex(index);
    follow();
}

void TimePlot::follow() {
    if (!tables_) return;
    const MeasurementTable& first = tables_->front();
    const auto& curves = *first.moment->curves;
    const int image = quantity_->currentIndex() - 1;
    canvas_->inSeconds = !std::isnan(first.moment->seconds);
    canvas_->fromZero = image < 0;
    canvas_->times.clear();
    for (const MeasurementTable& table : *tables_)
        canvas_->times.push_back(canvas_->inSeconds ? table.moment->seconds : table.moment->point + 1);
    canvas_->lines.clear();
    figures_->clear();
    for (const auto& [id, curve] : curves) {
        const bool chosen = label_->currentData() == id;
        if (!chosen && curves.size() > kMostLines) continue;
        const auto [red, green, blue] = first.names.describe(id).colour;
        Canvas::Line& line = canvas_->lines.emplace_back(image < 0 ? curve.volumes : curve.means[image],
                                                         QColor(red, green, blue), chosen);
        for (double& value : line.values) value /= image < 0 ? volumeUnitOf(bench_.scene().unit()).second : 1;
        if (chosen) figures_->setText(figuresOf(curve));
    }
    canvas_->update();
}

QString TimePlot::figuresOf(const TimeCurve& curve) const {
    if (const int image = quantity_->currentIndex() - 1; image >= 0) {
        const std::vector<double>& means = curve.means[image];
        const auto peak = std::ranges::max_element(means, {}, [](double mean) {
            return std::isnan(mean) ? -std::numeric_limits<double>::infinity() : mean;
        });
        return std::isnan(*peak) ? QString()
                                 : tr("Peak %1, in frame %2\nEmpty frames use the\nnearest labels.")
                                       .arg(figure(*peak))
                                       .arg(peak - means.begin() + 1);
    }
    const auto extremes = curve.extremes();
    if (!extremes) return tr("Only one frame has this label.\nCarry it to the others.");
    const auto [symbol, size] = volumeUnitOf(bench_.scene().unit());
    const auto volume = [&](double cubicMillimetres) {
        return figure(cubicMillimetres / size) + ' ' + symbol;
    };
    const double largest = curve.volumes[extremes->first], smallest = curve.volumes[extremes->second];
    const auto isCarried = [&](int frame) { return (*tables_)[frame].moment->state == FrameState::Carried; };
    QString text =
        tr("Largest %1, in frame %2\nSmallest %3, in frame %4\nDifference %5\nEjection fraction %6%")
            .arg(volume(largest), QString::number(extremes->first + 1), volume(smallest),
                 QString::number(extremes->second + 1), volume(largest - smallest),
                 QLocale().toString(100 * curve.ejectionFraction(), 'f', 1));
    if (isCarried(extremes->first) || isCarried(extremes->second))
        text += '\n' + tr("It rests on a carried frame.");
    return text;
}

}  // namespace limn
