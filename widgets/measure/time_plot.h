#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/cases/measurement_table.h"
#include "widgets/workbench/workbench.h"

class QComboBox;
class QLabel;

namespace limn {

/// What volumes are shown in, and how many cubic millimetres that is.
inline std::pair<QString, double> volumeUnitOf(const LengthUnit& unit) {
    const QString symbol = QString::fromUtf8(unit.symbol);
    return symbol == "mm" ? std::pair(QString("mL"), 1000.0)
                          : std::pair(symbol + "³", std::pow(unit.millimetres, 3));
}

/// Each label's volume or mean value against time, and the figures of one. A click goes to that frame.
class TimePlot : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(TimePlot)

public:
    explicit TimePlot(Workbench& bench);

    /// It hides unless the tables are of time points.
    void display(std::shared_ptr<const std::vector<MeasurementTable>> tables);
    void chooseLabel(Label id);

private:
    class Canvas;

    void follow();
    QString figuresOf(const TimeCurve& curve) const;

    Workbench& bench_;
    std::shared_ptr<const std::vector<MeasurementTable>> tables_;
    QComboBox *label_, *quantity_;
    QLabel* figures_;
    Canvas* canvas_;
};

}  // namespace limn
