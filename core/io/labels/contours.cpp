#include "core/io/labels/contours.h"

#include <algorithm>

namespace limn {
namespace {

/// Each is a right turn from the one before, with y running down.
enum Way : std::uint8_t { East, South, West, North };
constexpr Index3 kSteps[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};

/// The edges that leave each corner with the label on their right.
struct Edges {
    bool has(const Index3& corner, int way) const { return (ways[box.offsetOf(corner)] >> way & 1) != 0; }
    void toggle(const Index3& corner, int way) { ways[box.offsetOf(corner)] ^= 1 << way; }

    /// Removes the loop that has this edge. It keeps to the right, so voxels that share only a corner stay
    /// apart.
    Contour take(const Index3& start, int first) {
        Contour corners;
        Index3 at = start;
        for (int way = first;;) {
            at = at + kSteps[way];
            int next = (way + 1) % 4;
            while (!has(at, next)) next = (next + 3) % 4;
            toggle(at, next);
            if (next != way) corners.push_back(at);
            if (at == start && next == first) return corners;
            way = next;
        }
    }

    Box box;
    std::vector<std::uint8_t> ways;
};

}  // namespace

std::vector<Contour> contoursOf(const LabelVolume& labels, Label id, const Box& slice) {
    const std::vector<Label> voxels = labels.read(slice);
    const auto holds = [&](const Index3& at) {
        return slice.contains(at) && voxels[slice.offsetOf(at)] == id;
    };
    Edges edges{{slice.low, slice.high + Index3{1, 1, 0}}};
    edges.ways.resize(edges.box.count());
    forEachVoxel(slice, [&](const Index3& voxel) {
        if (!holds(voxel)) return;
        Index3 corner = voxel;
        for (int way = East; way <= North; corner = corner + kSteps[way++]) {
            if (!holds(voxel + kSteps[(way + 3) % 4])) edges.toggle(corner, way);
        }
    });

    // A loop's first corner leads east if the loop runs round a part, and south if round a hole.
    Edges left = edges;
    forEachVoxel(edges.box, [&](const Index3& corner) {
        if (left.has(corner, East)) left.take(corner, East);
        if (!left.has(corner, South)) return;
        left.take(corner, South);
        for (Index3 at = corner; holds(at + Index3{-1, -1, 0}) && holds(at + kSteps[North]); --at.y) {
            edges.toggle(at, North);
            edges.toggle(at + kSteps[North], South);
        }
    });

    std::vector<Contour> contours;
    forEachVoxel(edges.box, [&](const Index3& corner) {
        if (edges.has(corner, East)) contours.push_back(edges.take(corner, East));
    });
    return contours;
}

}  // namespace limn
