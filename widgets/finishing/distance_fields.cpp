#include "widgets/finishing/distance_fields.h"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QLabel>

#include "core/display/units.h"
#include "core/edit/brush.h"
#include "core/edit/finishing_rules.h"

namespace limn {

DistanceFields::DistanceFields(QWidget* parent)
    : QWidget(parent), distance_(new QDoubleSpinBox), bySide_(new QCheckBox(tr("Each side its own"))) {
    distance_->setObjectName("distance");
    distance_->setAccessibleName(tr("Distance to grow, shrink or smooth by"));
    distance_->setToolTip(distance_->accessibleName());
    distance_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    bySide_->setToolTip(
        tr("Grow, shrink or make a margin by another distance in each of the six directions"));
    bySide_->setFocusPolicy(Qt::TabFocus);
    auto* six = new QWidget;
    auto* sides = new QGridLayout(six);
    for (int side = 0; side < std::ssize(sides_); ++side) {
        sides->addWidget(names_[side] = new QLabel, side / 2, side % 2 * 2, Qt::AlignRight);
        sides->addWidget(sides_[side] = new QDoubleSpinBox, side / 2, side % 2 * 2 + 1);
        sides->setColumnStretch(side % 2 * 2 + 1, 1);
        sides_[side]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }
    auto* grid = new QGridLayout(this);
    grid->addWidget(bySide_, 0, 0);
    grid->addWidget(distance_, 0, 1);
    grid->addWidget(six, 1, 0, 1, 2);
    grid->setColumnStretch(0, 4);
    grid->setColumnStretch(1, 3);
    for (QGridLayout* layout : {grid, sides}) layout->setContentsMargins({});
    six->hide();
    connect(bySide_, &QCheckBox::toggled, six, &QWidget::setVisible);
    for (QDoubleSpinBox* side : sides_)
        connect(distance_, &QDoubleSpinBox::valueChanged, side, &QDoubleSpinBox::setValue);
}

void DistanceFields::fitTo(const Study& study) {
    const Geometry& grid = study.geometry();
    const LengthUnit unit = unitFor(grid, study.spacingKnown);
    const double chosen = distance(), voxel = BrushSizes(grid).smallest / unit.millimetres,
                 step = roundLengthBelow(voxel);
    const Distances each = distances();
    const bool sameUnit = std::exchange(unit_, unit.millimetres) == unit.millimetres;
    const auto fit = [&](QDoubleSpinBox& field, double least, double millimetres) {
        field.setSuffix(' ' + QString::fromUtf8(unit.symbol));
        field.setDecimals(step < 0.1 ? 3 : (step < 1 ? 2 : 1));
        field.setRange(least, 500 * step);
        field.setSingleStep(step);
        field.setValue(millimetres / unit_);
    };
    fit(*distance_, step / 2,
        suitsVoxels(chosen, grid) ? chosen : std::ceil(2 * voxel / step) * step * unit_);
    const QStringList names = study.orientationKnown
                                  ? QStringList{tr("Right"),     tr("Left"),     tr("Anterior"),
                                                tr("Posterior"), tr("Inferior"), tr("Superior")}
                                  : QStringList{"−X", "+X", "−Y", "+Y", "−Z", "+Z"};
    for (int side = 0; side < names.size(); ++side) {
        names_[side]->setText(names[side]);
        sides_[side]->setAccessibleName(names[side]);
        fit(*sides_[side], 0, bySide_->isChecked() && sameUnit ? each.sides[side] : distance());
    }
}

double DistanceFields::distance() const {
    return distance_->value() * unit_;
}

Distances DistanceFields::distances() const {
    Distances all = distance();
    for (std::size_t side = 0; side < sides_.size() && bySide_->isChecked(); ++side)
        all.sides[side] = sides_[side]->value() * unit_;
    return all;
}

QString DistanceFields::text() const {
    const Distances all = distances();
    return (all.areEqual() ? QString() : QString::number(std::ranges::min(all.sides) / unit_) + "–") +
           QString::number(all.greatest() / unit_) + distance_->suffix();
}

}  // namespace limn
