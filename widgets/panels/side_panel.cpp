#include "widgets/panels/side_panel.h"

#include <QToolButton>
#include <QVBoxLayout>

#include "widgets/common/theme.h"

namespace limn {

SidePanel::SidePanel(QWidget* parent) : QScrollArea(parent) {
    auto* content = new QWidget;
    column_ = new QVBoxLayout(content);
    column_->setContentsMargins(8, 8, 8, 8);
    column_->setSpacing(3);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(250);
}

void SidePanel::addList(QWidget* list, const QList<QAction*>& buttons, QWidget* details) {
    auto* row = new QHBoxLayout;
    for (QAction* action : buttons) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        row->addWidget(button);
        if (action != buttons.front()) continue;
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        row->addStretch();
    }
    column_->addWidget(list, 1);
    column_->addLayout(row);
    column_->addWidget(details);
}

QWidget* SidePanel::addSection(const QString& title, QWidget* content, Start start) {
    auto* heading = new QToolButton;
    heading->setText(title);
    heading->setProperty("heading", true);
    heading->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    heading->setIconSize({12, 12});
    heading->setCheckable(true);
    heading->setChecked(start == Start::Open);
    auto* section = new QWidget;
    auto* parts = new QVBoxLayout(section);
    parts->setContentsMargins(0, 4, 0, 0);
    parts->setSpacing(3);
    parts->addWidget(heading);
    parts->addWidget(content);
    column_->addWidget(section);

    const auto unfold = [heading, content](bool open) {
        heading->setIcon(icon(open ? "chevron-down" : "chevron-right"));
        content->setVisible(open);
    };
    connect(heading, &QToolButton::toggled, this, unfold);
    unfold(heading->isChecked());
    return section;
}

}  // namespace limn
