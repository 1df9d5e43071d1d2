#include "widgets/review/verdict_section.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>

#include "widgets/common/action_button.h"

namespace limn {

VerdictSection::VerdictSection(const Actions& actions, QWidget* parent)
    : QWidget(parent),
      actions_(actions),
      bench_(actions.bench),
      list_(new QListWidget),
      text_(new QLineEdit),
      buttons_(new QHBoxLayout) {
    list_->setAccessibleName(tr("Notes"));
    list_->setWordWrap(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setFocusPolicy(Qt::TabFocus);
    text_->setAccessibleName(tr("New note"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(text_);
    column->addWidget(list_, 1);
    column->addLayout(buttons_);

    const auto goThere = [this](const QModelIndex& index) {
        bench_.scene().setCrosshair(notes_.at(index.row()).voxel);
    };
    connect(list_, &QListWidget::clicked, this, goThere);
    connect(list_, &QListWidget::activated, this, goThere);
    connect(text_, &QLineEdit::returnPressed, this, &VerdictSection::addNote);
}

void VerdictSection::addCommands(QMenu& menu, std::function<void()> reveal) {
    reveal_ = std::move(reveal);
    ListWalker& walker = bench_.cases().walker();
    QAction* write = actions_.add(menu, {"addNote", tr("Pin a &Note at the Crosshair"), {"Shift+N"}}, [this] {
        reveal_();
        text_->setFocus();
    });
    QAction* remove = actions_.add(menu, {"removeNote", tr("&Remove the Chosen Note"), {}, "remove"},
                                   [this] { removeNote(); });
    QAction* back = actions_.add(
        menu, {"sendBack", tr("Send &Back"), {}, {}, tr("The case is to do again, with your notes")},
        [this, &walker] {
            addNote();
            walker.sendBack();
        });
    QAction* approve = actions_.add(menu,
                                    {"approve",
                                     tr("&Approve"),
                                     {},
                                     {},
                                     tr("Save the labels on screen as final, and mark the case as approved")},
                                    [this, &walker] {
                                        bench_.requireOwnLabelsOnShow();
                                        addNote();
                                        walker.approve();
                                    });
    commands_ = {write, remove, back, approve};
    buttons_->addWidget(buttonFor(remove, {}));
    buttons_->addStretch();
    buttons_->addWidget(buttonFor(back, back->iconText()));
    QPushButton* primary = buttonFor(approve, approve->iconText());
    primary->setProperty("primary", true);
    buttons_->addWidget(primary);
    // After the actions' own connections, which would enable them all.
    connect(&bench_, &Workbench::sessionChanged, this, &VerdictSection::followCase);
    followCase();
}

void VerdictSection::followCase() {
    const bool listed = bench_.session() && bench_.cases().walker().openIndex();
    for (QAction* action : commands_) action->setEnabled(listed);
    text_->setEnabled(listed);
    text_->setPlaceholderText(listed ? tr("Type a note; Enter pins it at the crosshair")
                                     : tr("Open the case's folder to approve it"));
    text_->clear();
    list_->clear();
    notes_.clear();
    if (listed) updateNotes({}, [this] { mentionNotes(); });
}

void VerdictSection::updateNotes(const std::function<void(Notes&)>& change,
                                 const std::function<void()>& then) {
    bench_.tasks().run(
        change ? tr("Noting") : tr("Looking for notes"),
        [list = bench_.cases().walker().list(), index = bench_.cases().walker().openIndex().value(),
         change](const Progress&) { return list->changeNotes(index, change); },
        bench_.forSession([this, then](Session&, Notes notes) {
            notes_ = std::move(notes);
            list_->clear();
            std::vector<Index3> pins;
            for (const Note& note : notes_) {
                pins.push_back(note.voxel);
                list_->addItem(QString::number(pins.size()) + "  " + QString::fromStdString(note.text));
            }
            bench_.scene().setPins(std::move(pins));
            if (then) then();
        }));
}

void VerdictSection::addNote() {
    const Note note{text_->text().simplified().toStdString(), bench_.scene().crosshair()};
    if (note.text.empty()) return;
    // The text stays until it is on disk.
    updateNotes(
        [note](Notes& notes) {
            if (std::ranges::count(notes, note) == 0) notes.push_back(note);
        },
        [this, typed = text_->text()] {
            if (text_->text() != typed) return;
            text_->clear();
            text_->clearFocus();
        });
}

void VerdictSection::removeNote() {
    if (list_->currentRow() < 0)
        return bench_.tell({Notice::Kind::Info, tr("Choose a note in the list first.")});
    updateNotes([note = notes_.at(list_->currentRow())](Notes& notes) { std::erase(notes, note); });
}

void VerdictSection::mentionNotes() {
    ListWalker& walker = bench_.cases().walker();
    if (!walker.openIndex() || walker.list()->status(*walker.openIndex()).review != Review::SentBack) return;
    Notice notice{Notice::Kind::Hint, tr("A reviewer has sent this case back."), "review"};
    if (!notes_.empty() && !isVisible()) {
        notice.choices = {
            {tr("Show the Notes"), bench_.forSession([this, voxel = notes_.front().voxel](Session&) {
                 reveal_();
                 bench_.scene().setCrosshair(voxel);
             })}};
    }
    bench_.tell(notice);
}

}  // namespace limn
