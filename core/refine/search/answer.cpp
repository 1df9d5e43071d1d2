#include "core/refine/search/answer.h"

#include <algorithm>

#include "core/refine/search/settle.h"
#include "core/refine/search/size_search.h"

namespace limn {
namespace {

std::optional<SizeHint> hintOf(const Framing& framing) {
    for (const SizeHint& hint : framing.input().hints) {
        if (framing.anchor().holds(hint.voxel)) return hint;
    }
    return std::nullopt;
}

std::vector<Scribble> strokesOf(const Framing& framing, const Box& box) {
    std::vector<Scribble> strokes{framing.anchor()};
    for (const Scribble& stroke : framing.input().strokes) {
        if (stroke.box.overlaps(box) && framing.isShown(stroke)) strokes.push_back(stroke);
    }
    return strokes;
}

Extents extentsOf(const std::vector<SizeCandidate>& candidates, const Framing& framing) {
    Extents extents{framing.anchor().runs.front().box().low};
    for (const SizeCandidate& candidate : candidates)
        extents.sizes.push_back(std::llround(candidate.fitted.shape.voxels()));
    if (const std::optional<SizeHint> hint = hintOf(framing)) {
        const auto mismatch = [&](std::int64_t voxels) {
            const double ratio =
                (static_cast<double>(voxels) + 1) / (std::abs(static_cast<double>(hint->voxels)) + 1);
            return std::max(ratio, 1 / ratio);
        };
        extents.voxel = hint->voxel;
        extents.chosen =
            static_cast<int>(std::ranges::min_element(extents.sizes, {}, mismatch) - extents.sizes.begin());
    }
    return extents;
}

Estimate estimateFirst(Framing& framing, Extents& extents) {
    if (const Box ringed = framing.ringed(); !ringed.empty()) {
        const Estimate estimate = framing.estimate(ringed);
        return settle(framing, estimate, {estimate});
    }
    std::vector<SizeCandidate> candidates = searchSizes(framing);
    extents = extentsOf(candidates, framing);
    const SizeCandidate candidate = std::move(candidates[extents.chosen]);
    candidates.clear();
    // A click's estimates have not seen other labels' strokes.
    framing.examine(candidate.fitted.grid.box);
    std::vector<Estimate> estimates;
    if (!framing.fromClick() || strokesOf(framing, candidate.fitted.grid.box).size() == 1)
        estimates = {candidate.rough, candidate.fitted};
    // An extent that the user chose is the guess, or the estimates might slide back to the likeliest.
    return settle(framing, candidate.fitted, std::move(estimates),
                  extents.chosen > 0 ? &candidate.fitted : nullptr);
}

std::shared_ptr<const Answer> recall(const Answers& known, const Answer* earlier, Framing& framing) {
    for (const auto& answer : known) {
        if (answer->earlier.get() != earlier || answer->hint != hintOf(framing) ||
            answer->strokes != strokesOf(framing, answer->examined))
            continue;
        framing.examine(answer->examined);
        return answer;
    }
    return nullptr;
}

/// Completes a new answer with what it rests on.
std::shared_ptr<const Answer> kept(Answer answer, const Framing& framing) {
    answer.examined = framing.examined();
    answer.strokes = strokesOf(framing, answer.examined);
    auto shared = std::make_shared<const Answer>(std::move(answer));
    if (Answers* answers = framing.input().answers) answers->push_back(shared);
    return shared;
}

}  // namespace

std::shared_ptr<const Answer> Answer::first(Framing& framing, const Answers& known) {
    if (auto recalled = recall(known, nullptr, framing)) return recalled;
    Extents extents;
    Estimate estimate = estimateFirst(framing, extents);
    return kept({.estimate = std::move(estimate), .extents = std::move(extents), .hint = hintOf(framing)},
                framing);
}

std::shared_ptr<const Answer> Answer::given(const Estimate& estimate, Framing& framing,
                                            const Answers& known) {
    framing.examine(estimate.grid.box);
    auto recalled = recall(known, nullptr, framing);
    if (recalled && recalled->estimate.grid.box == estimate.grid.box &&
        recalled->estimate.logits == estimate.logits)
        return recalled;
    return kept({estimate}, framing);
}

std::shared_ptr<const Answer> Answer::after(const std::shared_ptr<const Answer>& earlier, Framing& framing,
                                            const Answers& known, const std::function<Estimate()>& find) {
    if (auto recalled = recall(known, earlier.get(), framing)) return recalled;
    return kept({.estimate = find(), .extents = earlier->extents, .hint = earlier->hint, .earlier = earlier},
                framing);
}

}  // namespace limn
