#pragma once

#include <QWidget>

#include "core/crops/crop_settings.h"
#include "core/volume/label_set.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;

namespace limn {

class RatioTable;

/// The controls for CropSettings.
class CropForm : public QWidget {
    Q_OBJECT

public:
    explicit CropForm(QWidget* parent = nullptr);

    CropSettings settings() const;
    /// The labels that can be given a ratio.
    void setLabelSet(const LabelSet& names);
    /// What the target spacing starts from, unless one is in use.
    void suggestSpacing(const Spacing& spacing);

Q_SIGNALS:
    void changed();

private:
    QDoubleSpinBox* number(const QString& name, double least, double greatest, int decimals, double value);
    QCheckBox* tick(const QString& text, const QString& name);
    void addSampling();
    void addAugmentation();
    void showRatios();

    QFormLayout* form_;
    std::array<QDoubleSpinBox*, 3> size_{}, spacing_{};
    std::array<QCheckBox*, 3> flips_{};
    QDoubleSpinBox *count_{}, *seed_{}, *positive_{}, *negative_{}, *threshold_{}, *rotation_{}, *zoom_{},
        *padValue_{};
    QCheckBox *useThreshold_{}, *useSpacing_{};
    QComboBox* centres_{};
    QLayout* positiveToNegative_{};
    RatioTable* labelRatios_{};
};

}  // namespace limn
