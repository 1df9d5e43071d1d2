#include "core/cases/lining_up.h"

#include <utility>
#include "core/io/case_images.h"
#include "core/io/labels/name_matching.h"
#include "core/io/labels/placement.h"
#include "core/io/open_study.h"
#include "core/io/resample.h"
#include "core/io/text.h"

namespace limn {

Transform registerToStudy(const ImageSource& image, const Study& study, RegistrationKind kind,
                          const Progress& progress) {
    const Study moving = openStudy(image.path, {image.series, image.frame}, progress.part(0, 0.1));
    return registerImage(*moving.image, study.image->withGeometry(gridOnFile(study)), kind,
                         image.transform.affine, progress.part(0.1, 1));
}

std::pair<Study, ImportedLabels> readLabelledStudy(const std::filesystem::path& study,
                                                   const std::filesystem::path& labels,
                                                   const Progress& progress) {
    Study from = openStudy(study, {.frame = 1}, progress.part(0, 0.5));
    ImportedLabels read = importLabels(labels, from, progress.part(0.5, 0.8));
    if (!read.suspicion.empty())
        throw InputError(labels, read.suspicion, "Choose the study first, and then its labels");
    const auto drawn = std::ranges::find_if(read.inTime, &FrameLabels::isDrawn);
    if (drawn != read.inTime.end() && drawn != read.inTime.begin()) {
        read.voxels = drawn->voxels;
        from = openStudy(study,
                         {.frame = from.time.frameOf(static_cast<int>(drawn - read.inTime.begin()), 0) + 1},
                         progress.part(0.8, 1));
    }
    return {std::move(from), std::move(read)};
}

Proposal carryToStudy(const Study& from, ImportedLabels labels, const Study& to, const LabelSet& known,
                      Compute& compute, const Progress& progress) {
    if (labels.voxels.allZero())
        throw InputError("There are no labels to carry", "Choose the file that has them");
    const Transform place =
        registerImage(*from.image, *to.image, RegistrationKind::Affine, {}, progress.part(0, 0.5));
    labels.inTime.clear();
    matchByName(labels, known, OtherName::GetsAnotherId);
    Warnings warnings = std::exchange(labels.warnings, {});
    const Census given = labels.voxels.census();
    placeOnStudy(from.path, place.affine.inverse()(from.geometry()), to, labels, progress.stop);
    const auto image = std::make_shared<const Image>(
        resampled(*from.image, to.geometry(), place, progress.part(0.5, 0.6)).image);
    Proposal proposal = carryBetween(image, labels.voxels, known, *to.image, compute, progress.part(0.6, 1));

    std::vector<std::string> lost;
    const Census found = proposal.labels.census();
    for (const auto& entry : given) {
        if (!found.contains(entry.first)) lost.push_back(singleLine(labels.names.describe(entry.first).name));
    }
    if (!lost.empty())
        warnings.push_back("These labels were not found again in " + to.name + ": " + someOf(lost) + ".");
    for (const LabelInfo& label : labels.names) {
        if (known.describe(label.id).name == LabelInfo::standard(label.id).name) proposal.names.put(label);
    }
    proposal.warnings = std::move(warnings);
    return proposal;
}

std::string doubtfulFrames(const std::map<int, Proposal>& frames) {
    std::multimap<double, int, std::greater<>> ranked;
    for (const auto& [point, proposal] : frames) {
        double worst = 0;
        for (const auto& entry : proposal.trust) worst = std::max(worst, entry.second.doubt.value_or(0));
        if (worst > kGreatDoubt) ranked.emplace(worst, point + 1);
    }
    std::vector<std::string> numbers;
    for (const auto& entry : ranked) numbers.push_back(std::to_string(entry.second));
    return numbers.empty()
               ? ""
               : "The match is poor in these frames, so check them first: " + someOf(numbers) + ".";
}

}  // namespace limn
