#include "widgets/common/task_runner.h"

#include <atomic>

namespace limn {

TaskRunner::~TaskRunner() {
    cancelAll();
    running_.clear();
}

bool TaskRunner::attempt(const std::function<void()>& command) {
    try {
        command();
        return true;
    } catch (const Cancelled&) {
        return false;
    } catch (const std::bad_alloc&) {
        Q_EMIT failed(tr("There is not enough memory for this. Close other programs and try again."));
    } catch (const std::exception& error) {
        Q_EMIT failed(QString::fromUtf8(error.what()));
    }
    return false;
}

void TaskRunner::abandon(Id id) {
    if (const auto found = running_.find(id); found != running_.end()) {
        found->second.abandoned = true;
        found->second.thread.request_stop();
    }
}

void TaskRunner::cancelAll() {
    for (auto& [id, task] : running_) task.thread.request_stop();
}

TaskRunner::Id TaskRunner::start(const QString& title, std::function<Finish(const Progress&)> work) {
    const Id id = ++lastId_;
    std::jthread thread([this, id, work = std::move(work)](const std::stop_token& stop) {
        std::atomic<int> shownPercent = -1;
        const auto onFraction = [&](double fraction) {
            const int percent = static_cast<int>(fraction * 100);
            if (shownPercent.exchange(percent) == percent) return;
            QMetaObject::invokeMethod(this, [this, id, fraction] {
                running_.at(id).fraction = fraction;
                announce();
            });
        };
        Finish finish;
        try {
            finish = work(Progress{stop, onFraction});
        } catch (...) {
            finish = [error = std::current_exception()] { std::rethrow_exception(error); };
        }
        QMetaObject::invokeMethod(this, [this, id, then = std::move(finish)] { end(id, then); });
    });
    running_.emplace(id, Running{.title = title, .thread = std::move(thread)});
    announce();
    return id;
}

void TaskRunner::end(Id id, const Finish& finish) {
    const bool abandoned = running_.at(id).abandoned;
    running_.erase(id);
    announce();
    if (!abandoned) attempt(finish);
}

void TaskRunner::announce() {
    if (running_.empty()) {
        Q_EMIT idle();
    } else {
        const Running& newest = running_.rbegin()->second;
        Q_EMIT progressed(newest.title, newest.fraction);
    }
}

}  // namespace limn
