#include "widgets/panels/time_bar.h"

#include <QAbstractSlider>
#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include "core/cases/measurement_table.h"
#include "widgets/common/action_button.h"
#include "widgets/common/theme.h"

namespace limn {

/// A cell for each frame. Its height tells its state too, so that the colours need not.
class TimeBar::Strip : public QAbstractSlider {
public:
    explicit Strip(Workbench& bench) : bench_(bench) {
        setAccessibleName(TimeBar::tr("Frames"));
        setToolTip(
            TimeBar::tr("Tall and green: drawn. Blue: carried. Amber: carried, and in doubt. Flat: empty."));
        setOrientation(Qt::Horizontal);
        setFocusPolicy(Qt::TabFocus);
        setFixedHeight(26);
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    }

protected:
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override {
        setValue(static_cast<int>(event->position().x() / cellWidth()));
    }

    void paintEvent(QPaintEvent*) override {
        if (!bench_.session()) return;
        const Document& document = bench_.document();
        QPainter painter(this);
        painter.fillRect(rect(), colours::kBase);
        const double gap = cellWidth() > 5 ? 1 : 0;
        const auto cellOf = [&](int frame, double share) {
            const double tall = share * (height() - 6);
            return QRectF(frame * cellWidth() + gap, height() - 3 - tall,
                          std::max(cellWidth() - 2 * gap, 1.0), tall);
        };
        // Drawn frames come last, so that they show among thousands.
        for (const auto& [state, colour, share] :
             {std::tuple(FrameState::Empty, colours::kBorder, 0.15),
              std::tuple(FrameState::Carried, colours::kAccent.darker(140), 0.5),
              std::tuple(FrameState::Drawn, colours::kDone, 1.0)}) {
            for (int frame = 0; frame < document.frameCount(); ++frame) {
                if (document.stateOf(frame) == state)
                    painter.fillRect(cellOf(frame, share),
                                     document.isDoubtful(frame) ? colours::kWarning : colour);
            }
        }
        painter.setPen(QPen(hasFocus() ? colours::kAccent : colours::kText, 2));
        painter.drawRect(cellOf(document.frame(), 1).adjusted(0, -2, 0, 2));
    }

private:
    double cellWidth() const { return static_cast<double>(width()) / (maximum() + 1); }

    Workbench& bench_;
};

TimeBar::TimeBar(Workbench& bench, const TimeActions& actions, QWidget& views)
    : bench_(bench), play_(actions.play), views_(views), strip_(new Strip(bench)), place_(new QLabel) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(6, 3, 6, 3);
    row->setSpacing(4);
    for (QAction* action : {actions.previous, actions.play, actions.next}) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAccessibleName(action->iconText());
        row->addWidget(button);
    }
    place_->setObjectName("frameState");
    place_->setProperty("quiet", true);
    place_->setAlignment(Qt::AlignCenter);
    place_->setFixedWidth(fontMetrics().horizontalAdvance(tr("Frame 000 of 000 · 0.000 s · carried")));
    row->addWidget(strip_, 1);
    row->addWidget(place_);
    row->addWidget(buttonFor(actions.carry, actions.carry->iconText()));

    connect(strip_, &QAbstractSlider::valueChanged, this, [this](int frame) {
        if (bench_.session()) bench_.document().openFrame(frame);
    });
    connect(&timer_, &QTimer::timeout, actions.next, &QAction::trigger);
    connect(play_, &QAction::toggled, this, &TimeBar::setPlaying);
    connect(&bench, &Workbench::sessionChanged, this, [this] {
        play_->setChecked(false);
        follow();
    });
    connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished) play_->setChecked(false);
        if (change.editFinished || change.frame) follow();
    });
    follow();
}

void TimeBar::follow() {
    const Session* session = bench_.session();
    setVisible(session && session->study().inTime);
    if (isHidden()) return;
    const Document& document = bench_.document();
    const std::vector<double>& seconds = session->study().time.seconds;
    QStringList words{tr("Frame %1 of %2").arg(document.frame() + 1).arg(document.frameCount())};
    if (!seconds.empty())
        words << tr("%1 s").arg(seconds[document.frame()], 0, 'f',
                                seconds.back() < 10 ? 3 : (seconds.back() < 1000 ? 1 : 0));
    place_->setText((words << QString::fromUtf8(nameOf(document.work().state()))).join(" · "));
    const QSignalBlocker quietly(strip_);
    strip_->setRange(0, document.frameCount() - 1);
    strip_->setValue(document.frame());
    strip_->update();
}

void TimeBar::setPlaying(bool playing) {
    constexpr double kFastest = 0.04, kSlowest = 0.2;
    timer_.stop();
    bench_.scene().setPlaying(playing);
    qApp->removeEventFilter(this);
    if (!playing) return;
    const TimeAxis& time = bench_.session()->study().time;
    const double step = time.seconds.empty() ? kSlowest / 2 : time.seconds.back() / (time.points - 1);
    timer_.start(static_cast<int>(1000 * std::clamp(step, kFastest, kSlowest)));
    qApp->installEventFilter(this);
}

bool TimeBar::eventFilter(QObject* watched, QEvent* event) {
    const auto* widget = qobject_cast<QWidget*>(watched);
    // A stroke must land in the frame that it was aimed at, and so must what a dialog opens.
    if (widget &&
        ((event->type() == QEvent::MouseButtonPress && (views_.isAncestorOf(widget) || widget == strip_)) ||
         (event->type() == QEvent::Show && widget->isModal())))
        play_->setChecked(false);
    return false;
}

}  // namespace limn
