#include "core/refine/search/first_answer.h"

#include <algorithm>

#include "core/refine/search/ladder.h"
#include "core/refine/search/settle.h"

namespace limn {
namespace {

std::optional<SizeHint> hintOf(const Framing& framing) {
    for (const SizeHint& hint : framing.input().hints) {
        if (framing.seed().holds(hint.voxel)) return hint;
    }
    return std::nullopt;
}

std::vector<Scribble> strokesOf(const Framing& framing, const Box& box) {
    std::vector<Scribble> strokes{framing.seed()};
    for (const Scribble& stroke : framing.input().strokes) {
        if (stroke.box.overlaps(box) && !framing.isCorrection(stroke)) strokes.push_back(stroke);
    }
    return strokes;
}

Extents extentsOf(const std::vector<Rung>& rungs, const Framing& framing) {
    Extents extents{framing.seed().runs.front().box().low};
    for (const Rung& rung : rungs) extents.sizes.push_back(std::llround(rung.fitted.shape.voxels()));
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

Look lookFirst(Framing& framing, Extents& extents) {
    if (const Box ringed = framing.ringed(); !ringed.empty()) {
        const Look look = framing.look(ringed);
        return settle(framing, look, {look});
    }
    std::vector<Rung> rungs = climbLadder(framing);
    extents = extentsOf(rungs, framing);
    const Rung rung = std::move(rungs[extents.chosen]);
    rungs.clear();
    // A click's looks have not seen other labels' strokes.
    framing.examine(rung.fitted.grid.box);
    std::vector<Look> looks;
    if (!framing.fromClick() || strokesOf(framing, rung.fitted.grid.box).size() == 1)
        looks = {rung.rough, rung.fitted};
    // An extent that the user chose is the guess, or the looks might slide back to the likeliest.
    return settle(framing, rung.fitted, std::move(looks), extents.chosen > 0 ? &rung.fitted : nullptr);
}

}  // namespace

std::shared_ptr<const FirstAnswer> FirstAnswer::of(Framing& framing) {
    Extents extents;
    Look look = lookFirst(framing, extents);
    return std::make_shared<const FirstAnswer>(std::move(look), std::move(extents), framing.examined(),
                                               strokesOf(framing, framing.examined()), hintOf(framing));
}

bool FirstAnswer::holdsFor(const Framing& framing) const {
    return framing.seed() == strokes.front() && hintOf(framing) == hint &&
           strokesOf(framing, examined) == strokes;
}

}  // namespace limn
