#include "core/display/view_plane.h"

#include <algorithm>
#include <numbers>

namespace limn {
namespace {

struct Convention {
    WorldVector right, down, forward;
};

/// In the order of Orientation.
constexpr std::array<Convention, 3> kRadiological{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                                   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                                   {{0, 1, 0}, {0, 0, -1}, {-1, 0, 0}}}};

/// The unit normal of the slices along an axis, pointing to the next slice.
WorldVector normalOf(const Geometry& geometry, int axis) {
    const auto& steps = geometry.steps();
    const WorldVector normal =
        steps[(axis + 1) % 3].normalised().cross(steps[(axis + 2) % 3].normalised()).normalised();
    return normal.dot(steps[axis]) < 0 ? normal * -1 : normal;
}

/// The grid axis for each orientation, chosen together so that no two share one.
std::array<int, 3> nearestAxes(const Geometry& geometry) {
    std::array axes{0, 1, 2}, best = axes;
    double bestFit = -1;
    do {
        double fit = 0;
        for (int view = 0; view < 3; ++view) {
            fit += std::abs(normalOf(geometry, axes[view]).dot(kRadiological[view].forward));
        }
        if (fit > bestFit) {
            bestFit = fit;
            best = axes;
        }
    } while (std::ranges::next_permutation(axes).found);
    return best;
}

}  // namespace

Corners cornersOf(const Geometry& geometry) {
    Corners corners;
    for (int corner = 0; corner < 8; ++corner) {
        GridPoint at;
        for (int axis = 0; axis < 3; ++axis) {
            at[axis] = ((corner >> axis & 1) != 0 ? static_cast<double>(geometry.size()[axis]) : 0) - 0.5;
        }
        corners[corner] = geometry.toWorld(at);
    }
    return corners;
}

ViewPlane::ViewPlane(const Geometry& geometry, Orientation orientation, const std::optional<Turn>& turn)
    : geometry_(geometry),
      slices_(turn ? turn->slicesThrough(geometry) : geometry),
      turned_(turn.has_value()),
      axis_(turn ? static_cast<int>(orientation) : nearestAxes(geometry)[static_cast<int>(orientation)]) {
    const Convention& wanted = kRadiological[static_cast<int>(orientation)];
    normal_ = normalOf(slices_, axis_);
    const double alignment = normal_.dot(wanted.forward);
    forward_ = alignment < 0 ? -1 : 1;
    tiltDegrees_ = std::acos(std::min(1.0, std::abs(alignment))) * 180 / std::numbers::pi;

    // Tip the anatomical view onto the slices by the smallest turn, which cannot mirror it.
    const WorldVector facing = normal_ * forward_;
    const auto tipped = [&](const WorldVector& v) {
        return v - (wanted.forward + facing) * (v.dot(facing) / (1 + std::abs(alignment)));
    };
    right_ = tipped(wanted.right);
    down_ = tipped(wanted.down);
}

PlanePoint ViewPlane::project(const WorldPoint& at) const {
    const WorldVector offset = at - geometry_.origin();
    return {offset.dot(right_), offset.dot(down_)};
}

WorldPoint ViewPlane::unproject(const PlanePoint& at, std::int64_t slice) const {
    const double depth =
        (slices_.origin() - geometry_.origin() + slices_.steps()[axis_] * static_cast<double>(slice))
            .dot(normal_);
    return geometry_.origin() + right_ * at.x + down_ * at.y + normal_ * depth;
}

std::vector<WorldPoint> ViewPlane::section(const Corners& corners, std::int64_t slice) const {
    const auto height = [&](int corner) {
        return slices_.toGrid(corners[corner])[axis_] - static_cast<double>(slice);
    };
    std::vector<WorldPoint> polygon;
    for (int from = 0; from < 8; ++from) {
        for (const int bit : {1, 2, 4}) {
            const int to = from | bit;
            const double a = height(from), b = height(to);
            if ((a < 0) != (b < 0))
                polygon.push_back(corners[from] + (corners[to] - corners[from]) * (a / (a - b)));
        }
    }
    if (polygon.empty()) return polygon;

    WorldVector sum;
    for (const WorldPoint& point : polygon) sum = sum + (point - polygon.front());
    const WorldPoint centre = polygon.front() + sum * (1 / static_cast<double>(polygon.size()));
    std::ranges::sort(polygon, {}, [&](const WorldPoint& point) {
        return std::atan2((point - centre).dot(down_), (point - centre).dot(right_));
    });
    return polygon;
}

PlaneRect ViewPlane::extent() const {
    PlaneRect all;
    for (const WorldPoint& corner : cornersOf(geometry_)) all.include(project(corner));
    return all;
}

SliceWindow ViewPlane::pixelsOf(const PlaneRect& part, std::int64_t slice, double millimetresPerPixel) const {
    const double edge = millimetresPerPixel;
    const auto onGrid = [&](const WorldVector& step) { return geometry_.toGrid(geometry_.origin() + step); };
    const auto pixels = [&](double length) { return std::max<std::int64_t>(0, std::llround(length / edge)); };
    return {
        .box = Box::of({pixels(part.width()), pixels(part.height()), 1}),
        .lattice = Lattice{geometry_.toGrid(unproject({part.low.x + edge / 2, part.low.y + edge / 2}, slice)),
                           onGrid(right_ * edge), onGrid(down_ * edge)}};
}

SlabSamples ViewPlane::samplesOf(const Slab& slab) const {
    if (slab.kind == Slab::Kind::Slice) return {};
    // Each step crosses a voxel at most, so that none is missed.
    GridPoint step = geometry_.toGrid(geometry_.origin() + normal_);
    const double voxels = std::max({std::abs(step.x), std::abs(step.y), std::abs(step.z)});
    for (int axis = 0; axis < 3; ++axis) step[axis] /= voxels;
    const Size3& size = geometry_.size();
    const double reach =
        std::min(slab.thickness * voxels / 2, static_cast<double>(std::max({size.x, size.y, size.z})));
    return {slab.kind, step, static_cast<int>(reach + 1e-6)};
}

std::string directionLetters(const WorldVector& direction) {
    constexpr double kClearlyOblique = 0.26;  // 15 degrees
    const WorldVector unit = direction.normalised();
    std::array axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return -std::abs(unit[axis]); });
    std::string letters;
    for (const int axis : axes) {
        if (std::abs(unit[axis]) > kClearlyOblique) letters += (unit[axis] > 0 ? "LPS" : "RAI")[axis];
    }
    return letters;
}

}  // namespace limn
