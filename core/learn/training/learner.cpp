#include "core/learn/training/learner.h"

#include <chrono>
#include <ctime>
#include <format>

#include "core/base/parallel.h"
#include "core/learn/training/box_sampler.h"
#include "core/learn/training/optimiser.h"
#include "core/learn/training/planning.h"
#include "core/learn/training/variation.h"
#include "core/platform/host_memory.h"

namespace limn {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::int64_t kBoxCells = 75000, kSmallBoxCells = 34000;
constexpr int kMostBoxes = 8;
/// For the weights and their many copies, and oneDNN's code.
constexpr std::int64_t kFixedBytes = 72 * kMiB;

// As shares of the run. Small boxes come first, since their steps are quick; full ones then teach the
// surroundings.
constexpr double kReading = 0.25, kWarmUp = 0.03, kSmallBoxes = 0.55;
constexpr double kFirstReview = 0.4, kLastReview = 0.85, kBetweenRounds = 0.12, kReviewing = 0.15,
                 kSettled = 0.8;
/// With more than a few cases, a 3D network gains less from its own labels than from steps on the right ones.
constexpr double kLateReview = 0.55;
constexpr std::size_t kFewCases = 3;
/// The model is the mean of the weights over about this share of the steps so far.
constexpr double kAveraged = 0.04;

float rateAt(double done) {
    constexpr double kHighestRate = 0.01;
    return static_cast<float>(kHighestRate * std::min(1.0, 0.05 + done / kWarmUp) * (1 - done));
}

void moveTowards(Tensors& mean, const Tensors& now, float share) {
    for (auto& [name, tensor] : mean) {
        const std::vector<float>& values = now.at(name).values;
        for (std::size_t i = 0; i < values.size(); ++i)
            tensor.values[i] += share * (values[i] - tensor.values[i]);
    }
}

/// One run, from its first step to its last.
class Run {
public:
    Run(BoxSampler& boxSampler, Model model, int boxes, std::int64_t reviewBytes)
        : boxSampler_(boxSampler),
          learned_{std::move(model), TrainableNetwork::bestPrecision(), 0, boxes},
          plan_(learned_.model.preparation),
          compute_(nullptr, {.device = DevicePreference::Cpu, .ramBudget = MemoryLimit::bytes(reviewBytes)}),
          random_(learned_.model.steps) {}

    void useBox(const Size3& box) {
        if (trainable_ && box == plan_.box) return;
        plan_.box = box;
        stepsWithBox_ = 0;
        Tensors tensors = trainable_ ? std::move(trainable_->tensors()) : learned_.model.tensors;
        trainable_.reset();  // there may be no room for two
        trainable_ = std::make_unique<TrainableNetwork>(plan_, std::move(tensors), learned_.boxesPerStep,
                                                        learned_.precision);
    }

    void step(double done) {
        const Clock::time_point began = Clock::now();
        std::vector<std::vector<Draw>> draws(learned_.boxesPerStep, std::vector<Draw>(drawsPerBox(plan_)));
        for (std::vector<Draw>& ofBox : draws)
            std::ranges::generate(ofBox, [&] { return boxSampler_.draw(random_); });
        std::vector<Target> targets(draws.size());
        parallelEach(std::ssize(draws), [&](std::int64_t box) {
            TrainingBox trainingBox = drawTrainingBox(draws[box], plan_);
            trainable_->show(static_cast<int>(box), trainingBox.boxInput);
            targets[box] = std::move(trainingBox.target);
        });
        // Two boxes give noisy statistics, so the end of the run fits the weights to those that prediction
        // uses.
        const bool settled = done > kSettled && learned_.steps > 0;
        takeLossGradient(trainable_->forward(TrainableNetwork::Statistics{settled}), targets,
                         plan_.outputs());
        optimiser_.step(trainable_->tensors(), trainable_->backward(), rateAt(done));
        moveTowards(learned_.model.tensors, trainable_->tensors(),
                    static_cast<float>(1 / (1 + kAveraged * static_cast<double>(learned_.steps++))));
        ++learned_.model.steps;
        learned_.stepSeconds +=
            (Seconds(Clock::now() - began).count() - learned_.stepSeconds) / ++stepsWithBox_;
    }

    /// Returns whether it spent any time.
    bool reviewIfDue(double done, const std::stop_token& stop) {
        if (done < nextRound_ || done > kLastReview) return false;
        try {
            if (boxSampler_.review(learned_.model, compute_, stop)) return true;
            roundBegan_ = nextRound_ = std::max(done, roundBegan_ + kBetweenRounds);
        } catch (const BudgetError&) {
            nextRound_ = 1;  // learning goes on from the labels that it has
        }
        return false;
    }

