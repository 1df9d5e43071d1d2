#pragma once

#include <QComboBox>

#include "core/volume/label_set.h"

namespace limn {

/// A choice of one label. It makes no item for each, so it stays quick with thousands.
class LabelChoice : public QComboBox {
public:
    /// The `others` come before the labels.
    explicit LabelChoice(QWidget* parent = nullptr, const QStringList& others = {});

    /// Those of the set that are wanted. The chosen one stays so if it is among them.
    void display(const LabelSet& names, const std::function<bool(const LabelInfo&)>& wanted);
    /// kNoLabel if none is chosen.
    Label label() const;
    void chooseLabel(Label id);

private:
    class Model;

    Model* model_;
};

}  // namespace limn
