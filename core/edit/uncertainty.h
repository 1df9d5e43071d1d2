#pragma once

#include <optional>

#include "core/volume/label_volume.h"

namespace limn {

/// Where a result is uncertain.
class Uncertainty {
public:
    Uncertainty() = default;
    /// No uncertainty anywhere.
    explicit Uncertainty(const Size3& size) : volume_(size) {}
    /// Reads every uncertain brick, so it belongs on a background thread.
    explicit Uncertainty(LabelVolume volume);

    /// 0 where the label is certain, to 255 where two are equally likely.
    const LabelVolume& volume() const { return volume_; }

    /// A voxel in the place that holds most uncertainty (rank 0), in the next that lies apart from it (rank
    /// 1), and so on, round and round. A thick patch outweighs a rim, as a stroke mends more there. Nothing
    /// if there is no uncertainty.
    std::optional<Index3> mostUncertain(std::size_t rank = 0) const;

    bool operator==(const Uncertainty& other) const { return volume_ == other.volume_; }

private:
    LabelVolume volume_;
    std::vector<Index3> ranked_;
};

}  // namespace limn
