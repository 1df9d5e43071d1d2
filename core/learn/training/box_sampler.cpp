#include "core/learn/training/box_sampler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/learn/clean_up.h"
#include "core/learn/cores.h"
#include "core/learn/prediction.h"
#include "core/learn/predictor.h"
#include "core/learn/training/planning.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// The grid is planned from the first few cases, which are held whole meanwhile.
constexpr std::size_t kMostPlannedFrom = 12;
constexpr std::size_t kMostUnfinished = 24;
constexpr int kReviewViews = 3;
/// Labels with more doubt would teach more wrong than right.
constexpr double kMostDoubt = 0.6;
/// The share of the draws that have a part of an unfinished case.
constexpr double kMostPasted = 0.6;

std::int64_t bytesOf(const TrainingCase& trainingCase) {
    std::int64_t bytes = 0;
    for (const CaseImage& image : trainingCase.images) bytes += image.voxels->wholeBytes();
    return bytes;
}

/// Steeper about a half, so that the model learns to decide where it wavered.
Shares sharpened(Shares chances) {
    constexpr float kSteepness = 3;
    for (auto& entry : chances) {
        for (float& chance : entry.second.values)
            chance = std::clamp(0.5F + kSteepness * (chance - 0.5F), 0.0F, 1.0F);
    }
    return chances;
}

}  // namespace

BoxSampler::BoxSampler(TrainingSet trainingSet, std::int64_t mostBytes, const std::function<bool()>& hasTime,
                       const std::stop_token& stop)
    : trainingSet_(std::move(trainingSet)), room_(mostBytes) {
    std::vector<TrainingCase> held;
    std::int64_t heldBytes = 0;
    bool labelled = false;
    const auto settleGrid = [&] {
        plan_ = trainingSet_.objects
                    ? planGridForObjects(held, {*trainingSet_.objects, medianOf(objectVolumes_)})
                    : planGrid(held);
        for (TrainingCase& trainingCase : held) add(std::exchange(trainingCase, {}), stop);
        held.clear();
    };
    while (leftOut() > 0 &&
           (!labelled || (hasTime() && (finished_.empty() || room_ > finished_.back().bytes())))) {
        throwIfStopped(stop);
        std::optional<TrainingCase> trainingCase = trainingSet_.finished[nextFinished_++]();
        if (!trainingCase) continue;
        std::ranges::move(std::exchange(trainingCase->more, {}), std::back_inserter(trainingSet_.finished));
        if (const Label id = trainingCase->names.ignored(); id != kNoLabel) {
            trainingCase->ignored =
                trainingCase->labels.mapped([&](const LabelVolume& layer, int) { return only(layer, {id}); });
            trainingCase->labels = renumbered(trainingCase->labels, {{id, kNoLabel}});
        }
        if (trainingSet_.objects) takeObjectsApart(*trainingCase, stop);
        requireLearnable(trainingCase->labels.census().size());
        labelled = labelled || !trainingCase->labels.allZero();
        if (!finished_.empty()) {
            add(*trainingCase, stop);
            continue;
        }
        heldBytes += bytesOf(held.emplace_back(std::move(*trainingCase)));
        const bool full = held.size() >= kMostPlannedFrom || heldBytes > mostBytes / 3;
        if (full) labelled ? settleGrid() : held.pop_back();
    }
    if (!labelled)
        throw InputError("No finished case has a label to learn from", "Label a case, and mark it as done");
    if (!held.empty()) settleGrid();
    if (finished_.empty() ||
        std::ranges::all_of(finished_, [](const Example& example) { return example.shares.empty(); }))
        throw BudgetError(mostBytes - room_, mostBytes);

    planLabels(plan_, finished_, names_);
    if (plan_.objects) return;
    planMirror(plan_, finished_);
    for (Example& example : finished_) {
        for (const LearnedLabel& label : plan_.labels) {
            // A case with no label at all was finished as healthy.
            if (!example.shares.empty() && !example.shares.contains(label.info.id))
                example.unknown.insert(label.info.id);
        }
    }
}

void BoxSampler::takeObjectsApart(TrainingCase& trainingCase, const std::stop_token& stop) {
    const Geometry& grid = trainingCase.images[0].voxels->geometry();
    const Box finished = trainingCase.finished.value_or(grid.box());
    for (const auto& [id, extent] : trainingCase.labels[0].census()) {
        if (extent.box.overlaps(finished))
            objectVolumes_.push_back(static_cast<double>(extent.voxels) * grid.voxelVolume());
    }
    trainingCase.labels = coresAndRims(trainingCase.labels[0], grid, finished, stop);
    trainingCase.names = {};
}

void BoxSampler::add(const TrainingCase& trainingCase, const std::stop_token& stop) {
    Example example{{voxelsOf(trainingCase.images), plan_, stop, trainingCase.samples}};
    example.setShares(sharesOf(trainingCase.labels, example.source.grid));
    for (auto& entry : sharesOf(trainingCase.ignored, example.source.grid))
        example.ignored = std::move(entry.second);
    if (trainingCase.finished) {
        const auto inBox = [&](const Box& part, std::span<float> out) {
            forEachVoxel(part, [&](const Index3& at) {
                out[part.offsetOf(at)] = trainingCase.finished->contains(at) ? 1 : 0;
            });
        };
        const Field share = example.source.grid.toCells(inBox, *trainingCase.finished, stop);
        example.finished = share.boxAbove(0.7F * std::ranges::max(share.values));
    }
    for (const auto& [id, layer] : trainingCase.labels.layerOfEach()) {
        LabelInfo label = trainingCase.names.describe(id);
        label.layer = std::max(layer, names_.describe(id).layer);
        names_.put(label);
    }
    room_ -= example.bytes();
    if (room_ >= 0) finished_.push_back(std::move(example));
}

