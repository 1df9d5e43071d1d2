#pragma once

#include <cmath>

#include "core/cases/comparison.h"

namespace limn {

/// One figure over many cases. Each is NaN if too few cases have it.
struct Spread {
    double mean = NAN;
    /// The sample's standard deviation.
    double deviation = NAN;
    double worst = NAN;
    std::string worstCase;
};

/// How one label agrees over a folder. All objects count as one label.
struct LabelSummary {
    /// As in Comparison.
    std::vector<std::string> readers;
    Label id = kNoLabel;
    std::string name;
    int cases = 0;
    /// What the figures are over: one for each case, or for each of their frames or objects.
    int samples = 0;
    /// The samples in which one side lacks it. Their Dice figures count as 0, and they have no HD95.
    int missing = 0;
    Spread dice, surfaceDice, hd95;
};

/// For each pair of readers, if there are any, and then each label.
std::vector<LabelSummary> summariseAgreement(const std::vector<Comparison>& cases);

}  // namespace limn
