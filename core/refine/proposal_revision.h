#pragma once

#include "core/refine/inputs/run_groups.h"
#include "core/refine/inputs/strokes.h"
#include "core/refine/refiner.h"

namespace limn {

/// Decides how much of a proposal its strokes leave standing. A part that a background stroke crosses out
/// goes at once. A label that a stroke speaks against is looked for afresh, and what that finds decides.
class ProposalRevision {
public:
    explicit ProposalRevision(RefineRequest request);

    /// Without the parts that are crossed out.
    const RefineRequest& request() const { return request_; }
    bool hasSuspects() const { return !suspects_.empty(); }
    /// As if those labels had never been proposed.
    RefineRequest afresh() const;
    /// The request with what stays of their proposal, given the labels that afresh() led to.
    RefineRequest revised(const LabelVolume& found) const;

private:
    struct Suspect {
        Label label = kNoLabel;
        std::vector<RunGroup> parts;
        /// The largest of its strokes that lie far off, or else the largest that lies beside an unsure
        /// proposal, or is unlike it.
        Scribble stroke;
        bool isFar = false;
    };

    void dropCrossedOut(const Scribble& stroke);
    void suspectBy(const Scribble& stroke, const std::vector<RunGroup>& parts);
    bool hasLeaked(const Suspect& suspect, const RunGroup& found) const;
    std::optional<Label> confusedWith(const Suspect& suspect, const RunGroup& found) const;
    std::vector<const RunGroup*> refutedParts(const Suspect& suspect, const RunGroup& found,
                                              const LabelVolume& all) const;
    bool isMisplaced(const RunGroup& part, const RunGroup& found, const LabelVolume& all) const;
    bool restIsLike(const RunGroup& part, const RunGroup& found, const LabelVolume& all) const;

    RefineRequest request_;
    Spacing spacing_;
    Box region_;
    LabelVolume scribbles_;
    std::vector<Suspect> suspects_;
};

}  // namespace limn
