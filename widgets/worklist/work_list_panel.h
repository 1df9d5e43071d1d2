#pragma once

#include <QWidget>

#include "core/session/session.h"
#include "core/session/work_list.h"
#include "widgets/common/task_runner.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QTreeView;

namespace limn {

class CaseTable;

/// Lists a folder's cases, and saves and opens them. Before it opens one, it saves the one that is open.
class WorkListPanel : public QWidget {
    Q_OBJECT

public:
    explicit WorkListPanel(TaskRunner& tasks, QWidget* parent = nullptr);

    /// Null for none. It opens no case.
    void setWorkList(std::shared_ptr<WorkList> list);
    /// Null for none. Call it before the last session is destroyed.
    void setSession(Session* session);
    /// Whether the session is a case of this list.
    bool holdsSession() const { return open_.has_value(); }

    /// Opens the next case that is left to do. With no case open, it opens one even if none is.
    void openNextCase();
    /// Saves the open case as in progress if it has unsaved work. Then calls back, unless that
    /// failed and the user chose to stay.
    void saveThen(const std::function<void()>& then);

    /// For a menu. Their shortcuts work once the window has them.
    QList<QAction*> listActions() const { return {finish_, save_, flag_, previous_, next_}; }

Q_SIGNALS:
    /// Make this the session, and pass that to setSession(). A session that this panel does not hold may
    /// still have unsaved work.
    void caseLoaded(const std::shared_ptr<limn::LoadedStudy>& loaded);
    /// For the status bar.
    void noted(const QString& message);
    /// For the user to read, when they have time.
    void warned(const QString& message);

private:
    enum class OnFailure : bool { Stay, TryNext };

    QAction* makeAction(const QString& name, const QString& text, const QString& help,
                        const QKeySequence& key);
    void layOut();
    void openCase(std::size_t index, OnFailure onFailure = OnFailure::Stay);
    void load(std::size_t index, OnFailure onFailure);
    void step(int rows);
    void finishCase();
    void save(Finished finished, Overwrite overwrite, const std::function<void()>& then);
    void write(const std::optional<SettledWork>& settled, Finished finished, Overwrite overwrite,
               const std::function<void()>& then);
    void askHowToGoOn(const QString& failure, bool isConflict, Finished finished,
                      const std::function<void()>& then);
    void setFlagged(bool flagged);
    void locateSession();
    void refresh();

    /// A callback that does nothing once this panel is gone, or has another list or session.
    template <typename Callback>
    auto guarded(Callback callback) {
        return [era = std::weak_ptr(era_), callback = std::move(callback)](auto&&... arguments) {
            if (!era.expired()) callback(std::forward<decltype(arguments)>(arguments)...);
        };
    }

    TaskRunner& tasks_;
    std::shared_ptr<WorkList> list_;
    Session* session_ = nullptr;
    std::optional<std::size_t> open_;
    bool edited_ = false;
    Document::Subscription subscription_;
    std::optional<TaskRunner::Id> loading_;
    std::shared_ptr<const bool> era_;

    CaseTable* table_;
    QLabel* summary_;
    QProgressBar* progress_;
    QLineEdit* nameFilter_;
    QComboBox* stateFilter_;
    QTreeView* view_;
    QAction* finish_;
    QAction* save_;
    QAction* flag_;
    QAction* previous_;
    QAction* next_;
};

}  // namespace limn
