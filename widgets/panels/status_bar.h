#pragma once

#include <QStatusBar>

#include "widgets/workbench/workbench.h"

class QLabel;
class QProgressBar;

namespace limn {

/// What is under the pointer, how the last refinement went, whether the work is safe, the GPU's memory, and
/// the progress of long work.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(Workbench& bench, QAction* cancel, QWidget* parent = nullptr);

    /// Without a voxel, it describes the one at the crosshair.
    void probe(const std::optional<Index3>& voxel);

private:
    QLabel* addLabel(const QString& name, int stretch);
    void showProbe();
    void showStatus();
    void showProgress(const QString& title, double fraction);

    Workbench& bench_;
    std::optional<Index3> probed_;
    QLabel *probe_, *plan_, *refinement_, *safety_, *task_;
    QWidget* taskGroup_;
    QProgressBar* progress_;
};

}  // namespace limn
