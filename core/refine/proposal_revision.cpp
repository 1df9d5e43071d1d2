#include "core/refine/proposal_revision.h"

#include <algorithm>
#include <limits>

#include "core/refine/likeness.h"
#include "core/refine/search/search.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// Smaller parts, as a share of a label's largest, are crumbs.
constexpr double kCrumbShare = 0.1;
/// A part has been found again if more than this share of it has.
constexpr double kFoundAgainShare = 0.7;

double ratioOf(std::int64_t voxels, std::int64_t others) {
    return static_cast<double>(voxels) / static_cast<double>(others);
}

/// The distance from the parts that half of the stroke reaches, in radii of each part.
double radiiBetween(const Scribble& stroke, std::span<const RunGroup> parts, const Spacing& spacing) {
    std::vector<double> distances;
    for (const Index3& voxel : someVoxelsOf(stroke.runs, 9)) {
        double& least = distances.emplace_back(std::numeric_limits<double>::max());
        for (const RunGroup& part : parts)
            least = std::min(
                least, (part.distanceTo(voxel, spacing) - std::ranges::max(spacing)) / part.radius(spacing));
    }
    std::ranges::sort(distances);
    return distances[distances.size() / 2];
}

/// How far off a stroke must lie to speak against the whole proposal. The worse the stroke network would do
/// in its place, the further.
double radiiThatRefute(const LabelTrust& trust) {
    constexpr double kLeastRadii = 0.35, kGoodDice = 0.85, kRadiiPerDice = 2;
    return kLeastRadii + kRadiiPerDice * std::max(0.0, kGoodDice - trust.edgeDice);
}

/// Whether a part comes within so many millimetres of another.
bool comesWithin(double gap, const RunGroup& part, const RunGroup& other, const Spacing& spacing) {
    return withMargin(part.box, spacing, gap, 1).overlaps(other.box) &&
           std::ranges::any_of(someVoxelsOf(part.runs, 100),
                               [&](const Index3& voxel) { return other.distanceTo(voxel, spacing) < gap; });
}

bool adjoin(const RunGroup& part, const RunGroup& other, const Spacing& spacing) {
    return comesWithin(std::ranges::max(spacing) + 0.25 * part.radius(spacing), part, other, spacing);
}

bool runsThroughMiddle(const Scribble& stroke, const RunGroup& part, const Spacing& spacing) {
    return longestSide(stroke.box, spacing) > 1.2 * part.radius(spacing) &&
           distanceOf(stroke, part.centre(), spacing) < 0.5 * part.radius(spacing);
}

/// A stroke in a neighbour moves their border, unless it runs right through that neighbour.
bool movesBorder(const Scribble& stroke, const RunGroup& own, const LabelVolume& labels,
                 const Spacing& spacing) {
    for (const Label other : stroke.contradicted) {
        if (other == kNoLabel) continue;
        for (const RunGroup& neighbour : partsOfLabel(labels, other)) {
            if (neighbour.box.overlaps(stroke.box) && adjoin(own, neighbour, spacing) &&
                !runsThroughMiddle(stroke, neighbour, spacing))
                return true;
        }
    }
    return false;
}

/// Something much smaller than the proposal is a piece that it missed.
bool isPiece(const RunGroup& found, const RunGroup& proposed) {
    return ratioOf(found.voxels, proposed.voxels) < 0.4;
}

std::int64_t countLargeParts(const std::vector<RunGroup>& parts) {
    return std::ranges::count_if(parts, [&](const RunGroup& part) {
        return ratioOf(part.voxels, parts.front().voxels) > kCrumbShare;
    });
}

/// Whether the part goes on for so many millimetres along each axis, both ways.
bool liesDeep(const Index3& voxel, double depth, const RunGroup& part, const Spacing& spacing) {
    for (int way = 0; way < 6; ++way) {
        Index3 at = voxel;
        at[way / 2] += (way % 2 == 0 ? 1 : -1) * std::llround(depth / spacing[way / 2]);
        const auto x = static_cast<std::int32_t>(at.x);
        if (runsOverlapping(part.runs,
                            {static_cast<std::int32_t>(at.z), static_cast<std::int32_t>(at.y), x, x + 1})
                .empty())
            return false;
    }
    return true;
}

