#pragma once

#include "core/session/work_list.h"

// Calls throw InputError and Cancelled. Any thread may make them.

namespace limn {

/// A study or a folder of studies to open, and what to start it with.
struct OpenRequest {
    std::filesystem::path path;
    StudyChoice choice;
    /// Labels or class scores. May be empty, as may `scribbles`.
    std::filesystem::path labels;
    std::filesystem::path scribbles;
    std::optional<Label> background;
    /// Further images.
    std::vector<std::filesystem::path> with;
    /// Whose labels of a work list to open: empty for the list's own, and nothing if nobody has said.
    std::optional<std::string> reader;
};

enum class Companions : bool { No, Yes };

/// The choice that reads every time point. Frames are such if the file of labels, which may be empty, has
/// frames too.
StudyChoice inTimeWith(StudyChoice choice, const std::filesystem::path& labels);

/// The study and its further images: those that were asked for, and then its companionsOf(). It has no work
/// yet. Throws SeriesChoiceNeeded too.
LoadedStudy openImages(const OpenRequest& request, Companions companions, const Progress& progress = {});

/// Adds the request's labels, and then its strokes.
void addWorkFiles(LoadedStudy& loaded, const OpenRequest& request, const Progress& progress = {});

/// Has each label found in an image of the case, counted from 1.
void chooseEvidence(LoadedStudy& loaded, const std::map<Label, int>& images);

/// Nothing unless the request is for a work list. It is of the list's own labels.
std::optional<FolderLayout> listIn(const OpenRequest& request, const Progress& progress = {});

}  // namespace limn
