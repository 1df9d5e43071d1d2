#include "widgets/worklist/work_list_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>
#include <QTreeView>

#include "widgets/common/theme.h"
#include "widgets/worklist/case_table.h"

namespace limn {
namespace {

struct SaveOutcome {
    Warnings warnings;
    /// Why nothing was saved; empty if all was.
    std::string failure;
    bool isConflict = false;
};

QToolButton* buttonFor(QAction* action, QWidget* parent) {
    auto* button = new QToolButton(parent);
    button->setDefaultAction(action);
    button->setAccessibleName(action->text());
    return button;
}

}  // namespace

WorkListPanel::WorkListPanel(TaskRunner& tasks, QWidget* parent)
    : QWidget(parent),
      tasks_(tasks),
      table_(new CaseTable(this)),
      summary_(new QLabel(this)),
      progress_(new QProgressBar(this)),
      nameFilter_(new QLineEdit(this)),
      stateFilter_(new QComboBox(this)),
      view_(new QTreeView(this)),
      finish_(makeAction("finishCase", tr("Done, next case"),
                         tr("Save this case's labels as final, and open the next to do"),
                         Qt::CTRL | Qt::Key_Return)),
      save_(makeAction("saveCase", tr("Save case"), tr("Save this case as in progress"), QKeySequence::Save)),
      flag_(makeAction("flagCase", tr("Flag case"), tr("Flag this case for another look"),
                       Qt::CTRL | Qt::Key_G)),
      previous_(makeAction("previousCase", tr("Previous case"),
                           tr("Keep this case's work, and open the one above"), Qt::CTRL | Qt::Key_PageUp)),
      next_(makeAction("nextCase", tr("Next case"), tr("Keep this case's work, and open the one below"),
                       Qt::CTRL | Qt::Key_PageDown)) {
    finish_->setShortcuts({finish_->shortcut(), Qt::CTRL | Qt::Key_Enter});
    flag_->setCheckable(true);
    flag_->setIcon(icon("case-flag"));
    previous_->setIcon(icon("case-previous"));
    next_->setIcon(icon("case-next"));
    layOut();

    connect(finish_, &QAction::triggered, this, &WorkListPanel::finishCase);
    connect(save_, &QAction::triggered, this, [this] { saveThen({}); });
    connect(flag_, &QAction::triggered, this, &WorkListPanel::setFlagged);
    connect(previous_, &QAction::triggered, this, [this] { step(-1); });
    connect(next_, &QAction::triggered, this, [this] { step(1); });
    connect(nameFilter_, &QLineEdit::textChanged, this, &WorkListPanel::refresh);
    connect(stateFilter_, &QComboBox::currentIndexChanged, this, &WorkListPanel::refresh);
    const auto openRow = [this](const QModelIndex& index) { openCase(table_->caseAt(index.row())); };
    connect(view_, &QTreeView::clicked, this, openRow);
    connect(view_, &QTreeView::activated, this, openRow);
    locateSession();
}

void WorkListPanel::setWorkList(std::shared_ptr<WorkList> list) {
    list_ = std::move(list);
    nameFilter_->clear();
    stateFilter_->setCurrentIndex(0);
    locateSession();
    if (!list_) return;
    for (const std::string& warning : list_->layout().warnings)
        Q_EMIT warned(QString::fromStdString(warning));
}

void WorkListPanel::setSession(Session* session) {
    session_ = session;
    locateSession();
}

void WorkListPanel::openNextCase() {
    if (!list_) return;
    if (const auto next = list_->nextToDo(open_)) return openCase(*next, OnFailure::TryNext);
    for (std::size_t index = 0; !open_ && index < list_->size(); ++index) {
        if (list_->status(index).problem.empty()) return openCase(index, OnFailure::TryNext);
    }
    Q_EMIT noted(tr("No other case is left to do."));
}

void WorkListPanel::saveThen(const std::function<void()>& then) {
    if (open_) session_->document().endGesture();
    if (open_ && session_->document().hasUnsavedWork()) {
        save(Finished::No, Overwrite::No, then ? std::function([this, then] { saveThen(then); }) : nullptr);
    } else if (then) {
        then();
    }
}

QAction* WorkListPanel::makeAction(const QString& name, const QString& text, const QString& help,
                                   const QKeySequence& key) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcut(key);
    action->setAutoRepeat(false);
    action->setToolTip(QStringLiteral("%1 (%2)").arg(help, key.toString(QKeySequence::NativeText)));
    return action;
}

