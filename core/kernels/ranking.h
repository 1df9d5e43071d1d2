#pragma once

#include "core/kernels/crf.h"
#include "core/kernels/features.h"
#include "core/volume/brick.h"

// The steps on either side of the CRF. Before it, each voxel's present label holds a score of 0, and other
// labels are ranked against it by their logits; the best two go on. After it, the winners leave as bricks.

namespace limn {

/// The two best labels so far of each voxel of a tile: `first` has the score `best`.
struct BestTwo {
    Box tile;
    DeviceSpan<LabelPair> pairs;
    DeviceSpan<std::int16_t> best, runnerUp;
};

/// Writes the non-zero voxels of some bricks into a tile.
struct StampBricks {
    static constexpr int kMostBricks = 32;
    /// A background stroke.
    static constexpr LocalLabel kBackground = 0xFFFF;
    static constexpr std::int64_t kEdge = Brick::kEdge;

    Box tile;
    int bricks = 0;
    Index3 origins[kMostBricks] = {};
    DeviceSpan<const LocalLabel> voxels;
    /// Takes labels, if it is not empty. Otherwise the bricks hold strokes, which fix `pairs`.
    DeviceSpan<LocalLabel> labels;
    DeviceSpan<LabelPair> pairs;

    LIMN_SHARED Size3 extent() const { return {kEdge, kEdge, kEdge * bricks}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        const LocalLabel value = voxels[extent().offsetOf(at)];
        if (value == 0) return;
        const Index3 place = origins[at.z / kEdge] + Index3{at.x, at.y, at.z % kEdge};
        if (!tile.contains(place)) return;
        if (labels.empty()) {
            const LocalLabel fixed = value == kBackground ? 0 : value;
            pairs[tile.offsetOf(place)] = {fixed, fixed};
        } else {
            labels[tile.offsetOf(place)] = value;
        }
    }
};

/// Each voxel starts with its present label, unopposed.
struct StartRanking {
    DeviceSpan<const LocalLabel> present;
    BestTwo bestTwo;

    LIMN_SHARED std::int64_t count() const { return bestTwo.tile.count(); }

    LIMN_SHARED void operator()(std::int64_t voxel) const {
        bestTwo.pairs[voxel] = {present[voxel], present[voxel]};
        bestTwo.best[voxel] = 0;
        bestTwo.runnerUp[voxel] = -kCertain;
    }
};

/// One label enters the ranking, with logits from the network's cells.
struct RankLabel {
    LocalLabel label = 0;
    /// The voxels that the cells cover, and those of them to visit.
    Box box, part;
    int edge = 0;
    /// Scaled logits. The label has a say only in cells whose lowest bit is set.
    DeviceSpan<const std::int16_t> cells;
    /// The present labels that it may replace.
    DeviceSpan<const LocalLabel> takesFrom;
    Contrast contrast;
    /// By contrast bin: what a voxel's own intensity adds to the logit.
    DeviceSpan<const float> intensityLogits;
    DeviceSpan<const float> intensity;
    DeviceSpan<const LocalLabel> present;
    BestTwo bestTwo;

    LIMN_SHARED Size3 extent() const { return part.size(); }

    LIMN_SHARED Between between(const Index3& place, int axis) const {
        const auto length = static_cast<float>(static_cast<int>(box.high[axis] - box.low[axis]));
        return Between::of(place[axis] - box.low[axis], static_cast<float>(edge) / length, edge);
    }

    LIMN_SHARED void operator()(const Index3& at) const {
        const Index3 place = part.low + at;
        const Size3 grid{edge, edge, edge};
        const Between x = between(place, 0), y = between(place, 1), z = between(place, 2);
        if ((cells[grid.offsetOf({x.nearest(), y.nearest(), z.nearest()})] & 1) == 0) return;
        offer(bestTwo.tile.offsetOf(place), interpolate(cells, grid, x, y, z));
    }

    /// Enters a voxel whose cell has a say, given the logit there.
    LIMN_SHARED void offer(std::int64_t voxel, float logit) const {
        bool allowed = false;
        for (std::int64_t i = 0; i < takesFrom.size; ++i) allowed = allowed || takesFrom[i] == present[voxel];
        if (!allowed) return;
        if (logit < kPlainLogit && logit > -kPlainLogit) {
            logit += kLogitScale * intensityLogits[contrast.binOf(intensity[voxel])];
        }
        enter(voxel, toFixed(logit));
    }

private:
    /// Beyond this, intensity cannot change the outcome.
    static constexpr float kPlainLogit = 6 * kLogitScale;

