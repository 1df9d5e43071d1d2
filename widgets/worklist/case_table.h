#pragma once

#include <QAbstractTableModel>
#include <QCoreApplication>

#include "core/session/work_list.h"

namespace limn {

/// The cases of a work list that pass a filter: a row each, with its name and state.
class CaseTable : public QAbstractTableModel {
    Q_DECLARE_TR_FUNCTIONS(CaseTable)

public:
    struct Filter {
        /// Part of the name, in any case.
        QString text;
        std::optional<CaseState> state;
    };

    using QAbstractTableModel::QAbstractTableModel;

    static QString nameOf(CaseState state);

    /// `list` may be null. The open case is shown in bold, and as in progress once a new one is `edited`.
    void show(std::shared_ptr<const WorkList> list, const Filter& filter, std::optional<std::size_t> open,
              bool edited);

    std::size_t caseAt(int row) const { return rows_.at(row); }
    /// Invalid if the filter hides the case.
    QModelIndex indexOfCase(std::size_t number) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const WorkList> list_;
    std::vector<std::size_t> rows_;
    std::optional<std::size_t> open_;
    bool edited_ = false;
};

}  // namespace limn
