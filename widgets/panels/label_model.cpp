#include "widgets/panels/label_model.h"

#include <QFont>

#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kRecountDelay = 80;

/// Keeps its colour in a selected row.
QIcon swatchOf(const LabelInfo& label) {
    if (label.objects) return icon("objects");
    const Colour& colour = label.colour;
    QPixmap patch(14, 14);
    patch.fill(QColor(colour.red, colour.green, colour.blue));
    QIcon swatch(patch);
    swatch.addPixmap(patch, QIcon::Selected);
    return swatch;
}

}  // namespace

LabelModel::LabelModel(Workbench& bench, QObject* parent) : QAbstractTableModel(parent), bench_(bench) {
    recountTimer_.setSingleShot(true);
    connect(&recountTimer_, &QTimer::timeout, this, &LabelModel::recount);
    connect(&bench, &Workbench::sessionChanged, this, [this] {
        followLabels();
        recount();
    });
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.labelSet || change.images || change.proposed) followLabels();
        if (!change.shown.empty() && (change.frame || !recountTimer_.isActive()))
            recountTimer_.start(kRecountDelay);
    });
}

void LabelModel::followLabels() {
    const LabelSet now = bench_.session() ? bench_.document().labelSet() : LabelSet{};
    if (!now.empty() && std::ranges::equal(now, labels_, {}, &LabelInfo::id, &LabelInfo::id)) {
        labels_ = now;
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    } else {
        beginResetModel();
        labels_ = now;
        endResetModel();
    }
}

void LabelModel::recount() {
    if (labels_.empty()) return;
    census_ = bench_.document().shown().census();
    Q_EMIT dataChanged(index(0, Volume), index(rowCount() - 1, Volume));
}

QModelIndex LabelModel::indexOf(Label id) const {
    return index(static_cast<int>(std::ranges::find(labels_, id, &LabelInfo::id) - labels_.begin()), Name);
}

int LabelModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(labels_.size());
}

int LabelModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString LabelModel::placeOf(const LabelInfo& label) const {
    constexpr qsizetype kLongest = 6;
    const Scene& scene = bench_.scene();
    QStringList parts;
    const auto isElsewhere = [&](const LabelInfo& other) {
        return scene.numberOf(other.evidence) != scene.numberOf(label.evidence);
    };
    // An image that all labels share stands under the list, and leaves their names the room.
    if (!scene.empty() && std::ranges::any_of(labels_, isElsewhere)) {
        const QString name = QString::fromStdString(scene.images()[scene.numberOf(label.evidence)].name);
        parts << (name.size() > kLongest ? "…" + name.last(kLongest - 1) : name);
    }
    if (label.layer > 0) parts << tr("L%1").arg(label.layer + 1);
    return parts.join(' ');
}

const LabelTrust* LabelModel::trustIn(Label id) const {
    if (!bench_.session()) return nullptr;
    const LabelTrusts& proposed = bench_.document().work().proposed;
    return proposed.contains(id) ? &proposed.at(id) : nullptr;
}

QString LabelModel::proposalNoteOf(Label id) const {
    const LabelTrust* trust = trustIn(id);
    if (trust == nullptr) return {};
    return trust->doubt ? tr(" It is a proposal, with a doubt of %1%.").arg(qRound(100 * *trust->doubt))
                        : tr(" It is a proposal.");
}

QString LabelModel::describe(const LabelInfo& label, int column) const {
    switch (column) {
        case Swatch:
            return label.objects ? tr("Each object has a colour of its own") : tr("Change the colour");
        case Name:
            return tr("%1 (id %2). Double-click to rename.")
                       .arg(QString::fromStdString(label.name), QString::number(label.id)) +
                   proposalNoteOf(label.id);
        case Place:
            return tr("The image that it is found in, and its layer");
        case Volume:
            return label.objects ? tr("How many objects there are")
                                 : tr("Volume. Double-click to jump to the label.");
        case Visible:
            return label.visible ? tr("Shown. Click to hide.") : tr("Hidden. Click to show.");
        default:
            return label.locked ? tr("Locked: nothing changes it.") : tr("Click to lock.");
    }
}

QVariant LabelModel::data(const QModelIndex& index, int role) const {
    const LabelInfo& label = labels_.begin()[index.row()];
    const int column = index.column();
    if (role == Qt::ToolTipRole) return asPlain(describe(label, column));
    if (role == Qt::AccessibleDescriptionRole) return describe(label, column);
    if (role == Qt::DecorationRole) {
        if (column == Swatch) return swatchOf(label);
        if (column == Name && trustIn(label.id) && trustIn(label.id)->doubt > kGreatDoubt)
            return icon("warning");
        if (column == Visible) return icon(label.visible ? "eye" : "eye-off");
        if (column == Locked) return icon(label.locked ? "lock" : "unlock");
    }
    if (column == Name && (role == Qt::DisplayRole || role == Qt::EditRole))
        return QString::fromStdString(label.name);
    if (column == Name && role == Qt::FontRole && trustIn(label.id)) {
        QFont font;
        font.setItalic(true);
        return font;
    }
    if (column == Place && role == Qt::DisplayRole) return placeOf(label);
    if (column != Volume && column != Place) return {};
    if (role == Qt::TextAlignmentRole) return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ForegroundRole) return colours::kQuietText;
    if (role == Qt::DisplayRole && label.objects)
        return qlonglong{
            std::ranges::count_if(census_, [&](const auto& entry) { return labels_.isObject(entry.first); })};
    if (role != Qt::DisplayRole || !census_.contains(label.id) || !bench_.session()) return {};
    const Study& study = bench_.session()->study();
    return QString::fromStdString(
        formatVolume(census_.at(label.id).voxels, study.geometry(), study.spacingKnown));
}

Qt::ItemFlags LabelModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) |
           (index.column() == Name ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool LabelModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    const QString name = value.toString().simplified();
    if (role != Qt::EditRole || name.isEmpty() || !bench_.session()) return false;
    LabelSet labels = labels_;
    LabelInfo label = labels.describe(labelAt(index));
    label.name = name.toStdString();
    labels.put(label);
    bench_.document().setLabelSet("Rename label", labels);
    return true;
}

}  // namespace limn
