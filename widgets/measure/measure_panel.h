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

/// A row for each label and object, which follows the work while it is on show. Choosing a row goes there.
class MeasurePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(MeasurePanel)

public:
    explicit MeasurePanel(const Actions& actions, QWidget* parent = nullptr);

    void addCommands(QMenu& menu);
    QSize sizeHint() const override { return {600, 190}; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    EachPart eachPart() const;
    void measureSoon();
    void measure();
    void display(const std::shared_ptr<const MeasurementTable>& table);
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
    std::shared_ptr<const MeasurementTable> table_;
    bool following_ = false;
    QTimer timer_;
    TaskRunner background_;
    Job job_;
};

}  // namespace limn
