#pragma once

#include <optional>
#include <string>

#include "core/edit/mask.h"
#include "core/volume/image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// Real-world values from `low` to `high`, both included.
struct IntensityRange {
    double low = 0, high = 0;
};

/// What a brush or a lasso does to the voxels that it covers.
struct Ink {
    enum class Kind : std::uint8_t {
        Scribble,      ///< A stroke of `label`.
        Background,    ///< A "none of these" stroke.
        EraseStrokes,  ///< Removes the strokes of a layer.
        Paint,         ///< Gives the voxels to `label` directly.
        Erase,         ///< Takes the voxels from `label` directly; from those of all layers, for kNoLabel.
    };

    /// For the undo menu.
    std::string editName() const;
    /// Whether it changes labels, and not strokes.
    bool isDirect() const { return kind == Kind::Paint || kind == Kind::Erase; }

    Kind kind = Kind::Scribble;
    Label label = kNoLabel;
    /// Only voxels within this range change.
    std::optional<IntensityRange> range;
    /// For strokes that are no label's: the layer that they are drawn in or erased from.
    int layer = 0;
    /// The image whose values the range is of, if not the study's.
    std::shared_ptr<const Image> image;
    /// Paint covers only the voxels of this label, in whichever layer it lies; for kNoLabel, only those that
    /// are empty in its own layer. Without, it covers everything.
    std::optional<Label> over;
};

/// The strokes or labels of `image` with the ink applied, whatever is locked. `beneath` is the layer that
/// Ink::over speaks of.
LabelVolume inked(LabelVolume volume, const Mask& mask, const Ink& ink, const Image& image,
                  const LabelVolume& beneath);

}  // namespace limn
