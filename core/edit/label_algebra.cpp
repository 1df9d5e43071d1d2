#include "core/edit/label_algebra.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace limn {
namespace {

constexpr std::int64_t kBricksPerThread = 16;
constexpr std::int64_t kCensusEntryBytes = 112;

bool holdsAny(const BrickPtr& brick, const std::set<Label>& labels) {
    return brick && !labels.empty() && std::ranges::any_of(brick->census, [&](const auto& entry) {
               return labels.contains(entry.first);
           });
}

/// Calls rewrite(box, voxels) for each of these bricks.
template <typename Rewrite>
void rewriteBricks(LabelVolume& volume, const std::vector<std::int64_t>& numbers, const Rewrite& rewrite) {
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
    std::vector<std::int64_t> atRisk = old.bricksUnsharedWith(proposed);
    std::erase_if(atRisk, [&](std::int64_t number) {
        return !holdsAny(old.brick(number), locked) && !holdsAny(proposed.brick(number), locked);
    });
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

LabelLayers keepLocked(const LabelLayers& old, const LabelLayers& proposed, const std::set<Label>& locked) {
    return proposed.mapped(
        [&](const LabelVolume& volume, int layer) { return keepLocked(old[layer], volume, locked); },
        old.count());
}

LabelVolume keepOffLocked(const LabelVolume& old, LabelVolume proposed, const LabelVolume& labels,
                          const std::set<Label>& locked) {
    std::vector<std::int64_t> atRisk = old.bricksUnsharedWith(proposed);
    std::erase_if(atRisk, [&](std::int64_t number) { return !holdsAny(labels.brick(number), locked); });
    rewriteBricks(proposed, atRisk, [&](const Box& box, std::span<Label> voxels) {
        const std::vector<Label> before = old.read(box), under = labels.read(box);
        for (std::size_t i = 0; i < voxels.size(); ++i) {
            if (voxels[i] != kNoLabel && locked.contains(under[i])) voxels[i] = before[i];
        }
    });
    return proposed;
}

LabelVolume difference(const LabelLayers& a, const LabelLayers& b) {
    LabelVolume differing(a.size());
    for (int layer = 0; layer < std::max(a.count(), b.count()); ++layer) {
        rewriteBricks(differing, a[layer].bricksUnsharedWith(b[layer]),
                      [&](const Box& box, std::span<Label> voxels) {
                          const std::vector<Label> one = a[layer].read(box), other = b[layer].read(box);
                          for (std::size_t i = 0; i < voxels.size(); ++i)
                              voxels[i] |= one[i] != other[i] ? 1 : 0;
                      });
    }
    return differing;
}

LabelVolume within(LabelVolume volume, const LabelVolume& mask) {
    for (const std::int64_t number : volume.heldBricks()) {
        if (!mask.brick(number)) volume.setBrick(number, nullptr);
    }
    rewriteBricks(volume, volume.heldBricks(), [&](const Box& box, std::span<Label> voxels) {
        std::ranges::transform(voxels, mask.read(box), voxels.begin(),
                               [](Label value, Label kept) { return kept == kNoLabel ? kNoLabel : value; });
    });
    return volume;
}

LabelVolume greater(LabelVolume a, const LabelVolume& b) {
    std::vector<std::int64_t> inBoth;
    for (const std::int64_t number : a.bricksUnsharedWith(b)) {
        if (!b.brick(number)) continue;
        a.brick(number) ? inBoth.push_back(number) : a.setBrick(number, b.brick(number));
    }
    rewriteBricks(a, inBoth, [&](const Box& box, std::span<Label> voxels) {
        std::ranges::transform(voxels, b.read(box), voxels.begin(),
                               [](Label p, Label q) { return std::max(p, q); });
    });
    return a;
}

LabelVolume strokesSeenBy(const std::set<Label>& own, LabelVolume scribbles, const LabelVolume& labels) {
    rewriteBricks(scribbles, scribbles.heldBricks(), [&](const Box& box, std::span<Label> strokes) {
        std::ranges::transform(strokes, labels.read(box), strokes.begin(), [&](Label stroke, Label under) {
            if (stroke == kNoLabel || stroke == under || own.contains(stroke)) return stroke;
            return under == kNoLabel || own.contains(under) ? kBackgroundStroke : kNoLabel;
        });
    });
    return scribbles;
}

Claims joined(Claims a, const Claims& b, const LabelVolume& before, const LabelVolume& scribbles) {
    std::vector<std::int64_t> atStake;
    std::ranges::set_union(b.labels.bricksUnsharedWith(before), scribbles.heldBricks(),
                           std::back_inserter(atStake));
    rewriteBricks(a.labels, atStake, [&](const Box& box, std::span<Label> ours) {
        const std::vector<Label> theirs = b.labels.read(box), was = before.read(box),
                                 strokes = scribbles.read(box);
        const std::vector<Label> ourUncertainty = a.uncertainty.read(box),
                                 theirUncertainty = b.uncertainty.read(box);
        for (std::size_t i = 0; i < ours.size(); ++i) {
            const bool stronger =
                theirs[i] != kNoLabel && (ours[i] == kNoLabel || theirUncertainty[i] < ourUncertainty[i]);
            if (strokes[i] != kNoLabel ? theirs[i] == labelOfStroke(strokes[i])
                                       : theirs[i] != was[i] && (ours[i] == was[i] || stronger))
                ours[i] = theirs[i];
        }
    });
    a.uncertainty = greater(std::move(a.uncertainty), b.uncertainty);
    return a;
}

Box unsharedBox(const LabelVolume& a, const LabelVolume& b) {
    Box box;
    for (const std::int64_t number : a.bricksUnsharedWith(b)) box = box.united(a.brickBox(number));
    return box;
}

Box unsharedBox(const LabelLayers& a, const LabelLayers& b) {
    Box box;
    for (int layer = 0; layer < std::max(a.count(), b.count()); ++layer)
        box = box.united(unsharedBox(a[layer], b[layer]));
    return box;
}

std::int64_t unsharedBytes(const LabelLayers& layers, const LabelLayers& other) {
    std::int64_t bytes = 0;
    for (int layer = 0; layer < layers.count(); ++layer) bytes += unsharedBytes(layers[layer], other[layer]);
    return bytes;
}

std::int64_t unsharedBytes(const LabelVolume& volume, const LabelVolume& other) {
    std::int64_t bytes = volume.tableBytes();
    for (const std::int64_t number : volume.heldBricks()) {
        const BrickPtr& brick = volume.brick(number);
        if (brick == other.brick(number)) continue;
        bytes += std::int64_t{sizeof(Brick)} + std::ssize(brick->census) * kCensusEntryBytes;
    }
    return bytes;
}

}  // namespace limn
