#include "core/refine/refinement.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/refine/crf/rankings.h"
#include "core/refine/crf/rough.h"
#include "core/refine/search/corrections.h"

namespace limn {
namespace {

/// Host memory, in bytes a cell: for the passes and patches of one search, and for each of its answers.
constexpr std::int64_t kSearchBytes = 80, kAnswerBytes = 5;

/// The anchor, then the candidates that reach into a box.
std::vector<const Scribble*> considered(const Scribble& anchor,
                                        const std::vector<const Scribble*>& candidates, const Box& box) {
    std::vector<const Scribble*> strokes{&anchor};
    std::ranges::copy_if(candidates, std::back_inserter(strokes),
                         [&](const Scribble* stroke) { return stroke->box.overlaps(box); });
    return strokes;
}

void copyBox(const LabelVolume& from, const Box& box, LabelVolume& to) {
    const std::vector<std::int64_t> numbers = to.bricksTouching(box);
    parallelEach(std::ssize(numbers), [&](std::int64_t i) {
        const Box whole = to.brickBox(numbers[i]), part = whole.intersected(box);
        const auto inBox = [&](const BrickPtr& brick) {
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

LevelScale scaleOf(const std::shared_ptr<const Image>& image, std::span<const Memo* const> earlier) {
    for (const Memo* memo : earlier) {
        if (memo->image.lock() == image) return memo->scale;
    }
    return levelScaleOf(*image);
}

std::int64_t logitBytesIn(const Memo& memo) {
    std::int64_t bytes = 0;
    for (const auto& object : memo.objects) {
        for (const LabelLogits& one : object->labelLogits) bytes += one.bytes();
    }
    return bytes;
}

}  // namespace

Box Memo::Object::box() const {
    Box all;
    for (const LabelLogits& one : labelLogits) all = all.united(one.box());
    return all;
}

std::int64_t Memo::bytes() const {
    return logitBytesIn(*this) + std::ssize(answers) * kAnswerBytes * edge * edge * edge;
}

Refinement::Refinement(const RefineRequest& request, const Network& network, int edge, Pace pace,
                       std::span<const Memo* const> earlier, Workspace& workspace,
                       const std::stop_token& stop)
    : request_(request),
      network_(network),
      pace_(pace),
      workspace_(workspace),
      stop_(stop),
      memo_{request.image,
            scaleOf(request.image, earlier),
            request.settings,
            edge,
            {withoutLocked(request.scribbles, request.labels, request.locked), request.labels},
            request.proposalUncertainty},
      study_(workspace, request.image, memo_.scale),
      crf_(study_, request.settings, stop),
      strokes_(findStrokes(memo_.work.scribbles, request.labels)) {
    std::ranges::copy_if(earlier, std::back_inserter(earlier_), [&](const Memo* memo) {
        return memo->image.lock() == request.image && memo->settings == request.settings &&
               memo->edge == edge && memo->proposalUncertainty == request.proposalUncertainty;
    });
    if (!earlier_.empty()) memo_.answers = earlier_.front()->answers;
}

RefineResult Refinement::run() {
    findObjects();
    RefineResult result{request_.labels, LabelVolume(request_.labels.size())};
    for (Memo::Group& group : formGroups()) {
        result.report.tiles = std::max(result.report.tiles, solve(group));
        copyBox(group.labels, group.box, result.labels);
        copyBox(group.uncertainty, group.box, result.uncertainty);
        memo_.groups.push_back(std::move(group));
    }
    for (const auto& object : memo_.objects) {
        if (object->extents.sizes.size() > 1) result.extents.push_back(object->extents);
    }
    enforceScribbles(result.labels, memo_.work.scribbles);
    std::set<Label> moved;
    for (const auto& object : memo_.objects) {
        if (object->startsFromProposal) moved.insert(object->labelLogits.front().subject);
    }
    dropStrayChanges(result.labels, request_.labels, strokes_, moved);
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
    correctProposal(marking, repairing);
    // A stroke whose extent the user has chosen stays its object's anchor, however large a correction is.
    std::ranges::stable_partition(marking, [&](const Scribble* stroke) {
        return std::ranges::any_of(request_.hints,
                                   [&](const SizeHint& hint) { return stroke->holds(hint.voxel); });
    });
    while (!marking.empty()) {
        const Scribble& anchor = *marking.front();
        std::vector<const Scribble*> candidates;
        std::copy_if(marking.begin() + 1, marking.end(), std::back_inserter(candidates),
                     [&](const Scribble* stroke) { return stroke->value == anchor.value; });
        for (const Scribble* used : search(anchor, candidates)) std::erase(marking, used);
    }
    for (const Scribble* stroke : repairing) search(*stroke, {});
}

void Refinement::correctProposal(std::vector<const Scribble*>& marking,
                                 std::vector<const Scribble*>& repairing) {
    const Spacing spacing = request_.image->geometry().spacing();
    for (const auto& [label, trust] : request_.proposed) {
        const auto concerns = [label](const Scribble* stroke) {
            return stroke->value == label ||
                   (stroke->value == kBackgroundStroke && stroke->contradicted.contains(label));
        };
        if (std::ranges::none_of(repairing, concerns) && std::ranges::none_of(marking, concerns)) continue;
        for (const RunGroup& part : partsOfLabel(request_.labels, label)) {
            std::vector<const Scribble*> own;
            std::ranges::copy_if(repairing, std::back_inserter(own), [&](const Scribble* stroke) {
                return concerns(stroke) && correctsPart(*stroke, part, spacing, memo_.edge);
            });
            if (own.empty()) continue;
            std::vector<const Scribble*> candidates(own.begin() + 1, own.end());
            std::ranges::copy_if(marking, std::back_inserter(candidates), concerns);
            for (const Scribble* used : search(*own.front(), candidates, &part)) {
                std::erase(marking, used);
                std::erase(repairing, used);
            }
        }
    }
}

std::shared_ptr<const Memo::Object> Refinement::recall(const Scribble& anchor,
                                                       const std::vector<const Scribble*>& candidates,
                                                       const std::optional<LabelTrust>& trust,
                                                       bool fromProposal) const {
    const auto same = [](const Scribble* now, const Scribble& then) { return *now == then; };
    for (const Memo* memo : earlier_) {
        for (const auto& object : memo->objects) {
            if (anchor == object->considered.front() && trust == object->trust &&
                fromProposal == object->startsFromProposal &&
                std::ranges::equal(considered(anchor, candidates, object->examined), object->considered,
                                   same) &&
                hintsWithin(object->examined) == object->hints &&
                memo_.work.sameWithin(memo->work, object->examined)) {
                return object;
            }
        }
    }
    return nullptr;
}

std::vector<const Scribble*> Refinement::search(const Scribble& anchor,
                                                const std::vector<const Scribble*>& candidates,
                                                const RunGroup* part) {
    const auto proposed = request_.proposed.find(part != nullptr ? part->runs.front().value : anchor.value);
    const auto trust = proposed == request_.proposed.end() ? std::nullopt : std::optional(proposed->second);
    auto object = recall(anchor, candidates, trust, part != nullptr);
    if (!object) {
        object = std::make_shared<const Memo::Object>(find(anchor, candidates, trust, part));
    }
    memo_.objects.push_back(object);
    std::vector<const Scribble*> used;
    for (std::size_t i = 0; const Scribble* stroke : considered(anchor, candidates, object->examined)) {
        if (object->used[i++]) used.push_back(stroke);
    }
    return used;
}

Memo::Object Refinement::find(const Scribble& anchor, const std::vector<const Scribble*>& candidates,
                              const std::optional<LabelTrust>& trust, const RunGroup* part) {
    const std::int64_t cells = checkedProduct({memo_.edge, memo_.edge, memo_.edge});
    workspace_.useHostMemory(logitBytesIn(memo_) +
                             (kSearchBytes + kAnswerBytes * mostAnswersFor(std::ssize(strokes_))) * cells);
    NetworkStage stage(workspace_, study_, network_, memo_.edge, stop_);
    const Spacing spacing = request_.image->geometry().spacing();
    const SearchInput input{spacing, request_.labels, strokes_, request_.settings,
                            stage,   request_.hints,  pace_,    &memo_.answers};
    const WarmStart warmStart{memo_.answers, lastFrameOf(anchor)};
    Finding found;
    if (part != nullptr) {
        found = findFromProposal(input, *part, request_.proposalUncertainty, trust.value(), warmStart);
    } else {
        found = repairs(anchor, request_.labels, spacing) ? findRepair(input, anchor)
                                                          : findObject(input, anchor, candidates, warmStart);
    }
    if (!found.answers.empty()) memo_.answers = std::move(found.answers);
    if (trust && trust->rulesOut(found.voxels * request_.image->geometry().voxelVolume())) {
        const Box leaked = found.examined;
        found = findRepair(input, anchor);
        found.examined = found.examined.united(leaked);
    }

    Memo::Object object{.examined = found.examined.united(repairRange(anchor, spacing)),
                        .frame = found.frame,
                        .labelLogits = std::move(found.labelLogits),
                        .trust = trust,
                        .startsFromProposal = part != nullptr,
                        .extents = std::move(found.extents)};
    object.hints = hintsWithin(object.examined);
    for (const Scribble* stroke : considered(anchor, candidates, object.examined)) {
        object.considered.push_back(*stroke);
        object.used.push_back(std::ranges::find(found.strokes, stroke) != found.strokes.end());
    }
    return object;
}

std::vector<SizeHint> Refinement::hintsWithin(const Box& box) const {
    std::vector<SizeHint> hints = request_.hints;
    std::erase_if(hints, [&](const SizeHint& hint) { return !box.contains(hint.voxel); });
    return hints;
}

// That of the object on which the anchor lies.
Box Refinement::lastFrameOf(const Scribble& anchor) const {
    for (const Memo* memo : earlier_) {
        for (const auto& object : memo->objects) {
            if (!object->frame.empty() && object->labelLogits.front().label == anchor.value &&
                object->box().overlaps(anchor.box))
                return object->frame;
        }
    }
    return {};
}

std::vector<Memo::Group> Refinement::formGroups() const {
    std::vector<Box> boxes;
    for (const auto& object : memo_.objects) {
        Box box = object->box().grown(crf_.radius()).intersected(request_.labels.box());
        const auto merges = [&](const Box& other) {
            if (!other.overlaps(box)) return false;
            box = box.united(other);
            return true;
        };
        while (std::erase_if(boxes, merges) > 0) continue;
        if (!box.empty()) boxes.push_back(box);
    }
    std::vector<Memo::Group> groups;
    for (const Box& box : boxes) {
        Memo::Group& group = groups.emplace_back(Memo::Group{.box = box});
        std::ranges::copy_if(memo_.objects, std::back_inserter(group.objects),
                             [&](const auto& object) { return object->box().overlaps(box); });
    }
    return groups;
}

std::int64_t Refinement::solve(Memo::Group& group) {
    for (const Memo* memo : earlier_) {
        for (const Memo::Group& known : memo->groups) {
            if (known.objects == group.objects && memo_.work.sameWithin(memo->work, group.box)) {
                group = known;
                return 0;
            }
        }
    }
    std::vector<const LabelLogits*> labelLogits;
    for (const auto& object : group.objects) {
        for (const LabelLogits& one : object->labelLogits) labelLogits.push_back(&one);
    }
    group.labels = request_.labels;
    group.uncertainty = LabelVolume(request_.labels.size());
    if (pace_ == Pace::Sketch) {
        decideRoughly(group.labels, group.box, labelLogits);
        return 1;
    }
    const NetworkRanking ranking(group.box, request_.labels, memo_.work.scribbles, std::move(labelLogits),
                                 request_.settings);
    workspace_.useHostMemory(logitBytesIn(memo_));
    return crf_.solve(workspace_, group.box, ranking, group.labels, group.uncertainty);
}

}  // namespace limn
