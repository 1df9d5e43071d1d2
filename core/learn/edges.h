#pragma once

#include "core/compute/workspace.h"
#include "core/learn/decision.h"
#include "core/learn/working_case.h"

// The stroke network gives a second opinion on what a model has found. Calls throw BudgetError and
// Cancelled.

namespace limn {

/// What that does to each label's probability.
class EdgeShifts {
public:
    EdgeShifts() = default;
    /// Only labels that always have the same number of parts are looked at. Ends the workspace's stage.
    EdgeShifts(const std::shared_ptr<const Image>& image, const Decision& found, const Preparation& plan,
               Workspace& workspace, const std::stop_token& stop);

    bool empty() const { return shifts_.empty(); }
    /// It must not outlive this.
    Chances appliedTo(const Chances& chances) const;
    /// From 0 to 1: how much of the label the stroke network confirms, as far as it can be trusted to tell.
    double supportFor(Label id) const { return support_.contains(id) ? support_.at(id) : 1; }

private:
    struct Shift {
        Box box;
        Field cells;
        Regridding toVoxels;
    };

    std::map<Label, std::vector<Shift>> shifts_;
    std::map<Label, double> support_;
};

/// The same on the working grid.
Shares drawnToEdges(const Shares& found, const WorkingCase& source, const Preparation& plan,
                    Workspace& workspace, const std::stop_token& stop);

/// The Dice that the stroke network reaches on each label of a finished case that it can be asked about.
std::map<Label, double> edgeDiceOfEach(const Shares& finished, const WorkingCase& source,
                                       const Preparation& plan, Workspace& workspace,
                                       const std::stop_token& stop);

}  // namespace limn
