#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/base/progress.h"
#include "core/io/label_files.h"
#include "core/io/regions.h"
#include "core/volume/case_image.h"

namespace limn {

enum class DatasetFormat : std::uint8_t { NnUnet, Decathlon };

struct DatasetCase {
    std::string name;
    std::filesystem::path study;
    /// A case with no labels is for testing.
    std::vector<LabelFile> labelFiles;
    /// What the layout calls the study's image. May be empty.
    std::string imageName;
    /// The further images, beyond the study's own frames and the series in its frame of reference.
    std::vector<ImageSource> images;
    /// The series that the case was labelled on, if known.
    std::optional<int> series;
    /// As in StudyChoice.
    std::optional<Size3> storedSize;
    /// Its labels' ids hold, whatever its file calls them.
    bool hasFolderIds = false;
    /// If given, these are its labels and the grid that they lie on, and no file is read.
    std::optional<std::pair<LabelsInTime, Geometry>> labels;
    /// As in StudyChoice. Each time point that is drawn becomes a case.
    std::optional<FramesAre> framesAre;

    bool isLabelled() const { return labels || !labelFiles.empty(); }
};

struct DatasetRequest {
    /// Holds the studies.
    std::filesystem::path folder;
    /// The data set's own folder, such as Dataset101_Liver. It must not exist, or be empty.
    std::filesystem::path out;
    DatasetFormat format = DatasetFormat::NnUnet;
    /// The declared labels: a case with any other id fails. If empty, the ids that the cases hold.
    LabelSet labels;
    /// Where none are declared: those that the folder's own dataset.json names.
    LabelSet knownLabels;
    /// What the values of a label file with one layer stand for, if the folder is a data set with regions.
    Regions regions;
    /// The channel's name, such as "CT", or each one's with commas between. If empty, the images' own names.
    std::string channel;
    /// The names that the folder's own dataset.json gives the channels.
    std::vector<std::string> declaredChannels;
    /// Which series of each DICOM study, from 1. It is then the only one.
    std::optional<int> series;

    std::vector<DatasetCase> cases;
    /// `out` may be a data set that Limn has written, and that nobody has worked in.
    bool replacesDataSet = false;
    /// Whose labels a work list gives. Empty for its own.
    std::string reader;
};

struct DatasetSummary {
    int trainingCases = 0, testCases = 0;
    Warnings warnings;
    /// A sentence for each file or case of the folder that could not be used.
    Warnings passedOver;
};

/// Checks every case, then writes the whole data set or nothing. Throws InputError with a line for each case
/// that fails, OutputError, and Cancelled.
DatasetSummary exportDataset(const DatasetRequest& request, const Progress& progress = {});

}  // namespace limn
