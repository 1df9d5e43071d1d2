#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/edit/finishing.h"
#include "core/io/study.h"

class QCheckBox;
class QDoubleSpinBox;
class QLabel;

namespace limn {

/// The distance that the finishing tools work by: one, or one for each side.
class DistanceFields : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(DistanceFields)

public:
    explicit DistanceFields(QWidget* parent = nullptr);

    /// Takes the study's unit and sides. The one distance stays if it suits its voxels, and the six if the
    /// unit does.
    void fitTo(const Study& study);

    /// Both in millimetres. The first is the one that holds for all sides, even while they have their own.
    double distance() const;
    Distances distances() const;
    /// "5 mm", or "3–10 mm".
    QString text() const;

private:
    /// Of the fields, in millimetres.
    double unit_ = 1;
    QDoubleSpinBox* distance_;
    QCheckBox* bySide_;
    std::array<QLabel*, 6> names_{};
    std::array<QDoubleSpinBox*, 6> sides_{};
};

}  // namespace limn
