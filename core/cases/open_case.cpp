#include "core/cases/open_case.h"

#include <format>

#include "core/edit/layering.h"
#include "core/io/case_images.h"
#include "core/io/folder_entries.h"
#include "core/io/import_labels.h"
#include "core/io/text.h"

namespace limn {

StudyChoice inTimeWith(StudyChoice choice, const std::filesystem::path& labels) {
    choice.inTime = true;
    if (!choice.framesAre && !labels.empty() &&
        framesAreBy(std::array{LabelFile{labels}}) == FramesAre::TimePoints &&
        contentOf(labels) == FileContent::Labels)
        choice.framesAre = FramesAre::TimePoints;
    return choice;
}

LoadedStudy openImages(const OpenRequest& request, Companions companions, const Progress& progress) {
    if (request.with.size() >= kMaxImages) requireRoomForImage(request.with.back(), request.with.size());
    const double share = 1 / static_cast<double>(request.with.size() + 1);
    Study study = openStudy(request.path, request.choice, progress.part(0, 0.9 * share));
    // A command that wants more images of one frame finds them in the others, whatever the file calls them.
    if (companions == Companions::Yes && !study.inTime && !request.choice.framesAre &&
        study.channelCount() == 1)
        study.time = {};
    LoadedStudy loaded = LoadedStudy::of(std::move(study));
    std::vector<ImageSource> sources;
    for (const std::filesystem::path& path : request.with) {
        try {
            std::ranges::move(imagesIn(path, {}, loaded.study.timePoints(), {progress.stop}),
                              std::back_inserter(sources));
        } catch (const SeriesChoiceNeeded&) {
            throw InputError(path, "There are several series",
                             "Give --with one file of the series that you want");
        }
    }
    loaded.addImages(sources, LoadedStudy::IfUnfit::Throw, progress.part(0.9 * share, 0.9));
    for (const CaseImage& image : loaded.work.images) {
        if (loaded.asked.empty() || loaded.asked.back().source.path != image.source.path)
            loaded.asked.push_back(image);
    }
    if (companions == Companions::Yes)
        loaded.addCompanions(companionsOf(loaded.study, {progress.stop}), progress.part(0.9, 1));
    return loaded;
}

void addWorkFiles(LoadedStudy& loaded, const OpenRequest& request, const Progress& progress) {
    if (!request.labels.empty()) loaded.addPrior({{request.labels}}, progress.part(0, 0.6));
    if (request.scribbles.empty()) return;
    const ImportedLabels read =
        importScribbles(request.scribbles, loaded.study, request.background, progress.part(0.6, 1));
    LabelSet& labels = loaded.work.labelSet;
    for (const LabelInfo& named : read.names) {
        if (labels.describe(named.id).name == LabelInfo::standard(named.id).name) labels.putName(named);
    }
    takeStrokes(loaded.work, read.voxels);
    loaded.warnings.insert(loaded.warnings.end(), read.warnings.begin(), read.warnings.end());
}

void chooseEvidence(LoadedStudy& loaded, const std::map<Label, int>& images) {
    const std::vector<CaseImage> held = imagesOf(loaded.study, loaded.work);
    for (const auto& [id, number] : images) {
        if (number < 1 || number > std::ssize(held)) {
            throw InputError(std::format("Label {} is to be found in image {}, and the case has {}", id,
                                         number, counted(std::ssize(held), "image")),
                             "Count from 1 for the study, or add the image with --with");
        }
        LabelInfo label = loaded.work.labelSet.describe(id);
        label.evidence = number == 1 ? "" : held[number - 1].name();
        loaded.work.labelSet.put(std::move(label));
    }
}

std::optional<FolderLayout> listIn(const OpenRequest& request, const Progress& progress) {
    if (!isFolder(request.path) || request.choice.series) return std::nullopt;
    FolderLayout layout = FolderLayout::read(request.path, progress);
    layout.requireCasesIfVolumes();
    const bool withFiles = !request.labels.empty() || !request.scribbles.empty() || !request.with.empty();
    const bool oneStudy = layout.cases.size() == 1 && layout.cases[0].images.empty() && !layout.isDataSet;
    if (!layout.isWorkList() || (oneStudy && (withFiles || request.choice.frame || request.choice.framesAre)))
        return std::nullopt;
    if (withFiles)
        layout.warnings.emplace_back(
            "--labels, --scribbles and --with are for one study, and were not used.");
    return layout;
}

}  // namespace limn