    Learned& learned() { return learned_; }

private:
    BoxSampler& boxSampler_;
    Learned learned_;
    /// With the box of the steps that are taken now.
    Preparation plan_;
    std::unique_ptr<TrainableNetwork> trainable_;
    Optimiser optimiser_;
    Compute compute_;
    std::mt19937 random_;
    double stepsWithBox_ = 0;
    double roundBegan_ =
               plan_.grid.flat || boxSampler_.finished().size() <= kFewCases ? kFirstReview : kLateReview,
           nextRound_ = roundBegan_;
};

/// Gives the plan the largest box of which two fit. Returns how many a step takes.
int fitBoxes(Preparation& plan, std::span<const Example> examples, std::int64_t room, std::int64_t budget) {
    for (std::int64_t cells = kBoxCells;; cells /= 2) {
        plan.box = planBox(plan, examples, cells);
        const std::int64_t each = TrainableNetwork::bytesPerBox(plan);
        if (2 * each <= room)
            return static_cast<int>(
                std::min<std::int64_t>(room / each, std::clamp(threadCount(), 2, kMostBoxes)));
        if (cells < kBoxCells / 4) throw BudgetError(budget - room + 2 * each, budget);
    }
}

}  // namespace

Warnings Learned::warnings() const {
    Warnings warnings;
    if (startedAfresh) {
        warnings.push_back(
            std::format("Learning has started afresh. These cases need a network for {} slices, and the "
                        "earlier model had none.",
                        model.preparation.grid.flat ? "thick" : "thin"));
    }
    if (finishedLeftOut > 0) {
        warnings.push_back(
            std::format("There was no time or memory for {} of the finished cases. Give more of either, or "
                        "go on from this model, which takes others.",
                        finishedLeftOut));
    }
    return warnings;
}

Learned learn(TrainingSet trainingSet, const LearningOptions& options, const Progress& progress) {
    const Clock::time_point began = Clock::now();
    const auto elapsed = [&, ticks = std::clock()] {
        const double onClock = Seconds(Clock::now() - began).count(),
                     used = static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC;
        return options.needsProcessorTime ? std::min(onClock, used) : onClock;
    };
    const std::int64_t budget = hostMemory().budget(options.ramBudget, 0), shared = budget - kFixedBytes;
    if (shared <= 0) throw BudgetError(2 * kFixedBytes, budget);
    BoxSampler boxSampler(
        std::move(trainingSet), shared * 2 / 5,
        [&] { return options.steps || elapsed() < kReading * options.seconds; }, progress.stop);
    try {
        Compute compute(nullptr,
                        {.device = DevicePreference::Cpu, .ramBudget = MemoryLimit::bytes(shared * 3 / 5)});
        boxSampler.measureEdges(compute, progress.stop);
    } catch (const BudgetError& error) {
        throw BudgetError(kFixedBytes + error.needBytes() * 5 / 3, budget);
    }
    Preparation plan = boxSampler.plan();
    const int boxes = fitBoxes(plan, boxSampler.finished(), shared * 2 / 5, budget);
    const bool goesOn = options.start && canGoOnFrom(*options.start, plan);
    Run run(boxSampler,
            {plan, goesOn ? carriedOver(*options.start, plan, 0) : freshTensors(plan, 0),
             static_cast<int>(boxSampler.finished().size()), goesOn ? options.start->steps : 0},
            boxes, shared / 5);
    Learned& learned = run.learned();
    learned.startedAfresh = options.start && !goesOn;

    const Size3 small = planBox(plan, boxSampler.finished(), std::min(plan.box.count(), kSmallBoxCells));
    const double first = elapsed();
    double reviewing = 0, lastCheckpoint = 0;
    for (double done = 0; done < 1;) {
        progress.report(done);
        run.useBox(done < kSmallBoxes ? small : plan.box);
        run.step(done);
        const double now = elapsed();
        done = options.steps ? static_cast<double>(learned.steps) / static_cast<double>(*options.steps)
                             : (now - first) / std::max(options.seconds - first, 1e-3);
        if ((options.steps || reviewing < kReviewing * (now - first)) && run.reviewIfDue(done, progress.stop))
            reviewing += elapsed() - now;
        if (options.checkpoint && done < 1 && now - lastCheckpoint >= options.secondsBetweenCheckpoints) {
            options.checkpoint(learned.model);
            lastCheckpoint = now;
        }
    }
    learned.unfinishedUsed = boxSampler.unfinishedUsed();
    learned.finishedLeftOut = boxSampler.leftOut();
    return std::move(learned);
}

}  // namespace limn