bool holds(const RunGroup& part, const Scribble& stroke) {
    return !runsOverlapping(part.runs, stroke.runs.front()).empty();
}

}  // namespace

ProposalRevision::ProposalRevision(RefineRequest request)
    : request_(std::move(request)),
      spacing_(request_.image->geometry().spacing()),
      region_(request_.settings.region.value_or(request_.labels.box())) {
    if (request_.proposed.empty()) return;
    scribbles_ = withoutLocked(request_.scribbles, request_.labels, request_.locked);
    const std::vector<Scribble> strokes = findStrokes(scribbles_, request_.labels);
    for (const Scribble& stroke : strokes) {
        if (stroke.value == kBackgroundStroke) dropCrossedOut(stroke);
    }
    std::map<Label, std::vector<RunGroup>> parts;
    for (const Scribble& stroke : strokes) {
        if (!request_.proposed.contains(stroke.value) || !stroke.box.overlaps(region_)) continue;
        if (!parts.contains(stroke.value)) parts[stroke.value] = partsOfLabel(request_.labels, stroke.value);
        suspectBy(stroke, parts[stroke.value]);
    }
}

// A stroke deep in a part, in the tissue that it mostly consists of, where the label has parts to spare. In
// any other, it may mark a hollow. An only lesion takes a longer stroke, right through its middle.
void ProposalRevision::dropCrossedOut(const Scribble& stroke) {
    constexpr double kDepthRadii = 0.25;
    const std::vector<Index3> along = someVoxelsOf(stroke.runs, 50);
    for (const Label label : stroke.contradicted) {
        if (!request_.proposed.contains(label)) continue;
        const std::vector<RunGroup> parts = partsOfLabel(request_.labels, label);
        if (countLargeParts(parts) <= request_.proposed.at(label).parts.value_or(1)) continue;
        for (const RunGroup& part : parts) {
            const double radius = part.radius(spacing_);
            const bool isOnly = &part == parts.data() && countLargeParts(parts) == 1;
            if (!part.box.overlaps(stroke.box) || !region_.encloses(part.box) ||
                longestSide(stroke.box, spacing_) < (isOnly ? 1.2 : 0.5) * radius ||
                distanceOf(stroke, part.centre(), spacing_) > (isOnly ? 0.4 : 0.75) * radius ||
                part.countIn(scribbles_, label) > 0)
                continue;
            std::vector<Index3> deep = along;
            std::erase_if(deep, [&](const Index3& voxel) {
                return !liesDeep(voxel, kDepthRadii * radius, part, spacing_);
            });
            const Greys ofPart(*request_.image, part.runs), ofStroke(*request_.image, stroke.runs);
            if ((isOnly ? 2 : 4) * deep.size() > along.size() && ofPart.mostlyWithin(ofStroke) &&
                ofStroke.mostlyWithin(ofPart))
                paintRuns(request_.labels, part.runs, [](const Run&) { return kNoLabel; });
        }
    }
}

void ProposalRevision::suspectBy(const Scribble& stroke, const std::vector<RunGroup>& parts) {
    constexpr double kSureDoubt = 0.25, kLeastRadii = 0.4;
    constexpr std::int64_t kManyParts = 3;
    const LabelTrust& trust = request_.proposed.at(stroke.value);
    const auto earlier = std::ranges::find(suspects_, stroke.value, &Suspect::label);
    // A label with any number of parts has one more, and the others are no worse for it.
    if ((trust.parts ? *trust.parts == 0 : countLargeParts(parts) >= kManyParts) || parts.empty() ||
        (earlier != suspects_.end() && earlier->isFar) ||
        !std::ranges::all_of(parts, [&](const RunGroup& part) { return region_.encloses(part.box); }))
        return;
    const RunGroup& largest = parts.front();
    const double radii = stroke.contradicted.empty() ? 0 : radiiBetween(stroke, parts, spacing_);
    const bool isFar = radii > radiiThatRefute(trust);
    if (!isFar &&
        (earlier != suspects_.end() || trust.doubt.value_or(1) < kSureDoubt ||
         longestSide(stroke.box, spacing_) < kLeastRadii * largest.radius(spacing_) ||
         (radii <= 0 && Greys(*request_.image, largest.runs).mostlyWithin({*request_.image, stroke.runs}))))
        return;
    if (movesBorder(stroke, largest, request_.labels, spacing_)) return;
    (earlier == suspects_.end() ? suspects_.emplace_back() : *earlier) = {stroke.value, parts, stroke, isFar};
}

