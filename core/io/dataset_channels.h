#pragma once

#include <set>

#include "core/io/dataset.h"
#include "core/io/study.h"

namespace limn {

/// Each channel of the study, and then each further image. They have an imageName if there are any of those.
/// Throws InputError and Cancelled.
std::vector<Study> channelsOf(const DatasetCase& one, const DatasetRequest& request,
                              const Progress& progress);

/// Which image of a case goes into which channel of a data set. Calls throw InputError.
class ChannelOrder {
public:
    /// From the first case.
    ChannelOrder(const std::vector<Study>& channels, const DatasetRequest& request);

    std::vector<Study> arranged(const std::vector<Study>& channels) const;
    /// For dataset.json. `modalities` are those of the cases' studies.
    std::vector<std::string> names(const std::set<std::string>& modalities, Warnings& warnings) const;

private:
    /// Of the first case's images, in the order of the channels. Frames have empty ones.
    std::vector<std::string> images_;
    /// One for each channel, one for all, or none.
    std::vector<std::string> given_;
    std::vector<std::string> declared_;
};

}  // namespace limn
