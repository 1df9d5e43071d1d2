#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>

#include "core/volume/geometry.h"
#include "core/volume/scalar_type.h"

namespace limn {

/// One 3D frame of a study, in the file's own grid and type. Voxels may be non-finite.
/// A reader fills it once; from then on it is shared as shared_ptr<const Image>.
class Image {
public:
    /// The voxels are left uninitialised. Throws std::bad_alloc.
    Image(const Geometry& geometry, ScalarType type, Rescale rescale = {});

    /// Throws std::invalid_argument unless there is one value for each voxel.
    template <typename T>
    static Image copyOf(const Geometry& geometry, std::span<const T> values) {
        if (std::ssize(values) != geometry.size().count())
            throw std::invalid_argument("wrong number of voxels");
        Image image(geometry, scalarTypeOf<T>());
        std::ranges::copy(std::as_bytes(values), image.bytes().begin());
        return image;
    }

    /// The same voxels, not copied, placed elsewhere. Throws std::invalid_argument for another size.
    Image withGeometry(const Geometry& geometry) const;

    /// The same voxels, not copied, whose real-world values are so many times as large.
    Image scaledBy(double factor) const;

    const Geometry& geometry() const { return geometry_; }
    const Size3& size() const { return geometry_.size(); }
    ScalarType type() const { return type_; }
    const Rescale& rescale() const { return rescale_; }

    std::span<std::byte> bytes() { return {voxels_.get(), byteCount()}; }
    std::span<const std::byte> bytes() const { return {voxels_.get(), byteCount()}; }

    /// Calls visitor(std::span<const T>) with the stored values, before rescaling.
    template <typename Visitor>
    decltype(auto) visit(Visitor&& visitor) const {
        return visitScalarType(type_, [&]<typename T>(T) {
            return visitor(std::span(reinterpret_cast<const T*>(voxels_.get()), byteCount() / sizeof(T)));
        });
    }

    /// The real-world value. Throws std::out_of_range.
    double valueAt(const Index3& voxel) const;

    /// The real-world values of a box. Throws std::out_of_range if it leaves the image or `out` has another
    /// size.
    void read(const Box& box, std::span<float> out) const;

private:
    std::size_t byteCount() const { return static_cast<std::size_t>(size().count() * bytesOf(type_)); }

    Geometry geometry_;
    ScalarType type_;
    Rescale rescale_;
    std::shared_ptr<std::byte[]> voxels_;
};

}  // namespace limn
