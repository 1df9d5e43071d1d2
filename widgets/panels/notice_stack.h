#pragma once

#include <QWidget>

#include "widgets/workbench/workbench.h"

namespace limn {

/// Shows notices in a corner of a widget. They float over it, so that nothing moves under the brush, and take
/// no focus. A few show at a time, and those about a study go with it.
class NoticeStack : public QWidget {
    Q_OBJECT

public:
    NoticeStack(Workbench& bench, QWidget* over);

    /// Of all notices, those that wait their turn too.
    QStringList texts() const;
    void dismissAll();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Card {
        Notice notice;
        QWidget* widget;
    };

    void add(const Notice& notice);
    QWidget* makeCard(const Notice& notice);
    void removeIf(const std::function<bool(const Card&)>& matches);
    void arrange();

    TaskRunner& tasks_;
    std::vector<Card> cards_;
};

}  // namespace limn
