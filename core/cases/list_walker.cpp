#include "core/cases/list_walker.h"

#include <format>

namespace limn {
namespace {

struct SaveOutcome {
    Warnings warnings;
    /// Why nothing was saved; empty if all was.
    std::string failure;
    bool isConflict = false;
};

}  // namespace

ListWalker::ListWalker(Tasks& tasks, Job& loading, Listeners listeners)
    : tasks_(tasks), loading_(loading), listeners_(std::move(listeners)) {}

void ListWalker::setList(std::shared_ptr<WorkList> list) {
    list_ = std::move(list);
    locateSession();
    for (const std::string& warning : list_ ? list_->layout().warnings : Warnings())
        listeners_.warned(warning);
    for (const std::string& warning : list_ ? list_->passedOver() : Warnings()) listeners_.warned(warning);
}

void ListWalker::setSession(Session* session) {
    session_ = session;
    locateSession();
}

void ListWalker::openNextCase() {
    if (!list_) return;
    if (const auto next = list_->nextToDo(open_)) return open(*next, OnFailure::TryNext);
    for (std::size_t index = 0; !open_ && index < list_->size(); ++index) {
        if (list_->status(index).problem.empty()) return open(index, OnFailure::TryNext);
    }
    listeners_.noted("No other case is left to do.");
}

void ListWalker::saveThen(const std::function<void()>& then) {
    if (open_) session_->document().endGesture();
    if (isEdited()) {
        save(Finished::No, Overwrite::No, then ? std::function([this, then] { saveThen(then); }) : nullptr);
    } else if (then) {
        then();
    }
}

void ListWalker::finishCase() {
    if (list_->status(open_.value()).state == CaseState::Done && !isEdited()) {
        openNextCase();
    } else {
        finish(Finished::Yes, {}, [this] { openNextCase(); });
    }
}

void ListWalker::setFlagged(bool flagged) {
    tasks_.run(
        "Flagging " + session_->origin().ticket.name,
        [list = list_, index = open_.value(), flagged](const Progress&) { list->setFlagged(index, flagged); },
        visit_.guard(listeners_.changed));
}

void ListWalker::approve() {
    finish(Finished::Approved, labelsInTime(session_->document().work(), session_->document().shown()), {});
}

void ListWalker::sendBack() {
    saveThen([this] {
        tasks_.run(
            "Sending back " + session_->origin().ticket.name,
            [list = list_, index = open_.value()](const Progress&) { list->sendBack(index); },
            visit_.guard([this] {
                listeners_.changed();
                listeners_.noted(session_->origin().ticket.name + " is sent back.");
            }));
    });
}

void ListWalker::finish(Finished how, const std::optional<LabelsInTime>& seen,
                        const std::function<void()>& then) {
    session_->refinement().whenSettled(visit_.guard([=, this](const std::optional<SettledWork>& settled) {
        const std::string name = session_->origin().ticket.name;
        if (settled && seen && settled->inTime() != *seen)
            return listeners_.warned(
                name +
                " is not approved, as its labels were still changing. Look at them, and approve them again.");
        const bool wasDone = list_->status(open_.value()).state == CaseState::Done && !isEdited();
        if (!settled || !censusOf(settled->inTime()).empty() || wasDone)
            return write(settled, how, Overwrite::No, then);
        listeners_.saveFailed({.message = name + " has no labels. If you finish it so, it counts as a case "
                                                 "with nothing to label, also in training.",
                               .finishEmpty = visit_.guard([=, this] { save(how, Overwrite::No, then); })});
    }));
}

void ListWalker::open(std::size_t index, OnFailure onFailure) {
    loading_.cancel();
    if (index != open_) saveThen([=, this] { load(index, onFailure); });
}

void ListWalker::load(std::size_t index, OnFailure onFailure) {
    const auto read = [list = list_, index](const Progress& progress) -> std::shared_ptr<LoadedStudy> {
        try {
            return std::make_shared<LoadedStudy>(list->load(index, progress));
        } catch (const InputError&) {
            if (list->status(index).problem.empty()) throw;
            return nullptr;
        }
    };
    const auto hand = [=, this](const std::shared_ptr<LoadedStudy>& loaded) {
        if (open_) session_->document().endGesture();
        if (!loaded) {
            listeners_.changed();
            listeners_.warned(list_->status(index).problem);
            if (onFailure == OnFailure::TryNext) openNextCase();
        } else if (isEdited()) {
            open(index, onFailure);  // the user drew on while it loaded
        } else {
            listeners_.loaded(loaded);
        }
    };
    loading_ = tasks_.start("Opening " + list_->layout().cases[index].name, read, visit_.guard(hand));
}

void ListWalker::save(Finished finished, Overwrite overwrite, const std::function<void()>& then) {
    session_->refinement().whenSettled(visit_.guard(
        [=, this](const std::optional<SettledWork>& settled) { write(settled, finished, overwrite, then); }));
}

void ListWalker::write(const std::optional<SettledWork>& settled, Finished finished, Overwrite overwrite,
                       const std::function<void()>& then) {
    const std::string name = session_->origin().ticket.name;
    CaseToSave toSave{session_->study(), session_->origin(), session_->document().work()};
    if (settled) {
        toSave.result = settled->result;
    } else if (finished != Finished::No) {
        listeners_.warned(name + " is not done, as its strokes could not be refined. " +
                          session_->refinement().status().failure);
        return;
    }
    const auto store = [list = list_, toSave, finished, overwrite](const Progress& progress) {
        try {
            return SaveOutcome{list->save(toSave, finished, overwrite, progress)};
        } catch (const SaveConflict& conflict) {
            return SaveOutcome{{}, conflict.what(), true};
        } catch (const Error& error) {
            return SaveOutcome{{}, error.what()};
        }
    };
    const bool empty = settled && censusOf(settled->inTime()).empty();
    const auto stored = [=, this, edit = session_->document().lastEdit()](const SaveOutcome& outcome) {
        if (!outcome.failure.empty())
            return offerChoices(outcome.failure, outcome.isConflict, finished, then);
        session_->document().markSaved(edit);
        for (const std::string& failure : std::exchange(saveFailures_, {})) {
            if (listeners_.withdrawn) listeners_.withdrawn(failure);
        }
        listeners_.changed();
        if (finished == Finished::No) {
            listeners_.noted(std::format("Saved your work on {}.", name));
        } else if (finished == Finished::Approved) {
            listeners_.noted(name + " is approved.");
        } else {
            listeners_.noted("Saved " + name +
                             (empty ? " as done, with no labels."
                                    : " to " + list_->layout().reader.finalFolder().string() + "."));
        }
        for (const std::string& warning : outcome.warnings) listeners_.warned(warning);
        if (then) then();
    };
    tasks_.run("Saving " + name, store, visit_.guard(stored));
}

void ListWalker::offerChoices(const std::string& failure, bool isConflict, Finished finished,
                              const std::function<void()>& then) {
    SaveTrouble trouble{failure};
    saveFailures_.push_back(failure);
    if (isConflict) trouble.replace = visit_.guard([=, this] { save(finished, Overwrite::Yes, then); });
    if (finished == Finished::No && then) {
        trouble.discard = visit_.guard([=, this] {
            session_->document().markSaved(session_->document().lastEdit());
            then();
        });
    }
    trouble.replace || trouble.discard ? listeners_.saveFailed(trouble) : listeners_.warned(failure);
}

void ListWalker::locateSession() {
    visit_ = Job(tasks_.post());
    open_ = list_ && session_ ? list_->indexOf(session_->origin()) : std::nullopt;
    subscription_.reset();
    listeners_.changed();
    if (!open_) return;
    subscription_ =
        session_->document().subscribe([this, edited = std::make_shared<bool>(isEdited())](const Change&) {
            if (std::exchange(*edited, isEdited()) != isEdited()) listeners_.changed();
        });
    if (const auto next = list_->nextToDo(open_)) list_->preload(*next);
}

}  // namespace limn
