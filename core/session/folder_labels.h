#pragma once

#include <map>

#include "core/base/error.h"
#include "core/volume/label_set.h"

namespace limn {

/// The label set that all cases of a folder share.
struct FolderLabels {
    /// Makes one case's changes, from `before` to `after`, beside those that other instances have made.
    Warnings change(const LabelSet& before, const LabelSet& after);

    LabelSet labels;
    /// Ids that a data set declares, or that a case has been saved with. They stay in the set, since a
    /// new label would get the id, and with it those cases' voxels.
    std::set<Label> used;
};

/// How the labels of one opening of a case relate to the folder's, which other instances change meanwhile.
struct EditorLabels {
    static EditorLabels opened(const LabelSet& folder, const LabelSet& own);
    /// Nothing is known of what recovered work started from, so it removes no label, and renames only unnamed
    /// ones.
    static EditorLabels recovered(const LabelSet& folder, const LabelSet& own);

    /// Finds other ids for those of its new labels whose ids the folder has given to something else.
    Warnings keepApart(const LabelSet& own, const LabelSet& folder);
    LabelSet inFolder(const LabelSet& own) const;

    /// The folder's set as the editor got or saved it, to tell its changes from others'.
    LabelSet known;
    /// The folder's id for each label that is no longer new. Most keep their own.
    std::map<Label, Label> ids;
};

}  // namespace limn
