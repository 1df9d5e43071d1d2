#include "core/motion/clearest_image.h"

#include <cmath>

#include "core/volume/running_values.h"

namespace limn {
namespace {

/// The step between the means inside and outside, over the spread on both sides.
double contrastOf(const Image& image, const LabelVolume& labels, const Box& box,
                  const std::function<bool(Label)>& isWanted) {
    RunningValues inside, outside;
    std::vector<float> values(box.size().x * box.size().y);
    for (Box slice = box; slice.low.z < box.high.z; ++slice.low.z) {
        slice.high.z = slice.low.z + 1;
        image.read(slice, values);
        const std::vector<Label> ids = labels.read(slice);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            (ids[i] != kNoLabel && isWanted(ids[i]) ? inside : outside).add(values[i]);
        }
    }
    const double step = std::abs(inside.mean - outside.mean);
    return step / std::max(inside.deviation() + outside.deviation(), 1e-2 * step);
}

}  // namespace

std::size_t clearestImage(std::span<const CaseImage> images, int timePoint, const LabelVolume& labels,
                          const Box& box, const std::function<bool(Label)>& isWanted) {
    constexpr double kLeastContrast = 0.5, kLeadOfFirst = 3;
    const Box around = box.grown({3, 3, 1}).intersected(labels.box());
    std::size_t clearest = 0;
    double best = kLeastContrast;
    for (std::size_t number = 0; images.size() > 1 && number < images.size(); ++number) {
        if (!images[number].inTime) continue;
        const double contrast = (number == 0 ? kLeadOfFirst : 1) *
                                contrastOf(*images[number].inTime->at(timePoint), labels, around, isWanted);
        if (contrast > best) {
            best = contrast;
            clearest = number;
        }
    }
    return clearest;
}

}  // namespace limn