RefineRequest ProposalRevision::afresh() const {
    RefineRequest request = request_;
    for (const Suspect& suspect : suspects_) {
        request.labels = renumbered(request.labels, {{suspect.label, kNoLabel}});
        request.proposed.erase(suspect.label);
    }
    return request;
}

RefineRequest ProposalRevision::revised(const LabelVolume& found) const {
    RefineRequest request = request_;
    std::set<Label> swapped;
    for (Suspect suspect : suspects_) {
        const std::vector<RunGroup> objects = partsOfLabel(found, suspect.label);
        const auto object =
            std::ranges::find_if(objects, [&](const RunGroup& part) { return holds(part, suspect.stroke); });
        if (object == objects.end() || swapped.contains(suspect.label) || hasLeaked(suspect, *object))
            continue;
        // A stroke close by may yet lie in another structure.
        const bool isNeighbour =
            !suspect.isFar && !isPiece(*object, suspect.parts.front()) &&
            ratioOf(object->countIn(request_.labels, suspect.label),
                    std::min(object->voxels, suspect.parts.front().voxels)) < kCrumbShare;
        suspect.isFar = suspect.isFar || isNeighbour;
        if (const auto other = suspect.isFar ? confusedWith(suspect, *object) : std::nullopt;
            other && !swapped.contains(*other)) {
            swapped.insert({suspect.label, *other});
            request.labels = renumbered(request.labels, {{suspect.label, *other}, {*other, suspect.label}});
            continue;
        }
        const std::vector<const RunGroup*> refuted = refutedParts(suspect, *object, found);
        for (const RunGroup* part : refuted)
            paintRuns(request.labels, part->runs, [](const Run&) { return kNoLabel; });
        if (refuted.size() == suspect.parts.size()) {
            request.proposed.erase(suspect.label);
        } else if (suspect.isFar && !isPiece(*object, suspect.parts.front()) &&
                   repairs(suspect.stroke, request.labels, spacing_)) {
            // As a repair, the stroke would not reach all that it has found.
            paintRuns(request.labels, object->runs, [](const Run& run) { return run.value; });
        }
    }
    return request;
}

// It has run into the proposal, and is far too large, or has most of a neighbour too.
bool ProposalRevision::hasLeaked(const Suspect& suspect, const RunGroup& found) const {
    Census sizes = request_.labels.census();
    const auto shareOf = [&](Label id) {
        return request_.proposed.contains(id) ? ratioOf(found.countIn(request_.labels, id), sizes[id].voxels)
                                              : 0;
    };
    const double volume = static_cast<double>(found.voxels) * request_.image->geometry().voxelVolume();
    if (request_.proposed.at(suspect.label).rulesOut(volume)) return shareOf(suspect.label) > 0;
    return shareOf(suspect.label) > 0.5 &&
           std::ranges::any_of(suspect.stroke.contradicted, [&](Label id) { return shareOf(id) > 0.5; });
}

