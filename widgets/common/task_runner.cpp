#include "widgets/common/task_runner.h"

namespace limn {

Post postTo(QObject& object) {
    return [&object](std::function<void()> call) {
        QMetaObject::invokeMethod(&object, std::move(call), Qt::QueuedConnection);
    };
}

TaskRunner::TaskRunner()
    : Tasks(postTo(*this),
            {[this](const std::string& title, double fraction) {
                 Q_EMIT progressed(QString::fromStdString(title), fraction);
             },
             [this] { Q_EMIT idle(); },
             [this](const std::string& message) { Q_EMIT failed(QString::fromStdString(message)); },
             [this](const std::string& message) { Q_EMIT withdrawn(QString::fromStdString(message)); }}) {}

}  // namespace limn
