#pragma once

#include <QObject>

#include "core/base/tasks.h"

namespace limn {

/// Queues calls for an object's thread. Those still waiting go with the object.
Post postTo(QObject& object);

/// Tasks on the GUI thread. The window shows their progress, a Cancel button and their errors.
class TaskRunner : public QObject, public Tasks {
    Q_OBJECT

public:
    TaskRunner();

    template <typename Work, typename Done>
    [[nodiscard]] Job start(const QString& title, Work work, Done done) {
        return Tasks::start(title.toStdString(), std::move(work), std::move(done));
    }
    template <typename Work, typename Done>
    void run(const QString& title, Work work, Done done) {
        Tasks::run(title.toStdString(), std::move(work), std::move(done));
    }

Q_SIGNALS:
    /// `fraction` is negative until the work reports one.
    void progressed(const QString& title, double fraction);
    void idle();
    void failed(const QString& message);
    void withdrawn(const QString& message);
};

}  // namespace limn
