#pragma once

#include <string>
#include <vector>

#include "core/volume/index.h"

namespace limn {

/// A reviewer's remark on a place in a case.
struct Note {
    /// UTF-8.
    std::string text;
    /// A voxel, so that it stays with the labels if the spacing is changed.
    Index3 voxel;

    bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

/// As docs/storage.md describes them.
std::string formatNotes(const Notes& notes);
/// Throws std::exception for any other text.
Notes parseNotes(std::string_view text);

}  // namespace limn
