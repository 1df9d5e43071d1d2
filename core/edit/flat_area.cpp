#include "core/edit/flat_area.h"

#include <format>
#include <utility>

#include "core/base/error.h"

namespace limn {
namespace {

/// A byte for each voxel of an area, pressed flat, and of a rim round it. Any index along the flat axis finds
/// the same byte.
class Sheet {
public:
    static constexpr std::uint8_t kOutside = 0, kInside = 1, kReached = 2;
    enum class Touch : bool { AtSides, AtCorners };

    Sheet(const Mask& area, int across)
        : across_(across), box_(flat(area.box().grown({1, 1, 1}))), bytes_(box_.count()) {
        for (const Box& run : area.runs())
            std::fill_n(&bytes_[box_.offsetOf(flat(run).low)], flat(run).count(), kInside);
    }

    const Box& box() const { return box_; }
    std::uint8_t at(const Index3& voxel) const {
        const Index3 pressed = flat(Box::ofVoxel(voxel)).low;
        return box_.contains(pressed) ? bytes_[box_.offsetOf(pressed)] : kOutside;
    }

    /// Marks a voxel as reached, and all like it that hang together with it. Returns the box round those.
    Box flood(const Index3& start, Touch touch) {
        Box reached = flat(Box::ofVoxel(start));
        const std::uint8_t like = std::exchange(bytes_[box_.offsetOf(reached.low)], kReached);
        for (std::vector<Index3> front{reached.low}; !front.empty();) {
            for (const Index3& from : std::exchange(front, {})) {
                reached = reached.united(Box::ofVoxel(from));
                forEachVoxel(Box::ofVoxel(from).grown({1, 1, 1}).intersected(box_), [&](const Index3& to) {
                    const Index3 way = to - from;
                    const bool isCorner = way.x * way.x + way.y * way.y + way.z * way.z > 1;
                    if (bytes_[box_.offsetOf(to)] != like || (isCorner && touch == Touch::AtSides)) return;
                    bytes_[box_.offsetOf(to)] = kReached;
                    front.push_back(to);
                });
            }
        }
        return reached;
    }

    /// The reached voxels of a flat box, on a slice. They are outside from now on.
    Mask takeReached(const Box& part, std::int64_t slice) {
        Mask taken;
        forEachVoxel(part, [&](Index3 voxel) {
            if (bytes_[box_.offsetOf(voxel)] != kReached) return;
            bytes_[box_.offsetOf(voxel)] = kOutside;
            voxel[across_] = slice;
            taken.add(voxel);
        });
        return taken;
    }

private:
    Box flat(Box box) const {
        box.low[across_] = 0;
        box.high[across_] = 1;
        return box;
    }

    int across_;
    Box box_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace

int flatAxisOf(const Geometry& geometry, const Box& box) {
    const int thickest = thickestAxis(geometry);
    return std::ranges::max({thickest, 2, 1, 0}, {}, [&](int axis) { return box.size()[axis] == 1; });
}

Mask pressedFlat(const Mask& area, int across) {
    const Sheet sheet(area, across);
    return Mask(sheet.box()).where([&](const Index3& at) { return sheet.at(at) == Sheet::kInside; });
}

Mask filledIn(const Geometry& geometry, const Mask& area) {
    Mask given = area.within(geometry.box());
    const Box box = given.box();
    const int across = flatAxisOf(geometry, box);
    if (box.size()[across] != 1) return given;
    Sheet sheet(given, across);
    sheet.flood(sheet.box().low, Sheet::Touch::AtSides);
    return Mask(box).where([&](const Index3& at) { return sheet.at(at) != Sheet::kReached; });
}

std::vector<Mask> piecesOf(const Mask& area, int across, std::size_t most) {
    Sheet sheet(area, across);
    std::vector<Mask> pieces;
    for (const Box& run : area.runs()) {
        if (sheet.at(run.low) != Sheet::kInside) continue;
        if (pieces.size() == most)
            throw InputError(std::format("The lasso has more than {} separate pieces", most),
                             "Send fewer at a time, or send them as a scribble");
        pieces.push_back(sheet.takeReached(sheet.flood(run.low, Sheet::Touch::AtCorners), run.low[across]));
    }
    return pieces;
}

Mask ringRound(const Geometry& geometry, const Mask& area, const SlicePlane& plane) {
    const Sheet sheet(area, axisAcross(geometry, plane.normal));
    // An oblique plane rises by up to two voxels from one to its neighbour.
    const Box around = area.box().grown({2, 2, 2}).intersected(geometry.box());
    Mask ring;
    forEachVoxelOn(geometry, plane, around, [&](const Index3& at, const WorldPoint&) {
        if (sheet.at(at) == Sheet::kInside) return;
        bool touches = false;
        forEachVoxel(Box::ofVoxel(at).grown({1, 1, 1}),
                     [&](const Index3& near) { touches = touches || sheet.at(near) == Sheet::kInside; });
        if (touches) ring.add(at);
    });
    return ring;
}

}  // namespace limn
