#pragma once

#include <QWidget>

#include "core/crops/crop_statistics.h"

namespace limn {

/// Bars for each label's share of the crops' voxels, and of the crops.
class ShareChart : public QWidget {
    Q_OBJECT

public:
    explicit ShareChart(QWidget* parent = nullptr);

    void display(const CropStatistics& statistics, const LabelSet& names);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Row {
        QString name;
        QColor colour;
        /// Of the voxels, then of the crops.
        std::array<double, 2> shares;
    };

    int rowHeight() const { return fontMetrics().height() + 4; }

    std::vector<Row> rows_;
};

}  // namespace limn
