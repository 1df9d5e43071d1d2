#pragma once

#include "core/cases/list_dataset.h"
#include "core/cases/list_walker.h"
#include "core/cases/open_case.h"
#include "core/cases/undo_shelf.h"

namespace limn {

/// What there is to tell of a case that has just opened.
struct Opening {
    Warnings warnings;
    /// A model's scores are being turned into labels.
    bool predicting = false;
    /// Its strokes came without their result.
    bool refinesAgain = false;
    bool recovered = false;
    /// It is the same work as before, on another frame or spacing.
    bool restarted = false;
    /// As in LoadedStudy.
    std::vector<CaseImage> asked;
};

/// What adding images may lead to. All must be given.
struct AddingImages {
    /// The file has several series.
    std::function<void()> seriesNeeded;
    /// An image does not line up. With the millimetres that it is off by, it has been added as it lies.
    /// Without, it does not overlap the case, and has not.
    std::function<void(const ImageSource&, std::optional<double>)> misaligned;
};

/// Opens, switches, marks and exports cases, and keeps the open one refined and journalled. Long work runs as
/// tasks, and what only the user can decide goes to the listeners. It belongs to the thread of its tasks.
class CaseController {
public:
    /// All must be given.
    struct Listeners {
        /// With null, the last session is about to be destroyed.
        std::function<void(Session*)> sessionChanged;
        std::function<void(const Opening&)> opened;
        /// The session has unsaved work that no list will save. Call back if it may go.
        std::function<void(const std::function<void()>&)> unsavedWork;
        /// The study has several series. Open it again with a choice.
        std::function<void(const OpenRequest&)> seriesNeeded;
        std::function<void()> listChanged;
        std::function<void(const std::string&)> noted, warned;
        std::function<void(const SaveTrouble&)> saveFailed;
        Session::Listeners session;
        /// As the walker's.
        std::function<void(const std::string&)> withdrawn;
        /// The work list has these readers, and the request names none of them. Open it again with a choice.
        std::function<void(const OpenRequest&, const std::vector<Reader>&)> readerNeeded;
    };

    /// The services and the tasks must outlive this.
    CaseController(Session::Services services, Tasks& tasks, Listeners listeners);

    /// Null while no study is open.
    Session* session() const { return session_.get(); }
    ListWalker& walker() { return walker_; }

    /// Opens a study or a work list. The open case stays until the next is ready. `read` is called once it
    /// is.
    void open(const OpenRequest& request, const std::function<void()>& read = {});
    /// Adds a reader to a work list, or stores whether they are blind, and opens the list as theirs.
    void openAs(const std::filesystem::path& list, const Reader& reader);
    /// Whether the open list is that of a blind reader.
    bool isBlind() const { return walker_.list() && walker_.list()->layout().reader.blind; }
    /// Throws InputError if it is. Call it before showing anybody else's labels, or a proposal.
    void requireSight() const;
    /// Whether it is a reader's and the list is not open for them, or a list's own while the reader is blind.
    /// Work on a list that has gone is anybody's.
    bool isAnothersWork(const WorkOrigin& origin) const;
    /// Throws InputError if a reader would thereby change what saved labels mean.
    void checkRenaming(Label id) const;
    /// Stores what the user says the files of the open list are, and opens it again if that is news.
    void correctList(const ListedFiles& chosen);
    /// Makes something to open in the background, as Tasks::start() does. The newest request wins.
    template <typename Work, typename Done>
    void load(const std::string& title, Work work, Done done) {
        loading_ = tasks_.start(title, std::move(work), std::move(done));
    }
    /// Takes the place of the open case, once that may go. `list`, if given, is the one that it belongs to.
    void switchTo(const std::shared_ptr<LoadedStudy>& loaded, const std::shared_ptr<WorkList>& list = {});
    /// Calls back once the session may go: at once if nothing is unsaved. A work list's case is saved without
    /// a question.
    void leave(const std::function<void()>& then);
    /// These two do not ask. Unsaved work stays in its journal.
    void start(LoadedStudy loaded, bool restarted = false);
    void close();

    /// Makes a callback that is passed the present session, and does nothing once that has gone.
    template <typename Call>
    auto forSession(Call call) {
        return sessionJob_.guard([this, call = std::move(call)](auto&&... arguments) mutable {
            call(*session_, std::forward<decltype(arguments)>(arguments)...);
        });
    }

    /// The same, but the frame that is open now is open again when it is called.
    template <typename Call>
    auto forFrame(Call call) {
        return forSession([frame = session_->document().frame(), call = std::move(call)](
                              Session& session, auto&&... arguments) mutable {
            session.document().openFrame(frame);
            call(session, std::forward<decltype(arguments)>(arguments)...);
        });
    }

    // These need a session.
    /// Calls back once the result has caught up with the strokes, or fails as a task does.
    void whenSettled(std::function<void(const SettledWork&)> then);
    /// Keeps the work, and shows another channel of the study, from 0, as its first image.
    void showChannel(int channel);
    /// Keeps the work of the open frame. Fails as a task does if other frames have any.
    void takeFramesFor(FramesAre framesAre);
    /// Adds a file's images to the case, as one undo step.
    void addImages(const std::filesystem::path& path, std::optional<int> series,
                   const AddingImages& listeners);
    /// Calls `misaligned` if that image of the case lies off the first.
    void checkAlignment(const CaseImage& image,
                        std::function<void(const ImageSource&, std::optional<double>)> misaligned);
    /// Reads an image with the transform that `place` gives for it, and puts it into the case as one undo
    /// step, in the place of the image of its name if there is one. Calls back with its name. The newest
    /// request wins.
    void placeImage(const std::string& title, const ImageSource& image,
                    std::function<Transform(const Study&, const Progress&)> place,
                    std::function<void(const std::string&)> then);
    /// A file that keeps the labels whole counts as saving a study that is in no list. Then calls back.
    void exportLabels(const std::filesystem::path& file, const SettledWork& settled,
                      const std::function<void()>& then);
    /// Writes the open case alone as a data set, from what is on screen.
    void exportOpenCase(DatasetRequest request);

    /// Of the open list, it takes the labels of the reader who has it open.
    void exportDataset(DatasetRequest request, OnlyDone onlyDone);

private:
    void reopen(int frame, FramesAre framesAre);
    void writeDataset(const std::filesystem::path& out,
                      const std::function<DatasetSummary(const Progress&)>& write);
    void warn(const Warnings& warnings) const;

    Session::Services services_;
    Tasks& tasks_;
    Listeners listeners_;
    UndoShelf undoShelf_;
    std::unique_ptr<Session> session_;
    /// Of the image that was last added or moved. Some depend on its place.
    Warnings imageWarnings_;
    Job lifetime_, sessionJob_, loading_, placing_;
    ListWalker walker_;
};

}  // namespace limn
