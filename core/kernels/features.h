#pragma once

#include <array>
#include <cstring>

#include "core/kernels/arithmetic.h"
#include "core/kernels/convolve.h"

// The two ends of the stroke network: from cells to features, and from its last layer to logits.

namespace limn {

/// Intensities as the marked structure sees them, free of the image's unit.
struct Contrast {
    static constexpr int kBins = 128;

    float median = 0;
    /// 1 / (2 x the structure's spread).
    float scale = 1;

    LIMN_SHARED float of(float intensity) const { return sharedAsinh((intensity - median) * scale); }
    /// The bins of the intensity histograms cover contrasts from -4 to 4.
    LIMN_SHARED int binOf(float intensity) const {
        return static_cast<int>(
            clamped((of(intensity) + 4) * ((kBins - 1) / 8.0F) + 0.5F, 0.0F, kBins - 1.0F));
    }
};

/// How the marked structure's intensities differ from the rest's.
struct IntensityModel {
    Contrast contrast;
    float linearScale = 1;
    std::array<float, Contrast::kBins> logLikelihoodRatio{};
};

/// The most cells along a side of the network's grid.
inline constexpr int kLargestEdge = 128;

LIMN_SHARED float smoothed(float before, float here, float after) {
    return 0.21F * (before + after) + 0.58F * here;
}

/// A cell's value after a light blur along z and y.
LIMN_SHARED float smoothedAcross(const DeviceSpan<const float>& values, const Size3& size, const Index3& at) {
    const Index3 before = clampedTo(size, at - Index3{0, 1, 1}),
                 after = clampedTo(size, at + Index3{0, 1, 1});
    const auto alongZ = [&](std::int64_t y) {
        return smoothed(values[size.offsetOf({at.x, y, before.z})], values[size.offsetOf({at.x, y, at.z})],
                        values[size.offsetOf({at.x, y, after.z})]);
    };
    return smoothed(alongZ(before.y), alongZ(at.y), alongZ(after.y));
}

/// The same, and along x too.
LIMN_SHARED float smoothedAt(const DeviceSpan<const float>& values, const Size3& size, const Index3& at) {
    return smoothed(smoothedAcross(values, size, clampedTo(size, at - Index3{1, 0, 0})),
                    smoothedAcross(values, size, at),
                    smoothedAcross(values, size, clampedTo(size, at + Index3{1, 0, 0})));
}

/// Picks the cells that stand for a scene in its statistics.
struct PickSamples {
    int edge = 0;
    /// This many come first, and are smoothed.
    std::int64_t smoothedCount = 0;
    DeviceSpan<const float> image;
    DeviceSpan<const std::int32_t> cells;
    DeviceSpan<float> samples;

    LIMN_SHARED std::int64_t count() const { return cells.size; }

    LIMN_SHARED void operator()(std::int64_t item) const {
        const int cell = cells[item];
        const Index3 at{cell % edge, cell / edge % edge, cell / edge / edge};
        samples[item] = item < smoothedCount ? smoothedAt(image, {edge, edge, edge}, at) : image[cell];
    }
};

/// Three small cubes: the shares of inside and of outside marks in each block of cells, and the contrast at
/// the inside ones. BlurFields makes the features' wide fields of them.
struct PoolMarks {
    static constexpr int kPooling = 4, kFields = 3;

    int edge = 0;
    Contrast contrast;
    DeviceSpan<const float> image;
    /// 1 inside, -1 outside, 0 unmarked.
    DeviceSpan<const std::int8_t> marks;
    DeviceSpan<float> fields;

