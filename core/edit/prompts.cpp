#include "core/edit/prompts.h"

#include <algorithm>

#include "core/edit/brush.h"
#include "core/edit/lasso.h"
#include "core/edit/shape.h"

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

/// The voxels that a mask covers on one slice, in a box that reaches a voxel beyond them on that slice.
Shape shapeOf(const Mask& mask, const Index3& alongSlice) {
    Shape shape;
    for (const Box& run : mask.runs()) shape.box = shape.box.united(run.grown(alongSlice));
    shape.inside.resize(shape.box.count());
    for (const Box& run : mask.runs())
        std::fill_n(&shape.inside[shape.box.offsetOf(run.low)], run.count(), 1);
    return shape;
}

/// The deepest of the deep voxels whose value lies in the middle third of theirs, so that the dot misses a
/// vessel or a gap.
Index3 typicalVoxel(const Image& image, const Shape& shape, const std::vector<float>& depths) {
    const float deep = std::ranges::max(depths) / 4;
    std::vector<std::pair<double, std::int64_t>> core;
    for (std::int64_t i = 0; i < std::ssize(depths); ++i) {
        if (depths[i] < deep || shape.inside[i] == 0) continue;
        const double value = image.valueAt(shape.box.indexAt(i));
        core.emplace_back(std::isnan(value) ? 0 : value, i);
    }
    std::ranges::sort(core);
    const double low = core[core.size() / 3].first, high = core[2 * core.size() / 3].first;
    std::erase_if(core, [&](const auto& entry) { return entry.first < low || entry.first > high; });
    return shape.box.indexAt(
        std::ranges::max(core, {}, [&](const auto& entry) { return depths[entry.second]; }).second);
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
    Index3 alongSlice{1, 1, 1};
    alongSlice[axisAcross(geometry, planeNormal)] = 0;
    const Shape shape = shapeOf(enclosed, alongSlice);

    const int layer = document.labelSet().describe(label).layer;
    Mask fence;
    forEachVoxel(shape.box.intersected(geometry.box()), [&](const Index3& at) {
        if (shape.inside[shape.box.offsetOf(at)] != 0) return;
        bool touches = false;
        forEachVoxel(Box::ofVoxel(at).grown(alongSlice).intersected(shape.box), [&](const Index3& near) {
            touches = touches || shape.inside[shape.box.offsetOf(near)] != 0;
        });
        if (touches && document.shown()[layer].at(at) == kNoLabel &&
            document.scribbles()[layer].at(at) == kNoLabel)
            fence.add(at);
    });
    const std::vector<float> depths =
        squaredDistances(shape.inside, 0, shape.box.size(), geometry.spacing(), {});
    const Index3 middle = typicalVoxel(*evidenceImage(document.refineRequest(), label), shape, depths);
    // Objects are compact, so their dot can be wide. In a noisy image a small one may pass for a speck.
    constexpr double kObjectDot = 0.6;
    const double diameter =
        document.labelSet().isObject(label) ? kObjectDot * std::sqrt(depths[shape.box.offsetOf(middle)]) : 0;
    document.beginGesture("Encircle");
    document.paint(dotAt(geometry, planeNormal, middle, diameter), {Ink::Kind::Scribble, label});
    document.paint(fence, {.kind = Ink::Kind::Background, .layer = layer});
    document.endGesture();
    return middle;
}

}  // namespace limn
