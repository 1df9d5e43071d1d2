#include <algorithm>
#include <array>

#include "core/base/checked.h"
#include "core/base/parallel.h"
#include "core/compute/cpu_schedules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu_crf.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Updates a block one label pair at a time: with the neighbours' votes on that pair laid out in an array,
/// the work is that of a two-class CRF. Most blocks hold one pair, or no unsettled voxel at all.
class BlockUpdate {
public:
    static constexpr Size3 kSize{16, 16, 8};

    BlockUpdate(const CrfStep& step, const Index3& low)
        : step_(step),
          box_(Box{low, low + Index3{kSize.x, kSize.y, kSize.z}}.intersected(Box::of(step.size))) {}

    void run() {
        for (std::uint64_t next = firstPairFrom(0); next != kNone; next = firstPairFrom(next + 1)) {
            const LabelPair pair = LabelPair::ofKey(static_cast<std::uint32_t>(next));
            gather(pair);
            for (std::int64_t z = busy_.low.z; z < busy_.high.z; ++z) {
                for (std::int64_t y = busy_.low.y; y < busy_.high.y; ++y) updateRow({box_.low.x, y, z}, pair);
            }
        }
    }

private:
    static constexpr std::int64_t kRadius = CrfModel::kRadius;
    static constexpr Size3 kPadded{kSize.x + 2 * kRadius, kSize.y + 2 * kRadius, kSize.z + 2 * kRadius};
    static constexpr std::uint64_t kNone = std::uint64_t{1} << 32;

    /// One bit for each unsettled voxel of a row.
    std::uint32_t unsettledIn(std::int64_t start) const {
        const std::int64_t length = box_.high.x - box_.low.x;
        const std::int16_t* margins = step_.margins.range(start, length);
        const hn::CappedTag<std::int16_t, kSize.x> tag;
        const auto limit = hn::Set(tag, step_.model.settledMargin);
        std::uint64_t bits = 0;
        for (std::int64_t x = 0; x < length; x += static_cast<std::int64_t>(hn::Lanes(tag))) {
            const auto sizes = hn::Abs(hn::LoadNOr(limit, tag, margins + x, length - x));
            bits |= hn::BitsFromMask(tag, hn::Lt(sizes, limit)) << x;
        }
        return static_cast<std::uint32_t>(bits);
    }

    /// The least key from `least` on among the unsettled voxels. Sets busy_ to the rows that have any.
    std::uint64_t firstPairFrom(std::uint64_t least) {
        std::uint64_t found = kNone;
        busy_ = {};
        for (std::int64_t z = box_.low.z; z < box_.high.z; ++z) {
            for (std::int64_t y = box_.low.y; y < box_.high.y; ++y) {
                const std::int64_t start = step_.size.offsetOf({box_.low.x, y, z});
                std::uint32_t bits = unsettledIn(start);
                if (bits != 0) busy_ = busy_.united(Box::ofVoxel({box_.low.x, y, z}));
                for (; bits != 0; bits &= bits - 1) {
                    const std::uint64_t key = step_.pairs[start + std::countr_zero(bits)].key();
                    if (key >= least) found = std::min(found, key);
                }
            }
        }
        return found;
    }

    void gather(const LabelPair& pair) {
        const float scale = step_.edgeScale(pair);
        for (std::int64_t z = busy_.low.z - kRadius; z < busy_.high.z + kRadius; ++z) {
            for (std::int64_t y = busy_.low.y - kRadius; y < busy_.high.y + kRadius; ++y) {
                const std::int64_t row = step_.size.offsetOf(clampedTo(step_.size, {0, y, z}));
                const std::int64_t slot =
                    kPadded.offsetOf({0, y - box_.low.y + kRadius, z - box_.low.z + kRadius});
                for (std::int64_t x = 0; x < kPadded.x; ++x) {
                    const std::int64_t voxel =
                        row + clamped<std::int64_t>(box_.low.x + x - kRadius, 0, step_.size.x - 1);
                    levels_[slot + x] = step_.level(voxel, scale);
                    votes_[slot + x] = step_.vote(voxel, pair);
                }
            }
        }
    }

