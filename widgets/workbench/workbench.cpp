#include "widgets/workbench/workbench.h"

namespace limn {
namespace {

constexpr auto kRefinementTopic = "refinement", kJournalTopic = "journal", kPredictionTopic = "prediction";

}  // namespace

Workbench::Workbench(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings,
                     std::filesystem::path journalFolder)
    : journalFolder_(std::move(journalFolder)), compute_(std::move(driver), settings), refiner_(compute_) {
    connect(&tasks_, &TaskRunner::failed, this, [this](const QString& message) {
        tell({.kind = Notice::Kind::Error, .text = message, .outlastsStudy = true});
    });
}

Workbench::~Workbench() = default;

void Workbench::start(LoadedStudy loaded) {
    close();
    if (loaded.work.labelSet.empty()) loaded.work.labelSet.ensure(1);
    loaded.past = undoShelf_.take(loaded.origin);
    const Warnings warnings = loaded.warnings;
    const bool predicting = loaded.prediction != nullptr;
    const bool refinesAgain = !loaded.shown && !loaded.work.scribbles.allZero();
    const auto post = [this](std::function<void()> call) {
        QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
    };
    session_ = std::make_unique<Session>(
        std::move(loaded), Session::Services{refiner_, worker_, post, journalFolder_},
        Session::Listeners{{[this](const LiveRefinement::Status& status) { showRefinement(status); },
                            [this](const LabelVolume& changed) { scene_.flash(changed); }},
                           [this](const Journal::Status& status) { showJournal(status); }});
    scene_.show(session_->study(), document());
    subscription_ = document().subscribe([this](const Change& change) { Q_EMIT documentChanged(change); });
    Q_EMIT sessionChanged(session_.get());
    Q_EMIT statusChanged();
    warn(warnings);
    if (refinesAgain) {
        tell(
            {Notice::Kind::Hint, tr("The live result is new: the strokes have been refined again, and it may "
                                    "differ from the one you last saw. Accepted labels are unchanged.")});
    }
    if (predicting) offerToCancelPrediction();
}

void Workbench::close() {
    if (!session_) return;
    undoShelf_.put(session_->origin(), document().past());
    scene_.clear();
    subscription_.reset();
    const std::unique_ptr<Session> closing = std::move(session_);
    ++sessionNumber_;
    journalFailure_.clear();
    Q_EMIT sessionChanged(nullptr);
    Q_EMIT statusChanged();
}

void Workbench::whenSettled(std::function<void(const SettledWork&)> then) {
    session_->refinement().whenSettled([this,
                                        then = std::move(then)](const std::optional<SettledWork>& settled) {
        if (settled) {
            tasks_.attempt([&] { then(*settled); });
        } else {
            tell({Notice::Kind::Error, tr("That was not done, because the strokes could not be refined.")});
        }
    });
}

void Workbench::openPrediction(std::shared_ptr<const ClassScores> scores) {
    session_->refinement().openPrediction(std::move(scores));
    offerToCancelPrediction();
}

void Workbench::offerToCancelPrediction() {
    tell({Notice::Kind::Info,
          tr("Turning the prediction into labels…"),
          kPredictionTopic,
          {{tr("Cancel"), forSession([](Session& session) { session.refinement().cancelPrediction(); })}}});
}

void Workbench::setComputeSettings(const ComputeSettings& settings) {
    compute_.setSettings(settings);
    if (session_) session_->refinement().retry();
}

void Workbench::warn(const Warnings& warnings) {
    for (const std::string& warning : warnings)
        tell({Notice::Kind::Warning, QString::fromStdString(warning)});
}

void Workbench::showRefinement(const LiveRefinement::Status& status) {
    Q_EMIT statusChanged();
    if (status.busy) return;
    Q_EMIT noticeWithdrawn(kPredictionTopic);
    if (status.failure.empty()) {
        Q_EMIT noticeWithdrawn(kRefinementTopic);
    } else {
        tell({Notice::Kind::Error, QString::fromStdString(status.failure), kRefinementTopic});
    }
    const bool gpuDenied = status.report && status.report->run.device == DeviceKind::Cpu &&
                           compute_.settings().device == DevicePreference::Cuda;
    if (gpuDenied && !std::exchange(toldOfCpu_, true)) warn({status.report->explanation()});
}

void Workbench::showJournal(const Journal::Status& status) {
    Q_EMIT statusChanged();
    if (std::exchange(journalFailure_, status.failure) == status.failure) return;
    if (status.failure.empty()) {
        Q_EMIT noticeWithdrawn(kJournalTopic);
    } else {
        tell({Notice::Kind::Error, QString::fromStdString(status.failure), kJournalTopic});
    }
}

}  // namespace limn
