#pragma once

#include <QObject>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <type_traits>

#include "core/base/progress.h"

namespace limn {

/// Runs long work off the GUI thread. The window shows its progress, a Cancel button and its errors.
class TaskRunner : public QObject {
    Q_OBJECT

public:
    using Id = std::int64_t;

    using QObject::QObject;
    /// Cancels all work and waits for it. No `done` is called.
    ~TaskRunner() override;

    /// Calls work(const Progress&) on a thread of its own, so it must capture snapshots, not live state.
    /// Then calls `done` on the GUI thread, with the result if there is one. If either throws, failed() is
    /// emitted. Work that stops early on being cancelled ends silently.
    template <typename Work, typename Done>
    Id run(const QString& title, Work work, Done done) {
        return start(title,
                     [work = std::move(work), done = std::move(done)](const Progress& progress) mutable {
                         using Result = std::invoke_result_t<Work&, const Progress&>;
                         if constexpr (std::is_void_v<Result>) {
                             work(progress);
                             return Finish(std::move(done));
                         } else {
                             return Finish([result = std::make_shared<Result>(work(progress)),
                                            then = std::move(done)]() mutable { then(std::move(*result)); });
                         }
                     });
    }

    /// Runs a command on the GUI thread. If it throws, emits failed() and returns false.
    bool attempt(const std::function<void()>& command);

    /// Stops the work if it still runs, and makes sure that its `done` is not called.
    void abandon(Id id);
    /// Asks all work to stop. Work that ends anyway still has its `done` called.
    void cancelAll();
    bool busy() const { return !running_.empty(); }

Q_SIGNALS:
    /// `fraction` is negative until the work reports one.
    void progressed(const QString& title, double fraction);
    void idle();
    void failed(const QString& message);

private:
    using Finish = std::function<void()>;

    struct Running {
        QString title;
        double fraction = -1;
        bool abandoned = false;
        std::jthread thread;
    };

    Id start(const QString& title, std::function<Finish(const Progress&)> work);
    void end(Id id, const Finish& finish);
    void announce();

    std::map<Id, Running> running_;
    Id lastId_ = 0;
};

}  // namespace limn
