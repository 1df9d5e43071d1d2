#pragma once

#include "core/refine/crf_solver.h"
#include "core/refine/search.h"
#include "core/refine/work_seen.h"

namespace limn {

/// The parts of one refinement that the next can take over, wherever the user's work is still the same.
struct Memo {
    struct Object {
        /// The stroke that it started from, and then those that it could have counted in.
        std::vector<Scribble> considered;
        /// Which of these it accounts for.
        std::vector<bool> used;
        Box examined;
        Evidence evidence;
    };
    /// Objects close enough to compete, and the CRF's result in the box that holds them.
    struct Group {
        std::vector<std::shared_ptr<const Object>> objects;
        Box box;
        LabelVolume labels, doubt;
    };

    std::weak_ptr<const Image> image;
    RefineSettings settings;
    int edge = 0;
    WorkSeen work;
    std::vector<std::shared_ptr<const Object>> objects;
    std::vector<Group> groups;
};

/// One attempt at a valid request on one device: evidence for each object, the CRF for each group, clean-up.
class Refinement {
public:
    /// `edge` is that of the network's grid.
    Refinement(const RefineRequest& request, const Network& network, int edge, const Memo& earlier,
               Workspace& workspace, const std::stop_token& stop);

    /// Fills in everything but the report's plan and run.
    RefineResult run();
    Memo takeMemo() { return std::move(memo_); }

private:
    void findObjects();
    std::shared_ptr<const Memo::Object> recall(const Scribble& seed,
                                               const std::vector<const Scribble*>& candidates) const;
    std::shared_ptr<const Memo::Object> search(const Scribble& seed,
                                               const std::vector<const Scribble*>& candidates);
    void formGroups();
    std::int64_t solve(Memo::Group& group);
    std::int64_t evidenceBytes() const;

    const RefineRequest& request_;
    const Network& network_;
    const Memo* earlier_;  // null if nothing of it can hold
    Workspace& workspace_;
    std::stop_token stop_;
    CrfSolver crf_;
    Memo memo_;
    std::vector<Scribble> strokes_;
};

}  // namespace limn
