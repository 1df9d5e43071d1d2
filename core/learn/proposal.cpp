#include "core/learn/proposal.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/learn/clean_up.h"
#include "core/learn/cores.h"
#include "core/learn/predictor.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

constexpr int kFurtherViews = 12;

/// The Dice that the chances themselves expect of what was kept, lowered for a volume unlike any finished
/// one.
double trustIn(const Field& chances, const Field& found, const LearnedLabel& label, double cellVolume) {
    constexpr double kUsualSpread = 1.2;
    double cells = 0, hits = 0;
    for (const float chance : found.values) {
        if (chance <= 0.5F) continue;
        cells += 1;
        hits += chance;
    }
    if (cells == 0)
        return label.inEveryCase ? 0 : 1 - std::min(1.0, chances.sum() * cellVolume / label.leastVolume);
    const double volume = cells * cellVolume,
                 ratio = std::min({1.0, volume * kUsualSpread / label.leastVolume,
                                   label.greatestVolume * kUsualSpread / volume});
    return 2 * hits / (cells + chances.sum()) * 2 * ratio / (1 + ratio);
}

}  // namespace

double doubtOf(const Shares& chances, const Shares& found, const WorkingCase& source,
               const Preparation& plan) {
    const Field none;
    double trust = 0, novelty = 0;
    for (const LearnedLabel& label : plan.labels) {
        const auto in = [&](const Shares& shares) -> const Field& {
            return shares.contains(label.info.id) ? shares.at(label.info.id) : none;
        };
        trust += trustIn(in(chances), in(found), label, source.grid.cellVolume()) /
                 static_cast<double>(plan.labels.size());
    }
    for (std::size_t i = 0; i < plan.images.size(); ++i)
        novelty = std::max(novelty, plan.images[i].noveltyOf(source.profiles[i]));
    constexpr double kUnlike = 0.15;
    return 1 - trust / (1 + std::pow(novelty / kUnlike, 2));
}

Proposal::Proposal(const Model& model, const Images& images, Compute& compute, const Progress& progress)
    : grid_(images.at(0)->geometry(), model.preparation.grid),
      labels_(grid_.voxels()),
      uncertainty_(grid_.voxels()) {
    const Preparation& plan = model.preparation;
    const Predictor predictor(model);
    report_ = compute.run([&](Workspace& workspace) {
        // The images and the tiles' weights, and as much again while an image is turned.
        workspace.useHostMemory(grid_.size().count() * (std::ssize(images) + 1) *
                                std::int64_t{sizeof(float)});
        const WorkingCase source(images, plan, progress.stop);
        const Shares chances = predictor.chancesIn(source, workspace, kFurtherViews, progress.part(0.1, 0.9));
        const Shares found = cleanedUp(chances, plan, source.box());
        doubt_ = doubtOf(chances, found, source, plan);
        for (const auto& [id, field] : found) chances_[id] = grid_.inStudyOrder(field);
    });
    if (plan.objects) {
        findObjects(*plan.objects, images[0]->geometry(), progress.stop);
        return;
    }
    for (const LearnedLabel& label : plan.labels) {
        if (chances_.contains(label.info.id)) layers_[label.info.layer].push_back(label.info.id);
    }
    for (const auto& [layer, ids] : layers_) decide(ids, layer, progress.stop);
}

void Proposal::findObjects(const ObjectKind& kind, const Geometry& study, const std::stop_token& stop) {
    constexpr Label kAny = 1;
    const Field cores = chances_[kCore];
    Field any = chances_[kRim].within(cores.box.united(chances_[kRim].box));
    std::ranges::transform(any.values, cores.within(any.box).values, any.values.begin(), std::plus());
    chances_ = {{kAny, std::move(any)}};
    decide(layers_[0] = {kAny}, 0, stop);

    LabelVolume classes = labels_[0];
    parallelEach(classes.brickCount(), [&](std::int64_t brick) {
        if (!classes.brick(brick)) return;
        const Box box = classes.brickBox(brick);
        const Field core = grid_.toVoxels(cores, grid_.reachOf(cores).intersected(box)).within(box);
        std::vector<Label> voxels = labels_[0].read(box);
        std::ranges::transform(voxels, core.values, voxels.begin(), [](Label id, float chance) {
            return id == kNoLabel ? id : (chance > 0.5F ? kCore : kRim);
        });
        classes.writeBrick(brick, box, box, voxels);
    });
    labels_ = objectsFrom(classes, study, kind.usualVolume / study.voxelVolume(), stop);
}

