#pragma once

#include <filesystem>

#include "core/base/progress.h"

namespace limn {

/// Fills a folder with a few generated patients, a label for the liver, and learning switched on. What is
/// there already stays. Throws OutputError and Cancelled.
void writeSampleList(const std::filesystem::path& folder, const Progress& progress = {});

/// Writes a generated cine MR, unless the file is there. Throws OutputError and Cancelled.
void writeSampleHeart(const std::filesystem::path& file, const Progress& progress = {});

}  // namespace limn
