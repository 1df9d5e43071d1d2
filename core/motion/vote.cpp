#include "core/motion/vote.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/volume/transform.h"

namespace limn {
namespace {

/// The sigma that takes the roughness out of carried outlines, and how far it reaches, in the finest voxels.
constexpr double kRounding = 1.75;
constexpr std::int64_t kRoundingReach = 4;

Widths roundingFor(const Geometry& grid) {
    const Spacing spacing = grid.spacing();
    Widths sigma{};
    for (int axis = 0; axis < 3; ++axis) sigma[axis] = kRounding * std::ranges::min(spacing) / spacing[axis];
    return sigma;
}

Box withReach(const Box& box) {
    return box.grown({kRoundingReach, kRoundingReach, kRoundingReach});
}

/// Each label's votes on one box.
class Votes {
public:
    explicit Votes(const Box& box) : box_(box) {}

    void add(Label id, std::int64_t voxel, float vote) {
        if (last_ == nullptr || id != lastId_) last_ = &shares_.try_emplace(lastId_ = id, box_).first->second;
        last_->values[voxel] += vote;
    }
    float of(Label id, std::int64_t voxel) const { return shares_.at(id).values[voxel]; }

    /// Each voxel's best two labels, once these votes are smoothed and `extra` is added.
    std::vector<std::array<Label, 2>> ranking(const Widths& sigma, const Votes& extra) const {
        std::vector<std::array<Label, 2>> best(box_.count());
        std::vector<std::array<float, 2>> most(box_.count(), {-2, -2});
        for (const auto& [id, share] : shares_) {
            const Field votes = shares_.size() > 1 ? smoothed(share, sigma) : share;
            const auto more = extra.shares_.find(id);
            for (std::size_t i = 0; i < best.size(); ++i) {
                const float vote =
                    votes.values[i] + (more == extra.shares_.end() ? 0 : more->second.values[i]);
                if (vote > most[i][0]) {
                    best[i] = {id, most[i][0] > -2 ? best[i][0] : id};
                    most[i] = {vote, most[i][0]};
                } else if (vote > most[i][1]) {
                    best[i][1] = id;
                    most[i][1] = vote;
                }
            }
        }
        return best;
    }

private:
    Box box_;
    Shares shares_;
    Label lastId_ = kNoLabel;
    Field* last_ = nullptr;
};

/// The count in one brick.
class BrickVotes {
public:
    BrickVotes(const Box& brick, const Site& site)
        : site_(site),
          box_(withReach(brick).intersected(site.box)),
          votes_(box_),
          thinParts_(box_),
          misfit_(box_) {}

    void take(const Ballot& ballot, const Field& say) {
        const Field weights = onVoxels(say), misfits = onVoxels(ballot.match.misfit);
        std::vector<GridPoint> places(box_.count());
        Box reached;
        const LabelVolume& labels = ballot.voter->labels;
        for (int axis = 0; axis < 3; ++axis) {
            const Field steps = onVoxels(ballot.match.flow[axis]);
            const auto last = static_cast<double>(labels.size()[axis] - 1);
            double least = last, most = 0;
            std::size_t i = 0;
            forEachVoxel(box_, [&](const Index3& voxel) {
                const double place = std::clamp(static_cast<double>(voxel[axis] - ballot.match.shift[axis]) +
                                                    steps.values[i] * site_.scale(axis),
                                                0.0, last);
                places[i++][axis] = place;
                least = std::min(least, place);
                most = std::max(most, place);
            });
            reached.low[axis] = std::llround(std::floor(least));
            reached.high[axis] = std::llround(std::ceil(most)) + 1;
        }
        const std::vector<Label> given = labels.read(reached), rounded = ballot.voter->rounded.read(reached);
        const bool isEmpty = std::ranges::all_of(given, std::logical_not());
        for (std::int64_t i = 0; i < box_.count(); ++i) {
            misfit_.values[i] += weights.values[i] * misfits.values[i];
            if (isEmpty) {
                votes_.add(kNoLabel, i, weights.values[i]);
                continue;
            }
            forEachNeighbour(reached, places[i], [&](const Index3& voxel, double share) {
                const std::int64_t at = reached.offsetOf(voxel);
                const float vote = weights.values[i] * static_cast<float>(share);
                votes_.add(given[at], i, vote);
                if (given[at] == rounded[at]) return;
                thinParts_.add(given[at], i, vote);
                thinParts_.add(rounded[at], i, -vote);
            });
        }
    }

