#include "core/proposals/learning_controller.h"

#include <iostream>
#include <utility>

#include "core/learn/prediction.h"
#include "core/proposals/proposal_copy.h"
#include "core/proposals/public_names.h"
#include "core/volume/objects.h"

namespace limn {

namespace fs = std::filesystem;

LearningController::LearningController(CaseController& cases, Compute& compute, Tasks& tasks,
                                       RoundSettings settings, Listeners listeners)
    : cases_(cases),
      compute_(compute),
      tasks_(tasks),
      settings_(std::move(settings)),
      listeners_(std::move(listeners)),
      background_(tasks.post(), {.failed = listeners_.warned}) {}

LearningController::~LearningController() {
    try {
        if (stores_ && !unstored_.empty()) LearningRecord::update(files_, unstored_);
    } catch (const std::exception& error) {
        std::cerr << "warning: " << error.what() << '\n';
    }
}

void LearningController::followList() {
    if (cases_.walker().list() != list_) takeList();
    const std::optional<std::size_t> open = cases_.walker().openIndex();
    if (cases_.walker().isEdited()) return;
    if (visit_ && open && !visit_->wasDone && list_->status(*open).state == CaseState::Done) finishVisit();
    *news_ = true;
    learn();
}

void LearningController::takeList() {
    storing_ = {};
    store();
    for (Job* job : {&rounds_, &reports_, &storing_}) job->cancel();
    listJob_ = Job(tasks_.post());
    list_ = cases_.walker().list();
    record_ = {};
    status_ = {};
    unstored_.clear();
    warnedOf_.clear();
    if (list_) {
        files_ = {list_->layout().folder};
        tasks_.attempt([&] { record_ = LearningRecord::read(files_); });
    }
    stores_ = record_.enabled;
    show([](LearningRecord&) {});
}

void LearningController::followSession(Session* session) {
    visit_.reset();
    pauser_->setPaused(false);
    const std::optional<std::size_t> open = cases_.walker().openIndex();
    if (session == nullptr || !open || cases_.isBlind()) return;
    Document& document = session->document();
    visit_.emplace(session->origin().ticket.name, StrokeCounter(document),
                   list_->status(*open).state == CaseState::Done);
    visit_->touched = session->origin().ticket.savedChecksum != 0 || document.hasUnsavedWork() ||
                      document.work().state() != FrameState::Empty || document.work().frames().size() > 1;
    visit_->subscription = document.subscribe(std::bind_front(&LearningController::followDocument, this));
    // Whatever an earlier visit showed or cost was not kept.
    if (!visit_->touched && !visit_->wasDone &&
        std::ranges::count(record_.efforts, visit_->name, &Effort::name) > 0)
        noteEffort([name = visit_->name](LearningRecord& record) { record.effortOn(name) = {name}; });
    propose();
}

void LearningController::followRefinement() {
    Session* session = cases_.session();
    pauser_->setPaused(session != nullptr &&
                       (session->document().inGesture() || session->refinement().status().busy));
}

void LearningController::followDocument(const Change& what) {
    const bool stroke = visit_->counter.isStroke(what);
    if (visit_->adopting) return;
    followRefinement();
    if ((!what.scribbles.empty() || !what.shown.empty()) && (!what.frame || what.editFinished)) {
        visit_->touched = true;
        if (!visit_->asked) visit_->proposing.cancel();
    }
    if (what.proposed) listeners_.changed();
    if (stroke && !visit_->wasDone) {
        noteEffort([name = visit_->name](LearningRecord& record) {
            if (Effort& effort = record.effortOn(name); !effort.finished) ++effort.strokes;
        });
    }
}

bool LearningController::showsProposal() const {
    return visit_ && !visit_->wasDone && cases_.session() != nullptr &&
           visit_->proposalEdit == cases_.session()->document().lastEdit();
}

void LearningController::finishVisit() {
    visit_->wasDone = visit_->touched = true;
    visit_->proposing.cancel();
    const std::string name = visit_->name;
    const Effort before = record_.effortOn(name);
    noteEffort([name](LearningRecord& record) { record.finish(name); });
    Session& session = *cases_.session();
    // The copy does not say which time point it is of.
    if (isReaders() || before.finished || !before.proposed || session.study().inTime) return;
    background_.run(
        {},
        [files = files_, name, study = session.study(),
         labels = objectsAsOne(session.document().shown(), session.document().labelSet())](const Progress&) {
            return scoreCopy(files, name, study, labels);
        },
        listJob_.guard([this, name](std::optional<double> dice) {
            noteEffort([=](LearningRecord& record) { record.effortOn(name).dice = dice; });
        }));
}

void LearningController::learn() {
    if (!list_ || isReaders() || !record_.enabled || own_ || rounds_.live() || !status_.failure.empty())
        return;
    *news_ = false;
    reports_ = Job(tasks_.post());
    const Job::Link home = reports_.link();
    const auto sent = [home](auto call) {
        return [=](const auto&... news) { home.send([=] { call(news...); }); };
    };
    LearningRounds rounds{files_,
                          settings_,
                          &compute_,
                          pauser_.get(),
                          [news = news_] { return news->exchange(false); },
                          sent([this](LearningPhase phase, double fraction) {
                              status_ = {phase, fraction};
                              listeners_.changed();
                          }),
                          sent([this](const LearningRecord::Change& change) { show(change); }),
                          sent([this] { propose(); }),
                          sent([this](const std::string& warning) {
                              if (warnedOf_.insert(warning).second) listeners_.warned(warning);
                          })};
    const auto work = [rounds, pauser = pauser_](const Progress& progress) -> std::string {
        try {
            rounds.run(progress.stop);
            return {};
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    };
    rounds_ = background_.start({}, work, [this](const std::string& failure) {
        status_ = {.failure = failure};
        listeners_.changed();
        if (*news_) learn();
    });
}

std::shared_ptr<const Proposer> LearningController::proposer() const {
    if (own_) return std::make_shared<const OwnModel>(*own_);
    std::error_code absent;
    return list_ && fs::exists(files_.model(), absent) ? std::make_shared<const ModelProposer>(files_.model())
                                                       : nullptr;
}

void LearningController::propose() {
    if (!visit_ || visit_->touched || visit_->proposalEdit || visit_->proposing.live() || !record_.enabled)
        return;
    // A case that came with labels gets none, be they empty.
    if (const CaseRecord record = list_->record(cases_.walker().openIndex().value());
        record.labels() || record.proposed)
        return;
    if (const auto source = proposer()) startProposing(source);
}

void LearningController::proposeAgain() {
    cases_.requireSight();
    const auto source = visit_ ? proposer() : nullptr;
    if (!source)
        throw InputError("There is no model to propose with",
                         "Open a work list, switch learning on, and finish a case");
    visit_->asked = true;
    startProposing(source);
}

void LearningController::startProposing(const std::shared_ptr<const Proposer>& source) {
    Session& session = *cases_.session();
    const CaseToLabel given{session.study(), session.images(), session.document().labelSet()};
    visit_->proposing = tasks_.start(
        own_ ? "Running " + own_->name() : "Proposing labels",
        [given, source, files = files_, name = visit_->name, scored = !isReaders(),
         &compute = compute_](const Progress& progress) {
            Proposal proposal = source->propose(given, compute, progress);
            if (scored) keepCopy(files, name, given, proposal, progress.stop);
            return proposal;
        },
        [this, frame = session.document().frame()](const Proposal& proposal) { adopt(proposal, frame); });
}

void LearningController::adopt(const Proposal& proposal, int frame) {
    Document& document = cases_.session()->document();
    if ((document.inGesture() || document.draft()) && !visit_->asked) return;
    document.endGesture();
    // On an untouched case it is no work of the user's, so leaving the case stores nothing.
    const bool isAlone = !visit_->touched && !document.hasUnsavedWork();
    visit_->adopting = true;
    document.openFrame(frame);
    tasks_.attempt([&] { document.adoptProposal(proposal); });
    if (!visit_->touched) visit_->proposalEdit = document.lastEdit();
    if (isAlone) document.markSaved(document.lastEdit());
    visit_->adopting = visit_->asked = false;
    visit_->doubt = proposal.doubt;
    noteEffort([name = visit_->name, isOurs = !own_](LearningRecord& record) {
        if (Effort& effort = record.effortOn(name); !effort.finished)
            effort.proposed = !isOurs || !record.learned.contains(name);
    });
    listeners_.proposed(proposal);
}

// A survey is of the newest model, and a proposal that a case holds may be an older one's.
std::map<std::string, Assessment> LearningController::assessments() const {
    if (isReaders()) return {};
    std::map<std::string, Assessment> current = record_.assessments;
    for (std::size_t index = 0; list_ && index < list_->size(); ++index) {
        if (list_->status(index).state == CaseState::InProgress)
            current.erase(list_->layout().cases[index].name);
    }
    if (!visit_ || visit_->wasDone || cases_.session() == nullptr) return current;
    std::map<Label, double> doubts;
    for (const auto& [id, trust] : cases_.session()->document().work().proposed) {
        if (trust.doubt) doubts[id] = *trust.doubt;
    }
    if (visit_->touched || visit_->proposalEdit) current.erase(visit_->name);
    if (const auto doubt = showsProposal()
                               ? visit_->doubt
                               : (doubts.empty() ? std::nullopt : std::optional(meanOverLabels(doubts))))
        current[visit_->name] = {visit_->name, doubt};
    return current;
}

void LearningController::keepModel(bool kept) {
    stores_ = true;
    rounds_.cancel();
    reports_.cancel();
    // The rounds read it from the file. A model from the middle of a round has not been surveyed.
    const auto keep = [kept](LearningRecord& record) {
        record.modelIsKept = kept;
        record.surveyed = record.surveyed && !kept;
    };
    show(keep);
    rounds_ = background_.start(
        {}, [files = files_, keep](const Progress&) { LearningRecord::update(files, {keep}); },
        [this] { retry(); });
}

void LearningController::setEnabled(bool enabled) {
    stores_ = true;
    change([enabled](LearningRecord& record) { record.enabled = enabled; });
    retry();
}

void LearningController::setByDoubt(bool byDoubt) {
    change([byDoubt](LearningRecord& record) { record.byDoubt = byDoubt; });
}

void LearningController::setOwnModel(std::optional<OwnModel> own) {
    own_ = std::move(own);
    retry();
}

void LearningController::retry() {
    rounds_.cancel();
    reports_.cancel();
    if (visit_) visit_->proposing.cancel();
    status_ = {};
    learn();
    propose();
    listeners_.changed();
}

void LearningController::useModel(const fs::path& file) {
    // The model is checked before learning stops, and written once nothing can write over it.
    tasks_.run(
        "Reading " + file.filename().string(), [file](const Progress&) { return Model::read(file); },
        listJob_.guard([this](Model model) {
            reports_.cancel();
            rounds_ = tasks_.start(
                "Copying the model",
                [files = files_, model = std::move(model)](const Progress& progress) {
                    const auto alone = LearningRounds::lock(files, [] {}, progress.stop);
                    model.write(files.model());
                    LearningRecord::update(files, {[](LearningRecord& record) {
                                               std::tie(record.stamp, record.surveyed) = std::tuple(0, false);
                                           }});
                },
                [this] { setEnabled(true); });
        }));
}

void LearningController::saveModel(const fs::path& file) {
    tasks_.run(
        "Writing " + file.filename().string(),
        [from = files_.model(), file, list = list_](const Progress&) {
            if (std::error_code absent; !fs::exists(from, absent))
                throw InputError("This list has no model yet", "Switch learning on, and finish a case");
            Model model = Model::read(from);
            for (std::size_t number = 0; ImageScale& image : model.preparation.images)
                image.name = publicImageName(image.name, number++, list->layout());
            for (LearnedLabel& label : model.preparation.labels)
                label.info.name = publicLabelName(label.info.name, list->layout());
            model.write(file);
        },
        [] {});
}

void LearningController::change(const LearningRecord::Change& change) {
    unstored_.push_back(change);
    show(change);
    store();
}

void LearningController::noteEffort(const LearningRecord::Change& effort) {
    if (!isReaders()) change(effort);
}

void LearningController::show(const LearningRecord::Change& change) {
    change(record_);
    std::vector<double> doubts;
    for (std::size_t index = 0;
         list_ && !isReaders() && record_.enabled && record_.byDoubt && index < list_->size(); ++index) {
        const auto assessment = record_.assessments.find(list_->layout().cases[index].name);
        doubts.push_back(assessment == record_.assessments.end() ? -1 : assessment->second.doubt.value_or(1));
    }
    if (list_) list_->setPriorities(std::move(doubts));
    listeners_.changed();
}

// One write at a time, so that they land in their order.
void LearningController::store() {
    if (!stores_ || unstored_.empty() || storing_.live()) return;
    storing_ = background_.start(
        {},
        [files = files_, changes = std::exchange(unstored_, {})](const Progress&) {
            LearningRecord::update(files, changes);
        },
        [this] { store(); });
}

}  // namespace limn