// The stroke has found much the same as another label's proposal, and nothing speaks against the exchange.
std::optional<Label> ProposalRevision::confusedWith(const Suspect& suspect, const RunGroup& found) const {
    constexpr double kSameDice = 0.6, kMostRatio = 3;
    Census sizes = request_.labels.census();
    for (const Label other : suspect.stroke.contradicted) {
        if (!request_.proposed.contains(other) || request_.locked.contains(other)) continue;
        const std::vector<RunGroup> parts = partsOfLabel(request_.labels, other);
        const auto confirmed = [&](Label label) {
            return [&, label](const RunGroup& part) { return part.countIn(scribbles_, label) > 0; };
        };
        const double ratio = ratioOf(sizes[other].voxels, sizes[suspect.label].voxels);
        if (2 * ratioOf(found.countIn(request_.labels, other), found.voxels + sizes[other].voxels) >
                kSameDice &&
            ratio < kMostRatio && ratio > 1 / kMostRatio && std::ranges::none_of(parts, confirmed(other)) &&
            std::ranges::none_of(suspect.parts, confirmed(suspect.label)))
            return other;
    }
    return std::nullopt;
}

std::vector<const RunGroup*> ProposalRevision::refutedParts(const Suspect& suspect, const RunGroup& found,
                                                            const LabelVolume& all) const {
    constexpr double kMostOfIt = 0.6;
    const LabelTrust& trust = request_.proposed.at(suspect.label);
    const RunGroup& largest = suspect.parts.front();
    if (isPiece(found, largest)) return {};
    std::vector<const RunGroup*> refuted;
    int staying = 1;
    const auto stays = [&](const RunGroup& part) {
        if (!suspect.isFar) return !isMisplaced(part, found, all);
        const double foundAgain = ratioOf(part.countIn(all, suspect.label), part.voxels);
        if (foundAgain < kCrumbShare && part.countIn(scribbles_, suspect.label) > 0) return true;
        if (ratioOf(part.voxels, largest.voxels) < kCrumbShare) return false;
        // It was right, and only fell short.
        if (foundAgain >
            (ratioOf(part.voxels, found.voxels) > kMostOfIt ? kFoundAgainShare : 1 - kCrumbShare))
            return true;
        if (foundAgain > kCrumbShare) return restIsLike(part, found, all);
        const bool isAlike = Greys(*request_.image, part.runs).lookLike({*request_.image, found.runs});
        // If it is close too, the two are pieces of one structure.
        if (isAlike && (!trust.parts || comesWithin(found.radius(spacing_), part, found, spacing_)))
            return true;
        return staying++ < trust.parts.value_or(0);
    };
    for (const RunGroup& part : suspect.parts) {
        if (!stays(part)) refuted.push_back(&part);
    }
    return refuted;
}

// Each reaches well beyond the other, and only the proposal into another tissue.
bool ProposalRevision::isMisplaced(const RunGroup& part, const RunGroup& found,
                                   const LabelVolume& all) const {
    constexpr double kMostRatio = 2.5;
    const Label label = part.runs.front().value;
    const std::int64_t shared = part.countIn(all, label);
    if (ratioOf(shared, part.voxels) < kCrumbShare ||
        ratioOf(shared, std::min(part.voxels, found.voxels)) > kFoundAgainShare ||
        ratioOf(found.voxels, part.voxels) > kMostRatio)
        return false;
    std::vector<Index3> beyond = someVoxelsOf(found.runs, Greys::kSamples);
    const auto both = std::ranges::stable_partition(
        beyond, [&](const Index3& voxel) { return request_.labels.at(voxel) != label; });
    const Greys agreed(*request_.image, std::vector(both.begin(), both.end()));
    beyond.erase(both.begin(), both.end());
    return Greys(*request_.image, beyond).mostlyWithin(agreed) && !restIsLike(part, found, all);
}

bool ProposalRevision::restIsLike(const RunGroup& part, const RunGroup& found, const LabelVolume& all) const {
    std::vector<Index3> rest = someVoxelsOf(part.runs, Greys::kSamples);
    std::erase_if(rest, [&](const Index3& voxel) { return all.at(voxel) == part.runs.front().value; });
    return Greys(*request_.image, rest).mostlyWithin({*request_.image, found.runs});
}

}  // namespace limn
