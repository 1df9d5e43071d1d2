#include "core/cases/label_output.h"

#include "core/io/export.h"

namespace limn {

LabelsInTime framesOn(const Study& study, const ImportedLabels& labels) {
    if (!labels.inTime.empty()) return labels.inTime;
    LabelsInTime frames(study.timePoints(), {LabelLayers(study.image->size())});
    frames[study.timePoint()].voxels = labels.voxels;
    return frames;
}

Warnings writeCaseLabels(const std::filesystem::path& file, const Study& study,
                         const std::vector<CaseImage>& images, const LabelsInTime& frames,
                         const LabelSet& names, MadeBy maker, EachPart eachPart, const Progress& progress) {
    if (!namesMeasurements(file)) return exportLabelsInTime(file, study, frames, names, progress, maker);
    writeTable(file, formatMeasurements(
                         MeasurementTable::inTime(images, frames, study.time, names, eachPart, progress)));
    return study.spacingKnown ? Warnings()
                              : Warnings{"The study's spacing is unknown, so sizes assume 1 mm."};
}

}  // namespace limn
