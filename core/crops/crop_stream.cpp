#include "core/crops/crop_stream.h"

#include "core/base/progress.h"
#include "core/crops/crop_stage.h"

namespace limn {
namespace {

/// Below this, parts get so small that another device would be quicker.
constexpr std::int64_t kLeastBytes = 16 * kKiB;
/// Larger batches are no quicker, and would keep refinement waiting.
constexpr std::int64_t kBatchVoxels = 1 << 24, kBatchCrops = 1024;
/// On the CPU, a batch should still be in the cache when it is handed on.
constexpr std::int64_t kCachedVoxels = 1 << 18;

/// Halves a box across its slowest axis, so that each half of a run of voxels is itself a run.
std::array<Box, 2> halves(const Box& part) {
    const Size3 size = part.size();
    const int axis = size.z > 1 ? 2 : (size.y > 1 ? 1 : 0);
    std::array<Box, 2> both{part, part};
    both[0].high[axis] = both[1].low[axis] = part.low[axis] + size[axis] / 2;
    return both;
}

class Stream {
public:
    Stream(const CropSampler& sampler, const CropSink& sink, std::stop_token stop, std::int64_t first,
           std::int64_t end)
        : sampler_(sampler),
          request_(sampler.request()),
          sink_(sink),
          stop_(std::move(stop)),
          next_(first),
          end_(end),
          cropBox_(Box::of(request_.settings.size)),
          image_(cropBox_.count()),
          labels_(cropBox_.count()) {}

    /// If a device fails, the next one goes on from the first crop that had not arrived whole.
    void run(Workspace& workspace) {
        const Survey sources = survey();
        const CropStage::Capacity shared{sources.all.count(), cropBox_.count()};
        if (sources.worthSharing && shared.bytes() <= workspace.budget()) {
            cutInBatches(workspace, sources.all);
        } else {
            cutOneByOne(workspace, sources.largest);
        }
    }

private:
    struct Survey {
        /// Holds what every crop reads.
        Box all;
        /// The most voxels that one crop reads.
        std::int64_t largest = 0;
        /// Whether loading `all` once is less work than loading each crop's own box.
        bool worthSharing = false;
    };

    std::int64_t remaining() const { return end_ - next_; }

    Survey survey() const {
        const Box study = request_.labels.box();
        Survey found;
        std::int64_t sum = 0;
        for (std::int64_t number = next_; number < end_; ++number) {
            if (number - next_ == kBatchCrops) return {study, study.count(), true};
            throwIfStopped(stop_);
            const Box source = sourceOf(sampler_.place(number).map, cropBox_, study.size());
            found.all = found.all.united(source);
            found.largest = std::max(found.largest, source.count());
            sum += source.count();
        }
        found.worthSharing = sum >= found.all.count();
        return found;
    }

    void cutInBatches(Workspace& workspace, const Box& source) {
        const std::int64_t voxels = cropBox_.count();
        const std::int64_t ideal =
            workspace.device().kind() == DeviceKind::Cpu ? kCachedVoxels : kBatchVoxels;
        const auto capacityFor = [&](std::int64_t crops) {
            return CropStage::Capacity{source.count(), crops * voxels, crops};
        };
        std::int64_t batch = std::clamp<std::int64_t>(std::min(ideal / voxels, remaining()), 1, kBatchCrops);
        while (batch > 1 && capacityFor(batch).bytes() > workspace.budget()) batch /= 2;

        CropStage stage(workspace, request_, capacityFor(batch));
        stage.load(source, stop_);
        std::vector<CropPlacement> placements;
        std::vector<CropMap> maps;
        while (remaining() > 0) {
            placements.clear();
            maps.clear();
            for (std::int64_t i = 0; i < std::min(batch, remaining()); ++i) {
                maps.push_back(placements.emplace_back(sampler_.place(next_ + i)).map);
            }
            stage.cut(maps);
            for (std::int64_t i = 0; i < std::ssize(placements); ++i) {
                stage.download(i * voxels, image_, labels_);
                deliver(placements[i]);
            }
        }
    }

    void cutOneByOne(Workspace& workspace, std::int64_t largestSource) {
        CropStage::Capacity capacity{largestSource, cropBox_.count()};
        while (capacity.bytes() > std::max(workspace.budget(), kLeastBytes)) {
            std::int64_t& larger =
                capacity.sourceVoxels > capacity.outputVoxels ? capacity.sourceVoxels : capacity.outputVoxels;
            larger -= larger / 4;
        }
        CropStage stage(workspace, request_, capacity);
        while (remaining() > 0) {
            const CropPlacement placement = sampler_.place(next_);
            cutInParts(stage, capacity, placement.map, cropBox_);
            deliver(placement);
        }
    }

    void cutInParts(CropStage& stage, const CropStage::Capacity& capacity, const CropMap& map,
                    const Box& part) {
        const Box source = sourceOf(map, part, request_.labels.size());
        const std::int64_t first = cropBox_.offsetOf(part.low), voxels = part.count();
        if (voxels > 1 && (voxels > capacity.outputVoxels || source.count() > capacity.sourceVoxels)) {
            for (const Box& half : halves(part)) cutInParts(stage, capacity, map, half);
            return;
        }
        stage.load(source, stop_);
        stage.cutPart(map, first, voxels);
        stage.download(0, std::span(image_).subspan(first, voxels),
                       std::span(labels_).subspan(first, voxels));
    }

    void deliver(const CropPlacement& placement) {
        throwIfStopped(stop_);
        sink_({placement, image_, labels_});
        ++next_;
    }

    const CropSampler& sampler_;
    const CropRequest& request_;
    const CropSink& sink_;
    std::stop_token stop_;
    std::int64_t next_, end_;
    Box cropBox_;
    std::vector<float> image_;
    std::vector<Label> labels_;
};

}  // namespace

RunReport streamCrops(Compute& compute, const CropSampler& sampler, const CropSink& sink,
                      const std::stop_token& stop, std::int64_t first, std::optional<std::int64_t> end) {
    Stream stream(sampler, sink, stop, first, end.value_or(sampler.request().settings.count));
    return compute.run([&](Workspace& workspace) { stream.run(workspace); });
}

}  // namespace limn
