#include "core/io/volumes/nifti_placement.h"

#include <format>

#include "core/io/text.h"

namespace limn {
namespace {

constexpr int kMetres = 1, kMillimetres = 2, kMicrometres = 3;
constexpr int kScannerSpace = 1;

/// From NIfTI's RAS to LPS, and back.
WorldVector flipped(const WorldVector& v) {
    return {-v.x, -v.y, v.z};
}

struct Affine {
    Geometry::Steps steps;
    WorldVector offset;

    Geometry inLps(const std::filesystem::path& file, const Size3& size, double unit) const {
        return geometryOfFile(file, size, WorldPoint{} + flipped(offset) * unit,
                              {flipped(steps[0]) * unit, flipped(steps[1]) * unit, flipped(steps[2]) * unit});
    }
};

Affine sformOf(const NiftiPlacement& placement) {
    const auto column = [&](std::size_t i) {
        return WorldVector{placement.sform[0][i], placement.sform[1][i], placement.sform[2][i]};
    };
    return {{column(0), column(1), column(2)}, column(3)};
}

Affine qformOf(const NiftiPlacement& placement, const Geometry::Steps& aligned) {
    WorldVector axis{placement.quaternion[0], placement.quaternion[1], placement.quaternion[2]};
    // A half turn has a real part of 0, which single precision blurs.
    const bool halfTurn = 1 - axis.dot(axis) < 1e-7;
    if (halfTurn) axis = axis.normalised();
    const double real = halfTurn ? 0 : std::sqrt(1 - axis.dot(axis));
    const auto turned = [&](const WorldVector& v) { return v + axis.cross(axis.cross(v) + v * real) * 2; };
    return {{turned(aligned[0]), turned(aligned[1]), turned(aligned[2]) * (placement.pixdim[0] < 0 ? -1 : 1)},
            {placement.offset[0], placement.offset[1], placement.offset[2]}};
}

/// The imaginary part of the unit quaternion that turns the x, y and z axes into these.
std::array<double, 3> quaternionOf(const WorldVector& x, const WorldVector& y, const WorldVector& z) {
    // Each row is the quaternion times four of its own components; the largest is the most exact.
    const std::array<std::array<double, 4>, 4> rows{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                     {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                                     {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                                     {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
    std::size_t best = 0;
    for (std::size_t i = 1; i < 4; ++i) {
        if (rows[i][i] > rows[best][best]) best = i;
    }
    const double scale = (rows[best][0] < 0 ? -0.5 : 0.5) / std::sqrt(rows[best][best]);
    return {rows[best][1] * scale, rows[best][2] * scale, rows[best][3] * scale};
}

double farthestApart(const Geometry& a, const Geometry& b) {
    double farthest = 0;
    const Size3& size = a.size();
    forEachVoxel(Box::of({2, 2, 2}), [&](const Index3& side) {
        const Index3 corner{side.x * (size.x - 1), side.y * (size.y - 1), side.z * (size.z - 1)};
        farthest = std::max(farthest, (a.centreOf(corner) - b.centreOf(corner)).length());
    });
    return farthest;
}

}  // namespace

VolumeHeader placeNifti(const std::filesystem::path& file, const Size3& size,
                        const NiftiPlacement& placement) {
    checkVolumeSize(file, size);
    const double unit = placement.units == kMetres ? 1e3 : (placement.units == kMicrometres ? 1e-3 : 1);
    bool spacingKnown = true;
    const Geometry::Steps aligned =
        alignedSteps({placement.pixdim[1], placement.pixdim[2], placement.pixdim[3]}, spacingKnown);
    const auto attempt = [&](int code, const Affine& affine) -> std::optional<Geometry> {
        try {
            return code > 0 ? std::optional(affine.inLps(file, size, unit)) : std::nullopt;
        } catch (const InputError&) {
            return std::nullopt;
        }
    };
    const auto bySform = attempt(placement.sformCode, sformOf(placement));
    const auto byQform = attempt(placement.qformCode, qformOf(placement, aligned));
    const auto bySpacing = [&] {
        return geometryOfFile(file, size, {}, {aligned[0] * unit, aligned[1] * unit, aligned[2] * unit});
    };

    VolumeHeader header{{{file}, bySform ? *bySform : (byQform ? *byQform : bySpacing()), placement}};
    header.orientationKnown = bySform || byQform;
    header.spacingKnown = bySform || spacingKnown;
    if (!bySform && (placement.sformCode > 0 || (placement.qformCode > 0 && !byQform))) {
        header.warnings.push_back(std::format("The {} describes no 3D grid, and was ignored.",
                                              placement.sformCode > 0 ? "sform" : "qform"));
        header.source.nifti.reset();
    }
    if (bySform && byQform && shearDegrees(*bySform) == 0) {
        const double apart = farthestApart(*bySform, *byQform);
        if (apart > 0.25 * std::ranges::min(bySform->spacing())) {
            header.warnings.push_back("The qform and the sform disagree by up to " + rounded(apart) +
                                      " mm. Limn uses the sform; programs built on ITK may use the qform.");
        }
    }
    return header;
}

NiftiPlacement niftiPlacementOf(const Study& study) {
    const Geometry& geometry = study.geometry();
    if (study.source && study.source->nifti && study.source->geometry.matches(geometry, 1e-6)) {
        return *study.source->nifti;
    }
    const Spacing spacing = geometry.spacing();
    NiftiPlacement placement{.units = kMillimetres, .pixdim = {1, spacing[0], spacing[1], spacing[2]}};
    if (!study.orientationKnown && geometry.matches(Geometry::aligned(geometry.size(), spacing))) {
        return placement;
    }

    const Geometry::Steps steps{flipped(geometry.steps()[0]), flipped(geometry.steps()[1]),
                                flipped(geometry.steps()[2])};
    const WorldVector offset = flipped(geometry.origin() - WorldPoint{});
    placement.sformCode = kScannerSpace;
    for (int row = 0; row < 3; ++row) {
        placement.sform[row] = {steps[0][row], steps[1][row], steps[2][row], offset[row]};
    }
    // A qform cannot hold shear, and one that left it out would misplace voxels in programs that prefer it.
    if (shearDegrees(geometry) > 0) return placement;

    const WorldVector x = steps[0].normalised(), z = x.cross(steps[1]).normalised();
    placement.qformCode = kScannerSpace;
    placement.pixdim[0] = z.dot(steps[2]) < 0 ? -1 : 1;
    placement.quaternion = quaternionOf(x, z.cross(x), z);
    placement.offset = {offset.x, offset.y, offset.z};
    return placement;
}

}  // namespace limn
