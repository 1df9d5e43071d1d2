#include "core/proposals/sample_list.h"

#include <format>

#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/proposals/learning_record.h"
#include "core/sample/sample_heart.h"
#include "core/sample/sample_study.h"
#include "core/session/case_store.h"

namespace limn {

void writeSampleList(const std::filesystem::path& folder, const Progress& progress) {
    constexpr int kPatients = 6;
    const LearningFiles files{folder};
    files.makeFolders();
    for (int patient = 0; patient < kPatients; ++patient) {
        const std::filesystem::path file = folder / std::format("Sample abdomen {}.nii", patient + 1);
        if (std::filesystem::exists(file)) continue;
        const Progress part = progress.part(1.0 * patient / kPatients, (patient + 1.0) / kPatients);
        exportImage(file, Study::of(makeSamplePatient(patient, part).image, {}, "CT"), {progress.stop});
    }
    if (!readFolderLabels(folder)) {
        FolderLabels labels;
        labels.labels.put({SampleStudy::kLiver, "Liver", defaultColour(SampleStudy::kLiver)});
        writeFolderLabels(folder, labels);
        LearningRecord::update(files, {[](LearningRecord& record) { record.enabled = true; }});
    }
}

void writeSampleHeart(const std::filesystem::path& file, const Progress& progress) {
    if (std::filesystem::exists(file)) return;
    const SampleHeart heart = SampleHeart::make();
    makeFolder(file.parent_path());
    exportImageInTime(file, Study::of(heart.images, heart.time, {}, "MR"), progress);
}

}  // namespace limn
