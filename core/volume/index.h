#pragma once

#include <cstdint>

// Places on a voxel grid. The axes are the file's own, and x runs fastest in memory. Everything here is
// constexpr, which lets kernels call it too.

namespace limn {

struct Index3 {
    std::int64_t x = 0, y = 0, z = 0;

    constexpr std::int64_t& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr Index3 operator+(const Index3& other) const { return {x + other.x, y + other.y, z + other.z}; }
    constexpr Index3 operator-(const Index3& other) const { return {x - other.x, y - other.y, z - other.z}; }
    constexpr bool operator==(const Index3&) const = default;
};

struct Size3 {
    std::int64_t x = 0, y = 0, z = 0;

    constexpr std::int64_t& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr std::int64_t count() const { return x * y * z; }
    constexpr std::int64_t offsetOf(const Index3& at) const { return at.x + x * (at.y + y * at.z); }
    constexpr Index3 indexAt(std::int64_t offset) const {
        return {offset % x, offset / x % y, offset / x / y};
    }
    constexpr bool contains(const Index3& at) const {
        return at.x >= 0 && at.x < x && at.y >= 0 && at.y < y && at.z >= 0 && at.z < z;
    }
    constexpr bool operator==(const Size3&) const = default;
};

/// The voxels from `low` up to, and not including, `high`.
struct Box {
    Index3 low, high;

    static constexpr Box of(const Size3& size) { return {{}, {size.x, size.y, size.z}}; }
    static constexpr Box ofVoxel(const Index3& at) { return {at, at + Index3{1, 1, 1}}; }

    constexpr bool empty() const { return high.x <= low.x || high.y <= low.y || high.z <= low.z; }
    constexpr Size3 size() const {
        return empty() ? Size3{} : Size3{high.x - low.x, high.y - low.y, high.z - low.z};
    }
    constexpr std::int64_t count() const { return size().count(); }

    /// Where a voxel of the volume lies in an array that holds just this box.
    constexpr std::int64_t offsetOf(const Index3& at) const {
        return at.x - low.x + (high.x - low.x) * (at.y - low.y + (high.y - low.y) * (at.z - low.z));
    }
    constexpr Index3 indexAt(std::int64_t offset) const { return low + size().indexAt(offset); }

    constexpr bool contains(const Index3& at) const {
        return at.x >= low.x && at.x < high.x && at.y >= low.y && at.y < high.y && at.z >= low.z &&
               at.z < high.z;
    }
    constexpr bool encloses(const Box& other) const {
        return other.empty() || (contains(other.low) && contains(other.high - Index3{1, 1, 1}));
    }
    constexpr Box grown(const Index3& margin) const {
        return empty() ? *this : Box{low - margin, high + margin};
    }
    constexpr Box intersected(const Box& other) const {
        Box both = *this;
        for (int axis = 0; axis < 3; ++axis) {
            if (other.low[axis] > low[axis]) both.low[axis] = other.low[axis];
            if (other.high[axis] < high[axis]) both.high[axis] = other.high[axis];
        }
        return both.empty() ? Box{} : both;
    }
    constexpr bool overlaps(const Box& other) const { return !intersected(other).empty(); }
    constexpr Box united(const Box& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        Box either = *this;
        for (int axis = 0; axis < 3; ++axis) {
            if (other.low[axis] < low[axis]) either.low[axis] = other.low[axis];
            if (other.high[axis] > high[axis]) either.high[axis] = other.high[axis];
        }
        return either;
    }
    constexpr bool operator==(const Box&) const = default;
};

/// Calls visit(first voxel) for each row of the box along x, in memory order.
template <typename Visit>
constexpr void forEachRow(const Box& box, const Visit& visit) {
    if (box.empty()) return;
    for (std::int64_t z = box.low.z; z < box.high.z; ++z) {
        for (std::int64_t y = box.low.y; y < box.high.y; ++y) visit(Index3{box.low.x, y, z});
    }
}

/// Calls visit(voxel) for each voxel of the box, in memory order.
template <typename Visit>
constexpr void forEachVoxel(const Box& box, const Visit& visit) {
    forEachRow(box, [&](Index3 at) {
        for (; at.x < box.high.x; ++at.x) visit(Index3{at});
    });
}

}  // namespace limn
