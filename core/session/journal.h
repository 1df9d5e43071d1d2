#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/base/job.h"
#include "core/edit/document.h"
#include "core/session/work_origin.h"

namespace limn {

/// Keeps a document's unsaved work and its live result on disk, from a thread of its own, in a file that no
/// other instance touches. The file exists only while there is unsaved work. It belongs to the document's
/// thread.
class Journal {
public:
    struct Status {
        /// Whether every finished edit would survive a power cut.
        bool safe = true;
        /// Why writing fails, for the user; empty if it does not. Work goes on, and writing is tried again.
        std::string failure;

        bool operator==(const Status&) const = default;
    };
    using Listener = std::function<void(const Status&)>;

    /// `folder` is made if need be. `replaces` is a recovered journal, to remove once this one is safe.
    Journal(Document& document, WorkOrigin origin, const std::filesystem::path& folder, Post post,
            Listener statusChanged = {}, std::filesystem::path replaces = {});
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    /// Writes what is pending. Unsaved work stays on disk, to be offered back.
    ~Journal();

    const Status& status() const { return status_; }
    const std::filesystem::path& path() const { return path_; }

    /// The user gives up the unsaved work: removes it from disk, and writes no more.
    void discard();

private:
    struct Request {
        std::uint64_t number = 0;
        /// Nothing if there is nothing to keep.
        std::optional<Work> work;
        std::optional<LiveResult> result;
    };

    void follow(const Document& document, const Change& change);
    void request(std::optional<Work> work, std::optional<LiveResult> result = {});
    void hand(Request request);
    void serve(const Job::Link& owner, const WorkOrigin& origin, std::filesystem::path replaces);
    void show(const Status& status);

    std::filesystem::path path_;
    Listener statusChanged_;
    Status status_;
    std::uint64_t requests_ = 0;
    bool keepsWork_ = false, keepsResult_ = false;
    Document::Subscription subscription_;
    Job lifetime_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Request> pending_;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace limn
