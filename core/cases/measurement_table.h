#pragma once

#include "core/measure/measurement.h"
#include "core/session/loaded_study.h"

// Calls throw Cancelled, and any thread may make them.
namespace limn {

/// Whether each connected part of a label has a row. An object always has one.
enum class EachPart : bool { No, Yes };

/// The measurements of one case.
struct MeasurementTable {
    struct Column {
        std::string image;
        /// If it has one, the rows' values for this image are shown as SUV.
        std::optional<double> suvFactor;
    };

    static MeasurementTable of(const std::vector<CaseImage>& images, const LabelLayers& labels,
                               LabelSet names, EachPart eachPart, const Progress& progress = {});

    /// Empty outside a work list.
    std::string caseName;
    LabelSet names;
    /// Of a voxel, in cubic millimetres.
    double voxelVolume = 1;
    std::vector<Column> images;
    std::vector<Measurement> rows;
};

/// As docs/measuring.md describes it. A label with no voxels has a row with empty cells.
std::string formatMeasurements(const std::vector<MeasurementTable>& cases);

/// Of each case of a work list that has labels, as it would open. The warnings name the others, and those
/// that are not done. Throws InputError if there is none.
std::vector<MeasurementTable> measureList(const std::filesystem::path& folder, EachPart eachPart,
                                          Warnings& warnings, const Progress& progress = {});

}  // namespace limn
