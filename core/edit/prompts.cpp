#include "core/edit/prompts.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/edit/brush.h"
#include "core/edit/crossing.h"
#include "core/edit/lasso.h"
#include "core/edit/shape.h"
#include "core/edit/slice_plane.h"

namespace limn {
namespace {

/// A thin stroke on a slice. Where it is a dot, it covers a voxel and its nearest neighbours.
Mask thinStroke(const Geometry& geometry, const WorldVector& planeNormal, const Index3& from,
                const Index3& to) {
    constexpr double kDiameter = 2.2;
    const int across = axisAcross(geometry, planeNormal);
    const double finest =
        std::min(geometry.spacing()[(across + 1) % 3], geometry.spacing()[(across + 2) % 3]);
    return sweep(geometry, {kDiameter * finest}, planeNormal, geometry.centreOf(from), geometry.centreOf(to));
}

/// The voxels that a mask covers on a plane, pressed flat along an axis, in a box that reaches a voxel beyond
/// them to every side.
Shape flatShapeOf(const Mask& mask, int across) {
    const auto flat = [across](Box run) {
        run.low[across] = 0;
        run.high[across] = 1;
        return run;
    };
    Shape shape;
    shape.box = flat(mask.box().grown({1, 1, 1}));
    shape.inside.resize(shape.box.count());
    for (const Box& run : mask.runs())
        std::fill_n(&shape.inside[shape.box.offsetOf(flat(run).low)], flat(run).count(), 1);
    return shape;
}

/// The voxels of a plane that touch the enclosed ones from outside.
Mask ringRound(const Geometry& geometry, const Mask& enclosed, const SlicePlane& plane) {
    const int across = axisAcross(geometry, plane.normal);
    const Shape shape = flatShapeOf(enclosed, across);
    // An oblique plane rises by up to two voxels from one to its neighbour.
    const Box around = enclosed.box().grown({2, 2, 2}).intersected(geometry.box());
    Mask ring;
    forEachVoxelOn(geometry, plane, around, [&](const Index3& at, const WorldPoint&) {
        Index3 flat = at;
        flat[across] = 0;
        if (!shape.box.contains(flat) || shape.inside[shape.box.offsetOf(flat)] != 0) return;
        bool touches = false;
        forEachVoxel(Box::ofVoxel(flat).grown({1, 1, 1}).intersected(shape.box), [&](const Index3& near) {
            touches = touches || shape.inside[shape.box.offsetOf(near)] != 0;
        });
        if (touches) ring.add(at);
    });
    return ring;
}

/// The voxels of a mask for which `keeps` holds.
Mask partOf(const Mask& mask, const std::function<bool(const Index3&)>& keeps) {
    Mask part;
    for (const Box& run : mask.runs()) {
        forEachVoxel(run, [&](const Index3& at) {
            if (keeps(at)) part.add(at);
        });
    }
    return part;
}

/// Of the image from which the label is refined.
Enclosure::ValueAt valuesFor(const Document& document, Label label) {
    return [image = evidenceImage(document.refineRequest(), label)](const Index3& at) {
        return image->size().contains(at) ? image->valueAt(at) : std::numeric_limits<double>::quiet_NaN();
    };
}

/// Of what a loop encloses on any plane.
Crossing crossingOn(const Geometry& geometry, const SlicePlane& plane, const Mask& enclosed,
                    const Enclosure::ValueAt& valueAt) {
    const int across = axisAcross(geometry, plane.normal);
    const Shape shape = flatShapeOf(enclosed, across);
    const Mask flat =
        partOf(Mask(shape.box), [&](const Index3& at) { return shape.inside[shape.box.offsetOf(at)] != 0; });
    const auto onPlane = [&](Index3 at) {
        at[across] = std::llround((plane.point - geometry.centreOf(at)).dot(plane.normal) /
                                  geometry.steps()[across].dot(plane.normal));
        return at;
    };
    const auto inStudy = [&](Index3 at) {
        at[across] = std::clamp<std::int64_t>(onPlane(at)[across], 0, geometry.size()[across] - 1);
        return at;
    };
    const Crossing crossing =
        crossingOf(Enclosure(flat, [&](const Index3& at) { return valueAt(onPlane(at)); }), across);
    return {inStudy(crossing.from), inStudy(crossing.middle), inStudy(crossing.to)};
}

/// But for the crossing's middle, no stroke is drawn over, and no label is taken from a neighbour.
void paintEncircled(Document& document, Label label, const WorldVector& planeNormal, const Crossing& crossing,
                    std::span<const Mask> rings) {
    const Geometry& geometry = document.geometry();
    const int layer = document.labelSet().describe(label).layer;
    const LabelVolume shown = document.shown()[layer];
    const auto isFree = [&](const Index3& at) {
        return shown.at(at) == kNoLabel && document.scribbles()[layer].at(at) == kNoLabel;
    };
    const auto mayCross = [&, within = shown.at(crossing.middle)](const Index3& at) {
        return isFree(at) || (document.scribbles()[layer].at(at) == kNoLabel &&
                              (shown.at(at) == label || shown.at(at) == within));
    };
    std::vector<Mask> fences;
    for (const Mask& ring : rings) fences.push_back(partOf(ring, isFree));

    document.beginGesture("Encircle");
    const Ink ink{Ink::Kind::Scribble, label};
    document.paint(partOf(thinStroke(geometry, planeNormal, crossing.from, crossing.to), mayCross), ink);
    document.paint(thinStroke(geometry, planeNormal, crossing.middle, crossing.middle), ink);
    for (const Mask& fence : fences) document.paint(fence, {.kind = Ink::Kind::Background, .layer = layer});
    document.endGesture();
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
    document.paint(thinStroke(document.geometry(), planeNormal, *voxel, *voxel),
                   {.kind = ink.kind, .label = ink.label, .layer = ink.layer});
    document.endGesture();
}

std::optional<Index3> encircle(Document& document, Label label, const WorldVector& planeNormal,
                               std::span<const WorldPoint> outline) {
    const Geometry& geometry = document.geometry();
    const Mask enclosed = lasso(geometry, planeNormal, outline);
    if (enclosed.runs().empty()) return std::nullopt;
    const SlicePlane plane{outline[0], planeNormal};
    const Crossing crossing = crossingOn(geometry, plane, enclosed, valuesFor(document, label));
    paintEncircled(document, label, planeNormal, crossing, std::array{ringRound(geometry, enclosed, plane)});
    return crossing.middle;
}

std::optional<Index3> encircle(Document& document, Label label, const Mask& area) {
    const Geometry& geometry = document.geometry();
    const Mask enclosed = filledIn(geometry, area);
    const Box box = enclosed.box();
    if (box.empty()) return std::nullopt;
    const int first = flatAxisOf(geometry, box);
    const Crossing crossing = crossingOf(Enclosure(enclosed, valuesFor(document, label)), first);
    std::vector<Mask> rings;
    for (int turn = 0; turn < (box.size()[first] == 1 ? 1 : 3); ++turn) {
        const int axis = (first + turn) % 3;
        Box slice = box;
        slice.low[axis] = crossing.middle[axis];
        slice.high[axis] = crossing.middle[axis] + 1;
        rings.push_back(ringRound(geometry, enclosed.within(slice),
                                  {geometry.centreOf(crossing.middle), normalOfSlices(geometry, axis)}));
    }
    paintEncircled(document, label, normalOfSlices(geometry, first), crossing, rings);
    return crossing.middle;
}

Mask filledIn(const Geometry& geometry, const Mask& area) {
    Mask given = area.within(geometry.box());
    const Box box = given.box();
    const int across = flatAxisOf(geometry, box);
    if (box.size()[across] != 1) return given;
    Shape shape = flatShapeOf(given, across);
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
