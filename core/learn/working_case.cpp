#include "core/learn/working_case.h"

#include <algorithm>

namespace limn {
namespace {

/// Scaled values go no further from 0.
constexpr float kFurthest = 30;

GridPoint centreAbove(const Field& image, float least) {
    Index3 sum;
    std::int64_t count = 0;
    forEachVoxel(image.box, [&](const Index3& at) {
        if (image[at] < least) return;
        sum = sum + at;
        ++count;
    });
    GridPoint centre;
    for (int axis = 0; axis < 3; ++axis)
        centre[axis] = count > 0 ? static_cast<double>(sum[axis]) / static_cast<double>(count)
                                 : static_cast<double>(image.box.high[axis] - 1) / 2;
    return centre;
}

}  // namespace

Images voxelsOf(const std::vector<CaseImage>& images) {
    Images voxels(images.size());
    std::ranges::transform(images, voxels.begin(), &CaseImage::voxels);
    return voxels;
}

WorkingCase::WorkingCase(const Images& given, const Preparation& plan, const std::stop_token& stop)
    : grid(given.at(0)->geometry(), plan.grid) {
    if (given.size() != plan.images.size() ||
        std::ranges::any_of(given, [&](const auto& image) { return image->size() != grid.voxels(); }))
        throw InputError("The images are not those of the model",
                         "Give as many as it learned from, on one grid");
    for (std::size_t i = 0; i < given.size(); ++i) {
        const Intensities sample(*given[i]);
        const auto [middle, width] = plan.images[i].windowFor(sample);
        const float darkest = sample.quantile(0), scale = 1 / width;
        const auto scaled = [=](float value) {
            return std::clamp(((std::isnan(value) ? darkest : value) - middle) * scale, -kFurthest,
                              kFurthest);
        };
        const auto read = [&](const Box& part, std::span<float> out) {
            given[i]->read(part, out);
            std::ranges::transform(out, out.begin(), scaled);
        };
        images.push_back(grid.toCells(read, Box::of(grid.voxels()), stop));
        profiles.push_back(plan.images[i].profileOf(sample));
        if (i == 0) centre = centreAbove(images[0], scaled(sample.foreground().quantile(0)));
    }
}

std::int64_t WorkingCase::bytes() const {
    return images.front().bytes() * std::ssize(images);
}

Shares sharesOf(const LabelLayers& labels, const CaseGrid& grid) {
    Shares shares;
    for (const LabelVolume& layer : labels) {
        for (const auto& [id, extent] : layer.census()) {
            const auto read = [&](const Box& part, std::span<float> out) {
                std::ranges::transform(layer.read(part), out.begin(),
                                       [&](Label value) { return value == id ? 1.0F : 0.0F; });
            };
            const Field share = grid.toCells(read, extent.box);
            shares[id] = share.within(share.box.grown({1, 1, 1}).intersected(Box::of(grid.size())));
        }
    }
    return shares;
}

Field trimmed(const Field& share, const Box& grid) {
    constexpr float kNextToNothing = 0.01F;
    const Box held = share.boxAbove(kNextToNothing);
    return share.within(held).within(held.grown({1, 1, 1}).intersected(grid));
}

}  // namespace limn
