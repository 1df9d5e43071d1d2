#pragma once

#include <span>

#include "core/io/import_labels.h"
#include "core/io/labels/made_by.h"
#include "core/io/open_study.h"

// The files that hold one case's labels, and how to tell such files from images.

namespace limn {

struct LabelFile {
    std::filesystem::path path;
    /// The structure that it is a mask of. Empty for a map of labels.
    std::string structure;
    /// What its ids stand for, if it does not say.
    LabelSet names;

    bool operator==(const LabelFile&) const = default;
};

/// One map of labels, or a mask for each structure. A mask gets the id that `known` has for its structure, or
/// else a free one. Throws InputError and Cancelled.
ImportedLabels importLabelFiles(std::span<const LabelFile> files, const Study& study, const LabelSet& known,
                                const Progress& progress = {});

/// The largest in the frame of reference that DICOM labels were drawn in. Nothing if there is none.
std::optional<int> seriesDrawnOn(std::span<const LabelFile> files, const std::vector<SeriesSummary>& all);

/// What a case's labels say of its study's frames: time points if they have frames too, and channels if they
/// are one set for all. Nothing if they leave that to the study. By the header alone.
std::optional<FramesAre> framesAreBy(std::span<const LabelFile> files);

/// By the header alone. Unstated too for a file that cannot be read.
MadeBy makerOf(const std::filesystem::path& file);

enum class FileContent : std::uint8_t {
    /// It is no volume and no DICOM, or cannot be read.
    Other,
    Image,
    /// Several frames of fractions.
    Scores,
    Labels,
};

/// By its header and, if need be, by its first slices that are not blank. Throws Cancelled.
FileContent contentOf(const std::filesystem::path& file, const std::stop_token& stop = {});

}  // namespace limn
