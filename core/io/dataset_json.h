#pragma once

#include "core/io/dataset.h"

namespace limn {

/// The labels in the order of their new values, from 1, with names that differ. nnU-Net needs "ignore" last.
std::vector<LabelInfo> consecutive(const LabelSet& labels);

/// What dataset.json tells.
struct DatasetFacts {
    DatasetFormat format = DatasetFormat::NnUnet;
    std::string folderName;
    std::vector<std::string> channels;
    /// From consecutive().
    std::vector<LabelInfo> labels;
    bool anySheared = false;
    /// Null unless labels overlap.
    const RegionCoder* regions = nullptr;
    /// The cases' names.
    std::vector<std::string> training, test;
};

std::string datasetJson(const DatasetFacts& facts);

/// nnU-Net's folds, up to five, in which each group of cases stays together.
std::string splitsJson(const std::vector<std::vector<std::string>>& groups);

}  // namespace limn
