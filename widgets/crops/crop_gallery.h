#pragma once

#include <QListView>

#include "core/crops/crop_slice.h"
#include "core/crops/crop_statistics.h"
#include "core/display/image_look.h"

namespace limn {

/// The crops' thumbnails. Only those on screen are drawn, so a long gallery costs no more memory for
/// pictures. Over the chosen crop, the wheel and Page Up and Page Down go through its slices.
class CropGallery : public QListView {
    Q_OBJECT

public:
    explicit CropGallery(QWidget* parent = nullptr);

    /// Replaces the crop of that number, or appends it.
    void put(std::shared_ptr<const CropSlicer> slicer, const CropPlacement& crop,
             const CropContents& contents);
    /// Drops all but the first `count` crops.
    void truncate(int count);
    void setLabelSet(const LabelSet& names);
    /// A thumbnail shows each of them, side by side.
    void setImages(const std::vector<ImageLook>& images);

Q_SIGNALS:
    void cropChosen(const limn::Geometry& crop, const limn::WorldPoint& focus);
    void cropCleared();

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;

    /// Invalid if none is.
    QModelIndex chosen() const;
    void announce();
    void stepSlice(int steps);

    Model* model_;
    int wheelRest_ = 0;
};

}  // namespace limn
