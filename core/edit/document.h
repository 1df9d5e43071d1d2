#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/edit/case_refiner.h"
#include "core/edit/contour.h"
#include "core/edit/history.h"
#include "core/edit/ink.h"
#include "core/edit/proposal.h"

namespace limn {

/// What a call changed. Look at the document for the rest: undo, unsaved and settled state.
struct Change {
    /// Boxes round the changed voxels of scribbles(), shown() and uncertainty(); empty if there are none.
    Box scribbles, shown, uncertainty;
    bool labelSet = false;
    bool settings = false;
    /// A gesture, an undo or a redo has ended, and left other work than it found.
    bool editFinished = false;
    bool images = false;
    /// A box round the changed voxels of drawn().
    Box drawn;
    bool proposed = false;
    /// Another frame is open.
    bool frame = false;
    /// The work or the result of a frame that is not open.
    bool closedFrames = false;
    /// The draft, or which slices are checked.
    bool marks = false;
};

/// A study and the work on it. Every edit comes through here, obeys the locks, and can be undone.
/// It belongs to one thread; other threads get snapshots.
///
/// Direct edits (Ink::Paint, Ink::Erase, applyFinishing) act on what is on screen: unless it lags the
/// strokes, they accept the live result first, in the same undo step.
class Document {
public:
    /// Its listener is called for as long as this is kept.
    using Subscription = std::shared_ptr<const void>;
    using Listener = std::function<void(const Change&)>;
    /// What another document on the same work needs to go on where this one stands.
    struct Past {
        Snapshot now;
        History history;
        std::uint64_t lastNumber = 0;
    };

    /// `result`, if known, is that of the work's strokes. Values that the label set lacks are added to it,
    /// and labels get the layer that they lie in. A `past` counts only if its work is the same, apart from
    /// the label set. `inTime` has an image for each of the work's frames, if that has several. Throws
    /// InputError if a volume has another size than the image.
    Document(std::shared_ptr<const Image> image, Work work, std::optional<LiveResult> result = {},
             bool unsaved = false, std::optional<Past> past = {},
             std::shared_ptr<const ImagesInTime> inTime = {});
    explicit Document(const std::shared_ptr<const Image>& image)
        : Document(image, Work::blank(image->size())) {}
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    [[nodiscard]] Subscription subscribe(Listener listener);

    /// Of the open frame, as all strokes, labels and edits are unless a call says otherwise.
    const std::shared_ptr<const Image>& image() const { return inTime_ ? inTime_->at(frame()) : image_; }
    const Geometry& geometry() const { return image_->geometry(); }
    const Work& work() const { return now_.work; }
    const LabelSet& labelSet() const { return now_.work.labelSet; }
    const LabelLayers& scribbles() const { return now_.work.scribbles; }
    const RefineSettings& settings() const { return now_.work.settings; }

    /// The accepted labels with the live result. They may lag the strokes, so whatever
    /// saves or exports them takes settled() instead.
    const LabelLayers& shown() const { return now_.result.labels; }
    /// For the slice views alone: shown(), or the sketch that stands in until that catches up.
    const LabelLayers& drawn() const { return sketch_ ? *sketch_ : shown(); }
    bool showsSketch() const { return sketch_.has_value(); }
    const Uncertainty& uncertainty() const { return now_.result.uncertainty; }
    bool isCoarse() const { return now_.result.coarse || now_.work.labelsAreCoarse; }
    /// Whether no gesture is open, and shown() follows from the strokes as they are.
    bool isSettled() const { return !gesture_ && now_.resultIsCurrent; }
    bool isSettledInEveryFrame() const { return isSettled() && &nextToRefine() == &now_; }
    /// Nothing unless it is that. LiveRefinement::whenSettled() waits for it.
    std::optional<SettledWork> settled() const;
    std::optional<LiveResult> resultToStore() const { return gesture_ ? std::nullopt : now_.resultToStore(); }

