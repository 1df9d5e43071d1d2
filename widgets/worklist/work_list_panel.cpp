#include "widgets/worklist/work_list_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>
#include <QTreeView>

#include "core/proposals/learning_controller.h"
#include "widgets/common/theme.h"
#include "widgets/worklist/case_table.h"
#include "widgets/worklist/learning_section.h"

namespace limn {
namespace {

/// In the filter, beside the states.
constexpr int kSlips = -1, kFirstReview = 100;

QToolButton* buttonFor(QAction* action, QWidget* parent) {
    auto* button = new QToolButton(parent);
    button->setDefaultAction(action);
    button->setAccessibleName(action->text());
    return button;
}

}  // namespace

WorkListPanel::WorkListPanel(ListWalker& walker, QWidget* parent)
    : QWidget(parent),
      walker_(walker),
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

    connect(finish_, &QAction::triggered, this, [this] {
        if (!mayFinish || mayFinish()) walker_.finishCase();
    });
    connect(save_, &QAction::triggered, this, [this] { walker_.saveThen({}); });
    connect(flag_, &QAction::triggered, this, [this](bool flagged) {
        flag_->setChecked(!flagged);  // until the mark is on disk
        walker_.setFlagged(flagged);
    });
    connect(previous_, &QAction::triggered, this, [this] { step(-1); });
    connect(next_, &QAction::triggered, this, [this] { step(1); });
    connect(nameFilter_, &QLineEdit::textChanged, this, &WorkListPanel::refresh);
    connect(stateFilter_, &QComboBox::currentIndexChanged, this, &WorkListPanel::refresh);
    const auto openRow = [this](const QModelIndex& index) { walker_.openCase(table_->caseAt(index.row())); };
    connect(view_, &QTreeView::clicked, this, openRow);
    connect(view_, &QTreeView::activated, this, openRow);
    refresh();
}

void WorkListPanel::addLearning(LearningController& learning) {
    learning_ = &learning;
    learningSection_ = new LearningSection(learning);
    byDoubt_ = new QCheckBox(tr("Most doubtful first"));
    byDoubt_->setFocusPolicy(Qt::TabFocus);
    byDoubt_->setToolTip(tr("Take next the case that the model would learn most from"));
    connect(byDoubt_, &QCheckBox::clicked, this, [&learning](bool on) { learning.setByDoubt(on); });
    auto* column = static_cast<QBoxLayout*>(layout());
    column->insertWidget(column->indexOf(view_), byDoubt_);
    column->insertWidget(column->indexOf(view_) + 1, learningSection_);
    stateFilter_->addItem(tr("Possible slips"), kSlips);
    refresh();
}

void WorkListPanel::follow() {
    if (std::exchange(shownList_, walker_.list()).lock() != walker_.list()) {
        nameFilter_->clear();
        stateFilter_->setCurrentIndex(0);
    }
    refresh();
    if (std::exchange(shownCase_, walker_.openIndex()) != walker_.openIndex())
        view_->scrollTo(view_->currentIndex());
}

int WorkListPanel::widthForNames() const {
    constexpr int kMargins = 50;
    QFont bold = font();
    bold.setBold(true);
    int widest = 0;
    for (std::size_t index = 0; walker_.list() && index < walker_.list()->size(); ++index)
        widest = std::max(widest, QFontMetrics(bold).horizontalAdvance(
                                      QString::fromStdString(walker_.list()->layout().cases[index].name)));
    const int figures = view_->isColumnHidden(CaseTable::Figure) ? 0 : view_->columnWidth(CaseTable::Figure);
    return widest + figures + fontMetrics().horizontalAdvance(CaseTable::nameOf(CaseState::InProgress)) +
           kMargins;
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
    summary_->setTextFormat(Qt::PlainText);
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
         {CaseState::New, CaseState::Supplied, CaseState::InProgress, CaseState::Done, CaseState::Flagged}) {
        stateFilter_->addItem(CaseTable::nameOf(state), static_cast<int>(state));
    }
    for (const Review review : {Review::None, Review::Approved, Review::SentBack})
        stateFilter_->addItem(CaseTable::nameOf(review), kFirstReview + static_cast<int>(review));
    view_->setAccessibleName(tr("Cases"));
    view_->setModel(table_);
    view_->setRootIsDecorated(false);
    view_->setUniformRowHeights(true);
    view_->setHeaderHidden(true);
    view_->setTextElideMode(Qt::ElideMiddle);
    // A click leaves the keys with the views, where the next thing to do is.
    view_->setFocusPolicy(Qt::TabFocus);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(CaseTable::Name, QHeaderView::Stretch);
    view_->header()->resizeSection(CaseTable::Figure, fontMetrics().horizontalAdvance(tr("doubt 100%")) + 8);
    view_->header()->setSectionResizeMode(CaseTable::State, QHeaderView::ResizeToContents);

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

