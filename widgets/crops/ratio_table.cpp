#include "widgets/crops/ratio_table.h"

#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QStyledItemDelegate>

namespace limn {
namespace {

constexpr int kMostRowsInSight = 8, kRatioWidth = 72;

class RatioEditor : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem&, const QModelIndex&) const override {
        auto* box = new QDoubleSpinBox(parent);
        box->setDecimals(RatioTable::kDecimals);
        box->setRange(0, RatioTable::kMaxRatio);
        return box;
    }
};

}  // namespace

class RatioTable::Model : public QAbstractTableModel {
public:
    enum Column : std::uint8_t { Name, Ratio, ColumnCount };
    using QAbstractTableModel::QAbstractTableModel;

    void setLabelSet(const LabelSet& names) {
        beginResetModel();
        names_ = names;
        std::erase_if(typed_, [&](const auto& entry) {
            return entry.first != kNoLabel && !names.contains(entry.first);
        });
        endResetModel();
    }
    Label idAt(int row) const { return row == 0 ? kNoLabel : names_.begin()[row - 1].id; }
    double ratioOf(Label id) const { return typed_.contains(id) ? typed_.at(id) : 1; }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(names_.size()) + 1;
    }
    int columnCount(const QModelIndex&) const override { return ColumnCount; }
    Qt::ItemFlags flags(const QModelIndex& index) const override {
        return Qt::ItemIsEnabled | (index.column() == Ratio ? Qt::ItemIsEditable : Qt::NoItemFlags);
    }
    QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
        const Label id = idAt(index.row());
        if (index.column() == Ratio) return ratioOf(id);
        return id == kNoLabel ? RatioTable::tr("Unlabelled") : QString::fromStdString(names_.find(id)->name);
    }
    bool setData(const QModelIndex& index, const QVariant& value, int) override {
        typed_[idAt(index.row())] = value.toDouble();
        Q_EMIT dataChanged(index, index);
        return true;
    }

private:
    LabelSet names_;
    std::map<Label, double> typed_;
};

RatioTable::RatioTable(QWidget* parent) : QTableView(parent), model_(new Model(this)) {
    setAccessibleName(tr("Ratio of each label"));
    QTableView::setModel(model_);
    setItemDelegate(new RatioEditor(this));
    setEditTriggers(AllEditTriggers);
    setWordWrap(false);
    verticalHeader()->hide();
    horizontalHeader()->hide();
    horizontalHeader()->setDefaultSectionSize(kRatioWidth);
    horizontalHeader()->setSectionResizeMode(Model::Name, QHeaderView::Stretch);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(model_, &QAbstractItemModel::dataChanged, this, &RatioTable::changed);
    setLabelSet({});
}

void RatioTable::setLabelSet(const LabelSet& names) {
    model_->setLabelSet(names);
    const int rows = std::min(model_->rowCount({}), kMostRowsInSight);
    setFixedHeight(rows * verticalHeader()->defaultSectionSize() + 2 * frameWidth());
}

std::map<Label, double> RatioTable::ratios() const {
    std::map<Label, double> ratios;
    for (int row = 0; row < model_->rowCount({}); ++row)
        ratios[model_->idAt(row)] = model_->ratioOf(model_->idAt(row));
    return ratios;
}

}  // namespace limn
