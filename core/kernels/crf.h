#pragma once

#include "core/kernels/arithmetic.h"

// The mean-field CRF. Each voxel weighs the two labels that its logits rank highest, so memory and time
// do not depend on the number of labels; its neighbours' pairs may be any others.

namespace limn {

/// A label as one ranking numbers it. No ranking has many, so the kernels need only half of an id's bits.
using LocalLabel = std::uint16_t;

/// A voxel's two candidates. They are equal where the voxel is fixed.
struct alignas(4) LabelPair {
    LocalLabel first = 0, second = 0;

    LIMN_SHARED std::uint32_t key() const { return first | static_cast<std::uint32_t>(second) << 16; }
    LIMN_SHARED static LabelPair ofKey(std::uint32_t key) {
        return {static_cast<LocalLabel>(key & 0xFFFFU), static_cast<LocalLabel>(key >> 16)};
    }
};

/// Logits and leans are held as 16-bit numbers with these scales.
inline constexpr float kLogitScale = 256;
inline constexpr float kLeanScale = 32767;
inline constexpr std::int16_t kCertain = 32767;

/// A voxel's lean is Q(second) - Q(first), given the same difference of logits.
LIMN_SHARED std::int16_t leanOf(float margin) {
    return toFixed(kLeanScale * sharedTanh(0.5F * margin));
}

struct CrfModel {
    static constexpr int kRadius = 2;
    static constexpr int kWidth = 2 * kRadius + 1;

    /// The spatial Gaussian, indexed [z][y][x]. It sums to 1, and is 0 at the centre.
    float spatial[kWidth][kWidth][kWidth] = {};
    float bilateralWeight = 0;
    float gaussianWeight = 0;
    /// A voxel with a margin this large cannot change its label, and keeps its first lean.
    std::int16_t settledMargin = 0;
};

/// The messages that one voxel receives. Every back end adds them in memory order.
struct Messages {
    /// Keeps a voxel that resembles none of its neighbours from following the least unlike one.
    static constexpr float kLeastAffinity = 0.05F;

    float bilateral = 0, affinity = 0, gaussian = 0;

    /// `difference` is that of the intensities, in units of the edge that cuts a neighbour off entirely.
    LIMN_SHARED void add(float spatial, float difference, float vote) {
#ifdef __CUDA_ARCH__
        const float likeness = __saturatef(fmaf(-difference, difference, 1));
#else
        const float likeness = clamped(fmaf(-difference, difference, 1), 0.0F, 1.0F);
#endif
        const float weight = likeness * spatial * likeness;
        bilateral = fmaf(weight, vote, bilateral);
        affinity += weight;
        gaussian = fmaf(spatial, vote, gaussian);
    }

    LIMN_SHARED std::int16_t lean(const CrfModel& model, std::int16_t margin) const {
        return leanOf(static_cast<float>(margin) * (1 / kLogitScale) +
                      model.bilateralWeight * bilateral / (affinity + kLeastAffinity) +
                      model.gaussianWeight * gaussian);
    }
};

/// One mean-field iteration over a tile. Beyond the tile's faces, its outermost voxels repeat.
struct CrfStep {
    Size3 size;
    CrfModel model;
    DeviceSpan<const float> intensity;
    /// With first <= second.
    DeviceSpan<const LabelPair> pairs;
    DeviceSpan<const std::int16_t> margins;
    /// By local label: 1 / the step in intensity that separates neighbours. A pair takes the larger.
    DeviceSpan<const float> edgeScales;
    DeviceSpan<const std::int16_t> leans;
    /// Settled voxels are not written.
    DeviceSpan<std::int16_t> nextLeans;

    LIMN_SHARED Size3 extent() const { return size; }

    LIMN_SHARED bool unsettled(std::int64_t voxel) const {
        const std::int16_t margin = margins[voxel];
        return margin < model.settledMargin && margin > -model.settledMargin;
    }
    LIMN_SHARED float edgeScale(const LabelPair& pair) const {
        const float first = edgeScales[pair.first], second = edgeScales[pair.second];
        return first > second ? first : second;
    }
    LIMN_SHARED float level(std::int64_t voxel, float scale) const {
        return clamped(intensity[voxel] * scale, -1e15F, 1e15F);
    }
    /// A voxel's Q(pair.second) - Q(pair.first), whatever its own pair is.
    LIMN_SHARED float vote(std::int64_t voxel, const LabelPair& pair) const {
        const LabelPair own = pairs[voxel];
        const float lean = static_cast<float>(leans[voxel]) * (1 / kLeanScale);
        if (own.key() == pair.key()) return lean;
        const int ofFirst = int{own.first == pair.second} - int{own.first == pair.first};
        const int ofSecond = int{own.second == pair.second} - int{own.second == pair.first};
        return 0.5F *
               (static_cast<float>(ofSecond + ofFirst) + static_cast<float>(ofSecond - ofFirst) * lean);
    }

    LIMN_SHARED void operator()(const Index3& at) const {
        const std::int64_t voxel = size.offsetOf(at);
        if (!unsettled(voxel)) return;
        const LabelPair pair = pairs[voxel];
        const float scale = edgeScale(pair), own = level(voxel, scale);
        constexpr int kRadius = CrfModel::kRadius;
        Messages messages;
        for (int z = 0; z < CrfModel::kWidth; ++z) {
            for (int y = 0; y < CrfModel::kWidth; ++y) {
                for (int x = 0; x < CrfModel::kWidth; ++x) {
                    const Index3 step{x - kRadius, y - kRadius, z - kRadius};
                    const std::int64_t other = size.offsetOf(clampedTo(size, at + step));
                    messages.add(model.spatial[z][y][x], level(other, scale) - own, vote(other, pair));
                }
            }
        }
        nextLeans[voxel] = messages.lean(model, margins[voxel]);
    }
};

}  // namespace limn
