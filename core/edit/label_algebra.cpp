#include "core/edit/label_algebra.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace limn {
namespace {

constexpr std::int64_t kBricksPerThread = 16;
constexpr std::int64_t kCensusEntryBytes = 112;

bool holdsAny(const LabelVolume::BrickPtr& brick, const std::set<Label>& labels) {
    return brick && std::ranges::any_of(labels, [&](Label label) { return brick->census.contains(label); });
}

/// Calls rewrite(box, voxels) for each brick that wanted(number) picks.
template <typename Wanted, typename Rewrite>
void rewriteBricks(LabelVolume& volume, const Wanted& wanted, const Rewrite& rewrite) {
    std::vector<std::int64_t> numbers;
    for (std::int64_t number = 0; number < volume.brickCount(); ++number) {
        if (wanted(number)) numbers.push_back(number);
    }
    parallelFor(std::ssize(numbers), kBricksPerThread, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
            const Box box = volume.brickBox(numbers[i]);
            std::vector<Label> voxels = volume.read(box);
            rewrite(box, voxels);
            volume.write(box, voxels);
        }
    });
}

}  // namespace

LabelVolume keepLocked(const LabelVolume& old, LabelVolume proposed, const std::set<Label>& locked) {
    const auto atRisk = [&](std::int64_t number) {
        return old.brick(number) != proposed.brick(number) &&
               (holdsAny(old.brick(number), locked) || holdsAny(proposed.brick(number), locked));
    };
    rewriteBricks(proposed, atRisk, [&](const Box& box, std::span<Label> voxels) {
        const std::vector<Label> before = old.read(box);
        for (std::size_t i = 0; i < voxels.size(); ++i) {
            if (voxels[i] != before[i] && (locked.contains(before[i]) || locked.contains(voxels[i]))) {
                voxels[i] = before[i];
            }
        }
    });
    return proposed;
}

LabelVolume keepOffLocked(const LabelVolume& old, LabelVolume proposed, const LabelVolume& labels,
                          const std::set<Label>& locked) {
    const auto atRisk = [&](std::int64_t number) {
        return old.brick(number) != proposed.brick(number) && holdsAny(labels.brick(number), locked);
    };
    rewriteBricks(proposed, atRisk, [&](const Box& box, std::span<Label> voxels) {
        const std::vector<Label> before = old.read(box), under = labels.read(box);
        for (std::size_t i = 0; i < voxels.size(); ++i) {
            if (voxels[i] != kNoLabel && locked.contains(under[i])) voxels[i] = before[i];
        }
    });
    return proposed;
}

LabelVolume relabelled(LabelVolume volume, Label from, Label into) {
    const std::set<Label> wanted{from};
    for (std::int64_t number = 0; into == kNoLabel && number < volume.brickCount(); ++number) {
        const LabelVolume::BrickPtr& brick = volume.brick(number);
        if (holdsAny(brick, wanted) && brick->census.size() == 1) volume.setBrick(number, nullptr);
    }
    rewriteBricks(
        volume, [&](std::int64_t number) { return holdsAny(volume.brick(number), wanted); },
        [&](const Box&, std::span<Label> voxels) { std::ranges::replace(voxels, from, into); });
    return volume;
}

LabelVolume difference(const LabelVolume& a, const LabelVolume& b) {
    LabelVolume differing(a.size());
    rewriteBricks(
        differing, [&](std::int64_t number) { return a.brick(number) != b.brick(number); },
        [&](const Box& box, std::span<Label> voxels) {
            std::ranges::transform(a.read(box), b.read(box), voxels.begin(), std::not_equal_to{});
        });
    return differing;
}

Box unsharedBox(const LabelVolume& a, const LabelVolume& b) {
    Box box;
    for (std::int64_t number = 0; number < a.brickCount(); ++number) {
        if (a.brick(number) != b.brick(number)) box = box.united(a.brickBox(number));
    }
    return box;
}

std::int64_t unsharedBytes(const LabelVolume& volume, const LabelVolume& other) {
    std::int64_t bytes = volume.brickCount() * std::int64_t{sizeof(LabelVolume::BrickPtr)};
    for (std::int64_t number = 0; number < volume.brickCount(); ++number) {
        const LabelVolume::BrickPtr& brick = volume.brick(number);
        if (!brick || brick == other.brick(number)) continue;
        bytes += std::int64_t{sizeof(LabelVolume::Brick)} + std::ssize(brick->census) * kCensusEntryBytes;
    }
    return bytes;
}

}  // namespace limn
