#pragma once

#include <QAction>
#include <QPushButton>

namespace limn {

/// With no text, it has the action's icon.
inline QPushButton* buttonFor(QAction* action, const QString& text) {
    auto* button = new QPushButton(text.isEmpty() ? action->icon() : QIcon(), text);
    button->setAccessibleName(action->iconText());
    button->setToolTip(action->toolTip());
    button->setFocusPolicy(Qt::TabFocus);
    button->setEnabled(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

}  // namespace limn
