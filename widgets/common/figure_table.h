#pragma once

#include <QTreeView>
#include <functional>

class QSortFilterProxyModel;

namespace limn {

/// Rows of names and numbers, which the user can sort. It asks only for the cells that it needs.
class FigureTable : public QTreeView {
public:
    /// Text, a whole number, or a number, which is NaN for none.
    using Cells = std::function<QVariant(int row, int column)>;
    using Colours = std::function<QColor(int row)>;

    explicit FigureTable(const QString& name, QWidget* parent = nullptr);

    /// Keeps the order and the place that the user has chosen. The first column is text, and is in order
    /// already.
    void display(const QStringList& headings, int rows, Cells cells, Colours colours = {});
    /// Shows only the rows whose first column has this text.
    void search(const QString& text);

    // Rows are numbered as they were given.
    int rowOf(const QModelIndex& index) const;
    std::vector<int> selectedRows() const;
    void selectRows(const std::vector<int>& rows);

protected:
    /// Letters are the window's shortcuts.
    void keyboardSearch(const QString&) override {}

private:
    class Model;

    Model* model_;
    QSortFilterProxyModel* order_;
};

}  // namespace limn
