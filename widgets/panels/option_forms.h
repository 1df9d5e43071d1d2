#pragma once

#include "widgets/workbench/toolbox.h"

class QAction;
class QWidget;

// The forms of the side panel. Each follows its model, and writes to it.

namespace limn {

QWidget* makeBrushForm(Workbench& bench, Toolbox& toolbox);

/// `windows` are the automatic window and the presets. `showFrame` is passed a frame's number, from 1.
QWidget* makeDisplayForm(Workbench& bench, const QList<QAction*>& windows,
                         const std::function<void(int)>& showFrame);

QWidget* makeRefinementForm(Workbench& bench);

}  // namespace limn
