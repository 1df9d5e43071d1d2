#pragma once

#include <QWidget>

#include "core/compute/compute.h"
#include "widgets/common/task_runner.h"

namespace limn {

/// The GPU's memory as a bar: other programs' use, Limn's, and Limn's budget. Hidden if there is no GPU.
class MemoryGauge : public QWidget {
    Q_OBJECT

public:
    /// Asks `compute` now and then, off the GUI thread.
    explicit MemoryGauge(const Compute& compute, QWidget* parent = nullptr);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void poll();
    void display(const std::optional<GpuStatus>& status);
    QString caption() const;

    const Compute& compute_;
    GpuStatus status_;
    TaskRunner poller_;
};

}  // namespace limn
