#include "core/motion/carry.h"

#include <algorithm>
#include <format>
#include <list>

#include "core/base/parallel.h"
#include "core/edit/label_algebra.h"
#include "core/motion/clearest_image.h"
#include "core/motion/vote.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// Labels of one layer, and the image that they were drawn on.
struct Source {
    Source(Template given, const std::stop_token& stop)
        : model(std::move(given)), voter(model.labels, model.image->geometry(), stop) {
        for (const auto& entry : model.labels.census()) box = box.united(entry.second.box);
    }

    Box boxAfter(const Index3& shift) const { return {box.low + shift, box.high + shift}; }

    Template model;
    Voter voter;
    Box box;
};

/// A source, and where to start looking for its labels.
struct Lead {
    const Source* source = nullptr;
    Index3 shift;
    float weight = 1;
};

/// Carries labels into single images, within the budgets.
class Carrier {
public:
    Carrier(Compute& compute, const RefineSettings& settings, std::stop_token stop)
        : refiner_(compute), settings_(settings), stop_(std::move(stop)) {
        // Two sources of thick slices make eight matches, which may all be sought at once.
        constexpr std::int64_t kBytes = 8 * Match::kBytesPerCell, kFewestCells = 1 << 13,
                               kMostCells = 1 << 20;
        compute.run([&](Workspace& workspace) { budget_ = workspace.hostBudget(); });
        if (budget_ < kFewestCells * kBytes) throw BudgetError(kFewestCells * kBytes, budget_);
        cells_ = std::min(budget_ / kBytes, kMostCells);
        settings_.region.reset();
    }

    /// The shift to start from in the image after this one.
    Index3 follow(const Lead& lead, const Image& target) const {
        constexpr double kLeastDrift = 3;
        const Site site = Site::around(lead.source->boxAfter(lead.shift), target.geometry(), cells_);
        const GridPoint drift =
            Match::find(lead.source->model, target, site, lead.shift, Detail::Rough, stop_).drift;
        Index3 shift = lead.shift;
        for (int axis = 0; axis < 3; ++axis) {
            if (std::abs(drift[axis]) >= kLeastDrift) shift[axis] += std::llround(drift[axis]);
        }
        return shift;
    }

    void carry(std::span<const Lead> leads, const Image& target, int layer, const LabelSet& names,
               Proposal& into) {
        Box box;
        for (const Lead& lead : leads) box = box.united(lead.source->boxAfter(lead.shift));
        const Site site = Site::around(box, target.geometry(), cells_);
        Tally tally = countVotes(ballotsOf(leads, target, site), site, target.geometry(), stop_);
        if (settings_.crf) settle(tally, target);

        into.labels.set(layer, over(into.labels[layer], tally.winners));
        into.uncertainty = Uncertainty(greater(into.uncertainty.volume(), tally.uncertainty));
        for (const Lead& lead : leads) {
            for (const auto& entry : lead.source->model.labels.census()) {
                const auto doubt = tally.doubtOfEach.find(entry.first);
                if (!names.isObject(entry.first))
                    into.trust[entry.first].doubt = doubt == tally.doubtOfEach.end() ? 1 : doubt->second;
            }
        }
    }

private:
    /// In thick slices, a structure may now be in the next one, and no slope leads there. So each slice is
    /// also matched, by itself, with its own and with both its neighbours.
    std::vector<Ballot> ballotsOf(std::span<const Lead> leads, const Image& target, const Site& site) const {
        // A blend of two slices is blurred, and so seems to fit better than it does.
        constexpr float kSayAcrossSlices = 0.15F;
        Site slices = site;
        slices.cells.sliced = site.thickAxis();
        std::vector<std::pair<Lead, const Site*>> starts;
        for (const Lead& lead : leads) {
            starts.emplace_back(lead, &site).first.weight *= slices.cells.sliced ? kSayAcrossSlices : 1;
            for (int step = -1; slices.cells.sliced && step <= 1; ++step)
                starts.emplace_back(lead, &slices).first.shift[*slices.cells.sliced] += step;
        }
        std::vector<Ballot> ballots(starts.size());
        parallelEach(std::ssize(starts), [&](std::int64_t i) {
            const auto& [lead, where] = starts[i];
            ballots[i] = {&lead.source->voter,
                          Match::find(lead.source->model, target, *where, lead.shift, Detail::Full, stop_),
                          lead.weight};
        });
        return ballots;
    }

