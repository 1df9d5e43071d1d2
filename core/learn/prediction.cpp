#include "core/learn/prediction.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/learn/clean_up.h"
#include "core/learn/cores.h"
#include "core/learn/predictor.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// The Dice that the chances themselves expect of what was kept, lowered for a volume unlike any finished
/// one.
/// The more its volume varies between the finished cases, the further another may go beyond them.
double mostVolumeOf(const LearnedLabel& label) {
    constexpr double kMargin = 4;
    return kMargin * label.greatestVolume * label.greatestVolume / std::max(label.leastVolume, 1e-12);
}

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

std::map<Label, double> doubtOfEach(const Shares& chances, const Shares& found, const WorkingCase& source,
                                    const Preparation& plan) {
    constexpr double kUnlike = 0.15;
    double novelty = 0;
    for (std::size_t i = 0; i < plan.images.size(); ++i)
        novelty = std::max(novelty, plan.images[i].noveltyOf(source.profiles[i]));
    const Field none;
    std::map<Label, double> doubts;
    for (const LearnedLabel& label : plan.labels) {
        const auto in = [&](const Shares& shares) -> const Field& {
            return shares.contains(label.info.id) ? shares.at(label.info.id) : none;
        };
        doubts[label.info.id] = 1 - trustIn(in(chances), in(found), label, source.grid.cellVolume()) /
                                        (1 + std::pow(novelty / kUnlike, 2));
    }
    return doubts;
}

Prediction::Prediction(const Model& model, const Images& images, Compute& compute, const Progress& progress,
                       std::span<const Intensities> samples)
    : grid_(images.at(0)->geometry(), model.preparation.grid) {
    const Preparation& plan = model.preparation;
    const Predictor predictor(model);
    std::map<Label, double> doubts;
    Decision decision;
    report_ = compute.run([&](Workspace& workspace) {
        chances_ = {};
        layers_ = {};
        shifts_ = {};
        {
            // The images and the tiles' weights, and as much again while an image is turned.
            workspace.useHostMemory(grid_.size().count() * (std::ssize(images) + 1) *
                                    std::int64_t{sizeof(float)});
            const WorkingCase source(images, plan, progress.stop, samples);
            const Shares all =
                predictor.chancesIn(source, workspace, Predictor::kAllViews, progress.part(0.1, 0.8));
            const Shares found = cleanedUp(all, plan, source.box());
            doubts = doubtOfEach(all, found, source, plan);
            for (const auto& [id, field] : found) chances_[id] = grid_.inStudyOrder(field);
        }
        if (plan.objects) return;
        for (const LearnedLabel& label : plan.labels) {
            if (chances_.contains(label.info.id)) layers_[label.info.layer].push_back(label.info.id);
        }
        decision = Decision::from(chances(), progress.stop);
        shifts_ = EdgeShifts(images[0], decision, plan, workspace, progress.stop);
    });
    for (auto& [id, doubt] : doubts) doubt = 1 - (1 - doubt) * shifts_.supportFor(id);
    proposal_.doubt = meanOverLabels(doubts);
    proposal_.names = model.labelSet();
    if (plan.objects) {
        findObjects(*plan.objects, images[0]->geometry(), progress.stop);
        return;
    }
    if (!shifts_.empty()) decision = Decision::from(chances(), progress.stop);
    proposal_.labels = std::move(decision.labels);
    proposal_.uncertainty = Uncertainty(std::move(decision.uncertainty));
    for (const LearnedLabel& label : plan.labels)
        proposal_.trust[label.info.id] = {doubts.at(label.info.id),
                                          label.edgeDice.value_or(LabelTrust::kUsualEdgeDice), label.parts,
                                          mostVolumeOf(label)};
}

Chances Prediction::chances() const {
    const auto reachOf = [this](Label id) { return grid_.reachOf(chances_.at(id)); };
    return shifts_.appliedTo(
        {grid_.voxels(), layers_, reachOf, [this, reachOf](Label id, const Box& part) {
             return grid_.toVoxels(chances_.at(id), reachOf(id).intersected(part)).within(part);
         }});
}

void Prediction::findObjects(const ObjectKind& kind, const Geometry& study, const std::stop_token& stop) {
    constexpr Label kAny = 1;
    const Field cores = chances_[kCore];
    Field any = chances_[kRim].within(cores.box.united(chances_[kRim].box));
    std::ranges::transform(any.values, cores.within(any.box).values, any.values.begin(), std::plus());
    chances_ = {{kAny, std::move(any)}};
    layers_[0] = {kAny};
    Decision decision = Decision::from(chances(), stop);

    LabelVolume classes = decision.labels[0];
    parallelEach(classes.brickCount(), [&](std::int64_t brick) {
        if (!classes.brick(brick)) return;
        const Box box = classes.brickBox(brick);
        const Field core = grid_.toVoxels(cores, grid_.reachOf(cores).intersected(box)).within(box);
        std::vector<Label> voxels = decision.labels[0].read(box);
        std::ranges::transform(voxels, core.values, voxels.begin(), [](Label id, float chance) {
            return id == kNoLabel ? id : (chance > 0.5F ? kCore : kRim);
        });
        classes.writeBrick(brick, box, box, voxels);
    });
    proposal_.labels = objectsFrom(classes, study, kind.usualVolume / study.voxelVolume(), stop);
    proposal_.uncertainty = Uncertainty(std::move(decision.uncertainty));
}

// Each label is shifted by itself, so a layer's may add up to more than 1.
Field Prediction::chancesOf(Label id, const Box& part) const {
    const Chances all = chances();
    Field result(part);
    if (id == kNoLabel) std::ranges::fill(result.values, 1.0F);
    for (const auto& [layer, ids] : layers_) {
        if (id != kNoLabel && (std::ranges::count(ids, id) == 0 || !all.reachOf(id).overlaps(part))) continue;
        std::vector<float> sum(part.count());
        for (const Label label : ids) {
            if (!all.reachOf(label).overlaps(part)) continue;
            Field own = all.within(label, part);
            std::ranges::transform(sum, own.values, sum.begin(), std::plus());
            if (label == id) result = std::move(own);
        }
        std::ranges::transform(result.values, sum, result.values.begin(), [id](float value, float total) {
            return id == kNoLabel ? std::clamp(1 - total, 0.0F, value) : value / std::max(1.0F, total);
        });
    }
    return result;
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

double meanOverLabels(const std::map<Label, double>& ofEach) {
    double sum = 0;
    for (const auto& entry : ofEach) sum += entry.second;
    return ofEach.empty() ? 1 : sum / static_cast<double>(ofEach.size());
}

}  // namespace limn