    int frame() const { return now_.work.frame; }
    int frameCount() const { return now_.work.frameCount(); }
    FrameState stateOf(int frame) const;
    /// Whether it is carried, and a label of it is in great doubt.
    bool isDoubtful(int frame) const;
    /// Ends an open gesture. It is no edit, and does nothing for a frame that the case lacks.
    void openFrame(int frame);
    /// Takes labels for all frames, as replaceLabels() does.
    void replaceFrames(const std::string& editName, const LabelsInTime& frames, const LabelSet& names);
    /// Takes them in place of what those frames hold, unless they are drawn. Returns how many it took.
    int adoptCarried(const std::map<int, Proposal>& frames);
    enum class Own : bool { Kept, Replaced };
    /// As adoptProposal(), in each of those frames. `own` says what becomes of their strokes, and of their
    /// labels that are not locked.
    void adoptProposals(const std::string& editName, const std::map<int, Proposal>& frames, Own own);
    /// As accept(), in every frame.
    bool acceptEveryFrame();
    void clearStrokesOfEveryFrame();
    /// Takes away the strokes, and all labels that are not locked.
    void clearFrame();

    /// Makes the edits until endGesture() one undo step, and holds refinement back. Outside a gesture, each
    /// edit is a step of its own. Beginning a gesture, undo and redo all end an open one.
    void beginGesture(std::string name);
    void endGesture();
    /// Takes back what the open gesture has done.
    void cancelGesture();
    bool inGesture() const { return gesture_.has_value(); }

    /// A polygon that is not filled yet. Whatever ends a gesture fills it, so that saving or leaving the case
    /// does not lose it.
    const std::optional<Contour>& draft() const { return draft_; }
    void setDraft(std::optional<Contour> draft);
    void fillDraft();

    /// Marks a slice, or takes the mark away. Marking accepts the live result, and does nothing unless
    /// isSettled(). Throws InputError for a label with no voxels.
    void setChecked(const CheckedSlice& slice, bool checked);
    /// For edits that reach slices which the user is not looking at. applyFinishing() does so itself.
    void uncheckChangedSince(const LabelLayers& before);

    /// Parts of the mask outside the study are ignored. So is ink of a label that is locked or not in the
    /// set. The first stroke of a new object accepts the earlier objects, unless it starts on one, so that
    /// refinement does not slow down as they add up. Erasing a kind of object erases from its whole layer.
    void paint(const Mask& mask, const Ink& ink);
    void clearStrokes();
    /// The id for a new object. Throws InputError if there is none.
    Label nextObject() const;
    /// Of the object whose strokes lie nearest to a voxel, among those of a layer with a choice. Nothing
    /// unless isSettled().
    std::optional<Extents> extentsNear(const Index3& voxel, int layer = 0) const;
    /// Asks for one of an object's extents, in place of any earlier wish.
    void chooseExtent(const SizeHint& hint, int layer = 0);
    /// Turns the live result into labels, and clears the strokes. Returns false, and does nothing, unless
    /// isSettled().
    bool accept();
    /// Takes what a finishing tool made of a layer of shown(). Throws InputError for another size, or a label
    /// of another layer.
    void applyFinishing(const std::string& editName, const LabelVolume& labels, int layer = 0);
    /// Takes labels from a file, for the strokes to repair, and names them as `names` does. Locked labels
    /// stay as they are. A label keeps its layer if it fits there, unless the file has several and the label
    /// no strokes. Throws InputError for another size, or too many layers.
    void replaceLabels(const std::string& editName, const LabelLayers& labels, const LabelSet& names = {});
    /// As replaceLabels(), with the uncertainty that stays on show wherever strokes have not settled it.
    void adoptPrediction(const LiveResult& prediction);
    /// See takeProposal(). Throws InputError for another size too.
    void adoptProposal(const Proposal& proposal);
    /// Takes away a label's voxels and the strokes that concern it alone. Throws InputError if it is locked,
    /// or a kind of object.
    void startAfresh(Label id);
    /// Takes strokes from a file, as takeStrokes() does. Throws InputError for another size.
    void replaceScribbles(const LabelLayers& scribbles);

    /// Adds, renames, recolours, hides, locks and removes labels. A removed label loses its voxels and
    /// strokes; a locked one is not removed. Locking a label fixes it as it is on screen. Only a label with
    /// no voxels and no strokes gets another layer this way.
    void setLabelSet(const std::string& editName, const LabelSet& labelSet);
    /// Gives these labels, as they are on screen in every frame, to another, and removes them. Does nothing
    /// unless isSettledInEveryFrame(). Throws InputError if one is locked, is a kind of object, or overlaps a
    /// further label of that one's layer.
    void mergeLabels(std::set<Label> ids, Label into);
    /// Makes objects of these labels as they are on screen, with a kind of that name if there is none yet.
    /// Several labels each become an object; one label's connected parts do. Throws InputError.
    void turnIntoObjects(const std::set<Label>& ids, const std::string& kindName);
    /// Has a label found in the image of that name; in the first, if it is empty.
    void setEvidence(Label id, const std::string& image);
    /// Moves a label as it is on screen, with its strokes. The voxels that it leaves go back to the labels
    /// that have them in `earlier`, if that is given. Does nothing to a locked label. Throws InputError if it
    /// would take voxels or strokes from a label of that layer, or if there is no such layer.
    void moveToLayer(Label id, int layer, const std::optional<LabelVolume>& earlier = {});
    /// The lowest layer, other than its own, in which a label overlaps no other. Throws InputError if there
    /// is none.
    int roomFor(Label id) const;

