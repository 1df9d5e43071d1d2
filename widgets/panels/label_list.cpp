#include "widgets/panels/label_list.h"

#include <QAction>
#include <QGuiApplication>
#include <QHeaderView>
#include <QScopedValueRollback>

namespace limn {
namespace {

constexpr int kRowsToMeasure = 150;

}  // namespace

LabelList::LabelList(Workbench& bench, Toolbox& toolbox, const LabelActions& commands, QWidget* parent)
    : QTreeView(parent), toolbox_(toolbox), model_(new LabelModel(bench, this)) {
    setAccessibleName(tr("Labels"));
    QTreeView::setModel(model_);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setEditTriggers(DoubleClicked);
    setMinimumHeight(96);
    setStyleSheet("QTreeView::item { padding: 3px 0; }");
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setSelectionMode(ExtendedSelection);
    setTextElideMode(Qt::ElideMiddle);
    for (QAction* action : commands.context) {
        if (!action) (action = new QAction(this))->setSeparator(true);
        addAction(action);
    }
    header()->setResizeContentsPrecision(kRowsToMeasure);
    header()->hide();
    header()->setStretchLastSection(false);
    header()->setMinimumSectionSize(0);
    header()->setDefaultSectionSize(24);
    header()->setSectionResizeMode(LabelModel::Name, QHeaderView::Stretch);
    header()->setSectionResizeMode(LabelModel::Id, QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(LabelModel::Place, QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(LabelModel::Volume, QHeaderView::ResizeToContents);

    connect(&toolbox, &Toolbox::changed, this, &LabelList::followToolbox);
    connect(model_, &QAbstractItemModel::modelReset, this, [this] {
        toolbox_.setOrder(model_->rows());
        setColumnHidden(LabelModel::Id, !model_->listing().ids);
        followToolbox();
    });
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &LabelList::passSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &LabelList::passSelection);
    connect(this, &QTreeView::clicked, this, [this, commands](const QModelIndex& index) {
        if (selectionModel()->selectedRows().size() > 1 ||
            QGuiApplication::keyboardModifiers() != Qt::NoModifier)
            return;
        if (index.column() == LabelModel::Swatch) commands.recolour->trigger();
        if (index.column() == LabelModel::Visible) commands.hide->trigger();
        if (index.column() == LabelModel::Locked) commands.lock->trigger();
    });
    connect(this, &QTreeView::doubleClicked, this, [commands](const QModelIndex& index) {
        if (index.column() == LabelModel::Volume) commands.jump->trigger();
    });
    connect(commands.rename, &QAction::triggered, this, [this] {
        const QModelIndex name = model_->indexOf(toolbox_.options().label);
        if (name.isValid()) edit(name);
    });
}

void LabelList::followToolbox() {
    model_->setChosen(toolbox_.options().label);
    if (following_) return;
    const QScopedValueRollback quietly(following_, true);
    const std::set<Label> selected(toolbox_.selection().begin(), toolbox_.selection().end());
    const std::vector<Label>& rows = model_->rows();
    QItemSelection ranges;
    for (int first = 0, end = 0; first < std::ssize(rows); first = end + 1) {
        for (end = first; end < std::ssize(rows) && selected.contains(rows[end]);) ++end;
        if (end > first)
            ranges.select(model_->index(first, 0), model_->index(end - 1, LabelModel::ColumnCount - 1));
    }
    const QModelIndex chosen = model_->indexOf(toolbox_.options().label);
    if (chosen.row() != currentIndex().row())
        selectionModel()->setCurrentIndex(chosen, QItemSelectionModel::NoUpdate);
    selectionModel()->select(ranges, QItemSelectionModel::ClearAndSelect);
}

void LabelList::passSelection() {
    if (following_) return;
    const QScopedValueRollback quietly(following_, true);
    std::vector<Label> ids;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            ids.push_back(model_->rows()[row]);
            if (row == currentIndex().row()) std::swap(ids.front(), ids.back());
        }
    }
    if (!ids.empty()) toolbox_.select(std::move(ids));
}

}  // namespace limn
