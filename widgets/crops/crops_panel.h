#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "core/io/study.h"
#include "core/volume/label_set.h"
#include "core/volume/label_volume.h"

namespace limn {

class Compute;
class Worker;

/// The gallery of the crops that training will see, with their settings and statistics. It works only while
/// it is visible, on the worker's preview lane. It shows its own progress and errors, and throws nothing.
class CropsPanel : public QWidget {
    Q_OBJECT

public:
    /// Both must outlive the panel.
    CropsPanel(Compute& compute, Worker& worker, QWidget* parent = nullptr);
    ~CropsPanel() override;

    /// Starts with no labels. With no study, the panel lets go of the last one.
    void setStudy(std::optional<Study> study);
    /// Cheap enough to call at every change. `coarse` says that the labels hold a coarse result.
    void setLabels(const LabelVolume& labels, const LabelSet& names, bool coarse = false);
    /// The real-world values that show as black and as white.
    void setWindow(double black, double white);

Q_SIGNALS:
    /// The user chose a crop, or scrolled through it: outline its grid, and show `focus`.
    void cropChosen(const limn::Geometry& crop, const limn::WorldPoint& focus);
    /// No crop is chosen any more.
    void cropCleared();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace limn
