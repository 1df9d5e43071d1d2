#include "widgets/workbench/workbench.h"

#include <QCoreApplication>

#include "core/volume/chunk_cache.h"
#include "widgets/common/text.h"

namespace limn {
namespace {

constexpr auto kRefinementTopic = "refinement", kJournalTopic = "journal", kPredictionTopic = "prediction",
               kStackTopic = "stack";

}  // namespace

Workbench::Workbench(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings,
                     std::filesystem::path journalFolder)
    : journalFolder_(std::move(journalFolder)),
      compute_(std::move(driver), settings),
      refiner_(compute_),
      cases_({refiner_, worker_, postTo(*this), journalFolder_}, tasks_, listeners()),
      learning_(cases_, compute_, tasks_,
                {toPath(QCoreApplication::applicationDirPath()) / "../bin/limn-cli"},
                {std::bind_front(&Workbench::learningChanged, this),
                 std::bind_front(&Workbench::showProposal, this), listeners().warned}) {
    connect(this, &Workbench::listChanged, this, [this] { learning_.followList(); });
    connect(this, &Workbench::sessionChanged, this, [this](Session* session) {
        tasks_.withdrawRefusals();
        learning_.followSession(session);
    });
    connect(this, &Workbench::statusChanged, this, [this] { learning_.followRefinement(); });
    ChunkCache::shared().setRamBudget(settings.ramBudget);
    connect(&scene_, &Scene::readFailed, this, [this](const QString& message) {
        tell({Notice::Kind::Error, message + ' ' + tr("That part is striped red. Your work is unharmed."),
              kStackTopic});
    });
    connect(&scene_, &Scene::readHealed, this, [this] {
        Q_EMIT noticeWithdrawn(kStackTopic);
        if (session()) session()->refinement().retry();
    });
    connect(&tasks_, &TaskRunner::withdrawn, this, &Workbench::noticeWithdrawn);
    connect(this, &Workbench::documentChanged, this, [this](const Change& change) {
        if (change.editFinished) tasks_.withdrawRefusals();
    });
    connect(&tasks_, &TaskRunner::failed, this, [this](const QString& message) {
        tell({.kind = Notice::Kind::Error, .text = message, .outlastsStudy = true});
    });
}

Workbench::~Workbench() = default;

CaseController::Listeners Workbench::listeners() {
    return {.sessionChanged = std::bind_front(&Workbench::showSession, this),
            .opened = std::bind_front(&Workbench::showOpening, this),
            .unsavedWork = std::bind_front(&Workbench::unsavedWork, this),
            .seriesNeeded = std::bind_front(&Workbench::seriesNeeded, this),
            .listChanged = std::bind_front(&Workbench::listChanged, this),
            .noted =
                [this](const std::string& text) { tell({Notice::Kind::Info, QString::fromStdString(text)}); },
            .warned =
                [this](const std::string& text) {
                    tell({.kind = Notice::Kind::Warning,
                          .text = QString::fromStdString(text),
                          .outlastsStudy = true});
                },
            .saveFailed = std::bind_front(&Workbench::saveFailed, this),
            .session = {{std::bind_front(&Workbench::showRefinement, this),
                         [this](const LabelVolume& changed) { scene_.flash(changed); }},
                        std::bind_front(&Workbench::showJournal, this)},
            .withdrawn =
                [this](const std::string& text) { Q_EMIT noticeWithdrawn(QString::fromStdString(text)); },
            .readerNeeded = std::bind_front(&Workbench::readerNeeded, this)};
}

void Workbench::showSession(Session* session) {
    subscription_.reset();
    journalFailure_.clear();
    if (session) {
        // The crosshair would tell a blind reader where another has labelled.
        const std::string& reader = session->origin().ticket.reader;
        if (std::exchange(lastReader_, reader) != reader) scene_.forgetPlace();
        scene_.show(session->study(), session->document());
        subscription_ =
            session->document().subscribe([this](const Change& change) { Q_EMIT documentChanged(change); });
    } else {
        scene_.clear();
    }
    Q_EMIT sessionChanged(session);
    Q_EMIT statusChanged();
}

void Workbench::showOpening(const Opening& opening) {
    warn(opening.warnings);
    if (opening.refinesAgain) {
        tell(
            {Notice::Kind::Hint, tr("The live result is new: the strokes have been refined again, and it may "
                                    "differ from the one you last saw. Accepted labels are unchanged.")});
    }
    if (opening.predicting) offerToCancelPrediction();
    Q_EMIT opened(opening);
}

void Workbench::requireOwnLabelsOnShow() const {
    if (scene_.secondSet() && scene_.secondSet()->first)
        throw InputError("The views show two readers' labels, and not this case's own",
                         "Choose These labels in the Review panel first");
}

void Workbench::showProposal(const Proposal& proposal) {
    warn(proposal.warnings);
    const Work& work = document().work();
    const QString doubtful = QString::fromStdString(doubtfulNames(work.proposed, work.labelSet));
    QString text =
        cases_.walker().openIndex()
            ? tr("These labels are a proposal. Scribble where they are wrong, then choose Done, next case.")
            : tr("These labels are a proposal. Scribble where they are wrong, then choose Accept.");
    if (proposal.labels.allZero()) {
        text = tr("The model has found nothing in this case. Scribble on what it has missed.");
    } else if (work.proposed.empty() && !proposal.trust.empty()) {
        text =
            tr("Every label is yours already, so nothing has changed. Start one afresh to have it proposed "
               "again.");
    } else if (!doubtful.isEmpty()) {
        text = tr("These labels are a proposal. Check %1 with care: the model is in doubt there. One stroke "
                  "in the right place finds a label again.")
                   .arg(doubtful);
    } else if (proposal.doubt > kGreatDoubt) {
        text =
            tr("These labels are a proposal, and a doubtful one. Check them with care, or undo to start "
               "afresh.");
    }
    tell({Notice::Kind::Hint, text, kHintTopic});
}

void Workbench::openPrediction(std::shared_ptr<const ClassScores> scores) {
    session()->refinement().openPrediction(std::move(scores));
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
    ChunkCache::shared().setRamBudget(settings.ramBudget);
    if (session()) session()->refinement().retry();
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
