#include "widgets/worklist/case_table.h"

#include <QFont>
#include <algorithm>

#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr QColor kDoneColour{0x4c, 0xc3, 0x9a};

QColor colourOf(const CaseStatus& status) {
    if (!status.problem.empty() || status.state == CaseState::Flagged) return colours::kWarning;
    if (status.state == CaseState::Done) return kDoneColour;
    return status.state == CaseState::InProgress ? colours::kAccent : colours::kQuietText;
}

}  // namespace

QString CaseTable::nameOf(CaseState state) {
    switch (state) {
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

void CaseTable::show(std::shared_ptr<const WorkList> list, const Filter& filter,
                     std::optional<std::size_t> open, bool edited) {
    std::vector<std::size_t> rows;
    for (std::size_t number = 0; list && number < list->size(); ++number) {
        const QString name = QString::fromStdString(list->layout().cases[number].name);
        const bool inState = !filter.state || list->status(number).state == filter.state;
        if (inState && name.contains(filter.text, Qt::CaseInsensitive)) rows.push_back(number);
    }
    open_ = open;
    edited_ = edited;
    if (list == list_ && rows == rows_) {
        if (!rows.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, 1));
        return;
    }
    beginResetModel();
    list_ = std::move(list);
    rows_ = std::move(rows);
    endResetModel();
}

QModelIndex CaseTable::indexOfCase(std::size_t number) const {
    return index(static_cast<int>(std::ranges::find(rows_, number) - rows_.begin()), 0);
}

int CaseTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int CaseTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : 2;
}

QVariant CaseTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const std::size_t number = caseAt(index.row());
    const CaseFiles& files = list_->layout().cases[number];
    CaseStatus status = list_->status(number);
    if (edited_ && number == open_ && status.state == CaseState::New) status.state = CaseState::InProgress;
    const bool isName = index.column() == 0;
    if (role == Qt::DisplayRole) {
        if (isName) return QString::fromStdString(files.name);
        return status.problem.empty() ? nameOf(status.state) : tr("Will not open");
    }
    if (role == Qt::ToolTipRole)
        return asPlain(status.problem.empty() ? toText(files.study) : QString::fromStdString(status.problem));
    if (role == Qt::ForegroundRole && !isName) return colourOf(status);
    if (role == Qt::FontRole && isName && number == open_) {
        QFont font;
        font.setBold(true);
        return font;
    }
    return {};
}

}  // namespace limn
