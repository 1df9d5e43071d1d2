#pragma once

#include <map>
#include <optional>

#include "core/volume/label.h"

namespace limn {

/// What is known of a label that was proposed, and that nobody has checked.
struct LabelTrust {
    static constexpr double kUsualEdgeDice = 0.8;

    /// The share of a perfect Dice that its proposer expects it to miss, if that gives one.
    std::optional<double> doubt;
    /// The Dice that the stroke network reaches on this label in finished cases. It is high for an organ
    /// with clear edges, and low for a border that is set by convention.
    double edgeDice = kUsualEdgeDice;
    /// How many parts it has in finished cases, if any are known; 0 if that varies.
    std::optional<int> parts;
    /// In cubic millimetres, if finished cases tell: a structure that is larger has leaked.
    std::optional<double> mostVolume;

    bool rulesOut(double volume) const { return mostVolume && volume > *mostVolume; }
    bool operator==(const LabelTrust&) const = default;
};

using LabelTrusts = std::map<Label, LabelTrust>;

}  // namespace limn
