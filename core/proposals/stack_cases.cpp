#include "core/proposals/stack_cases.h"

#include <algorithm>
#include <format>

#include "core/compute/compute.h"
#include "core/platform/host_memory.h"
#include "core/refine/inputs/runs.h"
#include "core/volume/chunk_cache.h"

namespace limn {

bool anyStack(const std::vector<CaseImage>& images) {
    return std::ranges::any_of(images,
                               [](const CaseImage& image) { return image.voxels->stack() != nullptr; });
}

bool anyLargeStack(const std::vector<CaseImage>& images) {
    return std::ranges::any_of(images, [](const CaseImage& image) {
        return image.voxels->stack() &&
               image.voxels->wholeBytes() > ComputeSettings().ramBudget.of(hostMemory().usable);
    });
}

void refuseLargeStack(const std::vector<CaseImage>& images, const std::string& purpose,
                      const std::string& remedy) {
    if (!anyLargeStack(images)) return;
    throw InputError(
        images[0].source.path,
        std::format("A stack of {} is too large {}", formatBytes(images[0].voxels->wholeBytes()), purpose),
        remedy);
}

Box surroundingsOf(const Box& finished, const LabelVolume& objects, const std::vector<CaseImage>& images) {
    constexpr std::int64_t kLeastMargin = 16;
    const Census census = objects.census();
    Index3 margin;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<std::int64_t> lengths{0};
        for (const auto& entry : census) {
            if (entry.second.box.overlaps(finished)) lengths.push_back(entry.second.box.size()[axis]);
        }
        std::ranges::sort(lengths);
        margin[axis] = std::max(kLeastMargin, lengths[lengths.size() / 2] * 3 / 2);
    }
    const Box box = finished.grown(margin).intersected(objects.box());
    std::int64_t bytes = 0;
    for (const CaseImage& image : images) bytes += box.count() * bytesOf(image.voxels->type());
    if (bytes > ChunkCache::shared().ramBudget() / 4 && anyLargeStack(images))
        throw InputError(
            images[0].source.path,
            std::format("The finished box and its margin take {}, which is more than a quarter of "
                        "the RAM budget",
                        formatBytes(bytes)),
            "Learn from a smaller box, or raise the budget");
    return box;
}

std::vector<CaseImage> cutImages(std::vector<CaseImage> images, const Box& box) {
    for (CaseImage& image : images) {
        image.voxels = std::make_shared<const Image>(image.voxels->cutOut(box));
        image.ownVoxels.reset();
        image.inTime.reset();
    }
    return images;
}

LabelVolume movedPart(const LabelVolume& labels, const Box& box, const Size3& size, const Index3& corner) {
    Runs runs;
    for (const Run& run : collectRuns(labels, labels, labels.heldBricks(box),
                                      [](Label id, Label) { return id != kNoLabel; })) {
        const Box kept = run.box().intersected(box);
        if (kept.empty()) continue;
        const Index3 first = kept.low - box.low + corner;
        runs.push_back({static_cast<std::int32_t>(first.z), static_cast<std::int32_t>(first.y),
                        static_cast<std::int32_t>(first.x),
                        static_cast<std::int32_t>(first.x + kept.size().x), run.value});
    }
    LabelVolume moved(size);
    paintRuns(moved, runs, [](const Run& run) { return run.value; });
    return moved;
}

void fitIntoMemory(TrainingCase& trainingCase) {
    if (!anyStack(trainingCase.images)) return;
    if (!trainingCase.finished)
        return refuseLargeStack(trainingCase.images, "to learn from as a whole",
                                "Learn objects from a box of it (--objects --region), or crop it");
    const Box box = surroundingsOf(*trainingCase.finished, trainingCase.labels[0], trainingCase.images);
    for (const CaseImage& image : trainingCase.images) trainingCase.samples.emplace_back(*image.voxels);
    trainingCase.images = cutImages(std::move(trainingCase.images), box);
    trainingCase.labels = movedPart(trainingCase.labels[0], box, box.size());
    trainingCase.finished = Box{trainingCase.finished->low - box.low, trainingCase.finished->high - box.low};
}

}  // namespace limn
