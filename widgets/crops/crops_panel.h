#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "core/display/image_look.h"
#include "core/io/study.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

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
    void setLabels(const LabelLayers& labels, const LabelSet& names, bool coarse = false);
    /// The case's images after the study's, for export.
    void setFurtherImages(std::vector<CaseImage> images);
    /// All of the case's images, as they are to be shown.
    void setLooks(const std::vector<ImageLook>& looks);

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
