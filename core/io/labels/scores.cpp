#include "core/io/labels/scores.h"

#include <format>
#include <limits>

#include "core/io/labels/label_values.h"

namespace limn {
namespace {

using ScoreSink = std::function<void(int channel, std::int64_t firstVoxel, std::span<float> slice)>;

/// Voxels that the file does not reach get NaN.
void readOnto(VolumeReader& reader, const Geometry& position, const Geometry& grid, const ScoreSink& sink,
              const Progress& progress) {
    const VolumeHeader& header = reader.header();
    std::vector<float> slice(grid.size().x * grid.size().y);
    const auto hand = [&](int channel, std::int64_t z) {
        for (float& score : slice) {
            if (score > -kOvershoot && score < 1 + kOvershoot) score = std::clamp(score, 0.0F, 1.0F);
        }
        sink(channel, z * std::ssize(slice), slice);
    };
    if (grid.matches(position)) {
        const auto take = [&](int channel, std::int64_t z, std::span<const std::byte> stored) {
            toRealValues(stored, header.type, header.rescale, slice);
            hand(channel, z);
        };
        return reader.read(std::nullopt, take, progress);
    }
    for (int channel = 0; channel < header.frames; ++channel) {
        const Image image = readImage(
            reader, channel, progress.part(1.0 * channel / header.frames, (channel + 1.0) / header.frames));
        for (std::int64_t z = 0; z < grid.size().z; ++z) {
            throwIfStopped(progress.stop);
            const Box box{{0, 0, z}, {grid.size().x, grid.size().y, z + 1}};
            forEachVoxel(box, [&](const Index3& at) {
                const std::optional<Index3> nearest = position.voxelAt(grid.centreOf(at));
                slice[box.offsetOf(at)] = nearest ? static_cast<float>(image.valueAt(*nearest)) : NAN;
            });
            hand(channel, z);
        }
    }
}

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

    First verdict(std::optional<float> full) const {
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

void requireClasses(const std::filesystem::path& file, int classes) {
    if (classes <= ClassScores::kMaxClasses) return;
    throw InputError(file,
                     std::format("It has {} classes, and Limn takes {}", classes, ClassScores::kMaxClasses),
                     "Save the prediction as a label map");
}

/// Each channel's logit competes with a background of 0.
ClassScores readStructures(VolumeReader& reader, const Geometry& position, const Geometry& grid,
                           std::optional<float> full, const Progress& progress) {
    ClassScores scores(grid.size(), reader.header().frames + 1);
    const auto add = [&](int channel, std::int64_t firstVoxel, std::span<float> slice) {
        for (float& score : slice) {
            if (full)
                score = std::clamp(std::log(std::max(score, 0.0F) / std::max(*full - score, 0.0F)), -12.0F,
                                   12.0F);
        }
        scores.add(channel + 1, firstVoxel, slice);
        if (channel > 0) return;
        std::ranges::fill(slice, 0.0F);
        scores.add(0, firstVoxel, slice);
    };
    readOnto(reader, position, grid, add, progress);
    return scores;
}

}  // namespace

ClassScores readScores(const std::filesystem::path& file, VolumeReader& reader, const Geometry& position,
                       const Geometry& grid, Warnings& warnings, const Progress& progress) {
    const int channels = reader.header().frames;
    requireClasses(file, channels);
    std::optional<ClassScores> scores(std::in_place, grid.size(), std::max(channels, 2));
    ChannelSurvey survey(grid.size().count());
    const auto add = [&](int channel, std::int64_t firstVoxel, std::span<float> slice) {
        survey.add(channel, firstVoxel, slice);
        if (channels > 1 && !grid.matches(position))
            std::ranges::replace_if(
                slice, [](float score) { return std::isnan(score); }, channel == 0 ? 1.0F : 0.0F);
        scores->add(channels == 1 ? 1 : channel, firstVoxel, slice);
        if (channels > 1) return;
        for (float& score : slice) score = std::isnan(score) ? 1 : 1 - score;
        scores->add(0, firstVoxel, slice);
    };
    readOnto(reader, position, grid, add, progress);

    const std::optional<float> full = survey.fullScale(scores->areProbabilities());
    const ChannelSurvey::First first =
        channels == 1 ? ChannelSurvey::First::Background : survey.verdict(full);
    if (first == ChannelSurvey::First::Unclear) {
        warnings.emplace_back(
            "Much of the volume belongs to no channel. The first was taken for the background; if it is a "
            "structure, put a channel for the background before it.");
    }
    if (first != ChannelSurvey::First::Structure) return std::move(*scores);
    scores.reset();
    requireClasses(file, channels + 1);
    warnings.push_back(
        std::format("No channel stands for the background, so they were read as labels 1 to {}. Where "
                    "several claim a voxel, the surest has it.",
                    channels));
    return readStructures(reader, position, grid, full, {progress.stop});
}

}  // namespace limn
