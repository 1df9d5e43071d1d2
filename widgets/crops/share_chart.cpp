#include "widgets/crops/share_chart.h"

#include <QPainter>

#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kGap = 6, kSwatch = 8, kBarAlpha = 130;

QString percent(double share) {
    if (share > 0 && share < 0.001) return QStringLiteral("<0.1%");
    return QString::number(100 * share, 'f', share > 0 && share < 0.1 ? 1 : 0) + u'%';
}

}  // namespace

ShareChart::ShareChart(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Each label's share of the voxels and of the crops"));
}

void ShareChart::display(const CropStatistics& statistics, const LabelSet& names) {
    rows_.clear();
    QStringList spoken;
    const auto add = [&](const QString& name, const QColor& colour, const CropStatistics::Share& share) {
        const double ofVoxels = static_cast<double>(share.voxels) / static_cast<double>(statistics.voxels());
        const double ofCrops = static_cast<double>(share.crops) / static_cast<double>(statistics.crops());
        rows_.push_back({name, colour, {ofVoxels, ofCrops}});
        spoken << tr("%1: %2 of the voxels, %3 of the crops").arg(name, percent(ofVoxels), percent(ofCrops));
    };
    if (statistics.crops() > 0) {
        for (const auto& [id, share] : statistics.labels()) {
            const LabelInfo label = names.describe(id);
            add(QString::fromStdString(label.name), {label.colour.red, label.colour.green, label.colour.blue},
                share);
        }
        if (statistics.padding().voxels > 0) add(tr("Padding"), colours::kQuietText, statistics.padding());
    }
    setAccessibleDescription(spoken.join(u'\n'));
    setMinimumHeight(static_cast<int>(rows_.size() + 1) * rowHeight());
    update();
}

void ShareChart::paintEvent(QPaintEvent* /*event*/) {
    if (rows_.empty()) return;
    QPainter painter(this);
    const int column = width() / 3;
    const auto cell = [&](int across, int down) {
        return QRect(across * column, down * rowHeight() + 1, column - kGap, rowHeight() - 2);
    };
    painter.setPen(colours::kQuietText);
    painter.drawText(cell(1, 0), Qt::AlignVCenter, tr("Of voxels"));
    painter.drawText(cell(2, 0), Qt::AlignVCenter, tr("Of crops"));

    painter.setPen(colours::kText);
    int line = 0;
    for (const Row& row : rows_) {
        const QRect title = cell(0, ++line), name = title.adjusted(kSwatch + kGap, 0, 0, 0);
        painter.fillRect(title.left(), title.center().y() - kSwatch / 2 + 1, kSwatch, kSwatch, row.colour);
        painter.drawText(name, Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().elidedText(row.name, Qt::ElideRight, name.width()));
        QColor fill = row.colour;
        fill.setAlpha(kBarAlpha);
        for (int kind = 0; kind < 2; ++kind) {
            const QRect track = cell(kind + 1, line);
            const auto length = static_cast<int>(std::ceil(row.shares[kind] * track.width()));
            painter.fillRect(track, colours::kBase);
            painter.fillRect(track.left(), track.top(), length, track.height(), fill);
            painter.drawText(track.adjusted(0, 0, -kGap / 2, 0), Qt::AlignVCenter | Qt::AlignRight,
                             percent(row.shares[kind]));
        }
    }
}

}  // namespace limn
