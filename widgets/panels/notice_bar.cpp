#include "widgets/panels/notice_bar.h"

#include <QAccessible>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kInfoMilliseconds = 6000;

bool goesByItself(const Notice& notice) {
    return notice.kind == Notice::Kind::Info && notice.choices.empty();
}

/// Errors come first, and then what wants an answer. What will soon be gone covers only hints. Among equals,
/// the newest comes first.
int rankOf(const Notice& notice, bool anyWarning) {
    if (notice.kind == Notice::Kind::Error) return 0;
    if (goesByItself(notice)) return anyWarning ? 4 : 1;
    return notice.choices.empty() ? 3 : 2;
}

/// Lets long paths wrap at their slashes.
QString breakable(QString text) {
    return text.replace('/', QString('/') + QChar(0x200B));
}

QLabel* makeText(const QString& text) {
    auto* label = new QLabel(text);
    label->setObjectName("noticeText");
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

}  // namespace

NoticeBar::NoticeBar(Workbench& bench, QWidget* parent)
    : QFrame(parent), tasks_(bench.tasks()), help_(makeText({})), more_(new QPushButton) {
    setObjectName("noticeBar");
    setFixedHeight(2 * fontMetrics().lineSpacing() + 6);
    help_->setProperty("quiet", true);
    help_->setIndent(8);
    more_->setFlat(true);
    more_->setAccessibleName(tr("All messages"));
    more_->setFocusPolicy(Qt::TabFocus);
    auto* row = new QHBoxLayout(this);
    row->setSizeConstraint(QLayout::SetNoConstraint);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(help_, 1);
    row->addWidget(more_);
    showFirst();

    connect(more_, &QPushButton::clicked, this, &NoticeBar::showAll);
    connect(&bench, &Workbench::noticed, this, &NoticeBar::add);
    connect(&bench, &Workbench::noticeWithdrawn, this, [this](const QString& name) {
        removeIf([&](const Entry& entry) { return entry.notice.topic == name || entry.notice.text == name; });
    });
    connect(&bench, &Workbench::sessionChanged, this, [this](const Session* session) {
        removeIf(
            [](const Entry& entry) { return !entry.notice.outlastsStudy && !goesByItself(entry.notice); });
        if (!session) return;
        for (Entry& entry : entries_)
            entry.notice.outlastsStudy =
                entry.notice.outlastsStudy && entry.notice.kind == Notice::Kind::Error;
    });
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished)
            removeIf([](const Entry& entry) { return entry.notice.kind == Notice::Kind::Hint; });
    });
}

void NoticeBar::setHelp(const QString& text) {
    help_->setText(text);
}

QStringList NoticeBar::texts() const {
    QStringList all;
    for (const Entry& entry : entries_) all << entry.notice.text;
    return all;
}

void NoticeBar::dismissAll() {
    removeIf([](const Entry&) { return true; });
}

void NoticeBar::add(const Notice& notice) {
    std::erase_if(entries_, [&](const Entry& entry) {
        return notice.topic.isEmpty() ? entry.notice.text == notice.text : entry.notice.topic == notice.topic;
    });
    entries_.insert(entries_.begin(), {notice, ++lastNumber_});

    if (goesByItself(notice))
        QTimer::singleShot(kInfoMilliseconds, this, [this, number = lastNumber_] { dismiss(number); });
    showFirst();
    QAccessibleAnnouncementEvent announcement(this, notice.text);
    QAccessible::updateAccessibility(&announcement);
}

void NoticeBar::dismiss(std::uint64_t number) {
    removeIf([&](const Entry& entry) { return entry.number == number; });
}

void NoticeBar::removeIf(const std::function<bool(const Entry&)>& matches) {
    if (std::erase_if(entries_, matches) > 0) showFirst();
}

QWidget* NoticeBar::makeCard(const Entry& entry) {
    const Notice& notice = entry.notice;
    const char* look = std::array{"scribble", "info", "warning", "error"}[static_cast<int>(notice.kind)];
    auto* card = new QFrame;
    card->setProperty("notice", look);
    auto* row = new QHBoxLayout(card);
    row->setContentsMargins(8, 2, 4, 2);
    auto* symbol = new QLabel;
    symbol->setPixmap(icon(look).pixmap(20));
    row->addWidget(symbol);
    row->addWidget(makeText(breakable(notice.text)), 1);

    const auto onClick = [&](QAbstractButton* button, const std::function<void()>& choose) {
        button->setFocusPolicy(Qt::TabFocus);
        row->addWidget(button);
        connect(button, &QAbstractButton::clicked, this, [this, card, number = entry.number, choose] {
            if (card->window() != window()) card->window()->close();
            dismiss(number);
            if (choose) tasks_.attempt(choose);
        });
    };
    for (const Notice::Choice& choice : notice.choices) {
        auto* button = new QPushButton(choice.text);
        button->setProperty("primary", notice.recommends && &choice == &notice.choices.front());
        onClick(button, choice.choose);
    }
    auto* close = new QToolButton;
    close->setIcon(icon("close"));
    close->setIconSize({12, 12});
    close->setAccessibleName(tr("Dismiss"));
    onClick(close, {});
    return card;
}

void NoticeBar::showFirst() {
    const bool anyWarning = std::ranges::any_of(
        entries_, [](const Entry& entry) { return entry.notice.kind == Notice::Kind::Warning; });
    std::ranges::sort(entries_, {}, [&](const Entry& entry) {
        return std::pair(rankOf(entry.notice, anyWarning), lastNumber_ - entry.number);
    });
    if (QWidget* old = std::exchange(card_, nullptr)) {
        layout()->removeWidget(old);
        old->hide();
        old->deleteLater();
    }
    help_->setVisible(entries_.empty());
    if (!entries_.empty()) {
        card_ = makeCard(entries_.front());
        card_->setFixedHeight(height());
        static_cast<QBoxLayout*>(layout())->insertWidget(0, card_, 1);
        card_->show();
    }
    fitText();
}

void NoticeBar::fitText() {
    more_->setText(entries_.size() > 1 ? tr("%1 more…").arg(entries_.size() - 1) : tr("Read all…"));
    more_->setVisible(entries_.size() > 1);
    if (!card_) return;
    layout()->activate();
    card_->layout()->activate();
    auto* text = card_->findChild<QLabel*>("noticeText");
    const bool fits = text->heightForWidth(text->width()) <= height();
    text->setAlignment(fits ? Qt::AlignVCenter : Qt::AlignTop);
    if (!fits) more_->show();
}

void NoticeBar::resizeEvent(QResizeEvent*) {
    fitText();
}

void NoticeBar::showAll() {
    auto* cards = new QWidget;
    auto* column = new QVBoxLayout(cards);
    column->setContentsMargins(4, 4, 4, 4);
    for (const Entry& entry : entries_) column->addWidget(makeCard(entry));
    // A scroll area that is the popup itself would swallow Esc, and a click outside.
    auto* popup = new QWidget(this, Qt::Popup);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    auto* list = new QScrollArea;
    (new QVBoxLayout(popup))->addWidget(list);
    popup->layout()->setContentsMargins({});
    popup->layout()->setSizeConstraint(QLayout::SetNoConstraint);
    list->setWidget(cards);
    list->setWidgetResizable(true);
    cards->ensurePolished();
    const int listHeight = std::min(cards->heightForWidth(width()) + 8, window()->height() * 2 / 3);
    popup->setGeometry({mapToGlobal(QPoint(0, height() - listHeight)), QSize(width(), listHeight)});
    popup->show();
}

}  // namespace limn
