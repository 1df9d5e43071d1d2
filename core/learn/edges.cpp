#include "core/learn/edges.h"

#include <algorithm>

#include "core/refine/search/edge_opinion.h"

namespace limn {
namespace {

/// Calls visit(label, network, part) for the main parts of each label that is wanted.
template <typename Wanted, typename Visit>
void forEachPart(const std::shared_ptr<const Image>& image, const Decision& found, const Preparation& plan,
                 Workspace& workspace, const std::stop_token& stop, const Wanted& wanted,
                 const Visit& visit) {
    constexpr std::int64_t kFewestVoxels = 30, kBytesPerCell = 64, kBytesPerShift = 4;
    const auto counts = [&](const LearnedLabel& label) { return label.parts > 0 && wanted(label); };
    std::int64_t mostParts = 0;
    for (const LearnedLabel& label : plan.labels) mostParts += counts(label) ? label.parts : 0;
    if (mostParts == 0) return;
    const Network& network = *Network::builtIn();
    const int edge = network.edge();
    workspace.useHostMemory(checkedProduct({edge, edge, edge, kBytesPerCell + kBytesPerShift * mostParts}));
    const StudyLevels study(workspace.device(), *image, levelScaleOf(*image));
    NetworkStage stage(workspace, study, network, edge, stop);
    for (const LearnedLabel& label : plan.labels) {
        if (!counts(label)) continue;
        const LabelVolume& layer = found.labels[label.info.layer];
        for (int number = 0; const RunGroup& part : partsOfLabel(layer, label.info.id)) {
            if (number++ == label.parts || part.voxels < kFewestVoxels) break;
            visit(label, stage,
                  ProposedPart::of(part, layer, found.uncertainty, image->geometry().spacing(), edge, {}));
        }
    }
}

void addToLogits(Field& chances, const Field& shift) {
    const float surest = marginOf(0), faintest = 0.5F - 0.5F * sharedTanh(0.5F * surest);
    forEachRow(shift.box, [&](const Index3& row) {
        float* chance = &chances[row];
        const float* added = &shift.values[shift.box.offsetOf(row)];
        for (std::int64_t x = 0; x < shift.box.size().x; ++x) {
            const float lean = 2 * clamped(chance[x], faintest, 1 - faintest) - 1,
                        push = sharedTanh(0.5F * added[x]),
                        moved = 0.5F + 0.5F * (lean + push) / (1 + lean * push);
            // Far from the border, both are as sure as they can be.
            chance[x] = clamped(chance[x] + moved - (0.5F + 0.5F * lean), 0.0F, 1.0F);
        }
    });
}

std::shared_ptr<const Image> firstImageOf(const WorkingCase& source) {
    return std::make_shared<const Image>(Image::copyOf<float>(
        Geometry::aligned(source.grid.size(), source.grid.cell()), source.images.front().values));
}

/// It must not outlive the shares.
Chances chancesOf(const Shares& shares, const WorkingCase& source, const Preparation& plan) {
    Chances chances{source.grid.size(),
                    {},
                    [&](Label id) { return shares.at(id).box; },
                    [&](Label id, const Box& part) { return shares.at(id).within(part); }};
    for (const LearnedLabel& label : plan.labels) {
        if (shares.contains(label.info.id)) chances.layers[label.info.layer].push_back(label.info.id);
    }
    return chances;
}

}  // namespace

EdgeShifts::EdgeShifts(const std::shared_ptr<const Image>& image, const Decision& found,
                       const Preparation& plan, Workspace& workspace, const std::stop_token& stop) {
    forEachPart(
        image, found, plan, workspace, stop,
        [](const LearnedLabel& label) { return label.edgeDice && hasASay(*label.edgeDice); },
        [&](const LearnedLabel& label, NetworkStage& network, const ProposedPart& part) {
            EdgeOpinion opinion = opinionOn(network, part, *label.edgeDice);
            const CellGrid& grid = part.estimate.grid;
            support_[label.info.id] = std::min(supportFor(label.info.id), opinion.support);
            shifts_[label.info.id].push_back(
                {grid.box, {Box::of(grid.size()), std::move(opinion.shift)}, {grid.size(), grid.box.size()}});
        });
}

Chances EdgeShifts::appliedTo(const Chances& chances) const {
    Chances shifted = chances;
    shifted.reachOf = [this, reachOf = chances.reachOf](Label id) {
        Box reach = reachOf(id);
        if (!shifts_.contains(id)) return reach;
        for (const Shift& shift : shifts_.at(id)) reach = reach.united(shift.box);
        return reach;
    };
    shifted.within = [this, within = chances.within](Label id, const Box& part) {
        Field field = within(id, part);
        if (!shifts_.contains(id)) return field;
        for (const Shift& shift : shifts_.at(id)) {
            const Box both = shift.box.intersected(part);
            if (both.empty()) continue;
            Field added = shift.toVoxels.apply(
                [&](const Box& box, std::span<float> out) {
                    std::ranges::copy(shift.cells.within(box).values, out.begin());
                },
                {both.low - shift.box.low, both.high - shift.box.low});
            added.box = both;
            addToLogits(field, added);
        }
        return field;
    };
    return shifted;
}

Shares drawnToEdges(const Shares& found, const WorkingCase& source, const Preparation& plan,
                    Workspace& workspace, const std::stop_token& stop) {
    const Chances chances = chancesOf(found, source, plan);
    const EdgeShifts shifts(firstImageOf(source), Decision::from(chances, stop), plan, workspace, stop);
    const Chances shifted = shifts.appliedTo(chances);
    Shares drawn;
    for (const auto& entry : found) {
        Field field = trimmed(shifted.within(entry.first, shifted.reachOf(entry.first)), source.box());
        if (!field.box.empty()) drawn[entry.first] = std::move(field);
    }
    return drawn;
}

std::map<Label, double> edgeDiceOfEach(const Shares& finished, const WorkingCase& source,
                                       const Preparation& plan, Workspace& workspace,
                                       const std::stop_token& stop) {
    std::map<Label, double> dice;
    forEachPart(
        firstImageOf(source), Decision::from(chancesOf(finished, source, plan), stop), plan, workspace, stop,
        [](const LearnedLabel&) { return true; },
        [&](const LearnedLabel& label, NetworkStage& network, const ProposedPart& part) {
            if (!dice.contains(label.info.id)) dice[label.info.id] = edgeDiceOf(network, part);
        });
    return dice;
}

}  // namespace limn
