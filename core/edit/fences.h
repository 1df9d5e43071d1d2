#pragma once

#include <deque>

#include "core/edit/mask.h"
#include "core/volume/label_volume.h"

namespace limn {

/// The background strokes that the last boxes and loops have left. A later box of the same label takes away
/// what it covers of them, or a box that was too small could not be mended by a larger one. The user's own
/// strokes look the same, and must stay.
class Fences {
public:
    void add(Label label, Mask fence);

    /// The voxels of the label's fences that an area covers. A fence that is not whole in these strokes, as
    /// after an undo, does not count. What is left of each becomes a fence of its own.
    Mask open(Label label, const Mask& area, const LabelVolume& scribbles);

private:
    std::deque<std::pair<Label, Mask>> fences_;
};

}  // namespace limn
