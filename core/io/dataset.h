#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/base/progress.h"
#include "core/volume/label_set.h"

namespace limn {

enum class DatasetFormat : std::uint8_t { NnUnet, Decathlon };

struct DatasetCase {
    std::string name;
    std::filesystem::path study;
    /// Used if labels/final/ has none for the case. May be empty.
    std::filesystem::path suppliedLabels;
};

struct DatasetRequest {
    /// Holds the studies, with their labels under labels/final/. Studies without labels become test cases.
    std::filesystem::path folder;
    /// The data set's own folder, such as Dataset101_Liver. It must not exist, or be empty.
    std::filesystem::path out;
    DatasetFormat format = DatasetFormat::NnUnet;
    /// The declared labels: a case with any other id fails. If empty, the ids that the cases hold.
    LabelSet labels;
    /// The channel's name, such as "CT". If empty, the studies' modality.
    std::string channel;
    /// Which series of each DICOM study, from 1.
    std::optional<int> series;
    /// If empty, the studies directly in `folder`.
    std::vector<DatasetCase> cases;
};

struct DatasetSummary {
    int trainingCases = 0, testCases = 0;
    Warnings warnings;
};

/// Checks every case, then writes the whole data set or nothing. Throws InputError with a line for each case
/// that fails, OutputError, and Cancelled.
DatasetSummary exportDataset(const DatasetRequest& request, const Progress& progress = {});

}  // namespace limn
