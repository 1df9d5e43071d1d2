#include "core/edit/brush.h"

#include <algorithm>

namespace limn {
namespace {

constexpr double kSizeStep = 1.25;
/// Keeps a voxel centre that lies exactly on the brush's rim inside it on every side.
constexpr double kRimTolerance = 1e-9;

/// Adds the voxels under the pointer's way.
void addTrail(Mask& mask, const Geometry& geometry, const WorldPoint& from, const WorldPoint& to) {
    const GridPoint start = geometry.toGrid(from), end = geometry.toGrid(to);
    double enter = 0, leave = 1, longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double way = end[axis] - start[axis];
        longest = std::max(longest, std::abs(way));
        if (way == 0) continue;
        const double atLow = (-1 - start[axis]) / way;
        const double atHigh = (static_cast<double>(geometry.size()[axis]) - start[axis]) / way;
        enter = std::max(enter, std::min(atLow, atHigh));
        leave = std::min(leave, std::max(atLow, atHigh));
    }
    if (enter > leave) return;
    const std::int64_t samples = std::llround(2 * longest * (leave - enter)) + 1;
    for (std::int64_t i = 0; i <= samples; ++i) {
        const double share = std::lerp(enter, leave, static_cast<double>(i) / static_cast<double>(samples));
        if (const auto voxel = geometry.voxelAt(from + (to - from) * share)) mask.add(*voxel);
    }
}

}  // namespace

BrushSizes::BrushSizes(const Geometry& geometry) {
    // An axis of one voxel often has a made-up spacing, so it counts only if all are like that.
    std::vector<double> spacings;
    double extent = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (geometry.size()[axis] == 1 && geometry.size().count() > 1) continue;
        spacings.push_back(geometry.spacing()[axis]);
        extent = std::max(extent, spacings.back() * static_cast<double>(geometry.size()[axis]));
    }
    smallest = std::ranges::min(spacings);
    usual = std::clamp(extent / 80, 2 * smallest, 6 * smallest);
    largest = std::clamp(extent / 3, 8 * smallest, 128 * smallest);
}

double BrushSizes::stepped(double diameter, int presses) const {
    return std::clamp(diameter * std::pow(kSizeStep, presses), smallest, largest);
}

Mask sweep(const Geometry& geometry, const Brush& brush, const WorldVector& planeNormal,
           const WorldPoint& from, const WorldPoint& to) {
    const double radius = std::max(brush.diameter, 0.0) / 2;
    const double limit = radius * radius * (1 + kRimTolerance);
    const Box box = voxelsAround(geometry, std::array{from, to}, radius);
    Mask mask;
    if (box.empty()) return mask;
    const auto cover = [&](const Index3& voxel, const WorldPoint& place) {
        if (squaredDistanceToLine(place, from, to) <= limit) mask.add(voxel);
    };
    if (brush.shape == Brush::Shape::Sphere) {
        forEachRow(box, [&](Index3 voxel) {
            WorldPoint place = geometry.centreOf(voxel);
            for (; voxel.x < box.high.x; ++voxel.x, place = place + geometry.steps()[0]) cover(voxel, place);
        });
    }
    // A sphere covers its disc too, though the slice be thicker than the sphere.
    forEachVoxelOn(geometry, {to, planeNormal}, box, cover);
    addTrail(mask, geometry, from, to);
    return mask;
}

Stroke::Stroke(Document& document, const Ink& ink, const Brush& brush, const WorldVector& planeNormal)
    : document_(document), ink_(ink), brush_(brush), normal_(planeNormal) {
    document.beginGesture(ink.editName());
}

Stroke::~Stroke() {
    try {
        document_.endGesture();
    } catch (const std::bad_alloc&) {
        return;  // The stroke stays in the work, though it may get no undo step.
    }
}

void Stroke::moveTo(const WorldPoint& at, double scale) {
    if (!document_.inGesture()) return;
    const Geometry& geometry = document_.geometry();
    const bool continues = last_ && std::abs((at - *last_).dot(normal_)) < BrushSizes(geometry).smallest / 4;
    const Brush brush{brush_.diameter * scale, brush_.shape};
    document_.paint(sweep(geometry, brush, normal_, continues ? *last_ : at, at), ink_);
    last_ = at;
}

}  // namespace limn
