#pragma once

#include "widgets/workbench/toolbox.h"

class QAction;
class QWidget;

// The forms of the side panel. Each follows its model, and writes to it.

namespace limn {

QWidget* makeBrushForm(Workbench& bench, Toolbox& toolbox);

/// Previews its outcome for as long as its tool is in use.
QWidget* makeThresholdForm(Workbench& bench, Toolbox& toolbox);
/// A row of buttons for the tools, and one of its own for each of the `wide` commands.
QWidget* makeObjectForm(const QList<QAction*>& tools, const QList<QAction*>& wide);
/// The chosen label's image and layer.
QWidget* makeLabelForm(Workbench& bench, Toolbox& toolbox);

/// `windows` are the automatic window and the presets.
QWidget* makeDisplayForm(Workbench& bench, const QList<QAction*>& windows, QAction* addImage);

QWidget* makeRefinementForm(Workbench& bench);

}  // namespace limn
