#pragma once

#include <QWidget>

class QVBoxLayout;

namespace limn {

/// What the window shows until a study is open.
class StartScreen : public QWidget {
    Q_OBJECT

public:
    /// Each action gets a large button.
    explicit StartScreen(const QList<QAction*>& ways, QWidget* parent = nullptr);

    /// The actions' tooltips are the paths.
    void showRecent(const QList<QAction*>& recent);

private:
    QVBoxLayout* column_;
    QWidget* recent_ = nullptr;
};

}  // namespace limn
