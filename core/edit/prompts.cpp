#include "core/edit/prompts.h"

#include <algorithm>
#include <limits>

#include "core/edit/brush.h"
#include "core/edit/crossing.h"
#include "core/edit/flat_area.h"
#include "core/edit/lasso.h"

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

/// Of what a loop encloses on any plane.
Crossing crossingOn(const Geometry& geometry, const SlicePlane& plane, const Mask& enclosed,
                    const Enclosure::ValueAt& valueAt) {
    const int across = axisAcross(geometry, plane.normal);
    const auto onPlane = [&](Index3 at) {
        at[across] = std::llround((plane.point - geometry.centreOf(at)).dot(plane.normal) /
                                  geometry.steps()[across].dot(plane.normal));
        return at;
    };
    const auto inStudy = [&](Index3 at) {
        at[across] = std::clamp<std::int64_t>(onPlane(at)[across], 0, geometry.size()[across] - 1);
        return at;
    };
    const Crossing crossing = crossingOf(
        Enclosure(pressedFlat(enclosed, across), [&](const Index3& at) { return valueAt(onPlane(at)); }),
        across);
    return {inStudy(crossing.from), inStudy(crossing.middle), inStudy(crossing.to)};
}

/// What a box or a loop is to mark.
struct Target {
    Label label;
    /// Of the image from which the label is refined. Unknown where the structure cannot be.
    Enclosure::ValueAt valueAt;
};

Target targetOf(const Document& document, Label label, const Mask& enclosed, int across) {
    const LabelSet& names = document.labelSet();
    LabelVolume taken(document.geometry().size());
    if (names.isObject(label)) {
        const LabelVolume& objects = document.shown()[names.describe(label).layer];
        const Box& row = enclosed.runs()[enclosed.runs().size() / 2];
        const Label centred = objects.at({(row.low.x + row.high.x) / 2, row.low.y, row.low.z});
        const Box box = enclosed.box();
        // An object may be a little wider on other slices, and has any depth.
        Index3 slack{box.size().x / 4, box.size().y / 4, box.size().z / 4};
        slack[across] = objects.size()[across];
        if (!names.isObject(centred)) {
            taken = objects;
        } else if (box.grown(slack).encloses(objects.extentOf(centred).box)) {
            label = centred;
        }
    }
    return {label, [image = evidenceImage(document.refineRequest(), label), taken](const Index3& at) {
                return image->size().contains(at) && taken.at(at) == kNoLabel
                           ? image->valueAt(at)
                           : std::numeric_limits<double>::quiet_NaN();
            }};
}

/// The strokes that an enclosed area stands for.
struct Encircled {
    WorldVector planeNormal;
    Crossing crossing;
    std::vector<Mask> rings;
};

/// No stroke is drawn over, and no label but the one at the crossing's middle.
void paintEncircled(Document& document, Fences& fences, Label label, const Mask& enclosed,
                    const Encircled& strokes) {
    const int layer = document.labelSet().describe(label).layer;
    const LabelVolume shown = document.shown()[layer];
    const auto isBlank = [&](const Index3& at) { return document.scribbles()[layer].at(at) == kNoLabel; };
    const auto mayCross = [&, within = shown.at(strokes.crossing.middle)](const Index3& at) {
        return isBlank(at) && (shown.at(at) == kNoLabel || shown.at(at) == label || shown.at(at) == within);
    };
    document.paint(fences.open(label, enclosed, document.scribbles()[layer]),
                   {.kind = Ink::Kind::EraseStrokes, .layer = layer});
    std::vector<Mask> rings = strokes.rings;
    for (Mask& ring : rings)
        ring = ring.where([&](const Index3& at) { return isBlank(at) && shown.at(at) == kNoLabel; });

    const auto& [from, middle, to] = strokes.crossing;
    for (const Index3& end : {from, to})
        document.paint(thinStroke(document.geometry(), strokes.planeNormal, middle, end).where(mayCross),
                       {Ink::Kind::Scribble, label});
    for (Mask& ring : rings) {
        document.paint(ring, {.kind = Ink::Kind::Background, .layer = layer});
        fences.add(label, std::move(ring));
    }
}

/// The axis across which a box is a slab of a few slices, which says nothing of the structure's depth.
std::optional<int> slabAxisOf(const Geometry& geometry, const Box& box) {
    constexpr std::int64_t kMostSlices = 4;
    constexpr double kLeastWidthPerDepth = 5;
    const auto length = [&](int axis) {
        return static_cast<double>(box.size()[axis]) * geometry.spacing()[axis];
    };
    if (const int flat = flatAxisOf(geometry, box); box.size()[flat] == 1) return flat;
    for (int axis = 0; axis < 3; ++axis) {
        if (box.size()[axis] <= kMostSlices &&
            kLeastWidthPerDepth * length(axis) <= std::min(length((axis + 1) % 3), length((axis + 2) % 3)))
            return axis;
    }
    return std::nullopt;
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

std::optional<Index3> encircle(Document& document, Fences& fences, Label label,
                               const WorldVector& planeNormal, std::span<const WorldPoint> outline) {
    const Geometry& geometry = document.geometry();
    const Mask enclosed = lasso(geometry, planeNormal, outline);
    if (enclosed.runs().empty()) return std::nullopt;
    const SlicePlane plane{outline[0], planeNormal};
    const Target target = targetOf(document, label, enclosed, axisAcross(geometry, planeNormal));
    const Encircled strokes{planeNormal,
                            crossingOn(geometry, plane, enclosed, target.valueAt),
                            {ringRound(geometry, enclosed, plane)}};
    document.beginGesture("Encircle");
    paintEncircled(document, fences, target.label, enclosed, strokes);
    document.endGesture();
    return strokes.crossing.middle;
}

std::optional<Index3> encircle(Document& document, Fences& fences, Label label, const Mask& area) {
    constexpr std::size_t kMostPieces = 32;
    const Geometry& geometry = document.geometry();
    const Mask enclosed = filledIn(geometry, area);
    const Box whole = enclosed.box();
    if (whole.empty()) return std::nullopt;
    const std::optional<int> slab = slabAxisOf(geometry, whole);
    const int across = slab.value_or(thickestAxis(geometry));
    const std::vector<Mask> pieces =
        whole.size()[across] == 1 ? piecesOf(enclosed, across, kMostPieces) : std::vector{enclosed};
    const Target target = targetOf(document, label, enclosed, across);

    Index3 middle;
    document.beginGesture("Encircle");
    for (const Mask& piece : pieces) {
        Encircled strokes{normalOfSlices(geometry, across),
                          crossingOf(Enclosure(piece, target.valueAt), across)};
        middle = strokes.crossing.middle;
        for (int axis = 0; axis < 3; ++axis) {
            if (slab && axis != slab) continue;
            Box slice = whole;
            slice.low[axis] = middle[axis];
            slice.high[axis] = middle[axis] + 1;
            strokes.rings.push_back(ringRound(geometry, piece.within(slice),
                                              {geometry.centreOf(middle), normalOfSlices(geometry, axis)}));
        }
        paintEncircled(document, fences, target.label, piece, strokes);
    }
    document.endGesture();
    return middle;
}

}  // namespace limn
