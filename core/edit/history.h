#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/base/byte_size.h"
#include "core/edit/work.h"

namespace limn {

/// The snapshots that undo and redo return to. Each costs the bricks that it does not share with the next.
/// Over budget, old results go first, since refinement gives them again; then old steps. The last step stays.
class History {
public:
    static constexpr std::int64_t kDefaultBudget = 512 * kMiB;

    void record(std::string name, Snapshot before, const Snapshot& now);
    /// Call when the present snapshot has got another result.
    void recount(const Snapshot& present);
    /// Do nothing if there is no such step. They open the frame that the step was made in.
    void undo(Snapshot& now) { move(past_, future_, now); }
    void redo(Snapshot& now) { move(future_, past_, now); }
    /// Undoes the step that was just recorded, as if it had never been: what could be redone before it can be
    /// again.
    void retract(Snapshot& now);

    /// Gives every step the labels that `now` has and `then` had not, or had under another name or colour.
    void followLabels(const LabelSet& then, const LabelSet& now);

    /// Gives every step these images in place of its own from the same sources.
    void replaceImages(const std::vector<CaseImage>& images);

    std::optional<std::string> undoName() const { return nextName(past_); }
    std::optional<std::string> redoName() const { return nextName(future_); }
    std::int64_t bytes() const;
    void setBudget(std::int64_t bytes);

private:
    struct Step {
        std::string name;
        Snapshot snapshot;
        bool holdsResult = true;
        std::int64_t workBytes = 0, resultBytes = 0;
    };
    /// The step nearest to the present is at the back.
    using Steps = std::deque<Step>;

    static std::optional<std::string> nextName(const Steps& steps);
    void move(Steps& from, Steps& to, Snapshot& now);
    void trim();

    Steps past_, future_;
    /// The future that the newest step ended, until anything else happens.
    Steps ended_;
    std::int64_t budget_ = kDefaultBudget;
};

}  // namespace limn