void WorkListPanel::layOut() {
    setAccessibleName(tr("Work list"));
    summary_->setObjectName("summary");
    summary_->setProperty("quiet", true);
    summary_->setWordWrap(true);
    progress_->setAccessibleName(tr("Cases done"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(6);
    nameFilter_->setObjectName("nameFilter");
    nameFilter_->setAccessibleName(tr("Filter by name"));
    nameFilter_->setPlaceholderText(tr("Filter"));
    nameFilter_->setClearButtonEnabled(true);
    stateFilter_->setObjectName("stateFilter");
    stateFilter_->setAccessibleName(tr("Filter by state"));
    stateFilter_->addItem(tr("All cases"));
    for (const CaseState state :
         {CaseState::New, CaseState::InProgress, CaseState::Done, CaseState::Flagged}) {
        stateFilter_->addItem(CaseTable::nameOf(state), static_cast<int>(state));
    }
    view_->setAccessibleName(tr("Cases"));
    view_->setModel(table_);
    view_->setRootIsDecorated(false);
    view_->setUniformRowHeights(true);
    view_->setHeaderHidden(true);
    view_->setTextElideMode(Qt::ElideMiddle);
    // A click leaves the keys with the views, where the next thing to do is.
    view_->setFocusPolicy(Qt::TabFocus);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    view_->header()->resizeSection(1, fontMetrics().horizontalAdvance(tr("Will not open")) + 16);

    auto* filters = new QHBoxLayout;
    filters->addWidget(nameFilter_, 1);
    filters->addWidget(stateFilter_);
    auto* buttons = new QHBoxLayout;
    for (QAction* action : {previous_, next_, flag_, finish_}) {
        QToolButton* button = buttonFor(action, this);
        if (action == finish_) {
            button->setProperty("primary", true);
            button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
        }
        buttons->addWidget(button);
    }
    auto* column = new QVBoxLayout(this);
    column->addWidget(summary_);
    column->addWidget(progress_);
    column->addLayout(filters);
    column->addWidget(view_, 1);
    column->addLayout(buttons);
}

void WorkListPanel::openCase(std::size_t index, OnFailure onFailure) {
    if (loading_) tasks_.abandon(*std::exchange(loading_, std::nullopt));
    if (index != open_) saveThen([=, this] { load(index, onFailure); });
}

void WorkListPanel::load(std::size_t index, OnFailure onFailure) {
    if (loading_) tasks_.abandon(*loading_);
    const auto read = [list = list_, index](const Progress& progress) -> std::shared_ptr<LoadedStudy> {
        try {
            return std::make_shared<LoadedStudy>(list->load(index, progress));
        } catch (const InputError&) {
            if (list->status(index).problem.empty()) throw;
            return nullptr;
        }
    };
    const auto hand = [=, this](const std::shared_ptr<LoadedStudy>& loaded) {
        loading_.reset();
        if (open_) session_->document().endGesture();
        if (!loaded) {
            refresh();
            Q_EMIT warned(QString::fromStdString(list_->status(index).problem));
            if (onFailure == OnFailure::TryNext) openNextCase();
        } else if (open_ && session_->document().hasUnsavedWork()) {
            openCase(index, onFailure);  // the user drew on while it loaded
        } else {
            Q_EMIT caseLoaded(loaded);
        }
    };
    loading_ = tasks_.run(tr("Opening %1").arg(QString::fromStdString(list_->layout().cases[index].name)),
                          read, guarded(hand));
}

void WorkListPanel::step(int rows) {
    // The cases that the filter lets through, past any that will not open.
    const int count = table_->rowCount();
    for (int row = rows > 0 ? 0 : count - 1; row >= 0 && row < count; row += rows) {
        const std::size_t index = table_->caseAt(row);
        const bool beyond = !open_ || (rows > 0 ? index > *open_ : index < *open_);
        if (beyond && list_->status(index).problem.empty()) return openCase(index);
    }
}

void WorkListPanel::finishCase() {
    if (list_->status(*open_).state == CaseState::Done && !session_->document().hasUnsavedWork()) {
        openNextCase();
    } else {
        save(Finished::Yes, Overwrite::No, [this] { openNextCase(); });
    }
}

void WorkListPanel::save(Finished finished, Overwrite overwrite, const std::function<void()>& then) {
    session_->refinement().whenSettled(guarded(
        [=, this](const std::optional<SettledWork>& settled) { write(settled, finished, overwrite, then); }));
}

void WorkListPanel::write(const std::optional<SettledWork>& settled, Finished finished, Overwrite overwrite,
                          const std::function<void()>& then) {
    const QString name = QString::fromStdString(session_->origin().ticket.name);
    CaseToSave toSave{session_->study(), session_->origin(), session_->document().work()};
    if (settled) {
        toSave.shown = settled->shown;
        toSave.coarse = settled->coarse;
    } else if (finished == Finished::Yes) {
        Q_EMIT warned(tr("%1 is not done, as its strokes could not be refined. %2")
                          .arg(name, QString::fromStdString(session_->refinement().status().failure)));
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
    const bool empty = settled && settled->shown.allZero();
    const auto stored = [=, this, edit = session_->document().lastEdit()](const SaveOutcome& outcome) {
        if (!outcome.failure.empty())
            return askHowToGoOn(QString::fromStdString(outcome.failure), outcome.isConflict, finished, then);
        session_->document().markSaved(edit);
        refresh();
        if (finished == Finished::No) {
            Q_EMIT noted(tr("Saved your work on %1.").arg(name));
        } else {
            Q_EMIT noted((empty ? tr("Saved %1 as done, with no labels.") : tr("Saved %1 to labels/final."))
                             .arg(name));
        }
        for (const std::string& warning : outcome.warnings) Q_EMIT warned(QString::fromStdString(warning));
        if (then) then();
    };
    tasks_.run(tr("Saving %1").arg(name), store, guarded(stored));
}

void WorkListPanel::askHowToGoOn(const QString& failure, bool isConflict, Finished finished,
                                 const std::function<void()>& then) {
    const bool isLeaving = finished == Finished::No && then;
    if (!isConflict && !isLeaving) {
        Q_EMIT warned(failure);
        return;
    }
    auto* question = new QMessageBox(QMessageBox::Warning, tr("The case was not saved"), failure,
                                     QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setDefaultButton(QMessageBox::Cancel);
    const auto offer = [&](const QString& text, const std::function<void()>& choice) {
        connect(question->addButton(text, QMessageBox::DestructiveRole), &QPushButton::clicked, this,
                guarded([choice](bool) { choice(); }));
    };
    if (isConflict) offer(tr("Replace"), [=, this] { save(finished, Overwrite::Yes, then); });
    if (isLeaving) {
        offer(tr("Discard my changes"), [=, this] {
            session_->document().markSaved(session_->document().lastEdit());
            then();
        });
    }
    question->open();
}

void WorkListPanel::setFlagged(bool flagged) {
    flag_->setChecked(!flagged);  // until the mark is on disk
    tasks_.run(
        tr("Flagging"),
        [list = list_, index = *open_, flagged](const Progress&) { list->setFlagged(index, flagged); },
        guarded([this] { refresh(); }));
}

void WorkListPanel::locateSession() {
    era_ = std::make_shared<const bool>();
    if (loading_) tasks_.abandon(*std::exchange(loading_, std::nullopt));
    open_ = list_ && session_ ? list_->indexOf(session_->origin()) : std::nullopt;
    subscription_.reset();
    refresh();
    if (!open_) return;
    subscription_ = session_->document().subscribe([this](const Change&) {
        if (edited_ != session_->document().hasUnsavedWork()) refresh();
    });
    view_->scrollTo(view_->currentIndex());
    if (const auto next = list_->nextToDo(open_)) list_->preload(*next);
}

void WorkListPanel::refresh() {
    CaseTable::Filter filter{nameFilter_->text().trimmed()};
    if (const QVariant state = stateFilter_->currentData(); state.isValid())
        filter.state = static_cast<CaseState>(state.toInt());
    edited_ = open_ && session_->document().hasUnsavedWork();
    table_->show(list_, filter, open_, edited_);
    view_->setCurrentIndex(open_ ? table_->indexOfCase(*open_) : QModelIndex());

    const auto count = [&](CaseState state) { return list_ ? static_cast<int>(list_->count(state)) : 0; };
    const int total = list_ ? static_cast<int>(list_->size()) : 0;
    QString summary = tr("%1 of %2 done").arg(count(CaseState::Done)).arg(total);
    if (const int flagged = count(CaseState::Flagged); flagged > 0)
        summary += tr(", %1 flagged").arg(flagged);
    summary_->setText(list_ ? summary : tr("Open a folder of studies to list them here."));
    progress_->setRange(0, std::max(total, 1));
    progress_->setValue(count(CaseState::Done));

    finish_->setEnabled(holdsSession());
    save_->setEnabled(holdsSession());
    flag_->setEnabled(holdsSession());
    flag_->setChecked(open_ && list_->status(*open_).state == CaseState::Flagged);
    previous_->setEnabled(total > 0);
    next_->setEnabled(total > 0);
}

}  // namespace limn
