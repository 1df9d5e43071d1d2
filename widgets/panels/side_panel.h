#pragma once

#include <QScrollArea>

class QVBoxLayout;

namespace limn {

/// A column of headed sections, which fold.
class SidePanel : public QScrollArea {
public:
    enum class Start : bool { Folded, Open };

    explicit SidePanel(QWidget* parent = nullptr);

    /// Takes the spare height, and has a row of buttons beneath.
    void addList(QWidget* list, const QList<QAction*>& buttons, QWidget* details);
    /// Returns the section with its heading, to hide while it is of no use.
    QWidget* addSection(const QString& title, QWidget* content, Start start = Start::Open);

    QSize sizeHint() const override { return {264, 400}; }

private:
    QVBoxLayout* column_;
};

}  // namespace limn
