#include "core/volume/image.h"

#include "core/base/checked.h"

namespace limn {

Image::Image(const Geometry& geometry, ScalarType type, Rescale rescale)
    : geometry_(geometry),
      type_(type),
      rescale_(rescale),
      voxels_(std::make_unique_for_overwrite<std::byte[]>(checkedProduct({size().count(), bytesOf(type)}))) {}

Image Image::withGeometry(const Geometry& geometry) const {
    if (geometry.size() != size()) throw std::invalid_argument("the geometry has another size");
    Image moved = *this;
    moved.geometry_ = geometry;
    return moved;
}

Image Image::scaledBy(double factor) const {
    Image scaled = *this;
    scaled.rescale_ = {rescale_.slope * factor, rescale_.intercept * factor};
    return scaled;
}

double Image::valueAt(const Index3& voxel) const {
    if (!size().contains(voxel)) throw std::out_of_range("the voxel lies outside the image");
    return visit([&](auto stored) { return rescale_(stored[size().offsetOf(voxel)]); });
}

void Image::read(const Box& box, std::span<float> out) const {
    if (!geometry_.box().encloses(box) || std::ssize(out) != box.count()) {
        throw std::out_of_range("the box lies outside the image, or does not match its buffer");
    }
    visit([&](auto stored) {
        forEachRow(box, [&](const Index3& row) {
            std::ranges::transform(
                stored.subspan(size().offsetOf(row), box.size().x), &out[box.offsetOf(row)],
                [rescale = rescale_](auto value) { return static_cast<float>(rescale(value)); });
        });
    });
}

}  // namespace limn
