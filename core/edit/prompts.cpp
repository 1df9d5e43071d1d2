#include "core/edit/prompts.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/edit/brush.h"
#include "core/edit/lasso.h"
#include "core/edit/slice_plane.h"
#include "core/edit/typical_voxel.h"

namespace limn {
namespace {

/// At least a voxel and its nearest neighbours on the slice.
Mask dotAt(const Geometry& geometry, const WorldVector& planeNormal, const Index3& voxel,
           double diameter = 0) {
    constexpr double kDiameter = 2.2;
    const int across = axisAcross(geometry, planeNormal);
    const double finest =
        std::min(geometry.spacing()[(across + 1) % 3], geometry.spacing()[(across + 2) % 3]);
    const WorldPoint centre = geometry.centreOf(voxel);
    return sweep(geometry, {std::max(diameter, kDiameter * finest)}, planeNormal, centre, centre);
}

/// The voxels that a mask covers on a plane, pressed flat along an axis, in a box that reaches so many voxels
/// beyond them to every side.
Shape flatShapeOf(const Mask& mask, int across, std::int64_t margin) {
    const auto flat = [across](Box run) {
        run.low[across] = 0;
        run.high[across] = 1;
        return run;
    };
    Shape shape;
    shape.box = flat(mask.box().grown({margin, margin, margin}));
    shape.inside.resize(shape.box.count());
    for (const Box& run : mask.runs())
        std::fill_n(&shape.inside[shape.box.offsetOf(flat(run).low)], flat(run).count(), 1);
    return shape;
}

/// The strokes that an outline on one slice stands for.
struct Encircled {
    Index3 middle;
    Mask dot, fence;
};

/// It must enclose some voxels.
Encircled strokesFor(const Document& document, Label label, const Mask& enclosed, const SlicePlane& plane) {
    const Geometry& geometry = document.geometry();
    const int across = axisAcross(geometry, plane.normal);
    const Size3 size = enclosed.box().size();
    const std::int64_t margin = 1 + std::min(size[(across + 1) % 3], size[(across + 2) % 3]) / 8;
    const Shape shape = flatShapeOf(enclosed, across, margin);
    // An oblique plane rises by up to two voxels for each of the margin's.
    const Box around = enclosed.box().grown({2 * margin, 2 * margin, 2 * margin}).intersected(geometry.box());
    const std::shared_ptr<const Image> image = evidenceImage(document.refineRequest(), label);

    const int layer = document.labelSet().describe(label).layer;
    Mask fence;
    std::vector<Index3> voxels(shape.inside.size());
    std::vector<float> values(voxels.size(), std::numeric_limits<float>::quiet_NaN());
    forEachVoxelOn(geometry, plane, around, [&](const Index3& at, const WorldPoint&) {
        Index3 flat = at;
        flat[across] = 0;
        if (!shape.box.contains(flat)) return;
        voxels[shape.box.offsetOf(flat)] = at;
        values[shape.box.offsetOf(flat)] = static_cast<float>(image->valueAt(at));
        if (shape.inside[shape.box.offsetOf(flat)] != 0) return;
        bool touches = false;
        forEachVoxel(Box::ofVoxel(flat).grown({1, 1, 1}).intersected(shape.box), [&](const Index3& near) {
            touches = touches || shape.inside[shape.box.offsetOf(near)] != 0;
        });
        if (touches && document.shown()[layer].at(at) == kNoLabel &&
            document.scribbles()[layer].at(at) == kNoLabel)
            fence.add(at);
    });
    const std::vector<float> depths =
        squaredDistances(shape.inside, 0, shape.box.size(), geometry.spacing(), {});
    const std::int64_t typical = typicalVoxel(shape, values, depths, geometry.spacing());
    const Index3 middle = voxels[typical];
    // Objects are compact, so their dot can be wide. In a noisy image a small one may pass for a speck.
    constexpr double kObjectDot = 0.6;
    const double diameter = document.labelSet().isObject(label) ? kObjectDot * std::sqrt(depths[typical]) : 0;
    return {middle, dotAt(geometry, plane.normal, middle, diameter), std::move(fence)};
}

/// The first gives the dot.
Index3 paintEncircled(Document& document, Label label, const std::vector<Encircled>& slices) {
    document.beginGesture("Encircle");
    document.paint(slices[0].dot, {Ink::Kind::Scribble, label});
    for (const Encircled& slice : slices)
        document.paint(slice.fence,
                       {.kind = Ink::Kind::Background, .layer = document.labelSet().describe(label).layer});
    document.endGesture();
    return slices[0].middle;
}

/// The axis along which a box is one slice thick, or else the study's thickest.
int flatAxisOf(const Geometry& geometry, const Box& box) {
    const int thickest = thickestAxis(geometry);
    return std::ranges::max({thickest, 2, 1, 0}, {}, [&](int axis) { return box.size()[axis] == 1; });
}

/// Sets all that cannot be reached from the rim of a flat shape's box.
void fillHoles(Shape& shape) {
    std::vector<std::uint8_t> filled(shape.inside.size(), 1);
    std::vector<Index3> front{shape.box.low};
    filled[0] = 0;
    while (!front.empty()) {
        for (const Index3& from : std::exchange(front, {})) {
            for (int side = 0; side < 6; ++side) {
                Index3 to = from;
                to[side / 2] += side % 2 == 0 ? 1 : -1;
                if (!shape.box.contains(to) || shape.inside[shape.box.offsetOf(to)] != 0) continue;
                if (std::exchange(filled[shape.box.offsetOf(to)], 0) != 0) front.push_back(to);
            }
        }
    }
    shape.inside = std::move(filled);
}

}  // namespace

void click(Document& document, const Ink& ink, const WorldVector& planeNormal, const WorldPoint& at) {
    const std::optional<Index3> voxel = document.geometry().voxelAt(at);
    if (!voxel) return;
    document.beginGesture("Click");
    document.paint(dotAt(document.geometry(), planeNormal, *voxel),
                   {.kind = ink.kind, .label = ink.label, .layer = ink.layer});
    document.endGesture();
}

std::optional<Index3> encircle(Document& document, Label label, const WorldVector& planeNormal,
                               std::span<const WorldPoint> outline) {
    const Geometry& geometry = document.geometry();
    const Mask enclosed = lasso(geometry, planeNormal, outline);
    if (enclosed.runs().empty()) return std::nullopt;
    return paintEncircled(document, label,
                          {strokesFor(document, label, enclosed, {outline[0], planeNormal})});
}

std::optional<Index3> encircle(Document& document, Label label, const Mask& area) {
    const Geometry& geometry = document.geometry();
    const Mask enclosed = filledIn(geometry, area);
    const Box box = enclosed.box();
    if (box.empty()) return std::nullopt;
    const int first = flatAxisOf(geometry, box);
    // A voxel of the area, so that no slice through it is empty.
    const Box run = std::ranges::min(enclosed.runs(), {}, [&](const Box& row) {
        const Index3 off = row.low + row.high - box.low - box.high;
        return off.x * off.x + off.y * off.y + off.z * off.z;
    });
    const Index3 middle{(run.low.x + run.high.x - 1) / 2, run.low.y, run.low.z};
    std::vector<Encircled> slices;
    for (int turn = 0; turn < (box.size()[first] == 1 ? 1 : 3); ++turn) {
        const int axis = (first + turn) % 3;
        Box slice = box;
        slice.low[axis] = middle[axis];
        slice.high[axis] = middle[axis] + 1;
        slices.push_back(strokesFor(document, label, enclosed.within(slice),
                                    {geometry.centreOf(middle), normalOfSlices(geometry, axis)}));
    }
    return paintEncircled(document, label, slices);
}

Mask filledIn(const Geometry& geometry, const Mask& area) {
    Mask given = area.within(geometry.box());
    const Box box = given.box();
    const int across = flatAxisOf(geometry, box);
    if (box.size()[across] != 1) return given;
    Shape shape = flatShapeOf(given, across, 1);
    fillHoles(shape);
    Mask filled;
    forEachVoxel(box, [&](const Index3& at) {
        Index3 flat = at;
        flat[across] = 0;
        if (shape.inside[shape.box.offsetOf(flat)] != 0) filled.add(at);
    });
    return filled;
}

}  // namespace limn
