#include "widgets/review/reader_choice.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>

namespace limn {

ReaderChoice::ReaderChoice(Workbench& bench, Chosen chosen, QWidget* parent)
    : QWidget(parent),
      bench_(bench),
      chosen_(std::move(chosen)),
      first_(new QComboBox),
      second_(new QComboBox) {
    first_->setAccessibleName(tr("First reader"));
    second_->setAccessibleName(tr("Second reader"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(first_);
    row->addWidget(new QLabel(tr("against")));
    row->addWidget(second_);
    for (QComboBox* box : {first_, second_}) {
        box->setFocusPolicy(Qt::TabFocus);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(7);
        connect(box, &QComboBox::activated, this, [this] {
            // One reader alone cannot be compared.
            if (first_->currentIndex() > 0 && second_->currentIndex() == 0 && second_->count() > 2)
                second_->setCurrentIndex(first_->currentIndex() == 1 ? 2 : 1);
            pass();
        });
    }
    hide();
}

void ReaderChoice::followCase(bool follows) {
    job_.cancel();
    const ListWalker& walker = bench_.cases().walker();
    if (!bench_.session()) return;
    if (!walker.openIndex() || bench_.cases().isBlind()) {
        clear();
        return hide();
    }
    if (std::exchange(list_, walker.list()->layout().folder) != walker.list()->layout().folder || !follows)
        clear();
    setEnabled(false);
    job_ = bench_.tasks().start(
        tr("Looking for readers"),
        [list = walker.list(), index = *walker.openIndex()](const Progress&) {
            return labelsOfReaders(list->layout(), index);
        },
        [this](std::vector<ReaderLabels> readers) {
            readers_ = std::move(readers);
            for (QComboBox* box : {first_, second_}) {
                const QVariant name = box->currentData();
                box->clear();
                box->addItem(box == first_ ? tr("These labels") : tr("Nobody"));
                for (const ReaderLabels& one : readers_)
                    box->addItem(QString::fromStdString(one.reader), QString::fromStdString(one.reader));
                box->setCurrentIndex(name.isValid() ? std::max(0, box->findData(name)) : 0);
            }
            setVisible(!readers_.empty());
            setEnabled(true);
            if (isChosen()) pass();
        });
}

bool ReaderChoice::isChosen() const {
    return second_->currentIndex() > 0;
}

void ReaderChoice::showOwn() {
    first_->setCurrentIndex(0);
    pass();
}

void ReaderChoice::clear() {
    for (QComboBox* box : {first_, second_}) box->setCurrentIndex(0);
}

void ReaderChoice::pass() const {
    const auto readerIn = [&](const QComboBox* box) {
        return box->currentIndex() > 0 ? std::optional(readers_[box->currentIndex() - 1]) : std::nullopt;
    };
    if (bench_.session()) chosen_(readerIn(first_), readerIn(second_));
}

}  // namespace limn
