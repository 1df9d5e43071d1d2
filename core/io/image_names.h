#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/volume/case_image.h"

// What the names of files say about the images of a case.

namespace limn {

/// A name such as "p07_flair" or nnU-Net's "liver_12_0001", taken apart.
struct ChannelName {
    /// Nothing unless the name ends in four digits or in a usual word for a sequence or modality.
    static std::optional<ChannelName> of(const std::string& name);

    bool isNumber() const { return channel.starts_with('0'); }

    /// May be empty.
    std::string stem;
    std::string channel;
};

/// The name's last word as its channel, whatever that is.
ChannelName lastWordOf(const std::string& name);

/// Whether the name ends in a word such as "seg", "mask" or "truth".
bool namesLabels(const std::string& name);

/// The files of one patient.
struct PatientFiles {
    /// The volumes in a folder, and its subfolders that hold one. Throws InputError.
    static PatientFiles within(const std::filesystem::path& folder);
    /// Sorts and names the files.
    static PatientFiles of(const std::vector<std::filesystem::path>& files);

    /// Anatomy comes before function, since the first gives the grid.
    std::vector<ImageSource> images;
    /// Empty unless exactly one file is named as labels.
    std::filesystem::path labels;
};

}  // namespace limn
