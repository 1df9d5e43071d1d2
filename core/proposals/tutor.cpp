#include "core/proposals/tutor.h"

#include <iostream>
#include <utility>

#include "core/learn/model.h"
#include "core/platform/host_memory.h"
#include "core/volume/objects.h"

namespace limn {

namespace fs = std::filesystem;

Tutor::Tutor(CaseController& cases, Compute& compute, Tasks& tasks, RoundSettings settings,
             Listeners listeners)
    : cases_(cases),
      compute_(compute),
      tasks_(tasks),
      settings_(std::move(settings)),
      listeners_(std::move(listeners)),
      background_(tasks.post(), {.failed = listeners_.warned}) {}

Tutor::~Tutor() {
    try {
        if (stores_ && !unstored_.empty()) LearningRecord::update(files_, unstored_);
    } catch (const std::exception& error) {
        std::cerr << "warning: " << error.what() << '\n';
    }
}

void Tutor::followList() {
    if (cases_.walker().list() != list_) takeList();
    const std::optional<std::size_t> open = cases_.walker().openIndex();
    if (cases_.walker().isEdited()) return;
    if (visit_ && open && !visit_->wasDone && list_->status(*open).state == CaseState::Done) finishVisit();
    *news_ = true;
    learn();
}

void Tutor::takeList() {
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

void Tutor::followSession(Session* session) {
    visit_.reset();
    brake_->hold(false);
    const std::optional<std::size_t> open = cases_.walker().openIndex();
    if (session == nullptr || !open) return;
    Document& document = session->document();
    visit_.emplace(session->origin().ticket.name, StrokeCounter(document),
                   list_->status(*open).state == CaseState::Done);
    visit_->touched = session->origin().ticket.savedChecksum != 0 || document.hasUnsavedWork() ||
                      !document.shown().allZero() || !document.scribbles().allZero();
    visit_->subscription = document.subscribe(std::bind_front(&Tutor::followDocument, this));
    // Whatever an earlier visit showed or cost was not kept.
    if (!visit_->touched && !visit_->wasDone &&
        std::ranges::count(record_.efforts, visit_->name, &Effort::name) > 0)
        change([name = visit_->name](LearningRecord& record) { record.effortOn(name) = {name}; });
    propose();
}

void Tutor::followRefinement() {
    Session* session = cases_.session();
    brake_->hold(session != nullptr &&
                 (session->document().inGesture() || session->refinement().status().busy));
}

void Tutor::followDocument(const Change& what) {
    const bool stroke = visit_->counter.isStroke(what);
    if (visit_->adopting) return;
    followRefinement();
    if (!what.scribbles.empty() || !what.shown.empty()) {
        visit_->touched = true;
        visit_->proposing.cancel();
    }
    if (stroke && !visit_->wasDone) {
        change([name = visit_->name](LearningRecord& record) {
            if (Effort& effort = record.effortOn(name); !effort.finished) ++effort.strokes;
        });
    }
}

bool Tutor::showsProposal() const {
    return visit_ && !visit_->wasDone && cases_.session() != nullptr &&
           visit_->proposalEdit == cases_.session()->document().lastEdit();
}

void Tutor::finishVisit() {
    visit_->wasDone = visit_->touched = true;
    visit_->proposing.cancel();
    const std::string name = visit_->name;
    const Effort before = record_.effortOn(name);
    change([name](LearningRecord& record) { record.finish(name); });
    if (before.finished || !before.proposed) return;
    Session& session = *cases_.session();
    background_.run(
        {},
        [files = files_, name, study = session.study(),
         labels = objectsAsOne(session.document().shown(), session.document().labelSet())](const Progress&) {
            return scoreProposal(files, name, study, labels);
        },
        listJob_.guard([this, name](std::optional<double> dice) {
            change([=](LearningRecord& record) { record.effortOn(name).dice = dice; });
        }));
}

void Tutor::learn() {
    if (!list_ || !record_.enabled || own_ || rounds_.live() || !status_.failure.empty()) return;
    *news_ = false;
    reports_ = Job(tasks_.post());
    const Job::Link home = reports_.link();
    const auto sent = [home](auto call) {
        return [=](const auto&... news) { home.send([=] { call(news...); }); };
    };
    LearningRounds rounds{files_,
                          settings_,
                          brake_.get(),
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
    rounds.settings.ramBytes = compute_.settings().ramBudget.of(hostMemory().usable);
    const auto work = [rounds, brake = brake_](const Progress& progress) -> std::string {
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

void Tutor::propose() {
    if (!visit_ || visit_->touched || visit_->proposalEdit || visit_->proposing.live() || !record_.enabled)
        return;
    Session& session = *cases_.session();
    const BlankCase blank{list_, cases_.walker().openIndex().value(), session.study(), session.images(),
                          session.document().labelSet()};
    visit_->proposing = tasks_.start(
        own_ ? "Running " + own_->name() : "Proposing labels",
        [blank, own = own_, &compute = compute_](const Progress& progress) {
            return proposeFor(blank, own, compute, progress);
        },
        [this](const std::optional<ProposedLabels>& proposed) {
            if (proposed) adopt(*proposed);
        });
}

void Tutor::adopt(const ProposedLabels& proposed) {
    Document& document = cases_.session()->document();
    if (document.inGesture()) return;
    const bool wasSaved = !document.hasUnsavedWork();
    visit_->adopting = true;
    tasks_.attempt([&] { document.adoptProposal(proposed.result, proposed.names); });
    visit_->proposalEdit = document.lastEdit();
    // It is no work of the user's, so leaving the case stores nothing.
    if (wasSaved) document.markSaved(document.lastEdit());
    visit_->adopting = false;
    change([name = visit_->name, isOurs = !own_](LearningRecord& record) {
        record.effortOn(name).proposed = !isOurs || !record.learned.contains(name);
    });
    listeners_.proposed(proposed);
}

void Tutor::setEnabled(bool enabled) {
    stores_ = true;
    change([enabled](LearningRecord& record) { record.enabled = enabled; });
    retry();
}

void Tutor::setByDoubt(bool byDoubt) {
    change([byDoubt](LearningRecord& record) { record.byDoubt = byDoubt; });
}

void Tutor::setOwnModel(std::optional<OwnModel> own) {
    own_ = std::move(own);
    retry();
}

void Tutor::retry() {
    rounds_.cancel();
    reports_.cancel();
    if (visit_) visit_->proposing.cancel();
    status_ = {};
    learn();
    propose();
    listeners_.changed();
}

void Tutor::useModel(const fs::path& file) {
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

void Tutor::saveModel(const fs::path& file) {
    tasks_.run(
        "Writing " + file.filename().string(),
        [from = files_.model(), file](const Progress&) {
            if (std::error_code absent; !fs::exists(from, absent))
                throw InputError("This list has no model yet", "Switch learning on, and finish a case");
            Model::read(from).write(file);
        },
        [] {});
}

void Tutor::change(const LearningRecord::Change& change) {
    unstored_.push_back(change);
    show(change);
    store();
}

void Tutor::show(const LearningRecord::Change& change) {
    change(record_);
    std::vector<double> doubts;
    for (std::size_t index = 0; list_ && record_.enabled && record_.byDoubt && index < list_->size();
         ++index) {
        const auto verdict = record_.verdicts.find(list_->layout().cases[index].name);
        doubts.push_back(verdict == record_.verdicts.end() ? -1 : verdict->second.doubt.value_or(1));
    }
    if (list_) list_->setPriorities(std::move(doubts));
    listeners_.changed();
}

// One write at a time, so that they land in their order.
void Tutor::store() {
    if (!stores_ || unstored_.empty() || storing_.live()) return;
    storing_ = background_.start(
        {},
        [files = files_, changes = std::exchange(unstored_, {})](const Progress&) {
            LearningRecord::update(files, changes);
        },
        [this] { store(); });
}

}  // namespace limn
