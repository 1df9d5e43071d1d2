#include "core/io/labels/name_matching.h"

#include <format>
#include <utility>

#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
std::string nameKeyOf(std::string_view name) {
    const std::string low = lowered(name);
    const std::vector<std::string_view> words = split(low, " _-");
    if (words.size() == 2 && (words[0] == "label" || words[0] == "segment") && parseWhole(words[1]))
        return {};
    return joined({words.begin(), words.end()}, " ");
}

void matchByName(ImportedLabels& read, const LabelSet& known, OtherName other) {
    const auto keyOf = [](const LabelInfo& label) { return nameKeyOf(label.name); };
    std::multimap<std::string, Label> byName;
    for (const LabelInfo& label : known) {
        if (const std::string key = keyOf(label); !key.empty()) byName.emplace(key, label.id);
    }
    LabelSet own = read.names, all = known;
    const Census census = censusOf(read.frames());
    for (const auto& [id, extent] : census) own.ensure(id);
    std::map<Label, Label> ids;
    std::set<Label> taken;
    for (const LabelInfo& label : own) {
        all.ensure(label.id);
        // Names that repeat, as those of objects do, tell nothing.
        const auto [namesake, beyond] = byName.equal_range(keyOf(label));
        if (namesake != beyond && std::next(namesake) == beyond && taken.insert(namesake->second).second)
            ids[label.id] = namesake->second;
    }

    LabelSet names;
    std::vector<std::string> changes;
    Label spare = kNoLabel;
    for (LabelInfo label : own) {
        const std::string theirs = keyOf(known.describe(label.id)), ours = keyOf(label);
        const bool differs = !ids.contains(label.id) && !theirs.empty() && !ours.empty() && theirs != ours;
        if (!ids.contains(label.id) &&
            (taken.contains(label.id) || (differs && other == OtherName::GetsAnotherId))) {
            spare = spare == kNoLabel ? all.freeId() : all.freeIdFrom(spare);
            all.ensure(ids[label.id] = spare);
        } else if (differs && census.contains(label.id)) {
            read.warnings.push_back(
                std::format("The file calls label {} \"{}\". It is taken for \"{}\", which has that id.",
                            label.id, singleLine(label.name), singleLine(known.describe(label.id).name)));
        }
        const Label id = ids.try_emplace(label.id, label.id).first->second;
        if (id != label.id && census.contains(label.id))
            changes.push_back(std::format("{} {} → {}", singleLine(label.name), label.id, id));
        if (read.names.contains(std::exchange(label.id, id)) && (!ours.empty() || theirs.empty()))
            names.put(std::move(label));
    }
    read.names = std::move(names);
    std::erase_if(ids, [](const auto& entry) { return entry.first == entry.second; });
    read.changedIds = ids;
    if (changes.empty()) return;
    read.rewrite([&](const LabelLayers& voxels) { return renumbered(voxels, ids); });
    read.warnings.push_back(
        "Labels were matched by name, as their ids differ between files: " + someOf(changes) + ".");
}

}  // namespace limn
