#include "core/proposals/learning_rounds.h"

#include <format>
#include <thread>
#include <utility>

#include "core/io/text.h"
#include "core/proposals/list_course.h"
#include "core/session/checksum.h"

namespace limn {
namespace {

constexpr std::string_view kWarning = "warning: ", kError = "error: ";
/// Verdicts and the time left are stored about this often.
constexpr std::chrono::seconds kStoreEvery{10};

/// The finished cases have changed under a step that may be given up.
struct Overtaken : std::exception {};

struct FinishedCases {
    explicit FinishedCases(const std::filesystem::path& folder, const std::stop_token& stop) {
        const ListReader reader(folder, {stop});
        total = reader.layout().cases.size();
        for (const auto& [index, time] : reader.finishedTimes()) {
            const std::string& name = *names.insert(reader.layout().cases[index].name).first;
            const std::string entry = name + std::to_string(time.time_since_epoch().count());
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
        if (!cases_.names.empty() && (record.stamp != cases_.stamp || !hasModel())) {
            store(
                [names = cases_.names](LearningRecord& r) { r.learned.insert(names.begin(), names.end()); });
            learn(rounds_.settings.shortSeconds, [] {});
            store([stamp = cases_.stamp, left = rounds_.settings.longSeconds](LearningRecord& r) {
                std::tie(r.stamp, r.secondsLeft, r.surveyed) = std::tuple(stamp, left, false);
            });
        } else if (!record.surveyed && hasModel()) {
            survey();
        } else if (record.secondsLeft > 0 && !cases_.names.empty()) {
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

    void call(const std::string& command, std::vector<std::string> words,
              const std::function<void(std::string_view)>& onLine) const {
        words.insert(words.begin(), {command, rounds_.files.list.string()});
        runLimn(rounds_.settings, {.words = std::move(words), .background = rounds_.brake, .onLine = onLine},
                rounds_.onWarning, stop_);
    }

    void learn(double seconds, const std::function<void()>& atEachPercent) {
        const std::string model = rounds_.files.model().string();
        std::vector<std::string> words{
            "--out", model, "--seconds", std::format("{}", seconds), "--processor-time", "--progress"};
        if (hasModel()) words.insert(words.end(), {"--start", model});
        rounds_.onProgress(LearningPhase::Learning, 0);
        call("learn", std::move(words), [&](std::string_view line) {
            if (!line.ends_with('%')) return;
            fraction_ = parseNumber(line.substr(0, line.size() - 1)).value_or(0) / 100;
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
        std::vector<Verdict> fresh;
        const auto storeFresh = [&](bool all) {
            store([all, verdicts = std::exchange(fresh, {})](LearningRecord& r) {
                for (const Verdict& verdict : verdicts) r.verdicts[verdict.name] = verdict;
                r.surveyed = all;
            });
        };
        rounds_.onProgress(LearningPhase::Surveying, 0);
        double done = 0;
        call("survey", {"--model", rounds_.files.model().string()}, [&](std::string_view line) {
            if (const std::optional<Verdict> verdict = Verdict::parse(line)) fresh.push_back(*verdict);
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

void runLimn(const RoundSettings& settings, ProgramCall call,
             const std::function<void(const std::string&)>& onWarning, const std::stop_token& stop) {
    call.words.insert(call.words.begin(), settings.program.string());
    call.words.insert(call.words.end(),
                      {"--device", "cpu", "--ram-budget", std::to_string(settings.ramBytes / kMiB) + "M"});
    call.onLine = [&, onLine = call.onLine](std::string_view line) {
        line.starts_with(kWarning) ? onWarning(std::string(line.substr(kWarning.size()))) : onLine(line);
    };
    const ProgramEnd end = runProgram(call, stop);
    if (end.status == 0) return;
    if (!end.lines.empty() && end.lines.back().starts_with(kError))
        throw std::runtime_error(end.lines.back().substr(kError.size()));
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
