#include "core/cases/list_dataset.h"

#include "core/io/text.h"
#include "core/session/case_store.h"

namespace limn {
namespace {

DatasetCase caseOf(const CaseStore& store, const CaseFiles& listed, Warnings& warnings) {
    DatasetCase one{listed.name, listed.study, listed.suppliedLabels, listed.imageName, listed.images};
    try {
        const auto [files, choice] = store.asSaved(listed);
        one = {files.name,   files.study,   files.suppliedLabels, files.imageName,
               files.images, choice.series, choice.storedSize,    store.finalIsOurs(files.name)};
        for (const ImageSource& added : store.savedImagesOf(files)) {
            if (std::ranges::count(files.images, added.name, &ImageSource::name) == 0)
                one.images.push_back(added);
        }
    } catch (const InputError& error) {
        warnings.push_back(std::string("Any images that were added by hand are left out. ") + error.what());
    }
    return one;
}

}  // namespace

Warnings takeListedCases(DatasetRequest& request, OnlyDone onlyDone, const Progress& progress) {
    const FolderLayout layout = FolderLayout::read(request.folder, progress);
    const CaseStore store(layout.folder, layout.regions);
    const std::vector<CaseMarks> marks = store.marksOf(layout.cases);
    Warnings warnings = layout.warnings;
    std::vector<std::string> flagged, unfinished;
    request.cases.clear();
    for (std::size_t i = 0; i < marks.size(); ++i) {
        const CaseFiles& files = layout.cases[i];
        const bool open = marks[i].flagged || marks[i].unfinished,
                   leftOut = open && onlyDone == OnlyDone::Yes;
        if (leftOut || (open && (marks[i].hasFinal || !files.suppliedLabels.empty())))
            (marks[i].flagged ? flagged : unfinished).push_back(files.name);
        if (!leftOut) request.cases.push_back(caseOf(store, files, warnings));
    }
    if (request.cases.empty() && !layout.cases.empty()) {
        throw InputError(request.folder, "Every case is flagged or in progress",
                         "Finish some, and take their flags off");
    }
    request.labels = readFolderLabels(request.folder);
    if (request.labels.empty() && !layout.regions.empty()) request.labels = layout.declaredLabels;
    request.regions = store.regionsFor(request.labels);
    request.knownLabels = layout.declaredLabels;
    request.declaredChannels = layout.declaredChannels;

    const std::string fate =
        onlyDone == OnlyDone::Yes ? "Left out, as they are " : "Exported for training, although they are ";
    if (!flagged.empty()) warnings.push_back(fate + "flagged: " + joined(flagged, ", ") + ".");
    if (!unfinished.empty()) warnings.push_back(fate + "in progress: " + joined(unfinished, ", ") + ".");
    return warnings;
}

DatasetSummary exportList(DatasetRequest request, OnlyDone onlyDone, const Progress& progress) {
    const LabelSet given = request.labels;
    const Warnings listing = takeListedCases(request, onlyDone, {progress.stop});
    for (const LabelInfo& label : given) request.labels.putName(label);
    DatasetSummary summary = exportDataset(request, progress);
    summary.warnings.insert(summary.warnings.begin(), listing.begin(), listing.end());
    return summary;
}

}  // namespace limn
