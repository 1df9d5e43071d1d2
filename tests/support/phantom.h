#pragma once

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/refine/refiner.h"

namespace limn::test {

/// An ellipsoid of one intensity and label, in voxels.
struct Blob {
    GridPoint centre, radii;
    double intensity = 100;
    Label label = 1;

    bool holds(const Index3& at, double scale = 1) const {
        const GridPoint point = GridPoint::of(at);
        double squares = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double distance = (point[axis] - centre[axis]) / (radii[axis] * scale);
            squares += distance * distance;
        }
        return squares <= 1;
    }

    Box box(double scale = 1) const {
        Box box;
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = std::llround(std::floor(centre[axis] - radii[axis] * scale));
            box.high[axis] = std::llround(std::ceil(centre[axis] + radii[axis] * scale)) + 1;
        }
        return box;
    }
};

/// Noise from -1 to 1 that depends on the place alone.
inline float noiseAt(const Index3& at) {
    auto bits = static_cast<std::uint64_t>(at.x + (at.y << 20) + (at.z << 40)) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return static_cast<float>(bits >> 40) * 0x1p-23F - 1;
}

/// Blobs on a background of 0, with noise of this amplitude. Later blobs cover earlier ones.
template <typename T = float>
std::shared_ptr<Image> imageOf(const Geometry& geometry, const std::vector<Blob>& blobs, double noise = 15) {
    auto image = std::make_shared<Image>(geometry, scalarTypeOf<T>());
    const Size3 size = geometry.size();
    T* const voxels = reinterpret_cast<T*>(image->bytes().data());
    parallelEach(size.z, [&](std::int64_t z) {
        const Box plane{{0, 0, z}, {size.x, size.y, z + 1}};
        const auto set = [&](const Index3& at, double value) {
            voxels[size.offsetOf(at)] = static_cast<T>(value + noise * noiseAt(at));
        };
        forEachVoxel(plane, [&](const Index3& at) { set(at, 0); });
        for (const Blob& blob : blobs) {
            forEachVoxel(blob.box().intersected(plane), [&](const Index3& at) {
                if (blob.holds(at)) set(at, blob.intensity);
            });
        }
    });
    return image;
}

/// Sets the voxels of a box for which where(voxel) holds. The box may leave the volume.
template <typename Where>
void paint(LabelVolume& volume, const Box& box, Label value, const Where& where) {
    const Box part = box.intersected(volume.box());
    std::vector<Label> voxels = volume.read(part);
    forEachVoxel(part, [&](const Index3& at) {
        if (where(at)) voxels[part.offsetOf(at)] = value;
    });
    volume.write(part, voxels);
}

inline void paint(LabelVolume& volume, const Box& box, Label value) {
    paint(volume, box, value, [](const Index3&) { return true; });
}

inline LabelVolume labelsOf(const Size3& size, const std::vector<Blob>& blobs) {
    LabelVolume labels(size);
    for (const Blob& blob : blobs)
        paint(labels, blob.box(), blob.label, [&](const Index3& at) { return blob.holds(at); });
    return labels;
}

/// A cross through the middle of a blob, on one slice.
inline void scribbleInside(LabelVolume& scribbles, const Blob& blob) {
    const Index3 middle{std::llround(blob.centre.x), std::llround(blob.centre.y),
                        std::llround(blob.centre.z)};
    for (const int axis : {0, 1}) {
        Index3 reach;
        reach[axis] = std::llround(0.6 * blob.radii[axis]);
        paint(scribbles, Box::ofVoxel(middle).grown(reach), blob.label);
    }
}

/// A request with a cross in each blob, and no labels yet.
inline RefineRequest requestFor(const std::shared_ptr<const Image>& image, const std::vector<Blob>& blobs) {
    RefineRequest request{image, LabelVolume(image->size()), LabelVolume(image->size())};
    for (const Blob& blob : blobs) scribbleInside(request.scribbles, blob);
    return request;
}

inline double dice(const LabelVolume& a, const LabelVolume& b, Label label) {
    const LabelExtent first = a.census()[label], second = b.census()[label];
    const Box box = first.box.intersected(second.box);
    const std::vector<Label> ours = a.read(box), theirs = b.read(box);
    double both = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) both += ours[i] == label && theirs[i] == label ? 1 : 0;
    return 2 * both / static_cast<double>(first.voxels + second.voxels);
}

}  // namespace limn::test
