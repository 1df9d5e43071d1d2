#pragma once

#include "core/measure/measurement.h"
#include "core/session/list_reader.h"

// Calls throw Cancelled, and any thread may make them.
namespace limn {

/// Whether each connected part of a label has a row. An object always has one.
enum class EachPart : bool { No, Yes };

/// How one label changes with time.
struct TimeCurve {
    /// The time points with the largest and the smallest volume. Nothing unless two have the label.
    std::optional<std::pair<int, int>> extremes() const;
    /// The share of the largest volume that the smallest lacks. NaN without extremes.
    double ejectionFraction() const;

    /// For each time point: cubic millimetres, or NaN where it does not have the label.
    std::vector<double> volumes;
    /// For each image, and then each time point.
    std::vector<std::vector<double>> means;
};

/// The measurements of one case, or of one of its time points.
struct MeasurementTable {
    struct Column {
        std::string image;
        /// If it has one, the rows' values for this image are shown as SUV.
        std::optional<double> suvFactor;
        bool isDose = false;
    };

    struct Moment {
        int point = 0;
        /// NaN if the study does not say.
        double seconds = NAN;
        /// An empty frame has the rows of the nearest one with labels, of which only the values are its own.
        FrameState state = FrameState::Empty;
        /// The same for all the case's tables.
        std::shared_ptr<const std::map<Label, TimeCurve>> curves;
    };

    /// A table for each frame.
    static std::vector<MeasurementTable> inTime(std::vector<CaseImage> images, const LabelsInTime& frames,
                                                const TimeAxis& time, const LabelSet& names,
                                                EachPart eachPart, const Progress& progress = {});
    static MeasurementTable of(const std::vector<CaseImage>& images, const LabelLayers& labels,
                               LabelSet names, EachPart eachPart, const Progress& progress = {});

    bool hasSizes() const { return !moment || moment->state != FrameState::Empty; }
    /// Of one of the images, as SUV if it has that.
    ValueSummary valuesOf(const Measurement& row, std::size_t image) const;
    /// Total lesion glycolysis, in grams: the mean SUV times the volume in millilitres.
    double glycolysisOf(const Measurement& row, const ValueSummary& suv) const {
        return suv.mean * static_cast<double>(row.voxels) * voxelVolume / 1000;
    }

    /// Both are empty outside a work list.
    std::string caseName;
    std::string_view state;
    LabelSet names;
    /// Of a voxel, in cubic millimetres.
    double voxelVolume = 1;
    /// Whether its voxels are a microscope's, so that micrometres suit it.
    bool isMicroscopic = false;
    std::vector<Column> images;
    std::vector<Measurement> rows;
    /// Nothing in a case with no time points.
    std::optional<Moment> moment;
};

/// In lower case.
std::string_view nameOf(FrameState state);

/// As docs/measuring.md describes it. A label with no voxels has a row with empty cells.
std::string formatMeasurements(const std::vector<MeasurementTable>& cases);

/// Of each case of a work list that has labels, and no bare proposal. The warnings name the others. Throws
/// InputError if there is none.
std::vector<MeasurementTable> measureList(ListReader& list, EachPart eachPart, OnlyDone onlyDone,
                                          Warnings& warnings, const Progress& progress = {});

}  // namespace limn