    /// Lets the CRF decide, by the image's own edges, where the votes are close.
    void settle(Tally& tally, const Image& target) {
        constexpr std::int64_t kBytesPerVoxel = 32;
        Box box;
        for (const auto& entry : tally.uncertainty.census()) box = box.united(entry.second.box);
        box = box.grown({3, 3, 3}).intersected(target.geometry().box());
        std::vector<Label> ids{kNoLabel};
        Census census = tally.winners.census();
        census.merge(tally.runnersUp.census());
        for (const auto& entry : census) ids.push_back(entry.first);
        if (box.empty() || ids.size() == 1 || std::ssize(ids) > ClassScores::kMaxClasses ||
            box.count() * kBytesPerVoxel > budget_)
            return;

        std::vector<Label> winners = tally.winners.read(box);
        const std::vector<Label> runnersUp = tally.runnersUp.read(box),
                                 uncertainty = tally.uncertainty.read(box);
        ClassScores scores(box.size(), static_cast<int>(ids.size()));
        std::vector<float> values(box.count());
        for (int number = 0; const Label id : ids) {
            throwIfStopped(stop_);
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = winners[i] == id
                                ? 1
                                : (runnersUp[i] == id ? 0.9F * static_cast<float>(uncertainty[i]) / 255 : 0);
            scores.add(number++, 0, values);
        }
        target.read(box, values);
        const std::vector<Label> decided =
            refiner_
                .decide(Image::copyOf<float>(target.geometry().cropped(box), values), scores, settings_,
                        stop_)
                .labels.read(Box::of(box.size()));
        for (std::size_t i = 0; i < winners.size(); ++i) {
            if (uncertainty[i] > 0 && ids[decided[i]] == runnersUp[i]) winners[i] = runnersUp[i];
        }
        tally.winners.write(box, winners);
    }

    Refiner refiner_;
    RefineSettings settings_;
    std::stop_token stop_;
    std::int64_t budget_ = 0, cells_ = 0;
};

/// Labels that are carried together, as they have these in common.
struct CarriedGroup {
    int layer = 0;
    /// The number of the image that they are found in.
    std::size_t image = 0;
    /// The drawn time points that have them.
    std::set<int> sources;

    /// Those with more sources come first, and keep the voxels that others want too.
    bool operator<(const CarriedGroup& other) const {
        return std::tuple(other.sources.size(), layer, image, sources) <
               std::tuple(sources.size(), other.layer, other.image, other.sources);
    }
};

std::map<CarriedGroup, std::set<Label>> groupsOf(const CarryRequest& request, Warnings& warnings) {
    const LabelSet& names = request.names;
    // All objects go together, as one that a frame lacks has gone from there.
    const auto kindOf = [&](Label id) { return names.isObject(id) ? names.objects()->id : id; };
    std::map<Label, CarriedGroup> kinds;
    // In the first frame that has them.
    std::map<Label, Box> boxes;
    std::set<Label> ids;
    std::size_t drawn = 0;
    for (int point = 0; point < std::ssize(request.frames); ++point) {
        if (!request.frames[point].isDrawn()) continue;
        ++drawn;
        const Census census = request.frames[point].voxels.census();
        for (const auto& [id, layer] : request.frames[point].voxels.layerOfEach()) {
            ids.insert(id);
            CarriedGroup& group = kinds[kindOf(id)];
            group.sources.insert(point);
            if (group.sources.size() > 1) continue;
            group.layer = layer;
            boxes[kindOf(id)] = boxes[kindOf(id)].united(census.at(id).box);
        }
    }
    for (auto& [id, group] : kinds) {
        const LabelInfo label = names.describe(id);
        if (label.locked) {
            warnings.push_back(label.name + " is locked, so it was not carried.");
            continue;
        }
        const auto image = std::ranges::find(request.images, label.evidence, &CaseImage::name);
        const int first = *group.sources.begin();
        group.image = !label.evidence.empty() && image != request.images.end() && image->inTime
                          ? image - request.images.begin()
                          : clearestImage(request.images, first, request.frames[first].voxels[group.layer],
                                          boxes[id], [&](Label other) { return kindOf(other) == id; });
        if (group.sources.size() < drawn) {
            warnings.push_back(
                std::format("{} is missing from {} of the {} drawn frames, which stay as they are.",
                            label.name, drawn - group.sources.size(), drawn));
        }
    }
    std::map<CarriedGroup, std::set<Label>> groups;
    for (const Label id : ids) {
        if (!names.describe(kindOf(id)).locked) groups[kinds.at(kindOf(id))].insert(id);
    }
    return groups;
}

