#pragma once

#include <QAbstractTableModel>
#include <QTimer>

#include "widgets/workbench/workbench.h"

namespace limn {

/// Which labels the list shows, and how.
struct LabelListing {
    enum class Order : std::uint8_t { AsAdded, ByName, ById, ByVolume };

    /// Each of its words must be the label's id, or lie in its name.
    QString search;
    Order order = Order::AsAdded;
    bool ids = false;
    /// The chosen label stays, so that a new one can be drawn.
    bool hidesEmpty = false;

    bool operator==(const LabelListing&) const = default;
};

/// The document's labels as a table, with their live volumes. Only the name can be edited through it.
class LabelModel : public QAbstractTableModel {
public:
    enum Column : std::uint8_t { Swatch, Id, Name, Place, Volume, Visible, Locked, ColumnCount };

    explicit LabelModel(Workbench& bench, QObject* parent = nullptr);

    const LabelListing& listing() const { return listing_; }
    void setListing(const LabelListing& listing);
    void setChosen(Label id);

    const std::vector<Label>& rows() const { return rows_; }
    /// Invalid if that label is not listed.
    QModelIndex indexOf(Label id) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    void followLabels();
    void recount();
    /// Unless `afresh`, the view is left undisturbed if the rows stay the same.
    void listRows(bool afresh = false);
    std::int64_t sizeOf(const LabelInfo& label) const;
    /// Its image and its layer, where the case has several.
    QString placeOf(const LabelInfo& label) const;
    /// Null unless the label is only proposed.
    const LabelTrust* trustIn(Label id) const;
    QString proposalNoteOf(Label id) const;
    QString describe(const LabelInfo& label, int column) const;

    Workbench& bench_;
    LabelSet labels_;
    LabelListing listing_;
    Label chosen_ = kNoLabel;
    std::vector<Label> rows_;
    Census census_;
    std::int64_t objects_ = 0;
    bool severalImages_ = false;
    QTimer recountTimer_;
};

}  // namespace limn
