#pragma once

#include "core/edit/document.h"

namespace limn::test {

/// A dark study with a bright ball, a quarter of its width across.
inline std::shared_ptr<const Image> ballImage(const Geometry& geometry, const Index3& centre) {
    const Size3& size = geometry.size();
    std::vector<std::int16_t> values;
    forEachVoxel(geometry.box(), [&](const Index3& voxel) {
        const Index3 offset = voxel - centre;
        const bool inBall =
            offset.x * offset.x + offset.y * offset.y + offset.z * offset.z <= size.x * size.x / 64;
        values.push_back(static_cast<std::int16_t>((inBall ? 100 : 0) + std::ssize(values) % 7));
    });
    return std::make_shared<const Image>(Image::copyOf<std::int16_t>(geometry, values));
}

/// With the ball in its middle.
inline std::shared_ptr<const Image> ballImage(const Geometry& geometry) {
    const Size3& size = geometry.size();
    return ballImage(geometry, {size.x / 2, size.y / 2, size.z / 2});
}

inline CaseImage furtherImage(const std::string& name, const Geometry& geometry, const Index3& ball) {
    return {{"/studies/" + name + ".nii", name}, ballImage(geometry, ball)};
}

/// Labels 1 to 3, with no voxels.
inline Work threeLabels(const Size3& size) {
    Work work = Work::blank(size);
    for (Label id = 1; id <= 3; ++id) work.labelSet.ensure(id);
    return work;
}

constexpr Box cube(const Index3& low, std::int64_t edge) {
    return {low, low + Index3{edge, edge, edge}};
}

inline LabelVolume withBox(LabelVolume volume, const Box& box, Label label) {
    volume.write(box, std::vector<Label>(box.count(), label));
    return volume;
}

inline std::int64_t voxelsOf(const LabelLayers& volume, Label label) {
    return volume.census()[label].voxels;
}

inline void setLocked(Document& document, Label id, bool locked) {
    LabelSet labels = document.labelSet();
    LabelInfo label = labels.describe(id);
    label.locked = locked;
    labels.put(label);
    document.setLabelSet("Lock", labels);
}

}  // namespace limn::test