    LIMN_SHARED void enter(std::int64_t voxel, std::int16_t score) const {
        LabelPair& pair = bestTwo.pairs[voxel];
        std::int16_t& best = bestTwo.best[voxel];
        std::int16_t& runnerUp = bestTwo.runnerUp[voxel];
        if (score > best) {
            if (label != pair.first) {
                runnerUp = best;
                pair = {label, pair.first};
            }
            best = score;
        } else if (score > runnerUp && label != pair.first) {
            runnerUp = score;
            pair.second = label;
        }
    }
};

/// Turns the best two into the CRF's starting point: ordered pairs, margins, and the first leans, which
/// replace both scores.
struct FinishRanking {
    BestTwo bestTwo;
    DeviceSpan<std::int16_t> margins;

    LIMN_SHARED std::int64_t count() const { return bestTwo.tile.count(); }

    LIMN_SHARED void operator()(std::int64_t voxel) const {
        const LocalLabel first = bestTwo.pairs[voxel].first, second = bestTwo.pairs[voxel].second;
        const int lead = clamped(bestTwo.best[voxel] - bestTwo.runnerUp[voxel], 0, int{kCertain});
        const int margin = first == second ? kCertain : (first > second ? lead : -lead);
        const std::int16_t open = leanOf(static_cast<float>(margin) * (1 / kLogitScale));
        bestTwo.pairs[voxel].first = first < second ? first : second;
        bestTwo.pairs[voxel].second = first < second ? second : first;
        margins[voxel] = static_cast<std::int16_t>(margin);
        bestTwo.best[voxel] = bestTwo.runnerUp[voxel] = first == second ? kCertain : open;
    }
};

/// Writes each voxel's winner, and the uncertainty about it, brick after brick.
struct Decide {
    static constexpr std::int64_t kEdge = Brick::kEdge;
    static constexpr std::int64_t kBrickVoxels = kEdge * kEdge * kEdge;
    /// Less uncertainty than this, out of 255, is written as none, which keeps most of its bricks empty.
    static constexpr int kLeastUncertainty = 16;

    Box tile;
    /// The voxels to decide, and the first voxel and number of the bricks that hold them.
    Box core;
    Index3 origin;
    Size3 bricks;
    DeviceSpan<const LabelPair> pairs;
    DeviceSpan<const std::int16_t> leans;
    /// For each brick, its labels and then its uncertainty. Voxels outside the core are not written.
    DeviceSpan<LocalLabel> out;

    LIMN_SHARED Size3 extent() const { return core.size(); }

    LIMN_SHARED void operator()(const Index3& at) const { write(core.low + at, 1); }

    LIMN_SHARED void row(std::int64_t y, std::int64_t z) const {
        for (Index3 place = core.low + Index3{0, y, z}; place.x < core.high.x;) {
            const std::int64_t count =
                clamped<std::int64_t>(core.high.x - place.x, 0, kEdge - place.x % kEdge);
            write(place, count);
            place.x += count;
        }
    }

private:
    /// Some voxels along x, all of one brick.
    LIMN_SHARED void write(const Index3& first, std::int64_t count) const {
        const Index3 local = first - origin;
        constexpr int kShift = std::countr_zero(static_cast<unsigned>(kEdge));
        const std::int64_t brick = bricks.offsetOf({local.x >> kShift, local.y >> kShift, local.z >> kShift});
        const Index3 within{local.x & (kEdge - 1), local.y & (kEdge - 1), local.z & (kEdge - 1)};
        LocalLabel* target = out.range(2 * kBrickVoxels * brick + Size3{kEdge, kEdge, kEdge}.offsetOf(within),
                                       kBrickVoxels + count);
        const LabelPair* pair = pairs.range(tile.offsetOf(first), count);
        const std::int16_t* lean = leans.range(tile.offsetOf(first), count);
        for (std::int64_t x = 0; x < count; ++x) {
            const int towardsSecond = lean[x],
                      uncertainty = (kCertain - (towardsSecond < 0 ? -towardsSecond : towardsSecond)) >> 7;
            const LocalLabel lower = pair[x].first, higher = pair[x].second;
            target[x] = towardsSecond > 0 ? higher : lower;
            target[x + kBrickVoxels] =
                static_cast<LocalLabel>(uncertainty < kLeastUncertainty ? 0 : uncertainty);
        }
    }
};

}  // namespace limn
