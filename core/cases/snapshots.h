#pragma once

#include "core/figure/slice_framing.h"
#include "core/session/list_reader.h"

// Figures of cases that are not open in a window. Calls throw InputError, OutputError and Cancelled.

namespace limn {

/// Of a study, as far as that says how.
FigureSubject subjectOf(const Study& study, LabelLayers labels, const LabelSet& names);

struct SnapshotRule {
    /// Without, there is one slice in each of the three planes.
    std::optional<Orientation> plane;
    /// More than one gives a montage, which is axial unless a plane is given.
    int slices = 1;
    /// The names or ids of those to show. Empty for all.
    std::vector<std::string> labels;
    /// Of the first image. Without, as the window opens it.
    std::optional<IntensityWindow> window;
    bool whole = false;
    /// Whether the case's further images lie over the first.
    bool fused = false;
    int width = 1500;
};

/// The case's accepted labels on its image.
Bitmap snapshotOf(const LoadedStudy& loaded, const SnapshotRule& rule, Warnings& warnings);

/// A work list's cases, each with whatever labels it has.
struct ListSnapshots {
    /// A file for each case, under its name. Returns how many it has written.
    int writeEach(const std::filesystem::path& folder, const OutputGuard& guard, Warnings& warnings) const;
    /// All on one sheet, under their numbers from 1 and their states. `rule.width` is that of one case.
    Bitmap overview(Warnings& warnings) const;

    ListReader& list;
    SnapshotRule rule;
    /// If given, a folder with a file under each case's name, to show in place of the case's own labels.
    std::filesystem::path labels;
    /// The overview has the cases' names in place of their numbers, unless a name is known to be a patient's.
    bool named = false;
};

}  // namespace limn
