#include "core/crops/crop_slice.h"

#include "core/base/parallel.h"

namespace limn {

CropSlicer::CropSlicer(CropRequest request) : request_(std::move(request)) {
    const auto alignment = [&](int axis, int worldAxis) {
        return std::abs(study().steps()[axis].normalised()[worldAxis]);
    };
    // A crop of one slice is shown face on, however it lies.
    const auto suitability = [&](int axis) {
        return alignment(axis, 2) + (request_.settings.size[axis] == 1 ? 2 : 0);
    };
    through_ = std::ranges::max({2, 1, 0}, {}, suitability);
    across_ = (through_ + 1) % 3;
    down_ = (through_ + 2) % 3;
    if (alignment(down_, 0) > alignment(across_, 0)) std::swap(across_, down_);
}

GridPoint CropSlicer::centreIn(const CropPlacement& crop) const {
    GridPoint centre = crop.geometry(study()).toGrid(study().centreOf(crop.centre));
    for (int axis = 0; axis < 3; ++axis)
        centre[axis] = std::clamp(centre[axis], 0.0, static_cast<double>(crop.size[axis] - 1));
    return centre;
}

std::int64_t CropSlicer::sliceOfCentre(const CropPlacement& crop) const {
    return std::llround(centreIn(crop)[through_]);
}

WorldPoint CropSlicer::focusOf(const CropPlacement& crop, std::int64_t slice) const {
    GridPoint focus = centreIn(crop);
    focus[through_] = static_cast<double>(slice);
    return crop.geometry(study()).toWorld(focus);
}

CropSlice CropSlicer::slice(const Image& image, const CropPlacement& crop, std::int64_t number,
                            int edge) const {
    const Spacing spacing = request_.settings.spacing.value_or(study().spacing());
    const auto extent = [&](int axis) { return static_cast<double>(crop.size[axis]) * spacing[axis]; };
    const auto pixelsAlong = [&](int axis) {
        return std::max(
            1, static_cast<int>(std::lround(edge * extent(axis) / std::max(extent(across_), extent(down_)))));
    };
    // The patient's left lies to the right, and the back or the feet below.
    const WorldVector& downStep = study().steps()[down_];
    const bool mirrored = study().steps()[across_].x < 0, upturned = downStep.y - downStep.z < 0;
    const auto voxelAlong = [&](int axis, int pixel, int pixels, bool reversed) {
        const std::int64_t voxel = (2 * pixel + 1) * crop.size[axis] / (std::int64_t{2} * pixels);
        return reversed ? crop.size[axis] - 1 - voxel : voxel;
    };
    const auto read = [&](const Index3& voxel) { return static_cast<float>(image.valueAt(voxel)); };

    CropSlice result{pixelsAlong(across_), pixelsAlong(down_)};
    result.pixels.reserve(static_cast<std::size_t>(result.width) * result.height);
    Index3 voxel;
    voxel[through_] = std::clamp<std::int64_t>(number, 0, sliceCount() - 1);
    for (int row = 0; row < result.height; ++row) {
        voxel[down_] = voxelAlong(down_, row, result.height, upturned);
        for (int column = 0; column < result.width; ++column) {
            voxel[across_] = voxelAlong(across_, column, result.width, mirrored);
            const FixedPoint point = crop.map.at(voxel);
            if (study().size().contains(point.nearest())) {
                result.pixels.push_back(
                    {interpolateAt(point, study().box(), read), request_.labels.at(point.nearest())});
            } else {
                result.pixels.push_back({static_cast<float>(request_.settings.padValue), kNoLabel, true});
            }
        }
    }
    return result;
}

std::vector<float> cutFrom(const Image& image, const CropPlacement& crop, double padValue) {
    std::vector<float> values(crop.size.count());
    const Box study = image.geometry().box();
    const auto read = [&](const Index3& voxel) { return static_cast<float>(image.valueAt(voxel)); };
    parallelEach(crop.size.z, [&](std::int64_t z) {
        forEachVoxel({{0, 0, z}, {crop.size.x, crop.size.y, z + 1}}, [&](const Index3& voxel) {
            const FixedPoint point = crop.map.at(voxel);
            values[crop.size.offsetOf(voxel)] = study.contains(point.nearest())
                                                    ? interpolateAt(point, study, read)
                                                    : static_cast<float>(padValue);
        });
    });
    return values;
}

}  // namespace limn
