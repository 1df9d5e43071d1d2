#pragma once

#include "core/io/dicom/dicom_file.h"
#include "core/io/import_labels.h"
#include "core/io/labels/made_by.h"

// Calls throw InputError and Cancelled. Their warnings do not name the file.

namespace limn::dicom {

/// Binary, fractional or label-map DICOM SEG.
ImportedLabels readSeg(const DicomFile& file, const Study& study, const Progress& progress);

/// Fills the closed, planar contours.
ImportedLabels readStructureSet(const DicomFile& file, const Study& study, const Progress& progress);

/// Binary DICOM SEG on the source's own slices, of the study's frame or of each time point. The study must be
/// DICOM, and `names` must give each label's layer. Throws OutputError too.
Warnings writeSeg(const std::filesystem::path& file, const Study& study, const LabelsInTime& labels,
                  const LabelSet& names, MadeBy maker, const Progress& progress);

/// The same as an RTSTRUCT, of the study's frame.
Warnings writeStructureSet(const std::filesystem::path& file, const Study& study, const LabelLayers& labels,
                           const LabelSet& names, MadeBy maker, const Progress& progress);

inline std::string_view algorithmTypeOf(MadeBy maker) {
    return maker == MadeBy::Model ? "AUTOMATIC" : "SEMIAUTOMATIC";
}

/// Segments must be numbered 1, 2, 3..., so a segment's description is this and its label's id.
inline constexpr std::string_view kIdDescription = "Limn label ";

/// DICOM's scaled CIELAB.
using Lab = std::array<std::uint16_t, 3>;

Lab labOf(const Colour& colour);
Colour colourOf(const Lab& lab);

}  // namespace limn::dicom
