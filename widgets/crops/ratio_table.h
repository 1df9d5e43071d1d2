#pragma once

#include <QTableView>

#include "core/volume/label_set.h"

namespace limn {

/// Each label's ratio of crops, after that of the unlabelled voxels. Only the rows in sight cost anything.
class RatioTable : public QTableView {
    Q_OBJECT

public:
    static constexpr double kMaxRatio = 1000;
    static constexpr int kDecimals = 3;

    explicit RatioTable(QWidget* parent = nullptr);

    /// A label that stays keeps its ratio, and a new one has 1.
    void setLabelSet(const LabelSet& names);
    std::map<Label, double> ratios() const;

Q_SIGNALS:
    void changed();

private:
    class Model;
    Model* model_;
};

}  // namespace limn
