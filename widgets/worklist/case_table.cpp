#include "widgets/worklist/case_table.h"

#include <QFont>
#include <algorithm>

#include "core/edit/proposal.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr std::size_t kMostSlips = 10;
/// A label that agrees less than this with the model that learned from it stands out.
constexpr double kPoorDice = 0.6;

QColor colourOf(const CaseStatus& status) {
    if (!status.problem.empty() || status.state == CaseState::Flagged || status.review == Review::SentBack)
        return colours::kWarning;
    if (status.state == CaseState::Done) return colours::kDone;
    return status.state == CaseState::InProgress ? colours::kAccent : colours::kQuietText;
}

}  // namespace

QString CaseTable::nameOf(CaseState state) {
    switch (state) {
        case CaseState::Supplied:
            return tr("Supplied");
        case CaseState::InProgress:
            return tr("In progress");
        case CaseState::Done:
            return tr("Done");
        case CaseState::Flagged:
            return tr("Flagged");
        case CaseState::New:
            break;
    }
    return tr("New");
}

QString CaseTable::nameOf(Review review) {
    return QStringList{tr("To review"), tr("Approved"), tr("Sent back")}[static_cast<int>(review)];
}

void CaseTable::show(std::shared_ptr<const WorkList> list, const Filter& filter,
                     std::optional<std::size_t> open, OpenCase openCase,
                     std::map<std::string, Assessment> assessments) {
    assessments_ = std::move(assessments);
    std::vector<std::size_t> rows;
    for (std::size_t number = 0; list && number < list->size(); ++number) {
        const QString name = QString::fromStdString(list->layout().cases[number].name);
        const CaseStatus status = list->status(number);
        const bool inState =
            (!filter.state || status.state == filter.state) &&
            (!filter.review || (status.review == filter.review &&
                                (status.review != Review::None || status.state == CaseState::Done ||
                                 status.state == CaseState::Supplied)));
        if (inState && name.contains(filter.text, Qt::CaseInsensitive)) rows.push_back(number);
    }
    open_ = open;
    openCase_ = openCase;
    if (list) arrange(rows, *list, filter.slips);
    if (list == list_ && rows == rows_) {
        if (!rows.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, State));
        return;
    }
    beginResetModel();
    list_ = std::move(list);
    rows_ = std::move(rows);
    endResetModel();
}

const Assessment* CaseTable::assessmentOf(const WorkList& list, std::size_t number) const {
    const auto found = assessments_.find(list.layout().cases[number].name);
    return found == assessments_.end() ? nullptr : &found->second;
}

void CaseTable::arrange(std::vector<std::size_t>& rows, const WorkList& list, bool slips) const {
    const auto isDone = [&](std::size_t number) { return list.status(number).state == CaseState::Done; };
    if (slips) {
        std::erase_if(rows, [&](std::size_t number) {
            return !isDone(number) || !assessmentOf(list, number) || !assessmentOf(list, number)->worstDice;
        });
        std::ranges::stable_sort(rows, {},
                                 [&](std::size_t number) { return *assessmentOf(list, number)->worstDice; });
        rows.resize(std::min(rows.size(), kMostSlips));
    } else if (std::ranges::any_of(rows, [&](std::size_t number) { return list.priorityOf(number) > 0; })) {
        std::ranges::stable_sort(rows, std::greater(), [&](std::size_t number) {
            return isDone(number) ? -2 : list.priorityOf(number);
        });
    }
}

QVariant CaseTable::figureOf(std::size_t number, int role) const {
    const Assessment* assessment = assessmentOf(*list_, number);
    const bool done = list_->status(number).state == CaseState::Done;
    if (!assessment || (done && !assessment->worstDice)) return {};
    const double doubt = assessment->doubt.value_or(1), dice = assessment->worstDice.value_or(1);
    if (role == Qt::DisplayRole)
        return done ? tr("Dice %1").arg(dice, 0, 'f', 2) : tr("doubt %1%").arg(qRound(100 * doubt));
    if (role == Qt::ForegroundRole)
        return (done ? dice < kPoorDice : doubt > kGreatDoubt) ? colours::kWarning : colours::kQuietText;
    if (role != Qt::ToolTipRole) return {};
    if (!assessment->error.empty()) return asPlain(QString::fromStdString(assessment->error));
    return done ? asPlain(tr("How well the model agrees with your %1. Little agreement may mean a slip.")
                              .arg(QString::fromStdString(assessment->worstLabel)))
                : tr("How unsure the model is. A doubtful case teaches it most.");
}

QModelIndex CaseTable::indexOfCase(std::size_t number) const {
    return index(static_cast<int>(std::ranges::find(rows_, number) - rows_.begin()), 0);
}

int CaseTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int CaseTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant CaseTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const std::size_t number = caseAt(index.row());
    const CaseFiles& files = list_->layout().cases[number];
    CaseStatus status = list_->status(number);
    const bool isNewAndOpen = number == open_ && status.state == CaseState::New,
               isName = index.column() == Name;
    // Its assessment is of the labels that are stored, and no longer of those on screen.
    if (number == open_ && openCase_ == OpenCase::Edited && status.state != CaseState::Flagged) {
        status.state = CaseState::InProgress;
        if (status.review == Review::Approved) status.review = Review::None;
    }
    if (index.column() == Figure) return figureOf(number, role);
    if (role == Qt::DisplayRole) {
        if (isName) return QString::fromStdString(files.name);
        if (isNewAndOpen && openCase_ == OpenCase::Proposed) return tr("Proposal");
        if (!status.problem.empty()) return tr("Will not open");
        return status.review == Review::None || status.state == CaseState::Flagged ? nameOf(status.state)
                                                                                   : nameOf(status.review);
    }
    if (role == Qt::ToolTipRole)
        return asPlain(status.problem.empty()
                           ? QString::fromStdString(files.name) + '\n' + toText(files.study)
                           : QString::fromStdString(status.problem));
    if (role == Qt::ForegroundRole && !isName) return colourOf(status);
    if (role == Qt::FontRole && isName && number == open_) {
        QFont font;
        font.setBold(true);
        return font;
    }
    return {};
}

}  // namespace limn
