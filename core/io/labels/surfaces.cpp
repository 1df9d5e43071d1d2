#include "core/base/byte_size.h"
#include "core/io/byte_stream.h"
#include "core/io/labels/summaries.h"

// Surface nets: each face between a voxel of the label and one outside gives a quad, whose corners move to
// the middle of the crossings round them.

namespace limn {
namespace {

/// One label, with a margin of one voxel outside it.
class Solid {
public:
    Solid(const LabelVolume& labels, Label id, const Box& extent)
        : box_(extent.grown({1, 1, 1})), inside_(box_.count()) {
        for (std::int64_t z = extent.low.z; z < extent.high.z; ++z) {
            const Box slice{{extent.low.x, extent.low.y, z}, {extent.high.x, extent.high.y, z + 1}};
            const std::vector<Label> voxels = labels.read(slice);
            forEachVoxel(slice, [&](const Index3& at) {
                if (voxels[slice.offsetOf(at)] == id) inside_[box_.offsetOf(at)] = true;
            });
        }
    }

    bool operator()(const Index3& at) const { return inside_[box_.offsetOf(at)]; }

    /// Calls visit(voxel, axis) where the voxel and the next along the axis differ.
    template <typename Visit>
    void forEachFace(const std::stop_token& stop, const Visit& visit) const {
        forEachVoxel({box_.low, box_.high - Index3{1, 1, 1}}, [&](const Index3& at) {
            if (at.x == box_.low.x) throwIfStopped(stop);
            for (int axis = 0; axis < 3; ++axis) {
                if ((*this)(at) != (*this)(at + unit(axis))) visit(at, axis);
            }
        });
    }

    /// The corner amid the eight voxels from `low` on.
    GridPoint vertex(const Index3& low) const {
        Index3 twiceSum;
        double crossings = 0;
        forEachVoxel(Box::of({2, 2, 2}), [&](const Index3& side) {
            for (int axis = 0; axis < 3; ++axis) {
                if (side[axis] == 1 || (*this)(low + side) == (*this)(low + side + unit(axis))) continue;
                twiceSum = twiceSum + side + side + unit(axis);
                ++crossings;
            }
        });
        GridPoint at = GridPoint::of(low);
        for (int axis = 0; axis < 3; ++axis)
            at[axis] += static_cast<double>(twiceSum[axis]) / (2 * crossings);
        return at;
    }

    static Index3 unit(int axis) { return {axis == 0, axis == 1, axis == 2}; }

private:
    Box box_;
    std::vector<bool> inside_;
};

void appendTriangle(std::string& bytes, const WorldPoint& a, const WorldPoint& b, const WorldPoint& c) {
    const WorldVector area = (b - a).cross(c - a);
    for (const WorldVector& v : {area.length() > 0 ? area.normalised() : area, a - WorldPoint{},
                                 b - WorldPoint{}, c - WorldPoint{}}) {
        bytes += bytesOfNumber(
            std::array{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)});
    }
    bytes.append(2, '\0');
}

}  // namespace

void writeSurfaces(AtomicFile& out, const Geometry& geometry, const LabelLayers& labels,
                   const LabelSet& names, const Progress& progress) {
    Census shown = labels.census();
    std::erase_if(shown, [&](const auto& entry) { return !names.describe(entry.first).visible; });
    std::int64_t triangles = 0;
    for (const auto& [id, extent] : shown) {
        Solid(labels[names.describe(id).layer], id, extent.box)
            .forEachFace(progress.stop, [&](const Index3&, int) { triangles += 2; });
    }
    if (triangles > UINT32_MAX)
        throw OutputError("The surfaces have too many triangles for STL", "Hide some labels");

    // Slicer looks for the SPACE in the header.
    std::string bytes = "Limn surfaces. SPACE=LPS";
    bytes.resize(80, ' ');
    bytes += bytesOfNumber(static_cast<std::uint32_t>(triangles));
    const bool rightHanded = geometry.steps()[0].cross(geometry.steps()[1]).dot(geometry.steps()[2]) > 0;
    double done = 0;
    for (const auto& [id, extent] : shown) {
        const Solid solid(labels[names.describe(id).layer], id, extent.box);
        solid.forEachFace(progress.stop, [&](const Index3& at, int axis) {
            const Index3 u = Solid::unit((axis + 1) % 3), v = Solid::unit((axis + 2) % 3);
            const auto corner = [&](const Index3& low) { return geometry.toWorld(solid.vertex(low)); };
            std::array quad{corner(at - u - v), corner(at - v), corner(at), corner(at - u)};
            if (solid(at) != rightHanded) std::swap(quad[1], quad[3]);
            appendTriangle(bytes, quad[0], quad[1], quad[2]);
            appendTriangle(bytes, quad[0], quad[2], quad[3]);
            done += 2;
            if (std::ssize(bytes) < kMiB) return;
            out.write(bytes);
            bytes.clear();
            progress.report(done / static_cast<double>(triangles));
        });
    }
    out.write(bytes);
}

}  // namespace limn
