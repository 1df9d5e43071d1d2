#pragma once

#include <filesystem>

#include "core/base/progress.h"

namespace limn {

/// Fills a folder with a few generated patients, a label for the liver, and learning switched on. What is
/// there already stays. Throws OutputError and Cancelled.
void writeSampleList(const std::filesystem::path& folder, const Progress& progress = {});

}  // namespace limn
