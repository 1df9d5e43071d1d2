#include "core/proposals/learning_rounds.h"

#include <format>
#include <thread>
#include <utility>

#include "core/proposals/list_training_set.h"
#include "core/session/checksum.h"

namespace limn {
namespace {

/// Assessments and the time left are stored about this often.
constexpr std::chrono::seconds kStoreEvery{10};

/// The finished cases have changed under a step that may be given up.
struct Overtaken : std::exception {};

struct FinishedCases {
    explicit FinishedCases(const std::filesystem::path& folder, const std::stop_token& stop) {
        const ListReader reader(folder, {stop});
        total = reader.layout().cases.size();
        for (std::size_t index = 0; index < total; ++index) {
            if (!reader.isDone(index)) continue;
            const std::string& name = *names.insert(reader.layout().cases[index].name).first;
            const std::string entry =
                name + std::to_string(reader.recordOf(index).final->made.time.time_since_epoch().count());
            stamp = checksumOf(std::as_bytes(std::span(entry)), stamp);
        }
    }

    std::set<std::string> names;
    std::size_t total = 0;
    std::uint32_t stamp = 0;
};

class Steps {
public:
    Steps(const LearningRounds& rounds, std::stop_token stop)
        : rounds_(rounds), stop_(std::move(stop)), cases_(rounds.files.list, stop_) {}

    /// Returns false if there is none to take.
    bool takeNext() {
        const LearningRecord record = LearningRecord::read(rounds_.files);
        const bool learns = !cases_.names.empty() && !(record.modelIsKept && hasModel());
        if (learns && (record.stamp != cases_.stamp || !hasModel())) {
            store(
                [names = cases_.names](LearningRecord& r) { r.learned.insert(names.begin(), names.end()); });
            learn(rounds_.settings.shortSeconds, [] {});
            store([stamp = cases_.stamp, left = rounds_.settings.longSeconds](LearningRecord& r) {
                std::tie(r.stamp, r.secondsLeft, r.surveyed) = std::tuple(stamp, left, false);
            });
        } else if (!record.surveyed && hasModel()) {
            survey();
        } else if (learns && record.secondsLeft > 0) {
            learnOn(std::min(record.secondsLeft, rounds_.settings.longSeconds));
        } else {
            return false;
        }
        return true;
    }

private:
    bool hasModel() const {
        std::error_code absent;
        return std::filesystem::exists(rounds_.files.model(), absent);
    }
    bool storingIsDue() {
        const auto now = std::chrono::steady_clock::now();
        if (now < stored_ + kStoreEvery) return false;
        stored_ = now;
        return true;
    }
    void store(const LearningRecord::Change& change) const {
        LearningRecord::update(rounds_.files, {change});
        rounds_.onChange(change);
    }
    void giveWayToNews() const {
        if (rounds_.hasNews() && FinishedCases(rounds_.files.list, stop_).stamp != cases_.stamp)
            throw Overtaken();
    }

    /// Calls onMessage() for the messages of that type.
    template <typename Message, typename OnMessage>
    void call(const std::string& command, std::vector<std::string> words, const OnMessage& onMessage) const {
        words.insert(words.begin(), {command, rounds_.files.list.string()});
        const auto dispatch = [&](const LearnerMessage& message) {
            if (const auto* warning = std::get_if<WarningMessage>(&message)) rounds_.onWarning(warning->text);
            if (const auto* wanted = std::get_if<Message>(&message)) onMessage(*wanted);
        };
        runLearner(rounds_.settings, *rounds_.compute,
                   {.words = std::move(words), .background = rounds_.pauser}, dispatch, stop_);
    }

    void learn(double seconds, const std::function<void()>& atEachPercent) {
        const std::string model = rounds_.files.model().string();
        std::vector<std::string> words{"--out", model, "--seconds", std::format("{}", seconds),
                                       "--processor-time"};
        if (hasModel()) words.insert(words.end(), {"--start", model});
        rounds_.onProgress(LearningPhase::Learning, 0);
        call<ProgressMessage>("learn", std::move(words), [&](const ProgressMessage& progress) {
            fraction_ = progress.fraction;
            rounds_.onProgress(LearningPhase::Learning, fraction_);
            atEachPercent();
        });
        rounds_.onModel();
    }

    void learnOn(double seconds) {
        learn(seconds, [&] {
            giveWayToNews();
            // A checkpoint is from the middle of a round, and needs a round to settle.
            if (storingIsDue())
                store([left = std::max(seconds * (1 - fraction_), rounds_.settings.shortSeconds)](
                          LearningRecord& r) { r.secondsLeft = left; });
        });
        store([](LearningRecord& r) { std::tie(r.secondsLeft, r.surveyed) = std::tuple(0, false); });
    }

    void survey() {
        std::vector<Assessment> fresh;
        const auto storeFresh = [&](bool all) {
            store([all, assessments = std::exchange(fresh, {})](LearningRecord& r) {
                for (const Assessment& assessment : assessments) r.assessments[assessment.name] = assessment;
                r.surveyed = all;
            });
        };
        rounds_.onProgress(LearningPhase::Surveying, 0);
        double done = 0;
        call<Assessment>(
            "survey", {"--model", rounds_.files.model().string()}, [&](const Assessment& assessment) {
                fresh.push_back(assessment);
                rounds_.onProgress(LearningPhase::Surveying, ++done / static_cast<double>(cases_.total));
                if (!storingIsDue()) return;
                storeFresh(false);
                giveWayToNews();
            });
        storeFresh(true);
    }

    const LearningRounds& rounds_;
    std::stop_token stop_;
    FinishedCases cases_;
    double fraction_ = 0;
    std::chrono::steady_clock::time_point stored_ = std::chrono::steady_clock::now();
};

}  // namespace

void runLearner(const RoundSettings& settings, Compute& compute, ProgramCall call,
                const std::function<void(const LearnerMessage&)>& onMessage, const std::stop_token& stop) {
    const Compute::Loan memory = compute.lendHostMemory(0.5);
    call.words.insert(call.words.begin(), settings.program.string());
    call.words.insert(call.words.end(), {"--messages", "--device", "cpu", "--ram-budget",
                                         std::to_string(*memory / kKiB) + "K"});
    std::optional<std::string> failure;
    call.onLine = [&](std::string_view line) {
        const std::optional<LearnerMessage> message = messageOf(line);
        if (!message) return;
        if (const auto* failed = std::get_if<FailureMessage>(&*message)) failure = failed->text;
        onMessage(*message);
    };
    const ProgramEnd end = runProgram(call, stop);
    if (end.status == 0) return;
    if (failure) throw std::runtime_error(*failure);
    if (end.status == ProgramEnd::kNotStarted)
        throw Error(settings.program, "It could not be started", "Install it beside limn");
    throw Error(std::format("Its process was ended, with status {}, and no label is lost", end.status),
                "Try again to go on from there");
}

std::unique_ptr<FileLock> LearningRounds::lock(const LearningFiles& files,
                                               const std::function<void()>& waiting,
                                               const std::stop_token& stop) {
    files.makeFolders();
    for (;; throwIfStopped(stop)) {
        auto held = std::make_unique<FileLock>(files.own() / "learning.lock", FileLock::Wait::No);
        if (!held->heldByAnother()) return held;
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        waiting();
    }
}

void LearningRounds::run(const std::stop_token& stop) const {
    const auto alone = lock(files, [this] { onProgress(LearningPhase::Waiting, 0); }, stop);
    for (bool more = true; more;) {
        try {
            more = Steps(*this, stop).takeNext();
        } catch (const Overtaken&) {
            continue;
        }
    }
}

}  // namespace limn
