#pragma once

#include "core/session/folder_layout.h"

// Which files of a folder make up which case. Calls throw InputError and Cancelled.

namespace limn {

/// Those of imagesTr/ and imagesTs/, if there are any. nnU-Net's channels are named by their four digits.
std::vector<CaseFiles> dataSetCases(const std::filesystem::path& folder, const Progress& progress);

/// Those of any other folder: its studies and its patients' folders. Files whose names differ only in a word
/// for their channel are one case, unless work has been stored under the name of one.
std::vector<CaseFiles> looseCases(const std::filesystem::path& folder, const Progress& progress);

}  // namespace limn