    /// Returns each winner's sum of uncertainty.
    std::map<Label, double> count(std::int64_t brick, const Widths& sigma, Tally& tally) const {
        // What noise and a good match leave of the difference.
        constexpr float kUsualMisfit = 0.05F;
        const std::vector<std::array<Label, 2>> best = votes_.ranking(sigma, thinParts_);
        const Box own = tally.winners.brickBox(brick).intersected(box_);
        std::vector<Label> winners, runnersUp, uncertainties;
        std::map<Label, double> sums;
        forEachVoxel(own, [&](const Index3& voxel) {
            const std::int64_t i = box_.offsetOf(voxel);
            const auto [first, second] = best[i];
            const float won = votes_.of(first, i), lost = first == second ? 0 : votes_.of(second, i);
            const float uncertainty = lost < won ? lost / won : (lost > 0 ? 1.0F : 0.0F);
            winners.push_back(first);
            uncertainties.push_back(static_cast<Label>(std::lround(255 * uncertainty)));
            runnersUp.push_back(uncertainties.back() > 0 ? second : kNoLabel);
            if (first != kNoLabel)
                sums[first] += std::clamp(0.5F * (1 - won) + std::max(misfit_.values[i] - kUsualMisfit, 0.0F),
                                          0.0F, 1.0F);
        });
        tally.winners.writeBrick(brick, own, own, winners);
        tally.runnersUp.writeBrick(brick, own, own, runnersUp);
        tally.uncertainty.writeBrick(brick, own, own, uncertainties);
        return sums;
    }

private:
    Field onVoxels(const Field& cells) const {
        return regridded(cells, site_.box.size(), {box_.low - site_.box.low, box_.high - site_.box.low});
    }

    const Site& site_;
    Box box_;
    Votes votes_, thinParts_;
    Field misfit_;
};

/// Each ballot's share of each cell's vote.
std::vector<Field> saysOf(std::span<const Ballot> ballots) {
    constexpr float kLeastMisfit = 1e-3F;
    std::vector<Field> says;
    Field total(ballots[0].match.misfit.box);
    for (const Ballot& ballot : ballots) {
        Field& say = says.emplace_back(ballot.match.misfit);
        for (float& value : say.values)
            value = ballot.weight / ((value + kLeastMisfit) * (value + kLeastMisfit));
        std::ranges::transform(total.values, say.values, total.values.begin(), std::plus());
    }
    for (Field& say : says)
        std::ranges::transform(say.values, total.values, say.values.begin(), std::divides());
    return says;
}

}  // namespace

Voter::Voter(LabelVolume given, const Geometry& grid, const std::stop_token& stop)
    : labels(std::move(given)), rounded(labels.size()) {
    parallelEach(labels.brickCount(), [&](std::int64_t brick) {
        throwIfStopped(stop);
        if (!labels.brick(brick)) return;
        const Box box = withReach(labels.brickBox(brick)).intersected(labels.box());
        std::vector<Label> voxels = labels.read(box);
        Votes votes(box);
        for (std::int64_t i = 0; i < box.count(); ++i) votes.add(voxels[i], i, 1);
        std::ranges::transform(votes.ranking(roundingFor(grid), Votes(box)), voxels.begin(),
                               [](const auto& best) { return best[0]; });
        rounded.writeBrick(brick, box, box, voxels);
    });
}

Tally countVotes(std::span<const Ballot> ballots, const Site& site, const Geometry& grid,
                 const std::stop_token& stop) {
    const LabelVolume blank(grid.size());
    Tally tally{blank, blank, blank};
    const std::vector<Field> says = saysOf(ballots);
    const std::vector<std::int64_t> bricks = blank.bricksTouching(site.box);
    std::vector<std::map<Label, double>> sums(bricks.size());
    parallelEach(std::ssize(bricks), [&](std::int64_t i) {
        throwIfStopped(stop);
        BrickVotes brickVotes(blank.brickBox(bricks[i]), site);
        for (std::size_t number = 0; number < ballots.size(); ++number)
            brickVotes.take(ballots[number], says[number]);
        sums[i] = brickVotes.count(bricks[i], roundingFor(grid), tally);
    });
    const Census census = tally.winners.census();
    for (const std::map<Label, double>& some : sums) {
        for (const auto& [id, sum] : some)
            tally.doubtOfEach[id] += sum / static_cast<double>(census.at(id).voxels);
    }
    return tally;
}

}  // namespace limn
