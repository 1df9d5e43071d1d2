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
    : path_(folder / uniqueName()), post_(std::move(post)) {
    const auto keep = [this, &document] {
        request(document.hasUnsavedWork() ? std::optional(document.work()) : std::nullopt);
    };
    subscription_ = document.subscribe([this, &document, keep](const Change& change) {
        if (change.editFinished || keepsWork_ != document.hasUnsavedWork()) keep();
    });
    if (document.hasUnsavedWork()) keep();
    statusChanged_ = std::move(statusChanged);
    thread_ = std::thread(&Journal::serve, this, std::move(origin), std::move(replaces));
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

void Journal::request(std::optional<Work> work) {
    keepsWork_ = work.has_value();
    {
        const std::scoped_lock lock(mutex_);
        pending_ = Request{++requests_, std::move(work)};
    }
    changed_.notify_one();
    show({!keepsWork_, status_.failure});
}

void Journal::serve(const WorkOrigin& origin, std::filesystem::path replaces) {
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
            due->work ? file.write(*due->work) : file.remove();
            if (!replaces.empty()) removeJournal(std::exchange(replaces, {}));
        } catch (const std::exception& error) {
            if (due->work) failure = std::string("Edits are kept only in memory for now. ") + error.what();
        }
        post_([this, alive = std::weak_ptr(alive_), number = due->number, failure] {
            if (!alive.expired()) show({failure.empty() && (number == requests_ || !keepsWork_), failure});
        });
        if (failure.empty()) due.reset();
    }
}

void Journal::show(const Status& status) {
    if (std::exchange(status_, status) != status && statusChanged_) statusChanged_(status_);
}

}  // namespace limn
