#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/proposals/learning_record.h"

namespace limn {

/// For each finished case in turn: a bar for the strokes that it took, and a point for its proposal's Dice.
class EffortPlot : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(EffortPlot)

public:
    explicit EffortPlot(QWidget* parent = nullptr);

    /// Hides itself if none is finished.
    void display(std::vector<Effort> efforts);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRectF area() const;
    QRectF columnOf(std::size_t number) const;
    static QString describe(const Effort& effort);

    std::vector<Effort> efforts_;
};

}  // namespace limn
