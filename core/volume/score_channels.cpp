#include "core/volume/score_channels.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <optional>

namespace limn {
namespace {

/// Tells from some of the voxels whether a channel stands for the background.
class ChannelSurvey {
public:
    enum class First : std::uint8_t { Background, Unclear, Structure };

    explicit ChannelSurvey(std::int64_t voxels)
        : stride_((voxels >> 18) | 1), samples_(voxels / stride_ + 1) {}

    void add(int channel, std::int64_t firstVoxel, std::span<const float> slice) {
        for (std::int64_t i = (stride_ - firstVoxel % stride_) % stride_; i < std::ssize(slice);
             i += stride_) {
            Sample& sample = samples_[(firstVoxel + i) / stride_];
            if (std::isnan(slice[i])) continue;
            sample = {true, sample.sum + slice[i], std::max(sample.most, slice[i])};
            least_ = std::min(least_, slice[i]);
            greatest_ = std::max(greatest_, slice[i]);
            if (slice[i] > 0) leastAboveZero_ = std::min(leastAboveZero_, slice[i]);
        }
        if (channel == 0)
            firstIsEverHigh_ =
                firstIsEverHigh_ || std::ranges::any_of(slice, [](float score) { return score > 1; });
    }

    /// The score that stands for certainty, as 255 does in bytes; nothing for logits.
    std::optional<float> fullScale(bool areProbabilities) const {
        if (areProbabilities) return 1.0F;
        return least_ >= 0 && (greatest_ == 100 || greatest_ == 255) ? std::optional(greatest_)
                                                                     : std::nullopt;
    }

    First conclusion(std::optional<float> full) const {
        const auto count = [&](const auto& holds) {
            return std::ranges::count_if(samples_,
                                         [&](const Sample& sample) { return sample.seen && holds(sample); });
        };
        const auto seen = count([](const Sample&) { return true; });
        if (!full) {
            if (count([](const Sample& sample) { return sample.most < -1; }) * 2 <= seen)
                return First::Background;
            return firstIsEverHigh_ ? First::Structure : First::Unclear;
        }
        if (count([&](const Sample& sample) {
                return sample.most < 0.5F * *full && sample.sum < 0.9F * *full;
            }) * 10 <=
            seen)
            return First::Background;
        // A softmax, with zeros round the part that the model saw.
        const bool padded =
            leastAboveZero_ < *full && count([&](const Sample& sample) {
                                           return sample.sum != 0 && std::abs(sample.sum / *full - 1) > 0.05F;
                                       }) == 0;
        return padded ? First::Unclear : First::Structure;
    }

private:
    struct Sample {
        bool seen = false;
        float sum = 0, most = -std::numeric_limits<float>::infinity();
    };

    std::int64_t stride_;
    std::vector<Sample> samples_;
    float least_ = 0, greatest_ = 0, leastAboveZero_ = std::numeric_limits<float>::infinity();
    bool firstIsEverHigh_ = false;
};

void requireClasses(const ScoreChannels& channels, int classes) {
    if (classes <= ClassScores::kMaxClasses) return;
    const std::string cause =
        std::format("has {} classes, and Limn takes {}", classes, ClassScores::kMaxClasses);
    if (channels.file.empty()) throw InputError("The prediction " + cause, "Give it as a label map");
    throw InputError(channels.file, "It " + cause, "Save the prediction as a label map");
}

void readClamped(const ScoreChannels& channels, const ScoreChannels::Sink& sink) {
    channels.read([&](int channel, std::int64_t firstVoxel, std::span<float> scores) {
        for (float& score : scores) {
            if (score > -kOvershoot && score < 1 + kOvershoot) score = std::clamp(score, 0.0F, 1.0F);
        }
        sink(channel, firstVoxel, scores);
    });
}

/// Channel n is class n, and `full` is the score that stands for certainty.
ClassScores readClasses(const ScoreChannels& channels, float full, ChannelSurvey& survey) {
    ClassScores scores(channels.size, std::max(channels.count, 2));
    readClamped(channels, [&](int channel, std::int64_t firstVoxel, std::span<float> slice) {
        survey.add(channel, firstVoxel, slice);
        for (float& score : slice) score /= full;
        if (channels.count > 1 && channels.partial)
            std::ranges::replace_if(
                slice, [](float score) { return std::isnan(score); }, channel == 0 ? 1.0F : 0.0F);
        scores.add(channels.count == 1 ? 1 : channel, firstVoxel, slice);
        if (channels.count > 1) return;
        for (float& score : slice) score = std::isnan(score) ? 1 : 1 - score;
        scores.add(0, firstVoxel, slice);
    });
    return scores;
}

/// Each channel's logit competes with a background of 0.
ClassScores readStructures(const ScoreChannels& channels, std::optional<float> full) {
    ClassScores scores(channels.size, channels.count + 1);
    readClamped(channels, [&](int channel, std::int64_t firstVoxel, std::span<float> slice) {
        for (float& score : slice) {
            if (full)
                score = std::clamp(std::log(std::max(score, 0.0F) / std::max(*full - score, 0.0F)), -12.0F,
                                   12.0F);
        }
        scores.add(channel + 1, firstVoxel, slice);
        if (channel > 0) return;
        std::ranges::fill(slice, 0.0F);
        scores.add(0, firstVoxel, slice);
    });
    return scores;
}

}  // namespace

ClassScores scoresOf(const ScoreChannels& channels, Warnings& warnings) {
    requireClasses(channels, channels.count);
    ChannelSurvey survey(channels.size.count());
    std::optional<ClassScores> scores = readClasses(channels, 1, survey);
    const std::optional<float> full = survey.fullScale(scores->areProbabilities());
    const ChannelSurvey::First first =
        channels.count == 1 ? ChannelSurvey::First::Background : survey.conclusion(full);
    if (first == ChannelSurvey::First::Unclear) {
        warnings.emplace_back(
            "Much of the volume belongs to no channel. The first was taken for the background; if it is a "
            "structure, put a channel for the background before it.");
    }
    const bool hasBackground = first != ChannelSurvey::First::Structure;
    if (hasBackground && full.value_or(1) == 1) return std::move(*scores);
    scores.reset();
    if (hasBackground) return readClasses(channels, *full, survey);
    requireClasses(channels, channels.count + 1);
    warnings.push_back(
        std::format("No channel stands for the background, so they were read as labels 1 to {}. Where "
                    "several claim a voxel, the surest has it.",
                    channels.count));
    return readStructures(channels, full);
}

}  // namespace limn
