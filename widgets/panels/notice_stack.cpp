#include "widgets/panels/notice_stack.h"

#include <QAccessible>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <ranges>

#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr int kInfoMilliseconds = 6000, kWidth = 400, kMargin = 10, kGap = 6;
constexpr qsizetype kMostLines = 10;

/// The start of a long text. The whole is in the tooltip.
QString shortened(const QString& text) {
    const QStringList lines = text.split('\n');
    if (lines.size() <= kMostLines) return text;
    return lines.first(kMostLines).join('\n') +
           NoticeStack::tr("\n… and %1 more").arg(lines.size() - kMostLines);
}

bool goesByItself(const Notice& notice) {
    return notice.kind == Notice::Kind::Info && notice.choices.empty();
}

/// Lets long paths wrap at their slashes.
QString breakable(QString text) {
    return text.replace('/', QString('/') + QChar(0x200B));
}

}  // namespace

NoticeStack::NoticeStack(Workbench& bench, QWidget* over) : QWidget(over), tasks_(bench.tasks()) {
    hide();
    over->installEventFilter(this);
    connect(&bench, &Workbench::noticed, this, &NoticeStack::add);
    connect(&bench, &Workbench::noticeWithdrawn, this, [this](const QString& topic) {
        removeIf([&](const Card& card) { return card.notice.topic == topic; });
    });
    connect(&bench, &Workbench::sessionChanged, this, [this](const Session* session) {
        removeIf([](const Card& card) { return !card.notice.outlastsStudy && !goesByItself(card.notice); });
        if (!session) return;
        for (Card& card : cards_) card.notice.outlastsStudy = false;
    });
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished)
            removeIf([](const Card& card) { return card.notice.kind == Notice::Kind::Hint; });
    });
}

QStringList NoticeStack::texts() const {
    QStringList all;
    for (const Card& card : cards_) all << card.notice.text;
    return all;
}

void NoticeStack::dismissAll() {
    removeIf([](const Card&) { return true; });
}

void NoticeStack::add(const Notice& notice) {
    removeIf([&](const Card& card) {
        return notice.topic.isEmpty() ? card.notice.text == notice.text : card.notice.topic == notice.topic;
    });
    cards_.push_back({notice, makeCard(notice)});
    arrange();
    QAccessibleAnnouncementEvent announcement(this, notice.text);
    QAccessible::updateAccessibility(&announcement);
}

QWidget* NoticeStack::makeCard(const Notice& notice) {
    auto* card = new QFrame(this);
    card->setProperty("notice", true);
    const auto dismiss = [this, card] {
        removeIf([card](const Card& other) { return other.widget == card; });
    };

    auto* symbol = new QLabel;
    symbol->setPixmap(
        icon(std::array{"scribble", "info", "warning", "error"}[static_cast<int>(notice.kind)]).pixmap(20));
    auto* text = new QLabel(breakable(shortened(notice.text)));
    text->setTextFormat(Qt::PlainText);
    text->setWordWrap(true);
    if (shortened(notice.text) != notice.text) text->setToolTip(asPlain(notice.text));
    auto* close = new QToolButton;
    close->setIcon(icon("close"));
    close->setIconSize({12, 12});
    close->setAccessibleName(tr("Dismiss"));
    connect(close, &QToolButton::clicked, this, dismiss);

    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(10, 8, 6, 8);
    grid->addWidget(symbol, 0, 0, Qt::AlignTop);
    grid->addWidget(text, 0, 1);
    grid->addWidget(close, 0, 2, Qt::AlignTop);
    grid->setColumnStretch(1, 1);
    if (!notice.choices.empty()) {
        auto* buttons = new QHBoxLayout;
        for (const Notice::Choice& choice : notice.choices) {
            auto* button = new QPushButton(choice.text);
            button->setProperty("primary", buttons->isEmpty());
            buttons->addWidget(button);
            connect(button, &QPushButton::clicked, this, [this, dismiss, choose = choice.choose] {
                dismiss();
                tasks_.attempt(choose);
            });
        }
        buttons->addStretch();
        grid->addLayout(buttons, 1, 1);
    } else if (goesByItself(notice)) {
        QTimer::singleShot(kInfoMilliseconds, card, dismiss);
    }
    return card;
}

void NoticeStack::removeIf(const std::function<bool(const Card&)>& matches) {
    const auto removed = std::erase_if(cards_, [&](const Card& card) {
        if (!matches(card)) return false;
        card.widget->hide();
        card.widget->deleteLater();
        return true;
    });
    if (removed > 0) arrange();
}

/// The newest is at the top. Older ones wait while the stack would cover more than half the height.
void NoticeStack::arrange() {
    const QSize room = parentWidget()->size();
    const int cardWidth = std::min(kWidth, room.width() - 2 * kMargin);
    int used = 0;
    bool full = false;
    for (const Card& card : std::views::reverse(cards_)) {
        card.widget->ensurePolished();
        const int cardHeight = card.widget->heightForWidth(cardWidth);
        full = full || (used > 0 && used + cardHeight > room.height() / 2);
        card.widget->setGeometry(0, used, cardWidth, cardHeight);
        card.widget->setVisible(!full);
        if (!full) used += cardHeight + kGap;
    }
    setGeometry(room.width() - cardWidth - kMargin, room.height() - used + kGap - kMargin, cardWidth,
                used - kGap);
    setVisible(!cards_.empty());
    raise();
}

bool NoticeStack::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Resize) arrange();
    return false;
}

}  // namespace limn
