#pragma once

#include "core/refine/crf/crf_solver.h"
#include "core/refine/inputs/work_seen.h"
#include "core/refine/refiner.h"
#include "core/refine/search/search.h"

namespace limn {

/// The parts of one refinement that the next can take over, wherever the user's work is still the same.
struct Memo {
    struct Object {
        /// The stroke that it started from, and then those that it could have counted in.
        std::vector<Scribble> considered;
        /// Which of these it accounts for.
        std::vector<bool> used;
        Box examined, frame;
        std::vector<LabelLogits> labelLogits;
        /// Of its label, if that is proposed.
        std::optional<LabelTrust> trust;
        bool startsFromProposal = false;
        /// The hints within what was examined.
        std::vector<SizeHint> hints;
        Extents extents;

        /// Round its logits.
        Box box() const;
    };
    /// Objects close enough to compete, and the CRF's result in the box that holds them.
    struct Group {
        std::vector<std::shared_ptr<const Object>> objects;
        Box box;
        LabelVolume labels, uncertainty;
    };

    std::weak_ptr<const Image> image;
    LevelScale scale;
    RefineSettings settings;
    int edge = 0;
    WorkSeen work;
    LabelVolume proposalUncertainty;
    std::vector<std::shared_ptr<const Object>> objects;
    std::vector<Group> groups;
    /// Of the object that was last searched, which is the one most likely to be corrected next.
    Answers answers;

    /// Of the objects' logits, and of the answers.
    std::int64_t bytes() const;
};

/// One attempt at a valid request on one device: logits for each object, the CRF for each group, clean-up.
class Refinement {
public:
    /// `edge` is that of the network's grid. Of the `earlier` memos, the newest comes first.
    Refinement(const RefineRequest& request, const Network& network, int edge, Pace pace,
               std::span<const Memo* const> earlier, Workspace& workspace, const std::stop_token& stop);

    /// Fills in everything but the report's plan and run.
    RefineResult run();
    /// If run() was stopped, this has what it had finished.
    Memo takeMemo() { return std::move(memo_); }

private:
    void findObjects();
    /// Takes the strokes that it accounts for out of the lists.
    void correctProposal(std::vector<const Scribble*>& marking, std::vector<const Scribble*>& repairing);
    std::shared_ptr<const Memo::Object> recall(const Scribble& anchor,
                                               const std::vector<const Scribble*>& candidates,
                                               const std::optional<LabelTrust>& trust,
                                               bool fromProposal) const;
    /// `part` is the proposed one that the strokes correct, if any. Returns those that the object accounts
    /// for.
    std::vector<const Scribble*> search(const Scribble& anchor,
                                        const std::vector<const Scribble*>& candidates,
                                        const RunGroup* part = nullptr);
    Memo::Object find(const Scribble& anchor, const std::vector<const Scribble*>& candidates,
                      const std::optional<LabelTrust>& trust, const RunGroup* part);
    std::vector<SizeHint> hintsWithin(const Box& box) const;
    Box lastFrameOf(const Scribble& anchor) const;
    std::vector<Memo::Group> formGroups() const;
    std::int64_t solve(Memo::Group& group);

    const RefineRequest& request_;
    const Network& network_;
    Pace pace_;
    std::vector<const Memo*> earlier_;  // those for the same study and settings
    Workspace& workspace_;
    std::stop_token stop_;
    Memo memo_;
    StudyLevels study_;
    CrfSolver crf_;
    std::vector<Scribble> strokes_;
};

}  // namespace limn