void BoxSampler::measureEdges(Compute& compute, const std::stop_token& stop) {
    constexpr std::size_t kMostCases = 4, kMostTrials = 24;
    const std::size_t cases = std::min({finished_.size(), kMostCases, 1 + kMostTrials / plan_.labels.size()});
    std::map<Label, std::vector<double>> dice;
    for (const Example& example : std::span(finished_).first(cases)) {
        std::map<Label, double> ofCase;
        compute.run([&](Workspace& workspace) {
            ofCase = edgeDiceOfEach(example.shares, example.source, plan_, workspace, stop);
        });
        for (const auto& [id, value] : ofCase) dice[id].push_back(value);
    }
    for (LearnedLabel& label : plan_.labels) {
        if (const std::vector<double>& all = dice[label.info.id]; !all.empty())
            label.edgeDice = std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
    }
}

Draw BoxSampler::draw(std::mt19937& random) const {
    const auto chance = [&](double share) { return std::bernoulli_distribution(share)(random); };
    std::vector<const Example*> trusted;
    for (const PseudoLabelled& pseudoLabelled : pseudoLabelled_) {
        if (pseudoLabelled.doubt < kMostDoubt) trusted.push_back(&pseudoLabelled.example);
    }
    // A flat network learns a few cases by heart, and needs more variety than they have. A 3D network is
    // slower to do so.
    const double scarcity = 1 / std::sqrt(finished_.size());
    Draw drawn{.outer = &finished_[random() % finished_.size()],
               .seed = static_cast<std::uint32_t>(random()),
               .boldness = plan_.grid.flat && !plan_.objects ? scarcity : 0};
    const double share =
        static_cast<double>(trusted.size()) / static_cast<double>(trusted.size() + finished_.size());
    if (chance(std::min(kMostPasted * (plan_.grid.flat ? 1 : scarcity), 1.5 * share))) {
        drawn.inner = trusted[random() % trusted.size()];
        if (chance(0.5)) std::swap(drawn.inner, drawn.outer);
    }
    return drawn;
}

void BoxSampler::readUnfinished(const std::stop_token& stop) {
    if (nextUnfinished_ == trainingSet_.unfinished.size() || pseudoLabelled_.size() == kMostUnfinished)
        return;
    if (plan_.objects || room_ < 2 * finished_.front().bytes()) return;
    const std::optional<TrainingCase> trainingCase = trainingSet_.unfinished[nextUnfinished_++]();
    if (!trainingCase) return;
    try {
        Example example{{voxelsOf(trainingCase->images), plan_, stop}};
        // With as much again for its labels.
        room_ -= 2 * example.bytes();
        if (room_ >= 0) pseudoLabelled_.push_back({std::move(example)});
    } catch (const InputError&) {
        return;  // its proposal gives the reason
    }
}

bool BoxSampler::review(const Model& model, Compute& compute, const std::stop_token& stop) {
    while (turn_ < finished_.size() && finished_[turn_].unknown.empty()) ++turn_;
    if (turn_ == finished_.size() + pseudoLabelled_.size()) readUnfinished(stop);
    if (turn_ == finished_.size() + pseudoLabelled_.size()) {
        turn_ = 0;
        return false;
    }
    const std::size_t turn = turn_++;
    Example& example =
        turn < finished_.size() ? finished_[turn] : pseudoLabelled_[turn - finished_.size()].example;
    const Predictor predictor(model);
    Shares chances, found, drawn;
    compute.run([&](Workspace& workspace) {
        chances = predictor.chancesIn(example.source, workspace, kReviewViews, {stop});
        found = cleanedUp(chances, plan_, example.source.box());
        drawn =
            turn >= finished_.size() ? drawnToEdges(found, example.source, plan_, workspace, stop) : found;
    });
    if (turn < finished_.size()) {
        std::erase_if(example.unknown, [&](Label id) {
            const double least = std::ranges::find(plan_.labels, id, [](const LearnedLabel& label) {
                                     return label.info.id;
                                 })->leastVolume;
            return !found.contains(id) || found.at(id).sum() * example.source.grid.cellVolume() < least / 3;
        });
    } else {
        pseudoLabelled_[turn - finished_.size()].doubt =
            meanOverLabels(doubtOfEach(chances, found, example.source, plan_));
        example.guessed = !plan_.grid.flat;
        example.setShares(example.guessed ? std::move(drawn) : sharpened(std::move(drawn)));
        example.unknown.clear();
        for (const LearnedLabel& label : plan_.labels) {
            if (label.inEveryCase && !example.shares.contains(label.info.id))
                example.unknown.insert(label.info.id);
        }
    }
    return true;
}

}  // namespace limn
