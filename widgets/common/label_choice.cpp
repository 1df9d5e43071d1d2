#include "widgets/common/label_choice.h"

#include <QListView>

namespace limn {

class LabelChoice::Model : public QAbstractListModel {
public:
    Model(QObject* parent, QStringList first) : QAbstractListModel(parent), others(std::move(first)) {}

    void set(const LabelSet& set, std::vector<Label> listed) {
        beginResetModel();
        names = set;
        ids = std::move(listed);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(others.size() + ids.size());
    }
    QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::DisplayRole) return {};
        if (index.row() < others.size()) return others[index.row()];
        return QString::fromStdString(names.describe(ids[index.row() - others.size()]).name);
    }

    QStringList others;
    LabelSet names;
    std::vector<Label> ids;
};

LabelChoice::LabelChoice(QWidget* parent, const QStringList& others)
    : QComboBox(parent), model_(new Model(this, others)) {
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* list = new QListView;
    list->setUniformItemSizes(true);
    setView(list);
    QComboBox::setModel(model_);
}

void LabelChoice::display(const LabelSet& names, const std::function<bool(const LabelInfo&)>& wanted) {
    std::vector<Label> ids;
    for (const LabelInfo& label : names) {
        if (wanted(label)) ids.push_back(label.id);
    }
    if (ids == model_->ids && names == model_->names) return;
    const Label chosen = label();
    const int row = std::max(0, currentIndex());
    model_->set(names, std::move(ids));
    chosen == kNoLabel ? setCurrentIndex(row) : chooseLabel(chosen);
}

Label LabelChoice::label() const {
    const qsizetype place = currentIndex() - model_->others.size();
    return place < 0 ? kNoLabel : model_->ids[place];
}

void LabelChoice::chooseLabel(Label id) {
    const auto found = std::ranges::find(model_->ids, id);
    setCurrentIndex(found == model_->ids.end()
                        ? 0
                        : static_cast<int>(model_->others.size() + (found - model_->ids.begin())));
}

}  // namespace limn
