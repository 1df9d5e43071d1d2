#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>

#include "core/cases/measurement_table.h"
#include "widgets/commands/actions.h"

class QBoxLayout;
class QCheckBox;
class QLabel;

namespace limn {

class FigureTable;
class TimePlot;

/// A row for each label and object in each frame, which follows the work while it is on show. Choosing a row
/// goes there.
class MeasurePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(MeasurePanel)

public:
    explicit MeasurePanel(const Actions& actions, QWidget* parent = nullptr);

    void addCommands(QMenu& menu);
    QSize sizeHint() const override { return {600, 190}; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Tables = std::vector<MeasurementTable>;
    using Row = std::pair<const MeasurementTable*, const Measurement*>;

    EachPart eachPart() const;
    void measureSoon();
    void measure();
    void display(const std::shared_ptr<const Tables>& tables);
    void goToSelection();
    void followPicking();
    void exportCase();
    void exportList();
    void write(const std::filesystem::path& file,
               const std::function<std::vector<MeasurementTable>(Warnings&, const Progress&)>& measure);

    const Actions& actions_;
    Workbench& bench_;
    FigureTable* view_;
    QCheckBox* eachPart_;
    QLabel* summary_;
    QBoxLayout* controls_;
    TimePlot* plot_;
    std::shared_ptr<const Tables> tables_;
    std::vector<Row> rows_;
    bool following_ = false;
    QTimer timer_;
    TaskRunner background_;
    Job job_;
};

}  // namespace limn
