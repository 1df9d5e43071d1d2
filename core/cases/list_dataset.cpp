#include "core/cases/list_dataset.h"

#include <span>
#include <utility>
#include "core/io/text.h"

namespace limn {
namespace {

DatasetCase caseOf(const ListReader& list, std::size_t index) {
    const CaseRecord& record = list.recordOf(index);
    const auto [files, choice] = list.asSaved(index);
    DatasetCase one{files.name,
                    files.study,
                    record.labels() ? record.labels()->files : std::vector<LabelFile>(),
                    files.imageName,
                    files.images,
                    choice.series,
                    choice.storedSize,
                    record.isFinishedHere(),
                    std::nullopt,
                    choice.framesAre};
    if (record.labels() && framesAreBy(one.labelFiles) == FramesAre::Channels)
        one.framesAre = FramesAre::Channels;
    if (!record.work || record.work->images.size() == 1) return one;
    // Only the work itself has the images' transforms.
    const Work work = readWork(list.store().records().workFileOf(files)).work;
    for (ImageSource added : std::span(record.work->images).subspan(1)) {
        if (const auto stored = std::ranges::find(work.images, added.name, &CaseImage::name);
            stored != work.images.end())
            added.transform = stored->source.transform;
        if (const auto listed = std::ranges::find(one.images, added.name, &ImageSource::name);
            listed != one.images.end()) {
            listed->transform = added.transform;
        } else if (!list.store().isNoImage(added.path)) {
            one.images.push_back(added);
        }
    }
    return one;
}

}  // namespace

DatasetSummary exportList(DatasetRequest request, OnlyDone onlyDone, const Progress& progress) {
    ListReader list(FolderLayout::readAs(request.folder, request.reader, {progress.stop}), {progress.stop});
    const FolderLayout& layout = list.layout();
    std::vector<std::string> flagged, unfinished;
    for (std::size_t index = 0; index < list.size(); ++index) {
        list.attempt(index, [&] {
            const CaseRecord& record = list.recordOf(index);
            const bool isOpen = !record.isFinished() && record.state() != CaseState::New,
                       leftOut = isOpen && onlyDone == OnlyDone::Yes;
            if (leftOut || (isOpen && record.labels()))
                (record.flagged ? flagged : unfinished).push_back(layout.cases[index].name);
            if (!leftOut) request.cases.push_back(caseOf(list, index));
        });
    }
    Warnings warnings = layout.warnings;
    const std::string fate =
        onlyDone == OnlyDone::Yes ? "Left out, as they are " : "Exported for training, although they are ";
    if (!flagged.empty()) warnings.push_back(fate + "flagged: " + joined(flagged, ", ") + ".");
    if (!unfinished.empty()) warnings.push_back(fate + "in progress: " + joined(unfinished, ", ") + ".");
    if (std::ranges::none_of(request.cases, &DatasetCase::isLabelled)) {
        std::string causes;
        for (const Warnings& some : {warnings, list.passedOver()}) {
            for (const std::string& sentence : some)
                causes += "\n  " + sentence.substr(0, sentence.size() - 1);
        }
        throw InputError(
            request.folder, "No case here has finished labels",
            "Finish some, or save each study's labels as labels/final/<its name>.nii.gz" + causes);
    }

    const LabelSet given =
        std::exchange(request.labels, readFolderLabels(layout.folder).value_or(FolderLabels{}).labels);
    if (request.labels.empty() && !layout.declared.regions.empty()) request.labels = layout.declared.labels;
    request.regions = list.store().regionsFor(request.labels);
    for (const LabelInfo& label : given) request.labels.putName(label);
    request.knownLabels = layout.declared.labels;
    request.declaredChannels = layout.declared.channels;
    DatasetSummary summary = exportDataset(request, progress);
    summary.warnings.insert(summary.warnings.begin(), warnings.begin(), warnings.end());
    summary.passedOver = list.passedOver();
    return summary;
}

}  // namespace limn
