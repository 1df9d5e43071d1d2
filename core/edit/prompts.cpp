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

/// The voxels that a mask covers on a plane, pressed flat along an axis, in a box that reaches a voxel beyond
/// them to every side.
Shape flatShapeOf(const Mask& mask, int across) {
    const auto flat = [across](Box run) {
        run.low[across] = 0;
        run.high[across] = 1;
        return run;
    };
    Shape shape;
    for (const Box& run : mask.runs()) shape.box = shape.box.united(flat(run.grown({1, 1, 1})));
    shape.inside.resize(shape.box.count());
    for (const Box& run : mask.runs())
        std::fill_n(&shape.inside[shape.box.offsetOf(flat(run).low)], flat(run).count(), 1);
    return shape;
}

/// The deepest of the deep voxels whose value lies in the middle third of theirs, so that the dot misses a
/// vessel or a gap. `voxels` has the study's voxel for each of the shape's.
std::int64_t typicalVoxel(const Image& image, const Shape& shape, const std::vector<Index3>& voxels,
                          const std::vector<float>& depths) {
    const float deep = std::ranges::max(depths) / 4;
    std::vector<std::pair<double, std::int64_t>> core;
    for (std::int64_t i = 0; i < std::ssize(depths); ++i) {
        if (depths[i] < deep || shape.inside[i] == 0) continue;
        const double value = image.valueAt(voxels[i]);
        core.emplace_back(std::isnan(value) ? 0 : value, i);
    }
    std::ranges::sort(core);
    const double low = core[core.size() / 3].first, high = core[2 * core.size() / 3].first;
    std::erase_if(core, [&](const auto& entry) { return entry.first < low || entry.first > high; });
    return std::ranges::max(core, {}, [&](const auto& entry) { return depths[entry.second]; }).second;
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
    const int across = axisAcross(geometry, planeNormal);
    const Shape shape = flatShapeOf(enclosed, across);

    const int layer = document.labelSet().describe(label).layer;
    Mask fence;
    std::vector<Index3> voxels(shape.inside.size());
    forEachVoxelOn(geometry, {outline[0], planeNormal}, voxelsAround(geometry, outline, 0),
                   [&](const Index3& at, const WorldPoint&) {
                       Index3 flat = at;
                       flat[across] = 0;
                       if (!shape.box.contains(flat)) return;
                       voxels[shape.box.offsetOf(flat)] = at;
                       if (shape.inside[shape.box.offsetOf(flat)] != 0) return;
                       bool touches = false;
                       forEachVoxel(Box::ofVoxel(flat).grown({1, 1, 1}).intersected(shape.box),
                                    [&](const Index3& near) {
                                        touches = touches || shape.inside[shape.box.offsetOf(near)] != 0;
                                    });
                       if (touches && document.shown()[layer].at(at) == kNoLabel &&
                           document.scribbles()[layer].at(at) == kNoLabel)
                           fence.add(at);
                   });
    const std::vector<float> depths =
        squaredDistances(shape.inside, 0, shape.box.size(), geometry.spacing(), {});
    const std::int64_t typical =
        typicalVoxel(*evidenceImage(document.refineRequest(), label), shape, voxels, depths);
    const Index3 middle = voxels[typical];
    // Objects are compact, so their dot can be wide. In a noisy image a small one may pass for a speck.
    constexpr double kObjectDot = 0.6;
    const double diameter = document.labelSet().isObject(label) ? kObjectDot * std::sqrt(depths[typical]) : 0;
    document.beginGesture("Encircle");
    document.paint(dotAt(geometry, planeNormal, middle, diameter), {Ink::Kind::Scribble, label});
    document.paint(fence, {.kind = Ink::Kind::Background, .layer = layer});
    document.endGesture();
    return middle;
}

}  // namespace limn
