#include "core/refine/search/edge_opinion.h"

#include <algorithm>

namespace limn {
namespace {

/// Below this Dice on finished cases, the stroke network has no say.
constexpr double kUselessDice = 0.55;

Estimate estimateFromMarks(NetworkStage& network, const ProposedPart& part, const Estimate* guess, int view) {
    constexpr float kRingShare = 0.4F;
    const CellGrid& grid = part.estimate.grid;
    const std::array marks{&part.marks.front(), &part.marks.back()};
    const NetworkInput scene{
        grid.box, grid.marks(marks, marks[0]->value),
        guess != nullptr ? beliefFrom(guess->logits) : std::vector<std::int8_t>(grid.size().count())};
    network.show(scene);
    std::vector<float> logits = network.logits(view);
    if (guess == nullptr && network.hasRing()) {
        std::ranges::transform(logits, network.ringLogits(scene.marks, view), logits.begin(),
                               [](float broad, float ring) { return broad + kRingShare * (ring - broad); });
    }
    return Estimate::asGiven(grid, std::move(logits), std::span(marks).first(1));
}

}  // namespace

double edgeDiceOf(NetworkStage& network, const ProposedPart& right) {
    return right.marks.front().runs.empty()
               ? 0
               : estimateFromMarks(network, right, nullptr, 1).agreementWith(right.estimate);
}

bool hasASay(double edgeDice) {
    return edgeDice > kUselessDice;
}

EdgeOpinion opinionOn(NetworkStage& network, const ProposedPart& part, double edgeDice) {
    if (!hasASay(edgeDice) || part.marks.front().runs.empty())
        return {std::vector<float>(part.estimate.logits.size())};
    const Estimate guided = estimateFromMarks(network, part, &part.estimate, 0),
                   free = estimateFromMarks(network, part, nullptr, 1);
    const double agreement = (guided.agreementWith(part.estimate) + free.agreementWith(part.estimate)) / 2;
    // The network has more say the better it did on the finished cases, and the less it agrees with this
    // proposal, since a model that is far off is more often wrong than the edges are.
    constexpr double kUsualSay = 0.38, kUsualDice = 0.8, kPerDice = 3.3, kUsualAgreement = 0.83,
                     kPerAgreement = -2.2;
    const auto say = static_cast<float>(std::clamp(
        kUsualSay + kPerDice * (edgeDice - kUsualDice) + kPerAgreement * (agreement - kUsualAgreement), 0.0,
        std::min(1.0, 4 * (edgeDice - kUselessDice))));
    constexpr float kFreeShare = 0.25F, kBoldness = 0.2F;
    std::vector<float> shift(guided.logits.size());
    for (std::size_t cell = 0; cell < shift.size(); ++cell) {
        const float edges =
            guided.logits[cell] + kFreeShare * (free.logits[cell] - guided.logits[cell]) + kBoldness;
        shift[cell] = say * (clamped(edges, -marginOf(0), marginOf(0)) -
                             std::max(part.estimate.logits[cell], -marginOf(0)));
    }
    return {std::move(shift), 1 - say * std::max(0.0, 1 - agreement / edgeDice)};
}

}  // namespace limn
