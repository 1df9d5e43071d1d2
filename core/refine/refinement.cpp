#include "core/refine/refinement.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/refine/contests.h"

namespace limn {
namespace {

/// Host memory, in bytes a cell: for the passes and patches of one search, and for each scene held at once.
constexpr std::int64_t kSearchBytes = 64, kSceneBytes = 20;

/// The seed, then the candidates that reach into a box.
std::vector<const Scribble*> considered(const Scribble& seed, const std::vector<const Scribble*>& candidates,
                                        const Box& box) {
    std::vector<const Scribble*> strokes{&seed};
    std::ranges::copy_if(candidates, std::back_inserter(strokes),
                         [&](const Scribble* stroke) { return stroke->box.overlaps(box); });
    return strokes;
}

void copyBox(const LabelVolume& from, const Box& box, LabelVolume& to) {
    const std::vector<std::int64_t> numbers = to.bricksTouching(box);
    parallelEach(std::ssize(numbers), [&](std::int64_t i) {
        const Box whole = to.brickBox(numbers[i]), part = whole.intersected(box);
        const auto inBox = [&](const LabelVolume::BrickPtr& brick) {
            return !brick || std::ranges::all_of(brick->census, [&](const auto& entry) {
                return box.encloses(entry.second.box);
            });
        };
        if (inBox(from.brick(numbers[i])) && inBox(to.brick(numbers[i]))) {
            to.setBrick(numbers[i], from.brick(numbers[i]));
        } else if (from.brick(numbers[i]) != to.brick(numbers[i])) {
            to.writeBrick(numbers[i], part, part, from.read(part));
        }
    });
}

}  // namespace

Refinement::Refinement(const RefineRequest& request, const Network& network, int edge, const Memo& earlier,
                       Workspace& workspace, const std::stop_token& stop)
    : request_(request),
      network_(network),
      earlier_(earlier.image.lock() == request.image && earlier.settings == request.settings &&
                       earlier.edge == edge
                   ? &earlier
                   : nullptr),
      workspace_(workspace),
      stop_(stop),
      crf_(*request.image, request.settings, stop),
      memo_{request.image,
            request.settings,
            edge,
            {withoutLocked(request.scribbles, request.labels, request.locked), request.labels}},
      strokes_(findStrokes(memo_.work.scribbles, request.labels)) {}

RefineResult Refinement::run() {
    findObjects();
    formGroups();
    RefineResult result{request_.labels, LabelVolume(request_.labels.size())};
    for (Memo::Group& group : memo_.groups) {
        result.report.tiles = std::max(result.report.tiles, solve(group));
        copyBox(group.labels, group.box, result.labels);
        copyBox(group.doubt, group.box, result.doubt);
    }
    enforceScribbles(result.labels, memo_.work.scribbles);
    dropStrayChanges(result.labels, request_.labels, strokes_);
    return result;
}

void Refinement::findObjects() {
    const Box region = request_.settings.region.value_or(request_.labels.box());
    std::vector<const Scribble*> marking, repairing;
    for (const Scribble& stroke : strokes_) {
        if (stroke.contradicted.empty() || !stroke.box.overlaps(region)) continue;
        (repairs(stroke, request_.labels, request_.image->geometry().spacing()) ? repairing : marking)
            .push_back(&stroke);
    }
    while (!marking.empty()) {
        const Scribble& seed = *marking.front();
        std::vector<const Scribble*> candidates;
        std::copy_if(marking.begin() + 1, marking.end(), std::back_inserter(candidates),
                     [&](const Scribble* stroke) { return stroke->value == seed.value; });
        const Memo::Object& object = *memo_.objects.emplace_back(search(seed, candidates));
        const std::vector<const Scribble*> offered = considered(seed, candidates, object.examined);
        for (std::size_t i = 0; i < offered.size(); ++i) {
            if (object.used[i]) std::erase(marking, offered[i]);
        }
    }
    for (const Scribble* stroke : repairing) memo_.objects.push_back(search(*stroke, {}));
}

std::shared_ptr<const Memo::Object> Refinement::recall(const Scribble& seed,
                                                       const std::vector<const Scribble*>& candidates) const {
    if (earlier_ == nullptr) return nullptr;
    for (const auto& object : earlier_->objects) {
        const auto same = [](const Scribble* now, const Scribble& then) { return *now == then; };
        if (seed == object->considered.front() &&
            std::ranges::equal(considered(seed, candidates, object->examined), object->considered, same) &&
            memo_.work.sameWithin(earlier_->work, object->examined)) {
            return object;
        }
    }
    return nullptr;
}

std::shared_ptr<const Memo::Object> Refinement::search(const Scribble& seed,
                                                       const std::vector<const Scribble*>& candidates) {
    if (auto known = recall(seed, candidates)) return known;

    const std::int64_t cells = checkedProduct({memo_.edge, memo_.edge, memo_.edge});
    const std::int64_t affordable = workspace_.hostBudget() / (32 * kSceneBytes * cells);
    const auto scenes = static_cast<int>(std::clamp<std::int64_t>(affordable, 1, std::min(threadCount(), 8)));
    workspace_.useHostMemory(evidenceBytes() + (kSearchBytes + scenes * kSceneBytes) * cells);
    NetworkStage stage(workspace_, network_, memo_.edge, stop_);
    const SearchInput input{*request_.image, request_.labels, strokes_, request_.settings, stage, scenes};
    const Spacing spacing = request_.image->geometry().spacing();
    Finding found = repairs(seed, request_.labels, spacing) ? findRepair(input, seed)
                                                            : findObject(input, seed, candidates);

    Memo::Object object{.examined = found.examined.united(repairRange(seed, spacing)),
                        .evidence = std::move(found.evidence)};
    for (const Scribble* stroke : considered(seed, candidates, object.examined)) {
        object.considered.push_back(*stroke);
        object.used.push_back(std::ranges::find(found.strokes, stroke) != found.strokes.end());
    }
    return std::make_shared<const Memo::Object>(std::move(object));
}

void Refinement::formGroups() {
    std::vector<Box> boxes;
    for (const auto& object : memo_.objects) {
        Box box = object->evidence.box().grown(crf_.radius()).intersected(request_.labels.box());
        const auto merges = [&](const Box& other) {
            if (!other.overlaps(box)) return false;
            box = box.united(other);
            return true;
        };
        while (std::erase_if(boxes, merges) > 0) continue;
        if (!box.empty()) boxes.push_back(box);
    }
    for (const Box& box : boxes) {
        Memo::Group& group = memo_.groups.emplace_back(Memo::Group{.box = box});
        std::ranges::copy_if(memo_.objects, std::back_inserter(group.objects),
                             [&](const auto& object) { return object->evidence.box().overlaps(box); });
    }
}

std::int64_t Refinement::solve(Memo::Group& group) {
    for (const Memo::Group& known : earlier_ ? std::span(earlier_->groups) : std::span<const Memo::Group>()) {
        if (known.objects == group.objects && memo_.work.sameWithin(earlier_->work, group.box)) {
            group = known;
            return 0;
        }
    }
    std::vector<const Evidence*> evidence;
    evidence.reserve(group.objects.size());
    for (const auto& object : group.objects) evidence.push_back(&object->evidence);
    const EvidenceContest contest(request_.labels, memo_.work.scribbles, std::move(evidence),
                                  request_.settings);
    group.labels = request_.labels;
    group.doubt = LabelVolume(request_.labels.size());
    workspace_.useHostMemory(evidenceBytes());
    return crf_.solve(workspace_, group.box, contest, group.labels, group.doubt);
}

std::int64_t Refinement::evidenceBytes() const {
    std::int64_t bytes = 0;
    for (const auto& object : memo_.objects) bytes += object->evidence.bytes();
    return bytes;
}

}  // namespace limn