    /// Each takes the place of an image of that name that could not be read. Throws InputError if there are
    /// too many, if the name is taken, or for another size.
    void addImages(const std::vector<CaseImage>& added);
    /// Puts it in the place of the image of its name, if there is one.
    void moveImage(const std::string& editName, const CaseImage& moved);
    /// Labels that took their evidence from it turn to the first image.
    void removeImage(const std::string& name);
    /// The factors are brought within their limits, and the region within the study.
    void setSettings(const RefineSettings& settings);

    /// The name of the step that undo() or redo() would take, if there is one.
    std::optional<std::string> undoName() const { return history_.undoName(); }
    std::optional<std::string> redoName() const { return history_.redoName(); }
    void undo();
    void redo();
    /// As History::retract().
    void retract();
    std::int64_t historyBytes() const { return history_.bytes(); }
    void setHistoryBudget(std::int64_t bytes) { history_.setBudget(bytes); }

    /// Holds on to none of the present images.
    Past past() const;

    bool hasUnsavedWork() const { return now_.edit != savedEdit_; }
    /// Names the work as the last finished edit left it.
    std::uint64_t lastEdit() const { return now_.edit; }
    /// `edit` is that of the work that was written, so edits made meanwhile stay unsaved.
    void markSaved(std::uint64_t edit);

    /// Names the inputs of refinement as they are now. Undo brings an earlier revision back.
    std::uint64_t revision() const { return now_.revision; }
    CaseRequest refineRequest() const { return {image(), now_.work}; }
    /// The open frame, unless only another one waits for its result.
    const Snapshot& nextToRefine() const;
    CaseRequest refineRequest(int frame) const;
    /// Returns false, and drops the result, if no frame has that revision.
    bool showResult(std::uint64_t revision, const LiveResult& result);
    /// Is ignored outside a gesture. It lasts until the result arrives, or the strokes are taken back.
    void showSketch(LabelLayers labels);
    void dropSketch();

private:
    struct Gesture {
        std::string name;
        Snapshot before;
    };

    void resume(Past past);
    /// Makes a change that bears on the label set or the images in each frame, from the same start.
    void editEveryFrame(const std::string& name, const std::function<void()>& change);
    void numberRevisions();
    static bool takeClosedResult(Work& work, std::uint64_t revision, const LiveResult& result);
    void edit(const std::string& name, const std::function<void()>& change);
    bool commit(std::string name, Snapshot before);
    void travel(void (History::*step)(Snapshot&));
    void acceptFrame();
    void emptyFrame();
    void acceptResult();
    void acceptEarlierObjects(const Mask& mask, Label id);
    void writeScribbles(const LabelLayers& proposed);
    void writeLabels(const LabelLayers& proposed);
    /// A swap rests on both labels' proposals and strokes. Before an edit takes any of those away, the labels
    /// that strokes have moved become their own proposal.
    void keepMovedProposals();
    void writeShown(const std::function<LabelLayers(const LabelLayers&)>& rewrite);
    void takeLabels(const LabelLayers& labels, const LabelSet& names, const Uncertainty& uncertainty,
                    bool coarse);
    void outdateResult();
    void requireSize(const Size3& size) const;
    void notify(const Snapshot& before, bool editFinished, bool drafted = false);

    std::shared_ptr<const Image> image_;
    std::shared_ptr<const ImagesInTime> inTime_;
    Snapshot now_;
    std::optional<Gesture> gesture_;
    std::optional<Contour> draft_;
    /// Lies outside the snapshots, so that nothing can store, accept or export it.
    std::optional<LabelLayers> sketch_;
    LabelLayers lastDrawn_;
    History history_;
    std::uint64_t lastNumber_ = 1;
    std::uint64_t savedEdit_;
    std::vector<std::weak_ptr<const Listener>> listeners_;
};

}  // namespace limn
