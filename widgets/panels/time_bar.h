#pragma once

#include <QTimer>
#include <QWidget>

#include "widgets/workbench/workbench.h"

class QLabel;

namespace limn {

struct TimeActions {
    QAction *previous, *next, *play, *carry;
};

/// Under the views of a case with time points: steps and plays them, and shows which are drawn, carried or
/// empty.
class TimeBar : public QWidget {
    Q_OBJECT

public:
    /// Playing stops when the mouse is pressed in `views`.
    TimeBar(Workbench& bench, const TimeActions& actions, QWidget& views);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Strip;

    void follow();
    void setPlaying(bool playing);

    Workbench& bench_;
    QAction* play_;
    QWidget& views_;
    Strip* strip_;
    QLabel* place_;
    QTimer timer_;
};

}  // namespace limn
