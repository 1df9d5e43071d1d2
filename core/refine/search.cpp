#include "core/refine/search.h"

#include <algorithm>

namespace limn {
namespace {

Box withMargin(const Box& box, const Spacing& spacing, double millimetres, std::int64_t voxels) {
    Index3 margin;
    for (int axis = 0; axis < 3; ++axis)
        margin[axis] = std::llround(std::min(millimetres / spacing[axis], 1e9)) + voxels;
    return box.grown(margin);
}

}  // namespace

double longestSide(const Box& box, const Spacing& spacing) {
    double longest = 0;
    for (int axis = 0; axis < 3; ++axis)
        longest = std::max(longest, static_cast<double>(box.size()[axis] - 1) * spacing[axis]);
    return longest;
}

Box SearchInput::limitAround(const Box& strokesBox) const {
    const Box limit = padded(strokesBox, 4 * settings.reach * settings.reach * lengthOf(strokesBox), 1);
    return limit.intersected(image.geometry().box()).intersected(settings.region.value_or(limit));
}

double SearchInput::lengthOf(const Box& box) const {
    constexpr double kLeastVoxels = 12;
    const Spacing spacing = image.geometry().spacing();
    return std::max(longestSide(box, spacing), kLeastVoxels * std::ranges::min(spacing));
}

Box SearchInput::padded(const Box& box, double millimetres, std::int64_t voxels) const {
    return withMargin(box, image.geometry().spacing(), millimetres, voxels);
}

CellScene SearchInput::sceneOf(const Box& box, Label label) const {
    if (box.empty() || !image.geometry().box().encloses(box))
        throw std::logic_error("a scene lies outside the image");
    const CellGrid grid{box, network.edge()};
    return {grid, grid.sample(image), grid.marks(strokes, label)};
}

Box repairRange(const Scribble& stroke, const Spacing& spacing) {
    return withMargin(stroke.box, spacing, 0.5 * longestSide(stroke.box, spacing), 2);
}

bool repairs(const Scribble& stroke, const LabelVolume& labels, const Spacing& spacing) {
    if (stroke.value == kBackgroundStroke) return true;
    const Box near = repairRange(stroke, spacing);
    return std::ranges::any_of(filledBricks(labels, near), [&](std::int64_t number) {
        const Census& census = labels.brick(number)->census;
        const auto found = census.find(stroke.value);
        if (found == census.end()) return false;
        return std::ranges::count(labels.read(found->second.box.intersected(near)), stroke.value) > 0;
    });
}

}  // namespace limn