    LIMN_SHARED Size3 extent() const { return {edge / kPooling, edge / kPooling, edge / kPooling}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        float inside = 0, outside = 0, level = 0;
        for (int row = 0; row < kPooling * kPooling; ++row) {
            const std::int64_t first = Size3{edge, edge, edge}.offsetOf(
                {at.x * kPooling, at.y * kPooling + row % kPooling, at.z * kPooling + row / kPooling});
            const std::int8_t* held = marks.range(first, kPooling);
            if ((held[0] | held[1] | held[2] | held[3]) == 0) continue;
            for (int x = 0; x < kPooling; ++x) {
                if (held[x] < 0) ++outside;
                if (held[x] <= 0) continue;
                ++inside;
                level += contrast.of(image[first + x]);
            }
        }
        constexpr float kShare = 1.0F / (kPooling * kPooling * kPooling);
        const std::int64_t block = extent().offsetOf(at), blocks = extent().count();
        fields[block] = kShare * inside;
        fields[blocks + block] = kShare * outside;
        fields[2 * blocks + block] = kShare * level;
    }
};

/// Blurs PoolMarks' cubes along z, and turns them so that x becomes z. Three of these blur every axis.
struct BlurFields {
    int edge = 0;
    /// [to][from]
    DeviceSpan<const float> shares;
    DeviceSpan<const float> input;
    DeviceSpan<float> output;

    LIMN_SHARED Size3 extent() const { return {edge, edge, std::int64_t{PoolMarks::kFields} * edge}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        const int z = static_cast<int>(at.z) % edge;
        const std::int64_t cube = at.z - z;
        float sum = 0;
        for (int from = 0; from < edge; ++from)
            sum += shares[z * edge + from] * input[extent().offsetOf({at.x, at.y, cube + from})];
        output[extent().offsetOf({at.y, z, cube + at.x})] = sum;
    }
};

/// The network's input. resources/network defines the same features for training.
struct Features {
    static constexpr int kChannels = 8;
    /// A belief runs from minus this to this.
    static constexpr float kFullBelief = 127;

    int edge = 0;
    Contrast contrast;
    float linearScale = 1;
    bool beliefIsPrior = false;
    /// From each feature to the first layer's steps.
    std::array<float, kChannels> toSteps{};
    DeviceSpan<const float> image;
    DeviceSpan<const std::int8_t> marks;
    /// Labels being repaired, or an earlier pass's guess; 0 where there is neither.
    DeviceSpan<const std::int8_t> belief;
    /// By contrast bin.
    DeviceSpan<const float> logLikelihoodRatio;
    DeviceSpan<const float> wideFields;
    DeviceSpan<Word> features;

    LIMN_SHARED Size3 extent() const { return {edge, edge, edge}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        float wide[PoolMarks::kFields];
        for (int i = 0; i < PoolMarks::kFields; ++i)
            wide[i] = interpolate(wideField(i), wideSize(), block(at.x), block(at.y), block(at.z));
        const std::int64_t cell = extent().offsetOf(at);
        const float ratio = logLikelihoodRatio[contrast.binOf(smoothedAt(image, extent(), at))];
        const Words words = wordsOf(image[cell], ratio, marks[cell], belief[cell], wide[0], wide[1], wide[2]);
        features[placeOf(at, 0)] = words.first;
        features[placeOf(at, 1)] = words.second;
    }