void Proposal::decide(const std::vector<Label>& ids, int layer, const std::stop_token& stop) {
    LabelVolume decided(grid_.voxels());
    parallelEach(decided.brickCount(), [&](std::int64_t brick) {
        throwIfStopped(stop);
        const Box box = decided.brickBox(brick);
        std::vector<Label> here = ids;
        std::erase_if(here, [&](Label id) { return !grid_.reachOf(chances_.at(id)).overlaps(box); });
        if (here.empty()) return;
        std::vector<float> best(box.count()), second(box.count()), rest(box.count(), 1);
        std::vector<Label> winners(box.count()), unsure = uncertainty_.read(box);
        const auto offer = [&](Label id, const std::vector<float>& chances) {
            for (std::size_t i = 0; i < best.size(); ++i) {
                winners[i] = chances[i] > best[i] ? id : winners[i];
                second[i] = std::max(second[i], std::min(best[i], chances[i]));
                best[i] = std::max(best[i], chances[i]);
            }
        };
        for (const Label id : here) {
            const Field chances = chancesOf(id, box);
            offer(id, chances.values);
            std::ranges::transform(rest, chances.values, rest.begin(), std::minus());
        }
        offer(kNoLabel, rest);
        for (std::size_t i = 0; i < best.size(); ++i) {
            const float ratio = second[i] / best[i];
            unsure[i] = std::max(unsure[i], static_cast<Label>(255 * ratio * ratio));
        }
        decided.writeBrick(brick, box, box, winners);
        uncertainty_.writeBrick(brick, box, box, unsure);
    });
    labels_.set(layer, std::move(decided));
}

Field Proposal::chancesOf(Label id, const Box& part) const {
    if (id != kNoLabel) {
        const auto found = chances_.find(id);
        if (found == chances_.end()) return Field(part);
        return grid_.toVoxels(found->second, grid_.reachOf(found->second).intersected(part)).within(part);
    }
    Field none(part);
    std::ranges::fill(none.values, 1.0F);
    for (const auto& [layer, ids] : layers_) {
        std::vector<float> rest(part.count(), 1);
        for (const Label label : ids)
            std::ranges::transform(rest, chancesOf(label, part).values, rest.begin(), std::minus());
        std::ranges::transform(none.values, rest, none.values.begin(),
                               [](float a, float b) { return std::clamp(b, 0.0F, a); });
    }
    return none;
}

std::map<Label, double> diceOfEach(const LabelLayers& first, const LabelLayers& second) {
    const std::map<Label, int> inFirst = first.layerOfEach(), inSecond = second.layerOfEach();
    Census ours = first.census(), theirs = second.census();
    std::map<Label, double> dice;
    for (const auto& entry : inSecond) dice[entry.first] = 0;
    for (const auto& [id, layer] : inFirst) {
        const std::int64_t shared =
            inSecond.contains(id) ? sharedVoxels(only(first[layer], {id}), second[inSecond.at(id)])[id] : 0;
        dice[id] = 2 * static_cast<double>(shared) / static_cast<double>(ours[id].voxels + theirs[id].voxels);
    }
    return dice;
}

double meanDice(const std::map<Label, double>& ofEach) {
    double sum = 0;
    for (const auto& entry : ofEach) sum += entry.second;
    return ofEach.empty() ? 1 : sum / static_cast<double>(ofEach.size());
}

}  // namespace limn