/// The time points between two sources, or beyond the first or the last.
struct Stretch {
    std::optional<int> before, after;
    std::vector<int> points;
};

std::vector<Stretch> stretchesOf(const std::set<int>& sources, const LabelsInTime& frames) {
    std::vector<Stretch> stretches(1);
    for (int point = 0; point < std::ssize(frames); ++point) {
        if (sources.contains(point)) {
            stretches.back().after = point;
            stretches.push_back({point});
        } else if (!frames[point].isDrawn()) {
            stretches.back().points.push_back(point);
        }
    }
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.points.empty(); });
    return stretches;
}

Proposal noProposal(const Size3& size) {
    return {LabelLayers(size), Uncertainty(size)};
}

}  // namespace

Carried carryInTime(const CarryRequest& request, Compute& compute, const Progress& progress) {
    const auto wanted = std::ranges::count(request.frames, false, &FrameLabels::isDrawn);
    if (wanted == std::ssize(request.frames))
        throw InputError("No frame is drawn, so there is nothing to carry",
                         "Label one frame first, or accept a carried one");
    Carried carried;
    const auto groups = groupsOf(request, carried.warnings);
    Carrier carrier(compute, request.settings, progress.stop);
    double done = 0;
    for (const auto& [group, ids] : groups) {
        const ImagesInTime& images = *request.images[group.image].inTime;
        for (const Stretch& stretch : stretchesOf(group.sources, request.frames)) {
            std::list<Source> sources;
            std::map<int, std::vector<Lead>> leads;
            for (const std::optional<int> from : {stretch.before, stretch.after}) {
                if (!from) continue;
                Lead lead{&sources.emplace_back(
                    Template{images[*from], only(request.frames[*from].voxels[group.layer], ids)},
                    progress.stop)};
                std::vector<int> outwards = stretch.points;
                if (from == stretch.after) std::ranges::reverse(outwards);
                for (const int point : outwards) {
                    lead.weight = 1 / static_cast<float>(std::abs(point - *from));
                    leads[point].push_back(lead);
                    if (point != outwards.back()) lead.shift = carrier.follow(lead, *images[point]);
                }
            }
            for (const auto& [point, own] : leads) {
                progress.report(done++ / static_cast<double>(wanted * std::ssize(groups)));
                carrier.carry(
                    own, *images[point], group.layer, request.names,
                    carried.frames.try_emplace(point, noProposal(images[point]->size())).first->second);
            }
        }
    }
    return carried;
}

Proposal carryBetween(const std::shared_ptr<const Image>& source, const LabelLayers& labels,
                      const LabelSet& names, const Image& target, Compute& compute,
                      const Progress& progress) {
    Carrier carrier(compute, {}, progress.stop);
    Proposal proposal = noProposal(target.size());
    for (int layer = 0; layer < labels.count(); ++layer) {
        progress.report(static_cast<double>(layer) / labels.count());
        if (labels[layer].allZero()) continue;
        const Source own({source, labels[layer], true}, progress.stop);
        carrier.carry(std::array{Lead{&own}}, target, layer, names, proposal);
    }
    return proposal;
}

}  // namespace limn
