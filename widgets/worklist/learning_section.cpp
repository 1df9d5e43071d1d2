#include "widgets/worklist/learning_section.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include "core/proposals/learning_controller.h"
#include "widgets/common/text.h"
#include "widgets/worklist/effort_plot.h"

namespace limn {

LearningSection::LearningSection(LearningController& learning, QWidget* parent)
    : QWidget(parent),
      learning_(learning),
      switch_(new QCheckBox),
      state_(new QLabel),
      progress_(new QProgressBar),
      retry_(new QPushButton(tr("Try Again"))),
      plot_(new EffortPlot) {
    switch_->setObjectName("learn");
    switch_->setFocusPolicy(Qt::TabFocus);
    switch_->setToolTip(tr("Cases that you have not touched open with proposed labels, ready to repair"));
    state_->setObjectName("learningState");
    state_->setProperty("quiet", true);
    state_->setTextFormat(Qt::PlainText);
    state_->setWordWrap(true);
    state_->setMinimumWidth(1);
    progress_->setAccessibleName(tr("Learning"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(6);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 2, 0, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{switch_, state_, progress_, retry_, plot_})
        column->addWidget(part);
    connect(switch_, &QCheckBox::clicked, this, [this](bool on) { learning_.setEnabled(on); });
    connect(retry_, &QPushButton::clicked, this, [this] { learning_.retry(); });
    follow(nullptr);
}

void LearningSection::follow(const WorkList* list) {
    const bool on = list != nullptr && learning_.record().enabled;
    const std::optional<OwnModel>& own = learning_.ownModel();
    switch_->setText(own ? asCaption(tr("Propose with %1")
                                         .arg(fontMetrics().elidedText(QString::fromStdString(own->name()),
                                                                       Qt::ElideMiddle, 130)))
                         : tr("Learn from finished cases"));
    switch_->setEnabled(list != nullptr);
    switch_->setChecked(on);
    state_->setVisible(on && !own);
    if (on) state_->setText(stateOf(*list));
    progress_->setVisible(on && !own);
    progress_->setValue(static_cast<int>(100 * learning_.status().fraction));
    retry_->setVisible(on && !learning_.status().failure.empty());
    plot_->display(on ? learning_.record().efforts : std::vector<Effort>());
}

QString LearningSection::stateOf(const WorkList& list) const {
    const LearningController::Status& status = learning_.status();
    // The space lets long paths wrap.
    if (!status.failure.empty())
        return tr("Learning has stopped. %1")
            .arg(QString::fromStdString(status.failure).replace('/', QString('/') + QChar(0x200B)));
    const std::size_t done = list.count(CaseState::Done);
    const QString cases = done == 1 ? tr("1 case") : tr("%1 cases").arg(done);
    switch (status.phase) {
        case LearningPhase::Waiting:
            return tr("Another window is learning.");
        case LearningPhase::Learning:
            return tr("Learning from %1…").arg(cases);
        case LearningPhase::Surveying:
            return tr("Looking through the cases…");
        case LearningPhase::Idle:
            break;
    }
    if (learning_.record().modelIsKept) return tr("The model is kept as it is, and learns no more.");
    return done == 0 ? tr("Finish a case, and learning starts.") : tr("Learned from %1.").arg(cases);
}

}  // namespace limn
