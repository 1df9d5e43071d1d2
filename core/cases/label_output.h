#pragma once

#include "core/cases/measurement_table.h"
#include "core/io/import_labels.h"

namespace limn {

/// For each of the study's time points. Labels of one frame go into the open one, and the others are empty.
LabelsInTime framesOn(const Study& study, const ImportedLabels& labels);

/// As exportLabelsInTime(), but a name that asks for measurements gets those, in all the case's images.
Warnings writeCaseLabels(const std::filesystem::path& file, const Study& study,
                         const std::vector<CaseImage>& images, const LabelsInTime& frames,
                         const LabelSet& names, MadeBy maker = MadeBy::Person,
                         EachPart eachPart = EachPart::No, const Progress& progress = {});

}  // namespace limn
