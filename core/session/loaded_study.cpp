#include "core/session/loaded_study.h"

#include "core/io/import_labels.h"
#include "core/session/checksum.h"

namespace limn {

LoadedStudy LoadedStudy::of(Study study) {
    LoadedStudy loaded{std::move(study)};
    const Study& held = loaded.study;
    loaded.origin = {held.path,
                     held.name,
                     held.series,
                     held.frame,
                     held.geometry(),
                     false,
                     checksumOf(held.image->bytes())};
    loaded.work = Work::blank(held.image->size());
    loaded.warnings = held.warnings;
    return loaded;
}

void LoadedStudy::addPrior(const std::filesystem::path& file, const Progress& progress) {
    ImportedPrior prior = importPrior(file, study, progress);
    if (auto* labels = std::get_if<LabelVolume>(&prior.content)) {
        work.labels = std::move(*labels);
    } else {
        prediction = std::make_shared<const ClassScores>(std::get<ClassScores>(std::move(prior.content)));
    }
    shown.reset();
    for (const LabelInfo& label : prior.names) work.labelSet.put(label);
    warnings.insert(warnings.end(), prior.warnings.begin(), prior.warnings.end());
}

void LoadedStudy::setSpacing(const Spacing& spacing) {
    study = study.withSpacing(spacing);
    origin.geometry = study.geometry();
    origin.spacingSet = true;
}

void LoadedStudy::matchTo(const WorkOrigin& stored) {
    if (stored.spacingSet) setSpacing(stored.geometry.spacing());
    const bool sameVoxels = stored.checksum == origin.checksum,
               samePlace = stored.geometry.matches(origin.geometry);
    if (stored.geometry.size() != origin.geometry.size() || (!sameVoxels && !samePlace)) {
        throw InputError(study.path, "The study has another grid than when the work on it was stored",
                         "Put the original study back; the work is kept until then");
    }
    if (!sameVoxels || !samePlace) {
        warnings.push_back(
            study.name +
            (sameVoxels ? ": The study's position or spacing has" : ": The study's voxels have") +
            " changed since this work was stored. Check that the labels still fit.");
    }
}

}  // namespace limn
