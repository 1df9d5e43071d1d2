#include "core/cases/more_images.h"

#include "core/io/case_images.h"
#include "core/io/open_study.h"
#include "core/registration/registration.h"

namespace limn {
namespace {

bool isSameFile(ImageSource a, const ImageSource& b) {
    a.frame = b.frame;
    return isSameImage(a, b);
}

}  // namespace

std::optional<double> misalignmentIn(const Study& study, const CaseImage& image, const Progress& progress) {
    const ImageSource& source = image.source;
    if (!source.transform.isIdentity() || isSameFile(source, firstImageOf(study).source)) return std::nullopt;
    const Study own = openStudy(source.path, {source.series, source.frame}, progress.part(0, 0.25));
    // With no position, it was matched voxel by voxel.
    return misalignmentOf(own.orientationKnown && study.orientationKnown ? *own.image : *image.voxels,
                          *study.image, progress.part(0.25, 1));
}

Addition readAddition(LoadedStudy held, const std::filesystem::path& path, std::optional<int> series,
                      const Progress& progress) {
    const auto before = std::ssize(held.work.images);
    try {
        std::vector<ImageSource> sources = imagesIn(path, series, held.study.timePoints(), {progress.stop});
        std::erase_if(sources, [&](const ImageSource& source) { return held.has(source); });
        held.addImages(sources, LoadedStudy::IfUnfit::Throw, progress.part(0, 0.6));
    } catch (const SeriesChoiceNeeded&) {
        return {.needsSeries = true};
    } catch (const NoOverlap& error) {
        return {.apart = *error.source};
    }
    Addition added{{held.work.images.begin() + before, held.work.images.end()}, held.warnings};
    if (!added.images.empty())
        added.misalignment = misalignmentIn(held.study, added.images[0], progress.part(0.6, 1));
    return added;
}

Addition readPlaced(const LoadedStudy& held, const ImageSource& image, const Transform& transform,
                    const Progress& progress) {
    std::vector<ImageSource> sources{image};
    std::vector<CaseImage> others;
    Addition placed;
    for (const CaseImage& other : held.work.images) {
        const bool movesToo =
            isSameFile(other.source, image) && !isSameFile(image, firstImageOf(held.study).source);
        if (other.name() == image.name) continue;
        movesToo ? sources.push_back(other.source) : others.push_back(other);
    }
    if (!held.has(image))
        sources = imagesIn(image.path, image.series, held.study.timePoints(), {progress.stop});
    for (ImageSource& source : sources) {
        progress.report(static_cast<double>(placed.images.size()) / static_cast<double>(sources.size()));
        source.transform = transform;
        others.push_back(placed.images.emplace_back(
            readCaseImage(source, held.study, others, placed.warnings, {progress.stop})));
    }
    return placed;
}

LoadedStudy reopened(const Study& now, int frame, FramesAre framesAre,
                     const std::optional<std::vector<CaseImage>>& further, const Progress& progress) {
    Study next =
        openStudy(now.path, {now.series, frame, now.image->size(), framesAre, true}, progress.part(0, 0.6));
    const bool spacingWasSet =
        now.spacingKnown != next.spacingKnown || !next.geometry().matches(now.geometry());
    if (spacingWasSet) next = next.withSpacing(now.geometry().spacing());
    if (!next.geometry().matches(now.geometry()))
        throw InputError(now.path, "That frame lies on another grid", "Open it by itself, with --frame");
    next.name = now.name;
    next.imageName = now.imageName;
    LoadedStudy loaded = LoadedStudy::of(std::move(next));
    if (!further) return loaded;

    const ImageSource own = firstImageOf(now).source;
    std::vector<ImageSource> channels = companionsWithin(loaded.study, {progress.stop}), elsewhere;
    std::erase_if(channels, [&](const ImageSource& source) { return !isSameFile(source, own); });
    for (const CaseImage& image : *further) {
        if (!isSameFile(image.source, own)) elsewhere.push_back(image.source);
    }
    loaded.addImages(elsewhere, LoadedStudy::IfUnfit::WarnAndRemember, progress.part(0.6, 0.8));
    loaded.addCompanions(std::move(channels), progress.part(0.8, 1));
    return loaded;
}

}  // namespace limn
