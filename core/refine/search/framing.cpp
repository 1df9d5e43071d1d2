#include "core/refine/search/framing.h"

#include <algorithm>
#include <bitset>

#include "core/refine/inputs/run_groups.h"

namespace limn {
namespace {

/// How close other strokes and other clicks must be to count in, in lengths of the anchor.
constexpr double kNearStroke = 0.75, kNearClick = 2.5;
/// A click's reach is that of a stroke this many voxels long.
constexpr double kClickReach = 128;
/// In radii of the structure: a fitted box's margin, which a ring can do with less of, and how far off a
/// background stroke still fences it.
constexpr double kOpenMargin = 0.7, kRingedMargin = 0.35, kFenceRange = 0.8;
/// The ring member's share of a logit, with a ring and without.
constexpr float kRingedShare = 0.6F, kOpenShare = 0.4F;
/// A flat ring says nothing of depth, so its box is this many times as deep as the ring is wide.
constexpr double kFlatRingDepth = 1.4;
/// With only an anchor to go by, a bold estimate leaks and takes the next box with it, and a cautious result
/// falls short.
constexpr float kCautiousTemperature = 0.8F, kBoldTemperature = 1.2F;
/// The share of a box by which a pressed wall moves.
constexpr double kGrowth = 0.35;

/// Whether a stroke goes more than half way round the anchor, seen along some axis. A line that passes by
/// does not.
bool encircles(const Scribble& ring, const Box& anchor, const Spacing& spacing) {
    constexpr std::size_t kLeastOctants = 6;
    if (!ring.box.overlaps(anchor) || longestSide(ring.box, spacing) <= longestSide(anchor, spacing))
        return false;
    std::array<std::bitset<8>, 3> octants;
    for (const Run& run : ring.runs) {
        for (Index3 voxel = run.box().low; voxel.x < run.end; ++voxel.x) {
            std::array<double, 3> away{};
            for (int axis = 0; axis < 3; ++axis)
                away[axis] = static_cast<double>(2 * voxel[axis] + 1 - anchor.low[axis] - anchor.high[axis]) *
                             spacing[axis];
            for (int axis = 0; axis < 3; ++axis) {
                const double a = away[(axis + 1) % 3], b = away[(axis + 2) % 3];
                octants[axis].set((a > 0 ? 4 : 0) | (b > 0 ? 2 : 0) | (std::abs(a) > std::abs(b) ? 1 : 0));
            }
        }
    }
    return std::ranges::any_of(octants, [](const auto& seen) { return seen.count() >= kLeastOctants; });
}

}  // namespace

Framing::Framing(const SearchInput& input, const Scribble& anchor, std::vector<const Scribble*> candidates)
    : input_(&input),
      strokes_{&anchor},
      candidates_(std::move(candidates)),
      strokesBox_(anchor.box),
      examined_(anchor.box) {}

bool Framing::isCorrection(const Scribble& stroke) const {
    if (stroke.value == kBackgroundStroke)
        return trust() != nullptr || !encircles(stroke, anchor().box, input_->spacing);
    return stroke.value == anchor().value && &stroke != &anchor();
}

std::vector<const Scribble*> Framing::correctionsIn(const Box& box) const {
    std::vector<const Scribble*> found;
    for (const Scribble& stroke : input_->strokes) {
        if (stroke.box.overlaps(box) && isCorrection(stroke)) found.push_back(&stroke);
    }
    return found;
}

bool Framing::admitCorrections(const Box& box) {
    corrected_ = true;
    view_ = 0;  // as it is if the first answer was remembered
    const double length = input_->lengthOf(anchor().box);
    absorb(box.united(input_->padded(anchor().box, kNearStroke * length)));
    absorbIf(input_->padded(anchor().box, kNearClick * length),
             [&](const Scribble& stroke) { return input_->isClick(stroke); });
    return !correctionsIn(box.united(strokesBox_)).empty();
}

std::vector<const Scribble*> Framing::pendingFor(const Estimate& estimate) {
    const double length = input_->lengthOf(anchor().box);
    const Box near = fitted(estimate).united(input_->padded(anchor().box, kNearStroke * length)),
              nearClick = near.united(input_->padded(anchor().box, kNearClick * length));
    examine(nearClick);
    std::vector<const Scribble*> pending = correctionsIn(nearClick);
    if (reached_ && std::ranges::count(pending, reached_) == 0) pending.push_back(reached_);
    std::erase_if(pending, [&](const Scribble* stroke) {
        if (stroke->value == kBackgroundStroke) return std::ranges::count(applied_, stroke) > 0;
        return std::ranges::count(candidates_, stroke) == 0 ||
               !(stroke == reached_ || stroke->box.overlaps(near) || input_->isClick(*stroke));
    });
    return pending;
}

void Framing::apply(const Scribble& correction) {
    applied_.push_back(&correction);
    view_ = static_cast<int>(applied_.size());
    absorbIf(correction.box, [&](const Scribble& stroke) { return &stroke == &correction; });
}

void Framing::absorb(const Box& box) {
    if (corrected_) absorbIf(box, [](const Scribble&) { return true; });
}

template <typename Predicate>
void Framing::absorbIf(const Box& box, const Predicate& wanted) {
    examine(box);
    std::erase_if(candidates_, [&](const Scribble* stroke) {
        if (!stroke->box.overlaps(box) || !wanted(*stroke)) return false;
        strokes_.push_back(stroke);
        strokesBox_ = strokesBox_.united(stroke->box);
        return true;
    });
}

Box Framing::ringed() const {
    Box rings;
    for (const Scribble& stroke : input_->strokes) {
        if (stroke.value == kBackgroundStroke && !isCorrection(stroke)) rings = rings.united(stroke.box);
    }
    if (rings.empty()) return {};
    const Box all = rings.united(strokesBox_);
    const double length = input_->lengthOf(all);
    Box box = input_->padded(all, 0.06 * length, 1);
    const Box cube = cubeAround(all, kFlatRingDepth * length);
    for (int axis = 0; axis < 3; ++axis) {
        if (rings.size()[axis] > 2) continue;
        box.low[axis] = cube.low[axis];
        box.high[axis] = cube.high[axis];
    }
    return limited(box);
}

Box Framing::cube(double lengths) const {
    return cubeAround(strokesBox_, lengths * input_->lengthOf(strokesBox_));
}

Box Framing::fitted(const Estimate& estimate) const {
    const Box box = input_->padded(estimate.shape.box().united(strokesBox_),
                                   (ringed().empty() ? kOpenMargin : kRingedMargin) * radiusOf(estimate), 2);
    return limited(estimate.shape.pushedOut(box, kGrowth));
}

Box Framing::fenced(const Estimate& estimate) {
    const double radius = radiusOf(estimate);
    const Box near = input_->padded(estimate.shape.box().united(strokesBox_), kFenceRange * radius);
    examine(near);
    Box fence;
    for (const Scribble& stroke : input_->strokes) {
        if (stroke.value != kBackgroundStroke || !stroke.box.overlaps(near) || !isShown(stroke)) continue;
        for (const Run& run : stroke.runs) fence = fence.united(run.box().intersected(near));
    }
    return fence.empty() ? fitted(estimate)
                         : limited(fitted(estimate).united(input_->padded(fence, 0.1 * radius, 1)));
}

double Framing::plausibilityOf(const Estimate& estimate) const {
    return estimate.confidence - estimate.shape.voxels() / static_cast<double>(input_->labels.size().count());
}

float Framing::searchTemperature() const {
    return hasAnchorOnly() ? kCautiousTemperature : 1;
}

float Framing::finalTemperature() const {
    return hasAnchorOnly() ? kBoldTemperature : 1;
}

bool Framing::presses(const Estimate& estimate) const {
    return !estimate.grid.box.encloses(limited(estimate.shape.pushedOut(estimate.grid.box, kGrowth)));
}

Estimate Framing::estimate(const Box& box, const Estimate* guess) {
    examine(box);
    std::vector<const Scribble*> shown;
    for (const Scribble& stroke : input_->strokes) {
        if (isShown(stroke)) shown.push_back(&stroke);
    }
    return estimateIn(box, shown, guess);
}

Estimate Framing::estimateAlone(const Box& box) {
    return estimateIn(box, strokes_, nullptr);
}

Estimate Framing::estimateIn(const Box& box, std::span<const Scribble* const> shown, const Estimate* guess) {
    const CellGrid grid{box, input_->network.edge()};
    NetworkInput scene{
        box, grid.marks(shown, anchor().value),
        guess != nullptr ? beliefFrom(guess->on(grid)) : std::vector<std::int8_t>(grid.size().count())};
    for (const Scribble* stroke : shown) {
        if (input_->isClick(*stroke) && isCorrection(*stroke))
            grid.emphasise(scene.marks, *stroke, anchor().value);
    }
    input_->network.show(scene);
    std::vector<float> logits = input_->network.logits(view_);
    if (const float share = guess == nullptr ? ringShare() : 0; share > 0) {
        std::ranges::transform(logits, input_->network.ringLogits(scene.marks, view_), logits.begin(),
                               [share](float broad, float ring) { return broad + share * (ring - broad); });
    }
    ++view_;
    return Estimate::of(grid, std::move(logits), strokes_, searchTemperature());
}

// The ring member knows neither clicks nor corrections, and is the better one where a ring fences the
// structure in.
float Framing::ringShare() const {
    if (!input_->network.hasRing() || input_->pace == Pace::Sketch) return 0;
    if (!ringed().empty()) return kRingedShare;
    return corrected_ || fromClick() ? 0 : kOpenShare;
}

Box Framing::limited(const Box& box) const {
    if (trust() != nullptr) return box.intersected(input_->limitAround(strokesBox_.united(proposed_)));
    return box.intersected(input_->limitAround(strokesBox_, fromClick() ? kClickReach : 0));
}

Box Framing::cubeAround(const Box& box, double millimetres) const {
    Index3 margin;
    for (int axis = 0; axis < 3; ++axis) {
        const double lacking = millimetres / input_->spacing[axis] - static_cast<double>(box.size()[axis]);
        margin[axis] = std::llround(std::clamp(lacking / 2, 2.0, 1e9));
    }
    return limited(box.grown(margin));
}

double Framing::radiusOf(const Estimate& estimate) const {
    return radiusOfBall(estimate.shape.voxels(), input_->spacing);
}

}  // namespace limn
