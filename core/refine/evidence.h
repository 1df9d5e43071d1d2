#pragma once

#include "core/refine/cell_scene.h"

namespace limn {

/// The network's logits for one box, ready for the Challenge kernel.
struct Patch {
    CellGrid grid;
    /// The voxels in which it has a say.
    Box part;
    std::vector<std::int16_t> cells;

    /// `heard` is non-zero in the cells that have a say, and the patch covers no more than `within`.
    static Patch of(const CellGrid& grid, std::span<const float> logits, std::span<const std::uint8_t> heard,
                    const Box& within);
};

/// The case for giving some voxels one label: a new object, a filled gap, or (as label 0) a removed leak.
struct Evidence {
    Label label = kNoLabel;
    /// The present labels that it may replace.
    std::vector<Label> takesFrom;
    /// The label whose boundary moves, and its intensities.
    Label subject = kNoLabel;
    IntensityModel intensities;
    std::vector<Patch> patches;

    Box box() const;
    std::int64_t bytes() const;
};

}  // namespace limn
