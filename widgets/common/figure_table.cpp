#include "widgets/common/figure_table.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <cmath>

namespace limn {
namespace {

constexpr int kOrderRole = Qt::UserRole;

/// To three digits, or as many as stand before the point.
QString textOf(double number) {
    if (std::isnan(number)) return "–";
    const int digits = number == 0 ? 3 : static_cast<int>(std::floor(std::log10(std::abs(number)))) + 1;
    return QLocale().toString(number, 'f', std::clamp(3 - digits, 0, 6));
}

}  // namespace

class FigureTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void set(const QStringList& headings, int rows, Cells cells, Colours colours) {
        beginResetModel();
        std::tie(headings_, rows_, cells_, colours_) =
            std::tuple(headings, rows, std::move(cells), std::move(colours));
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(headings_.size());
    }

    QVariant headerData(int column, Qt::Orientation, int role) const override {
        if (role == Qt::TextAlignmentRole) return alignmentOf(column);
        return role == Qt::DisplayRole ? headings_.value(column) : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::TextAlignmentRole) return alignmentOf(index.column());
        if (role == Qt::DecorationRole && index.column() == 0 && colours_) return colours_(index.row());
        if (role == kOrderRole && index.column() == 0) return index.row();
        if (role != Qt::DisplayRole && role != kOrderRole) return {};
        QVariant cell = cells_(index.row(), index.column());
        if (cell.typeId() != QMetaType::Double) return cell;
        if (role == Qt::DisplayRole) return textOf(cell.toDouble());
        return std::isnan(cell.toDouble()) ? std::numeric_limits<double>::infinity() : cell.toDouble();
    }

private:
    static QVariant alignmentOf(int column) {
        return QVariant::fromValue((column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    }

    QStringList headings_;
    int rows_ = 0;
    Cells cells_;
    Colours colours_;
};

FigureTable::FigureTable(const QString& name, QWidget* parent)
    : QTreeView(parent), model_(new Model(this)), order_(new QSortFilterProxyModel(this)) {
    setAccessibleName(name);
    order_->setSourceModel(model_);
    order_->setSortRole(kOrderRole);
    order_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    QTreeView::setModel(order_);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setIconSize({10, 10});
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    header()->setStretchLastSection(false);
    header()->setResizeContentsPrecision(50);
}

void FigureTable::display(const QStringList& headings, int rows, Cells cells, Colours colours) {
    constexpr int kWidest = 220, kGap = 6;
    const int place = verticalScrollBar()->value();
    model_->set(headings, rows, std::move(cells), std::move(colours));
    for (int column = 0; column < headings.size(); ++column)
        setColumnWidth(column, std::min(kWidest, std::max(sizeHintForColumn(column) + kGap,
                                                          fontMetrics().horizontalAdvance(headings[column]) +
                                                              4 * kGap)));
    doItemsLayout();
    verticalScrollBar()->setValue(place);
}

void FigureTable::search(const QString& text) {
    order_->setFilterFixedString(text.trimmed());
}

int FigureTable::rowOf(const QModelIndex& index) const {
    return order_->mapToSource(index).row();
}

std::vector<int> FigureTable::selectedRows() const {
    std::vector<int> rows;
    for (const QModelIndex& index : selectionModel()->selectedRows()) rows.push_back(rowOf(index));
    return rows;
}

void FigureTable::selectRows(const std::vector<int>& rows) {
    QItemSelection chosen;
    QModelIndex last;
    for (const int row : rows) {
        last = order_->mapFromSource(model_->index(row, 0));
        chosen.select(last, last);
    }
    selectionModel()->setCurrentIndex(last, QItemSelectionModel::NoUpdate);
    selectionModel()->select(chosen, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

}  // namespace limn