    /// The same for a row, in loops that the compiler can vectorise.
    LIMN_SHARED void row(std::int64_t y, std::int64_t z) const {
        constexpr int kPooling = PoolMarks::kPooling;
        float wide[PoolMarks::kFields][kLargestEdge], line[kLargestEdge + 2], ratios[kLargestEdge];
        const int blocks = edge / kPooling;
        for (int i = 0; i < PoolMarks::kFields; ++i) {
            for (int x = 0; x < blocks; ++x)
                line[x + 1] = interpolateAcross(wideField(i), wideSize(), x, block(y), block(z));
            line[0] = line[1];
            line[blocks + 1] = line[blocks];
            for (int x = 0; x < blocks; ++x) {
                for (int part = 0; part < kPooling; ++part) {
                    const int low = x + part / 2;
                    const float share = (static_cast<float>((part + 2) % kPooling) + 0.5F) / kPooling;
                    wide[i][kPooling * x + part] =
                        Between{.towardsHigh = share}.mix(line[low], line[low + 1]);
                }
            }
        }
        const std::int64_t first = extent().offsetOf({0, y, z});
        const Index3 before = clampedTo(extent(), {0, y - 1, z - 1}),
                     after = clampedTo(extent(), {0, y + 1, z + 1});
        const float* rows[3][3];
        for (int j = 0; j < 3; ++j) {
            const std::int64_t along = j == 0 ? before.y : (j == 1 ? y : after.y);
            rows[j][0] = image.range(extent().offsetOf({0, along, before.z}), edge);
            rows[j][1] = image.range(extent().offsetOf({0, along, z}), edge);
            rows[j][2] = image.range(extent().offsetOf({0, along, after.z}), edge);
        }
        for (int x = 0; x < edge; ++x) {
            const auto alongZ = [&](int j) { return smoothed(rows[j][0][x], rows[j][1][x], rows[j][2][x]); };
            line[x + 1] = smoothed(alongZ(0), alongZ(1), alongZ(2));
        }
        line[0] = line[1];
        line[edge + 1] = line[edge];
        int bins[kLargestEdge];
        for (int x = 0; x < edge; ++x) bins[x] = contrast.binOf(smoothed(line[x], line[x + 1], line[x + 2]));
        for (int x = 0; x < edge; ++x) ratios[x] = logLikelihoodRatio[bins[x]];

        const std::int8_t *marked = marks.range(first, edge), *believed = belief.range(first, edge);
        Word out[2][kLargestEdge];
        for (int x = 0; x < edge; ++x) {
            const Words words =
                wordsOf(rows[1][1][x], ratios[x], marked[x], believed[x], wide[0][x], wide[1][x], wide[2][x]);
            out[0][x] = words.first;
            out[1][x] = words.second;
        }
        std::memcpy(features.range(placeOf({0, y, z}, 0), edge), out[0], edge * sizeof(Word));
        std::memcpy(features.range(placeOf({0, y, z}, 1), edge), out[1], edge * sizeof(Word));
    }

private:
    struct Words {
        Word first, second;
    };

    LIMN_SHARED Size3 wideSize() const { return PoolMarks{.edge = edge}.extent(); }
    LIMN_SHARED DeviceSpan<const float> wideField(int number) const {
        return wideFields.part(number * wideSize().count(), wideSize().count());
    }
    LIMN_SHARED Between block(std::int64_t cell) const {
        return Between::of(cell, 1.0F / PoolMarks::kPooling, wideSize().x);
    }
    LIMN_SHARED std::int64_t placeOf(const Index3& at, int word) const {
        const TensorShape shape{edge, kChannels};
        return word * shape.cubeWords() +
               shape.cellAt(static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z));
    }

    LIMN_SHARED Words wordsOf(float value, float ratio, float mark, float believed, float inside,
                              float outside, float marked) const {
        const auto byte = [&](int channel, float feature) {
            return activationOf(feature * toSteps[channel], kSignedZero) << (channel % 4 * 8);
        };
        const float nearInside = inside + 1e-4F, nearOutside = outside + 1e-4F, level = contrast.of(value);
        const float prior = beliefIsPrior ? 1 / kFullBelief : 0;
        return {byte(0, 0.7F * level) |
                    byte(1, clamped((value - contrast.median) * linearScale, -4.0F, 4.0F)) |
                    byte(2, ratio * (1.0F / 3)) | byte(3, 2 * mark),
                byte(4, (nearInside - nearOutside) / (nearInside + nearOutside)) |
                    byte(5, clamped(level - marked / nearInside, -1.5F, 1.5F)) | byte(6, believed * prior) |
                    byte(7, believed * (1 / kFullBelief - prior))};
    }
};

/// Adds `share` of one view's logits to `logits`.
struct Logits {
    static constexpr int kChannels = 8;

    int edge = 0;
    float share = 1;
    std::array<float, kChannels> weights{};
    /// The last layer's.
    DeviceSpan<const Word> sums;
    DeviceSpan<float> logits;

    LIMN_SHARED Size3 extent() const { return {edge, edge, edge}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        const TensorShape shape{edge, kChannels};
        const std::int64_t cell = shape.cellAt(0, static_cast<int>(at.y), static_cast<int>(at.z)) + at.x;
        float sum = -2;
        for (int c = 0; c < kChannels; ++c) {
            const float value = unpackedSum(sums[c / 2 * shape.cubeWords() + cell], c % 2),
                        leaked = 0.2F * value;
            sum += weights[c] * (value > leaked ? value : leaked);
        }
        logits[extent().offsetOf(at)] += share * clamped(sum, -100.0F, 100.0F);
    }
};

}  // namespace limn
