#pragma once

#include <QFrame>

#include "widgets/workbench/workbench.h"

class QLabel;
class QPushButton;

namespace limn {

/// Shows the most pressing notice under the views, and all of them at a click. It is always as high, so that
/// nothing moves under the brush. Notices about a study go with it.
class NoticeBar : public QFrame {
    Q_OBJECT

public:
    explicit NoticeBar(Workbench& bench, QWidget* parent = nullptr);

    /// For when there is no notice.
    void setHelp(const QString& text);
    /// Of all notices, those that wait their turn too.
    QStringList texts() const;
    void dismissAll();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Entry {
        Notice notice;
        std::uint64_t number = 0;
    };

    void add(const Notice& notice);
    void dismiss(std::uint64_t number);
    void removeIf(const std::function<bool(const Entry&)>& matches);
    QWidget* makeCard(const Entry& entry);
    void showFirst();
    void fitText();
    void showAll();

    TaskRunner& tasks_;
    /// The most pressing first.
    std::vector<Entry> entries_;
    std::uint64_t lastNumber_ = 0;
    QLabel* help_;
    QPushButton* more_;
    QWidget* card_ = nullptr;
};

}  // namespace limn
