#include "core/serve/client.h"

#include <format>
#include <utility>

#include "core/edit/slice_plane.h"
#include "core/volume/voxel_source.h"

namespace limn::serve {
namespace {

constexpr std::int64_t kUndoBytes = 64 * kMiB;
/// Enough for the refiner to remember a simple structure.
constexpr std::int64_t kRefinerBytes = 4 * kMiB;
/// What images and undo steps must leave free, for anyone's prompts to be unpacked and painted in.
constexpr std::int64_t kPromptBytes = 4 * kMiB;

/// Held from the start, so that later clients cannot take the room for this one's labels. A structure has
/// four volumes: its labels and their uncertainty, now and one step ago. They may fill a small image, and a
/// sixteenth of a large one.
std::int64_t leastWorkBytes(const Size3& size) {
    constexpr std::int64_t kStrokeBytes = kMiB, kSmallBytes = 12 * kMiB;
    const std::int64_t volume =
        cellsTouching(Box::of(size), Brick::kSize).count() * std::int64_t{sizeof(Brick)};
    return kRefinerBytes + kStrokeBytes + std::min(4 * volume, kSmallBytes + volume / 4);
}

Labelling blankOn(Compute& compute, std::shared_ptr<const Image> image) {
    Labelling::Start start{std::move(image)};
    start.work.labelSet.ensure(Client::kLabel);
    Labelling labelling(compute, std::move(start));
    labelling.document().setHistoryBudget(kUndoBytes);
    return labelling;
}

/// What it takes to lay strokes into a box: its bricks, lists of the runs, and a picture of a slice.
std::int64_t bytesToPaint(const Mask& mask, bool encloses) {
    constexpr std::int64_t kBytesPerPixel = 4;
    const Size3 size = mask.box().size();
    const std::int64_t slice = std::max({size.x * size.y, size.x * size.z, size.y * size.z});
    return (encloses ? 4 : 2) * std::ssize(mask.runs()) * std::int64_t{sizeof(Box)} + 2 * size.count() +
           (encloses ? kBytesPerPixel * slice : 0);
}

}  // namespace

std::int64_t Client::bytesBesideImage(const Size3& size) {
    return leastWorkBytes(size) + kPromptBytes;
}

void Client::open(std::shared_ptr<const Image> image, MemoryHold hold) {
    MemoryHold workHold(compute_, leastWorkBytes(image->size()));
    const MemoryHold leftFree(compute_, kPromptBytes);
    open_ = std::make_unique<Open>(std::move(hold), std::move(workHold), blankOn(compute_, std::move(image)));
}

Client::Open& Client::opened() const {
    if (!open_) throw Refusal(Status::NoImage, "The server has no image of yours yet", "Send one first");
    return *open_;
}

const Geometry& Client::geometry() const {
    return opened().labelling.document().geometry();
}

void Client::tellOfEstimate() const {
    const Spacing spacing = geometry().spacing();
    log_(
        std::format("The image came without its spacing. Its voxels count as {:.2g} by {:.2g} by {:.2g}, "
                    "along x, y and z.",
                    spacing[0], spacing[1], spacing[2]));
}

void Client::reset() {
    if (!open_) return;
    Open& old = *open_;
    Labelling blank = blankOn(compute_, old.labelling.document().image());
    open_ = std::make_unique<Open>(std::move(old.imageHold), std::move(old.workHold), std::move(blank));
    fitWork();
}

Prompt::Point Client::pointAt(const Index3& voxel) const {
    const Geometry& grid = geometry();
    if (!grid.box().contains(voxel)) throw InputError("The point lies outside the image", "Click within it");
    return {grid.centreOf(voxel), normalOfSlices(grid, thickestAxis(grid))};
}

std::optional<Client::Answer> Client::add(Prompt::Shape shape, bool inside, Refine when,
                                          const Request& request) {
    // The stroke round an area spares what is labelled, which must not depend on when results were asked for.
    if (inside && std::holds_alternative<Prompt::Area>(shape) && !opened().labelling.document().isSettled())
        refine(request);
    const auto edit = [&](Labelling& labelling) {
        std::int64_t bytes = 0;
        if (const auto* line = std::get_if<Prompt::Line>(&shape)) bytes = bytesToPaint(line->voxels, false);
        if (const auto* area = std::get_if<Prompt::Area>(&shape)) bytes = bytesToPaint(area->voxels, true);
        const MemoryHold hold = holdForPrompt(bytes);
        labelling.add(
            {std::move(shape), inside ? Ink{Ink::Kind::Scribble, kLabel} : Ink{Ink::Kind::Background}});
    };
    return step(edit, when, request);
}

std::optional<Client::Answer> Client::startFrom(const Mask& labelled, Refine when, const Request& request) {
    opened().labelled = opened().labelled.united(labelled.box());
    const auto edit = [&](Labelling& labelling) {
        const MemoryHold hold = holdForPrompt(bytesToPaint(labelled, false));
        const LabelVolume none(geometry().size());
        labelling.startFrom(
            inked(none, labelled, {Ink::Kind::Paint, kLabel}, *labelling.document().image(), none));
    };
    return step(edit, when, request);
}

std::optional<Client::Answer> Client::step(const std::function<void(Labelling&)>& edit, Refine when,
                                           const Request& request) {
    Open& open = opened();
    Document& document = open.labelling.document();
    const std::uint64_t before = document.lastEdit();
    const bool wasRefined = document.isSettled();
    edit(open.labelling);
    const bool changed = document.lastEdit() != before;
    try {
        fitWork();
        std::optional<Answer> answer = when == Refine::Now ? std::optional(refine(request)) : std::nullopt;
        open.steps.push_back({changed, wasRefined});
        return answer;
    } catch (...) {
        if (changed) document.retract();
        throw;
    }
}

std::optional<Client::Answer> Client::undo(const Request& request) {
    Open& open = opened();
    if (open.steps.empty()) return std::nullopt;
    const auto [changed, wasRefined] = open.steps.back();
    if (changed && !open.labelling.undo()) return std::nullopt;
    try {
        Answer answer = wasRefined ? refine(request) : answerWith(open.labelling.document().shown()[0]);
        open.steps.pop_back();
        return answer;
    } catch (...) {
        if (changed) open.labelling.document().redo();
        throw;
    }
}

Client::Answer Client::refine(const Request& request) {
    Open& open = opened();
    CaseResult result;
    try {
        turns_.run([&](const std::stop_token& stop) { result = open.labelling.result(stop); },
                   [&] { return request.isAbandoned(); });
    } catch (...) {
        open.labelling.forgetRefinement();  // its unfinished steps lie in no hold
        throw;
    }
    fitWork();
    const std::string fallback = result.report.explanation();
    if (std::exchange(lastFallback_, fallback) != fallback && !fallback.empty()) log_(fallback + '.');
    return answerWith(result.live.labels[0], result.live.coarse ? fallback : std::string());
}

Client::Answer Client::answerWith(const LabelVolume& labels, std::string warning) {
    if (expected_ && expected_ != geometry().size())
        throw InputError("The target buffer has another shape than the image",
                         "Set one of the image's shape");
    Box& labelled = opened().labelled;
    labelled = labelled.united(labels.extentOf(kLabel).box);
    return {labels, labelled, std::move(warning)};
}

MemoryHold Client::holdForPrompt(std::int64_t bytes) const {
    MemoryHold hold(compute_);
    hold.requirePossible(opened().imageHold.bytes() + opened().workHold.bytes() + bytes);
    hold.resize(bytes);
    return hold;
}

void Client::holdWork(std::int64_t leftFree) {
    Open& open = opened();
    const std::int64_t needed = std::max(leastWorkBytes(geometry().size()), open.labelling.workBytes());
    const MemoryHold free(compute_, needed > open.workHold.bytes() ? leftFree : 0);
    open.workHold.resize(needed);
}

void Client::fitWork() {
    const auto fits = [&] {
        try {
            holdWork(kPromptBytes);
            return true;
        } catch (const NoRoomError&) {
            return false;
        }
    };
    Labelling& labelling = opened().labelling;
    if (fits()) return;
    labelling.forgetRefinement();
    if (fits()) return;
    labelling.document().setHistoryBudget(0);
    labelling.document().setHistoryBudget(kUndoBytes);
    holdWork(0);
}

}  // namespace limn::serve
