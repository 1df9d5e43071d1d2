#pragma once

#include "core/session/work_json.h"

// The format of journals and of saved cases, which docs/storage.md describes.

namespace limn {

struct StoredWork {
    WorkHeader header;
    Work work;
    /// The result of the work's strokes.
    std::optional<LabelVolume> shown;
    /// Whether the file ends in a record that is cut off or damaged. `work` is as the one before left it.
    bool torn = false;
};

/// The bytes of a whole file.
std::string encodeWork(const WorkHeader& header, const Work& work,
                       const std::optional<LabelVolume>& shown = {});

/// The bytes to append to a file that holds `before`, for it to hold `after`.
std::string encodeChange(const Work& before, const Work& after);

/// Both throw InputError.
WorkHeader readWorkHeader(const std::filesystem::path& file);
StoredWork readWork(const std::filesystem::path& file);

}  // namespace limn
