#pragma once

#include "core/base/tasks.h"
#include "core/session/session.h"
#include "core/session/work_list.h"

namespace limn {

/// A case could not be saved, and the user has a choice. Choosing none stays with the case.
struct SaveTrouble {
    std::string message;
    /// Each may be null. None does anything once another case is open.
    std::function<void()> replace, discard, finishEmpty;
};

/// Goes through a work list: it saves the open case before it opens another, and marks cases. It belongs to
/// the thread of its tasks.
class ListWalker {
public:
    struct Listeners {
        /// Make this the session, and pass that to setSession().
        std::function<void(const std::shared_ptr<LoadedStudy>&)> loaded;
        /// The list, a case's state, or which case is open.
        std::function<void()> changed;
        std::function<void(const std::string&)> noted, warned;
        std::function<void(const SaveTrouble&)> saveFailed;
        /// With a warning that no longer holds. May be null.
        std::function<void(const std::string&)> withdrawn;
    };

    /// `loading` holds whatever is being opened, so that the newest request wins. Both must outlive this.
    ListWalker(Tasks& tasks, Job& loading, Listeners listeners);

    /// Null for none. It opens no case.
    void setList(std::shared_ptr<WorkList> list);
    /// Null for none. Call it before the last session is destroyed.
    void setSession(Session* session);

    const std::shared_ptr<WorkList>& list() const { return list_; }
    /// Nothing unless the session is a case of the list.
    const std::optional<std::size_t>& openIndex() const { return open_; }
    bool isEdited() const { return open_ && session_->document().hasUnsavedWork(); }

    void openCase(std::size_t index) { open(index, OnFailure::Stay); }
    /// Opens the next case that is left to do. With no case open, it opens one even if none is.
    void openNextCase();
    /// Saves the open case as in progress if it has unsaved work. Then calls back, unless that failed and
    /// the user chose to stay.
    void saveThen(const std::function<void()>& then);

    // These need an open case.
    /// Saves it as done, and opens the next. If it has no label, it asks first.
    void finishCase();
    void setFlagged(bool flagged);
    /// Saves it as done, with the labels that are on screen, and marks those as approved.
    void approve();
    /// Saves any work, and marks it as sent back.
    void sendBack();

private:
    enum class OnFailure : bool { Stay, TryNext };

    void open(std::size_t index, OnFailure onFailure);
    void load(std::size_t index, OnFailure onFailure);
    void save(Finished finished, Overwrite overwrite, const std::function<void()>& then);
    void write(const std::optional<SettledWork>& settled, Finished finished, Overwrite overwrite,
               const std::function<void()>& then);
    void offerChoices(const std::string& failure, bool isConflict, Finished finished,
                      const std::function<void()>& then);
    /// With the labels as they settle. `seen`, if given, is what they must be.
    void finish(Finished how, const std::optional<LabelsInTime>& seen, const std::function<void()>& then);
    void locateSession();

    Tasks& tasks_;
    Job& loading_;
    Listeners listeners_;
    std::shared_ptr<WorkList> list_;
    Session* session_ = nullptr;
    /// Why saving has failed since it last worked.
    Warnings saveFailures_;
    std::optional<std::size_t> open_;
    Document::Subscription subscription_;
    /// Lasts as long as the list and the session stay the same.
    Job visit_;
};

}  // namespace limn