    void updateRow(const Index3& row, const LabelPair& pair) {
        const std::int64_t start = step_.size.offsetOf(row);
        std::uint32_t bits = unsettledIn(start);
        if (bits == 0) return;

        const hn::CappedTag<float, kSize.x> tag;
        std::array<float, kSize.x> bilateral, affinity, gaussian;
        for (std::int64_t x = 0; x < kSize.x; x += static_cast<std::int64_t>(hn::Lanes(tag))) {
            const Index3 corner = row - box_.low + Index3{x, 0, 0};
            const auto own =
                hn::LoadU(tag, &levels_[kPadded.offsetOf(corner + Index3{kRadius, kRadius, kRadius})]);
            auto bilateralSum = hn::Zero(tag), affinitySum = hn::Zero(tag), gaussianSum = hn::Zero(tag);
            for (int k = 0; k < CrfModel::kWidth; ++k) {
                for (int j = 0; j < CrfModel::kWidth; ++j) {
                    const float* spatials = step_.model.spatial[k][j];
                    if (spatials[kRadius] == 0 && (k != kRadius || j != kRadius))
                        continue;  // across thick slices
                    const std::int64_t slot = kPadded.offsetOf(corner + Index3{0, j, k});
                    HWY_UNROLL(5) for (int i = 0; i < CrfModel::kWidth; ++i) {  // as Messages::add
                        const auto spatial = hn::Set(tag, spatials[i]),
                                   vote = hn::LoadU(tag, &votes_[slot + i]);
                        const auto difference = hn::Sub(hn::LoadU(tag, &levels_[slot + i]), own);
                        const auto likeness =
                            hn::ZeroIfNegative(hn::NegMulAdd(difference, difference, hn::Set(tag, 1)));
                        const auto weight = hn::Mul(hn::Mul(likeness, spatial), likeness);
                        bilateralSum = hn::MulAdd(weight, vote, bilateralSum);
                        affinitySum = hn::Add(affinitySum, weight);
                        gaussianSum = hn::MulAdd(spatial, vote, gaussianSum);
                    }
                }
            }
            hn::StoreU(bilateralSum, tag, &bilateral[x]);
            hn::StoreU(affinitySum, tag, &affinity[x]);
            hn::StoreU(gaussianSum, tag, &gaussian[x]);
        }
        for (; bits != 0; bits &= bits - 1) {
            const int x = std::countr_zero(bits);
            if (step_.pairs[start + x].key() != pair.key()) continue;
            step_.nextLeans[start + x] =
                Messages{bilateral[x], affinity[x], gaussian[x]}.lean(step_.model, step_.margins[start + x]);
        }
    }

    const CrfStep& step_;
    Box box_;
    Box busy_;
    std::array<float, kPadded.count()> levels_, votes_;
};

void updateField(const CrfStep& step) {
    if constexpr (HWY_NATIVE_FMA == 0) return runInLoops(step);  // which is slow, but rounds as the others do
    constexpr Size3 kSize = BlockUpdate::kSize;
    const Size3 blocks{divideRoundingUp(step.size.x, kSize.x), divideRoundingUp(step.size.y, kSize.y),
                       divideRoundingUp(step.size.z, kSize.z)};
    parallelFor(blocks.count(), 8, [&](std::int64_t begin, std::int64_t end) HWY_ATTR {
        for (std::int64_t block = begin; block < end; ++block) {
            const Index3 place = blocks.indexAt(block);
            BlockUpdate(step, {place.x * kSize.x, place.y * kSize.y, place.z * kSize.z}).run();
        }
    });
}

}  // namespace limn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limn {

HWY_EXPORT(updateField);

void runVectorised(const CrfStep& step) {
    HWY_DYNAMIC_DISPATCH(updateField)(step);
}

}  // namespace limn
#endif
