#pragma once

#include <QString>

#include "widgets/workbench/workbench.h"

class QMenuBar;
class QWidget;

namespace limn {

/// Versions, graphics, GPU, budgets and the last refinement. It names no file and holds nothing of a patient.
QString diagnostics(Workbench& bench);

/// With a button that copies the diagnostics.
void showAbout(QWidget& window, const QString& diagnosticsText);

/// Lists what the mouse does, and the keys of every command in the menus.
void showShortcutSheet(QWidget& window, const QMenuBar& menus);

}  // namespace limn
