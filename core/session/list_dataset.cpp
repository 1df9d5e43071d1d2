#include "core/session/list_dataset.h"

#include "core/io/text.h"
#include "core/session/case_store.h"

namespace limn {

Warnings takeListedCases(DatasetRequest& request, OnlyDone onlyDone, const Progress& progress) {
    const FolderLayout layout = FolderLayout::read(request.folder, progress);
    const std::vector<CaseMarks> marks = CaseStore(layout.folder).marksOf(layout.cases);
    std::vector<std::string> flagged, unfinished;
    request.cases.clear();
    for (std::size_t i = 0; i < marks.size(); ++i) {
        const CaseFiles& files = layout.cases[i];
        const bool open = marks[i].flagged || marks[i].unfinished,
                   leftOut = open && onlyDone == OnlyDone::Yes;
        if (leftOut || (open && (marks[i].hasFinal || !files.suppliedLabels.empty())))
            (marks[i].flagged ? flagged : unfinished).push_back(files.name);
        if (!leftOut) request.cases.push_back({files.name, files.study, files.suppliedLabels});
    }
    if (request.cases.empty() && !layout.cases.empty()) {
        throw InputError(request.folder, "Every case is flagged or in progress",
                         "Finish some, and take their flags off");
    }
    request.labels = readFolderLabels(request.folder);

    Warnings warnings = layout.warnings;
    const std::string fate =
        onlyDone == OnlyDone::Yes ? "Left out, as they are " : "Exported for training, although they are ";
    if (!flagged.empty()) warnings.push_back(fate + "flagged: " + joined(flagged, ", ") + ".");
    if (!unfinished.empty()) warnings.push_back(fate + "in progress: " + joined(unfinished, ", ") + ".");
    return warnings;
}

}  // namespace limn
