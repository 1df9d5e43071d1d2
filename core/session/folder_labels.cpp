#include "core/session/folder_labels.h"

namespace limn {

Warnings FolderLabels::change(const LabelSet& before, const LabelSet& after) {
    Warnings warnings;
    for (const LabelInfo& label : before) {
        if (after.contains(label.id)) continue;
        if (used.contains(label.id)) {
            warnings.push_back(label.name + " stays in the folder's label set, as other cases may have it.");
        } else {
            labels.remove(label.id);
        }
    }
    for (const LabelInfo& label : after) {
        const LabelInfo *old = before.find(label.id), *theirs = labels.find(label.id);
        if (!old && theirs && theirs->name != label.name) {
            warnings.push_back("The folder's label " + std::to_string(label.id) + " is \"" + theirs->name +
                               "\", and stays so. Check this case's \"" + label.name +
                               "\", which has the same id.");
        } else if (!old || !theirs || old->name != label.name || old->colour != label.colour) {
            labels.put(label);
        }
    }
    return warnings;
}

}  // namespace limn
