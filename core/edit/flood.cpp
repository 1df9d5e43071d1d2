#include "core/edit/flood.h"

#include <queue>

namespace limn {
namespace {

struct Arrival {
    bool operator<(const Arrival& other) const {
        return std::tie(other.way, other.offset, other.id) < std::tie(way, offset, id);
    }

    std::int64_t offset;
    float way;
    Label id;
};

}  // namespace

void flood(std::span<Label> voxels, const Size3& size, const Spacing& spacing,
           std::span<const float> slowness, const std::stop_token& stop) {
    std::priority_queue<Arrival> waiting;
    const auto leave = [&](std::int64_t from, float way) {
        throwIfStopped(stop);
        const Index3 at = size.indexAt(from);
        for (int face = 0; face < 6; ++face) {
            Index3 next = at;
            next[face / 2] += face % 2 == 0 ? -1 : 1;
            const std::int64_t offset = size.offsetOf(next);
            if (!size.contains(next) || voxels[offset] != kDry) continue;
            const float step =
                static_cast<float>(spacing[face / 2]) * (slowness.empty() ? 1 : slowness[offset]);
            waiting.push({offset, way + step, voxels[from]});
        }
    };
    for (std::int64_t offset = 0; offset < size.count(); ++offset) {
        if (voxels[offset] != kNoLabel && voxels[offset] != kDry) leave(offset, 0);
    }
    while (!waiting.empty()) {
        const Arrival next = waiting.top();
        waiting.pop();
        if (voxels[next.offset] != kDry) continue;
        voxels[next.offset] = next.id;
        leave(next.offset, next.way);
    }
}

}  // namespace limn
