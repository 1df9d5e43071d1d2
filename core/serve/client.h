#pragma once

#include "core/engine/labelling.h"
#include "core/serve/exchange.h"
#include "core/serve/turns.h"

namespace limn::serve {

/// One user's image, and the one structure that they are marking in it. A call that throws changes nothing.
/// Those that need the image throw Refusal while there is none.
class Client {
public:
    static constexpr Label kLabel = 1;

    struct Answer {
        LabelVolume labels;
        /// Round every voxel that has had the label since the last reset. An answer of this box makes the
        /// user's copy right, even if earlier ones were lost.
        Box box;
        /// Empty unless the labels are coarser than usual.
        std::string warning;
    };
    enum class Refine : bool { Later, Now };

    Client(Compute& compute, Turns& turns, Log log)
        : compute_(compute), turns_(turns), log_(std::move(log)) {}

    /// The room that open() needs for the work on an image.
    static std::int64_t bytesBesideImage(const Size3& size);
    /// `hold` is that of the image's voxels.
    void open(std::shared_ptr<const Image> image, MemoryHold hold);
    const Geometry& geometry() const;
    /// Logs the image's spacing, as one that was estimated.
    void tellOfEstimate() const;
    /// Of the user's own copy of the labels. Prompts are refused while the image has another, as the answers
    /// would land in the wrong place. This needs no image.
    void expectSize(const Size3& size) { expected_ = size; }
    /// Forgets the structure, and its undo steps.
    void reset();

    // These give nothing for Refine::Later. `inside` is false for a prompt that marks what is not the
    // structure.
    std::optional<Answer> add(Prompt::Shape shape, bool inside, Refine when, const Request& request);
    std::optional<Answer> startFrom(const Mask& labelled, Refine when, const Request& request);
    /// Takes back one of those calls. Nothing if none is left.
    std::optional<Answer> undo(const Request& request);
    Answer refine(const Request& request);

    /// A click on a slice across the image's thickest axis. Throws InputError for a voxel outside it.
    Prompt::Point pointAt(const Index3& voxel) const;

private:
    struct Step {
        /// Whether the prompt made an undo step. One that repeats another does not.
        bool changed = false;
        /// Whether the labels had followed all prompts before it.
        bool wasRefined = true;
    };
    struct Open {
        MemoryHold imageHold, workHold;
        Labelling labelling;
        std::vector<Step> steps = {};
        Box labelled = {};
    };

    Open& opened() const;
    std::optional<Answer> step(const std::function<void(Labelling&)>& edit, Refine when,
                               const Request& request);
    Answer answerWith(const LabelVolume& labels, std::string warning = {});
    /// Throws NoRoomError, which tells if waiting for others cannot help.
    MemoryHold holdForPrompt(std::int64_t bytes) const;
    /// Throws NoRoomError if the work has grown, and would not leave so much of the budget free.
    void holdWork(std::int64_t leftFree);
    /// Holds the work. If room is short, what saves time goes first, and then the undo steps.
    void fitWork();

    Compute& compute_;
    Turns& turns_;
    Log log_;
    std::unique_ptr<Open> open_;
    std::optional<Size3> expected_;
    std::string lastFallback_;
};

}  // namespace limn::serve
