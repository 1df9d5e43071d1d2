#include "core/session/folder_labels.h"

#include <algorithm>
#include <format>

namespace limn {
namespace {

bool isNamed(const LabelInfo& label) {
    return label.name != LabelInfo::standard(label.id).name;
}

}  // namespace

Warnings FolderLabels::change(const LabelSet& before, const LabelSet& after) {
    Warnings warnings;
    std::set<Label> gone;
    for (const LabelInfo& label : before) {
        if (after.contains(label.id)) continue;
        if (!used.contains(label.id)) {
            gone.insert(label.id);
        } else if (!after.objects()) {
            warnings.push_back(label.name + " stays in the folder's label set, as other cases may have it.");
        }
    }
    labels.remove(gone);
    for (const LabelInfo& label : after) {
        const LabelInfo *old = before.find(label.id), *theirs = labels.find(label.id);
        if (!old && theirs && theirs->name != label.name) {
            warnings.push_back("The folder's label " + std::to_string(label.id) + " is \"" + theirs->name +
                               "\", and stays so. Check this case's \"" + label.name +
                               "\", which has the same id.");
        } else if (!old || !theirs || old->name != label.name || old->colour != label.colour ||
                   old->layer != label.layer || old->evidence != label.evidence) {
            labels.put(label);
        }
    }
    return warnings;
}

EditorLabels EditorLabels::opened(const LabelSet& folder, const LabelSet& own) {
    EditorLabels editor{folder};
    for (const LabelInfo& label : own) {
        editor.ids.emplace(label.id, label.id);
        // A layer or an image that the case has kept from earlier is no change to pass on.
        if (const LabelInfo* shared = folder.find(label.id))
            editor.known.put({label.id, shared->name, shared->colour, true, false, label.layer,
                              label.evidence, label.objects});
    }
    return editor;
}

EditorLabels EditorLabels::recovered(const LabelSet& folder, const LabelSet& own) {
    LabelSet shared;
    for (const LabelInfo& label : folder) {
        if (own.contains(label.id) && (!isNamed(label) || own.find(label.id)->name == label.name))
            shared.put(label);
    }
    return opened(shared, shared);
}

// A label with no name of its own may well be the folder's, so it keeps its id if it can.
Warnings EditorLabels::keepApart(const LabelSet& own, const LabelSet& folder) {
    std::erase_if(ids, [&](const auto& entry) { return !own.contains(entry.first); });
    const auto isTaken = [&](Label id) {
        return std::ranges::any_of(ids, [&](const auto& entry) { return entry.second == id; });
    };
    std::vector<LabelInfo> displaced;
    for (const LabelInfo& label : own) {
        if (ids.contains(label.id)) continue;
        const LabelInfo* theirs = folder.find(label.id);
        if (isTaken(label.id) || (theirs && isNamed(label) && theirs->name != label.name)) {
            displaced.push_back(label);
        } else {
            ids.emplace(label.id, label.id);
        }
    }
    Warnings warnings;
    for (const LabelInfo& label : displaced) {
        LabelSet spokenFor = folder;
        for (const auto& entry : ids) spokenFor.ensure(entry.second);
        const auto namesake = std::ranges::find_if(folder, [&](const LabelInfo& theirs) {
            return theirs.name == label.name && !isTaken(theirs.id);
        });
        const Label id = ids[label.id] = namesake != folder.end() ? namesake->id : spokenFor.freeId();
        warnings.push_back(
            std::format("The folder's label {} is \"{}\", so this case's \"{}\" is saved as label {}.",
                        label.id, folder.describe(label.id).name, label.name, id));
    }
    return warnings;
}

LabelSet EditorLabels::inFolder(const LabelSet& own) const {
    LabelSet labels;
    for (const LabelInfo& label : own) {
        LabelInfo moved = label;
        moved.id = ids.at(label.id);
        if (!isNamed(label)) moved.name = LabelInfo::standard(moved.id).name;
        if (label.colour == defaultColour(label.id)) moved.colour = defaultColour(moved.id);
        labels.put(std::move(moved));
    }
    return labels;
}

}  // namespace limn
