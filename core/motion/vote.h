#pragma once

#include "core/motion/match.h"

namespace limn {

/// A template's labels, ready to vote.
struct Voter {
    /// Throws Cancelled.
    Voter(LabelVolume given, const Geometry& grid, const std::stop_token& stop);

    LabelVolume labels;
    /// What the vote's smoothing alone would make of them. The vote gives the difference back, so that thin
    /// parts last.
    LabelVolume rounded;
};

struct Ballot {
    const Voter* voter = nullptr;
    Match match;
    /// Its say, where all fit equally well.
    float weight = 1;
};

/// What several matches make of each voxel.
struct Tally {
    LabelVolume winners, runnersUp;
    /// 0 where all agree, to 255 where the runner-up has as many votes.
    LabelVolume uncertainty;
    /// For each winner: roughly, the share of a perfect Dice that it misses.
    std::map<Label, double> doubtOfEach;
};

/// Each match has the more say, the better it fits there. Throws Cancelled.
Tally countVotes(std::span<const Ballot> ballots, const Site& site, const Geometry& grid,
                 const std::stop_token& stop);

}  // namespace limn
