#include "core/session/journal.h"

#include <utility>

#include "core/session/checksum.h"
#include "core/session/journal_file.h"

namespace limn {
namespace {

constexpr std::chrono::seconds kRetryAfter{2};

}  // namespace

Journal::Journal(Document& document, WorkOrigin origin, const std::filesystem::path& folder, Post post,
                 Listener statusChanged, std::filesystem::path replaces)
    : path_(folder / uniqueName()), lifetime_(std::move(post)) {
    subscription_ = document.subscribe([this, &document](const Change& change) { follow(document, change); });
    follow(document, {});
    statusChanged_ = std::move(statusChanged);
    thread_ = std::thread(&Journal::serve, this, lifetime_.link(), std::move(origin), std::move(replaces));
}

Journal::~Journal() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Journal::discard() {
    subscription_.reset();
    request(std::nullopt);
}

void Journal::follow(const Document& document, const Change& change) {
    const bool unsaved = document.hasUnsavedWork();
    const bool edited = change.editFinished || keepsWork_ != unsaved;
    const bool closedResult = change.closedFrames && !document.inGesture();
    if (change.frame) keepsResult_ = document.isSettled();
    if (!edited && (!unsaved || change.frame || (keepsResult_ && !closedResult))) return;
    // A coarse result is not kept, so that recovered work is refined in full.
    std::optional<LiveResult> result = document.resultToStore();
    keepsResult_ = result.has_value();
    if (edited) {
        request(unsaved ? std::optional(document.work()) : std::nullopt, std::move(result));
    } else if (result || closedResult) {
        hand({requests_, document.work(), std::move(result)});
    }
}

void Journal::request(std::optional<Work> work, std::optional<LiveResult> result) {
    keepsWork_ = work.has_value();
    hand({++requests_, std::move(work), std::move(result)});
    show({!keepsWork_, status_.failure});
}

void Journal::hand(Request request) {
    {
        const std::scoped_lock lock(mutex_);
        pending_ = std::move(request);
    }
    changed_.notify_one();
}

void Journal::serve(const Job::Link& owner, const WorkOrigin& origin, std::filesystem::path replaces) {
    JournalFile file(path_, origin);
    std::optional<Request> due;
    for (bool last = false; !last;) {
        {
            std::unique_lock lock(mutex_);
            const auto woken = [&] { return pending_ || closing_; };
            if (due) {
                changed_.wait_for(lock, kRetryAfter, woken);
            } else {
                changed_.wait(lock, woken);
            }
            if (pending_) due = std::exchange(pending_, std::nullopt);
            last = closing_;
        }
        if (!due) continue;

        std::string failure;
        try {
            due->work ? file.write(*due->work, due->result) : file.remove();
            if (!replaces.empty()) removeJournal(std::exchange(replaces, {}));
        } catch (const std::exception& error) {
            if (due->work) failure = std::string("Edits are kept only in memory for now. ") + error.what();
        }
        owner.send([this, number = due->number, failure] {
            show({failure.empty() && (number == requests_ || !keepsWork_), failure});
        });
        if (failure.empty()) due.reset();
    }
}

void Journal::show(const Status& status) {
    if (std::exchange(status_, status) != status && statusChanged_) statusChanged_(status_);
}

}  // namespace limn
