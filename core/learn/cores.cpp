#include "core/learn/cores.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/edit/flood.h"
#include "core/edit/parts.h"
#include "core/edit/shape.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"
#include "core/volume/room.h"

namespace limn {
namespace {

constexpr float kRimDepth = 0.4F;

LabelVolume volumeOf(const Size3& size, const Runs& runs) {
    LabelVolume volume(size);
    paintRuns(volume, runs, [](const Run& run) { return run.value; });
    return volume;
}

}  // namespace

LabelVolume coresAndRims(const LabelVolume& objects, const Geometry& grid, const Box& finished,
                         const std::stop_token& stop) {
    LabelVolume classes(objects.size());
    // By parts, as an id that has been used twice may span the whole study.
    for (const RunGroup& part : connectedParts(labelledRuns(objects), Touch::ByCorner)) {
        throwIfStopped(stop);
        const Label id = part.runs.front().value;
        Box box;
        for (const Run& run : part.runs) box = box.united(run.box());
        box = box.grown({1, 1, 1}).intersected(finished);
        if (box.empty()) continue;
        const std::vector<Label> ids = objects.read(box);
        std::vector<std::uint8_t> own(ids.size());
        std::ranges::transform(ids, own.begin(), [&](Label value) { return value == id; });
        const std::vector<float> depths = squaredDistances(own, 0, box.size(), grid.spacing(), {});
        const float rim = kRimDepth * kRimDepth * std::ranges::max(depths);
        const auto touchesAnother = [&](const Index3& at) {
            for (int face = 0; face < 6; ++face) {
                Index3 next = at;
                next[face / 2] += face % 2 == 0 ? -1 : 1;
                if (box.contains(next) && ids[box.offsetOf(next)] != kNoLabel && own[box.offsetOf(next)] == 0)
                    return true;
            }
            return false;
        };
        std::vector<Label> voxels = classes.read(box);
        for (const Run& run : part.runs) {
            forEachVoxel(run.box().intersected(box), [&](const Index3& at) {
                voxels[box.offsetOf(at)] =
                    depths[box.offsetOf(at)] < rim || touchesAnother(at) ? kRim : kCore;
            });
        }
        classes.write(box, voxels);
    }
    return classes;
}

LabelVolume objectsFrom(const LabelVolume& classes, const Geometry& grid, double usualVoxels,
                        const std::stop_token& stop) {
    Label last = kNoLabel;
    Runs markers;
    const auto marker = [&](const LabelVolume& where, double leastShare) {
        for (const RunGroup& part : connectedParts(labelledRuns(where), Touch::ByFace)) {
            if (static_cast<double>(part.voxels) < leastShare * usualVoxels) break;
            last = objectAfter(last, {});
            for (const Run& run : part.runs) markers.emplace_back(run).value = last;
        }
        return volumeOf(classes.size(), std::exchange(markers, {}));
    };
    LabelVolume objects =
        over(marker(only(classes, {kCore}), kLeastCore), renumbered(classes, {{kCore, kDry}, {kRim, kDry}}));
    Box box;
    for (const auto& entry : classes.census()) box = box.united(entry.second.box);
    requireRoom("What the model has found", box.size(), 2 * sizeof(Label),
                "Use limn-cli predict with a smaller --ram-budget, which goes block by block");
    std::vector<Label> voxels = objects.read(box);
    flood(voxels, box.size(), grid.spacing(), {}, stop);
    objects.write(box, voxels);
    // An object that the study's edge cuts may be all rim.
    objects = over(marker(only(objects, {kDry}), kLeastObject), objects);

    const Census census = objects.census();
    std::vector<std::pair<Label, LabelExtent>> bySize(census.begin(), census.end());
    std::ranges::stable_sort(bySize, std::greater(), [](const auto& entry) { return entry.second.voxels; });
    std::map<Label, Label> ids;
    for (Label kept = 0; const auto& [id, extent] : bySize)
        ids[id] = id == kDry || static_cast<double>(extent.voxels) < kLeastObject * usualVoxels
                      ? kNoLabel
                      : (kept = objectAfter(kept, {}));
    return renumbered(objects, ids);
}

}  // namespace limn
