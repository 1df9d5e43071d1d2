#pragma once

#include "core/base/progress.h"
#include "core/edit/document.h"

namespace limn {

struct ThresholdRule {
    enum class Method : std::uint8_t { Range, Otsu, ShareOfPeak };

    Method method = Method::Otsu;
    IntensityRange range;
    double share = 0.4;
    /// It looks only in this box, and only inside this label, or all objects of this kind.
    std::optional<Box> box;
    Label inside = kNoLabel;
};

struct Thresholded {
    /// 1 where a voxel passes.
    LabelVolume mask;
    /// Nothing if there was no finite value to look at.
    std::optional<IntensityRange> range;
};

/// Otsu's method and the share of the peak keep the bright side. Any thread may call it. Throws Cancelled.
Thresholded thresholded(const Image& image, const LabelLayers& labels, const LabelSet& names,
                        const ThresholdRule& rule, const Progress& progress = {});

/// One undo step. Inside the label itself, it takes from the label what has not passed. Otherwise the label
/// gains what has, from no other label than the one that was looked in. For a kind of object, each
/// connected part becomes an object. Throws InputError.
void applyThreshold(Document& document, const ThresholdRule& rule, const LabelVolume& mask, Label label);

}  // namespace limn