void WorkListPanel::step(int rows) {
    // The cases that the filter lets through, past any that will not open.
    const int count = table_->rowCount();
    const std::optional<std::size_t> open = walker_.openIndex();
    const int openRow = open ? table_->indexOfCase(*open).row() : -1;
    for (int row = rows > 0 ? 0 : count - 1; row >= 0 && row < count; row += rows) {
        const std::size_t index = table_->caseAt(row);
        const bool beyond =
            openRow >= 0 ? (row - openRow) * rows > 0 : !open || (rows > 0 ? index > *open : index < *open);
        if (beyond && walker_.list()->status(index).problem.empty()) return walker_.openCase(index);
    }
}

void WorkListPanel::askHowToGoOn(const SaveTrouble& trouble) {
    auto* question =
        new QMessageBox(QMessageBox::Warning,
                        trouble.finishEmpty ? tr("Finish an empty case?") : tr("The case was not saved"),
                        QString::fromStdString(trouble.message), QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setDefaultButton(QMessageBox::Cancel);
    const auto offer = [&](const QString& text, const std::function<void()>& choice) {
        if (choice)
            connect(question->addButton(text, QMessageBox::DestructiveRole), &QPushButton::clicked, this,
                    choice);
    };
    offer(tr("Finish It Empty"), trouble.finishEmpty);
    offer(tr("Replace"), trouble.replace);
    offer(tr("Discard my changes"), trouble.discard);
    question->open();
}

void WorkListPanel::refresh() {
    CaseTable::Filter filter{nameFilter_->text().trimmed()};
    const QVariant chosen = stateFilter_->currentData();
    filter.slips = chosen == kSlips;
    if (chosen.toInt() >= kFirstReview) {
        filter.review = static_cast<Review>(chosen.toInt() - kFirstReview);

    } else if (chosen.isValid() && !filter.slips) {
        filter.state = static_cast<CaseState>(chosen.toInt());
    }
    const std::shared_ptr<WorkList>& list = walker_.list();
    const std::optional<std::size_t> open = walker_.openIndex();
    using enum CaseTable::OpenCase;
    const bool judged = learning_ && !learning_->isReaders() && learning_->record().enabled &&
                        !learning_->ownModel() && !learning_->record().assessments.empty();
    table_->show(
        list, filter, open,
        walker_.isEdited() ? Edited : (learning_ && learning_->showsProposal() ? Proposed : AsStored),
        judged ? learning_->assessments() : std::map<std::string, Assessment>());
    view_->setColumnHidden(CaseTable::Figure, !judged);
    if (learning_) {
        learningSection_->follow(list.get());
        learningSection_->setVisible(!learning_->isReaders());
        byDoubt_->setVisible(judged);
        byDoubt_->setChecked(learning_->record().byDoubt);
    }
    view_->setCurrentIndex(open ? table_->indexOfCase(*open) : QModelIndex());

    const auto count = [&](CaseState state) { return list ? static_cast<int>(list->count(state)) : 0; };
    const int total = list ? static_cast<int>(list->size()) : 0;
    QString summary = tr("%1 of %2 done").arg(count(CaseState::Done)).arg(total);
    if (const int supplied = count(CaseState::Supplied); supplied > 0)
        summary += tr(", %1 supplied").arg(supplied);
    if (const int flagged = count(CaseState::Flagged); flagged > 0)
        summary += tr(", %1 flagged").arg(flagged);
    if (list && !list->layout().reader.name.empty()) {
        const Reader& reader = list->layout().reader;
        summary = (reader.blind ? tr("%1, blind: %2") : tr("%1: %2"))
                      .arg(QString::fromStdString(reader.name), summary);
    }
    summary_->setText(list ? summary : tr("Open a folder of studies to list them here."));
    progress_->setRange(0, std::max(total, 1));
    progress_->setValue(count(CaseState::Done));

    finish_->setEnabled(open.has_value());
    save_->setEnabled(open.has_value());
    flag_->setEnabled(open.has_value());
    flag_->setChecked(open && list->status(*open).state == CaseState::Flagged);
    previous_->setEnabled(total > 0);
    next_->setEnabled(total > 0);
}

}  // namespace limn
