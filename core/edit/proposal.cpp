#include "core/edit/proposal.h"

#include <algorithm>

#include "core/edit/label_algebra.h"
#include "core/edit/layering.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

std::string firstNames(const std::vector<Label>& ids, const LabelSet& names) {
    constexpr std::size_t kMostNamed = 3;
    std::string text;
    for (std::size_t i = 0; i < std::min(ids.size(), kMostNamed); ++i)
        text += (i == 0 ? "" : (i + 1 == ids.size() ? " and " : ", ")) + names.describe(ids[i]).name;
    return ids.size() > kMostNamed ? text + " and " + std::to_string(ids.size() - kMostNamed) + " more"
                                   : text;
}

}  // namespace

Proposal Proposal::of(LabelLayers labels, const LabelSet& names, std::optional<Uncertainty> uncertainty) {
    Proposal proposal{.uncertainty = uncertainty ? std::move(*uncertainty) : Uncertainty(labels.size())};
    for (const auto& entry : labels.census()) {
        if (!names.isObject(entry.first)) proposal.trust[entry.first] = {};
    }
    proposal.labels = std::move(labels);
    return proposal;
}

void takeProposal(Work& work, const Proposal& proposal) {
    std::set<Label> own = work.labelSet.locked();
    std::map<Label, Label> leftOut;
    for (const auto& entry : work.labels.census()) {
        if (!work.proposed.contains(entry.first)) own.insert(entry.first);
    }
    for (const Label id : own) leftOut[id] = kNoLabel;
    const LabelLayers kept =
        work.labels.mapped([&](const LabelVolume& layer, int) { return only(layer, own); });
    takeLabels(work, renumbered(proposal.labels, leftOut), proposal.names);
    work.labels = work.labels.mapped(
        [&](const LabelVolume& layer, int number) { return over(kept[number], layer); }, kept.count());
    std::erase_if(work.checked, [&](const CheckedSlice& one) {
        return !own.contains(one.label) && !work.labelSet.describe(one.label).objects;
    });
    work.proposed = proposal.trust;
    std::erase_if(work.proposed, [&](const auto& entry) { return own.contains(entry.first); });
    work.predictionUncertainty = proposal.uncertainty;
}

std::set<Label> movedLabels(const Work& work, const LabelLayers& result) {
    std::set<Label> moved;
    for (int layer = 0; layer < work.labels.count() && !work.proposed.empty(); ++layer) {
        const LabelVolume& given = work.labels[layer];
        const Census lost = within(given, difference(given, result[layer])).census();
        for (const auto& [id, extent] : given.census()) {
            if (work.proposed.contains(id) && lost.contains(id) && 2 * lost.at(id).voxels > extent.voxels)
                moved.insert(id);
        }
    }
    return moved;
}

std::string explainMoved(const std::set<Label>& moved, const LabelSet& names) {
    if (moved.empty()) return {};
    return "The strokes have overruled the proposal of " + firstNames({moved.begin(), moved.end()}, names) +
           ": most of it has moved, or gone.";
}

std::string doubtfulNames(const LabelTrusts& proposed, const LabelSet& names) {
    std::vector<Label> ids;
    for (const auto& [id, trust] : proposed) {
        if (trust.doubt > kGreatDoubt) ids.push_back(id);
    }
    std::ranges::stable_sort(ids, std::greater(), [&](Label id) { return *proposed.at(id).doubt; });
    return firstNames(ids, names);
}

}  // namespace limn
