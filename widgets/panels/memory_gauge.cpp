#include "widgets/panels/memory_gauge.h"

#include <QPainter>
#include <QTimer>

#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kPollMilliseconds = 1500, kBarWidth = 90, kBarHeight = 9, kGap = 6;

QString bytes(std::int64_t count) {
    return QString::fromStdString(formatBytes(count));
}

}  // namespace

MemoryGauge::MemoryGauge(const Compute& compute, QWidget* parent) : QWidget(parent), compute_(compute) {
    setAccessibleName(tr("GPU memory"));
    hide();
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &MemoryGauge::poll);
    timer->start(kPollMilliseconds);
    poll();
}

void MemoryGauge::poll() {
    if (poller_.busy()) return;
    poller_.run(
        {}, [this](const Progress&) { return compute_.gpuStatus(); },
        [this](const std::optional<GpuStatus>& status) { display(status); });
}

void MemoryGauge::display(const std::optional<GpuStatus>& status) {
    setVisible(status.has_value());
    if (!status) return;
    status_ = *status;
    setToolTip(tr("%1, %2\nLimn's budget: %3\nLimn uses: %4, and %5 for its CUDA context\nOther programs: "
                  "%6\nFree: %7")
                   .arg(QString::fromStdString(status_.card.name), bytes(status_.card.totalBytes),
                        bytes(status_.budgetBytes), bytes(status_.ourBytes), bytes(status_.contextBytes),
                        bytes(status_.otherProgramsBytes), bytes(status_.card.freeBytes)));
    setAccessibleDescription(toolTip());
    updateGeometry();
    update();
}

QString MemoryGauge::caption() const {
    return tr("GPU %1 of %2").arg(bytes(status_.ourBytes), bytes(status_.budgetBytes));
}

QSize MemoryGauge::sizeHint() const {
    return {fontMetrics().horizontalAdvance(caption()) + kBarWidth + 3 * kGap, fontMetrics().height()};
}

void MemoryGauge::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(colours::kQuietText);
    painter.drawText(rect().adjusted(kGap, 0, 0, 0), Qt::AlignVCenter, caption());

    const QRectF bar(width() - kBarWidth - kGap, (height() - kBarHeight) / 2.0, kBarWidth, kBarHeight);
    const auto total = static_cast<double>(std::max<std::int64_t>(1, status_.card.totalBytes));
    const auto part = [&](std::int64_t from, std::int64_t count) {
        return bar.intersected({bar.left() + kBarWidth * static_cast<double>(from) / total, bar.top(),
                                kBarWidth * static_cast<double>(count) / total, bar.height()});
    };
    const std::int64_t others = status_.otherProgramsBytes, start = others + status_.contextBytes;
    painter.fillRect(bar, colours::kBorder);
    painter.fillRect(part(0, others), colours::kQuietText);
    painter.fillRect(part(others, status_.contextBytes), colours::kAccent.darker());
    painter.fillRect(part(start, status_.ourBytes), colours::kAccent);
    painter.setPen(colours::kAccent);
    painter.drawRect(part(start, status_.budgetBytes));
}

}  // namespace limn
