#pragma once

#include <functional>
#include <random>

#include "core/base/progress.h"
#include "core/compute/compute.h"
#include "core/learn/training/variation.h"
#include "core/learn/training_case.h"

namespace limn {

/// The cases of a training set on the working grid, and which of them the next box comes from.
class BoxSampler {
public:
    /// Reads finished cases while there is time and memory, but at least one with labels.
    /// Throws InputError if there is none, BudgetError and Cancelled.
    BoxSampler(TrainingSet trainingSet, std::int64_t mostBytes, const std::function<bool()>& hasTime,
               const std::stop_token& stop);

    /// All but the box.
    const Preparation& plan() const { return plan_; }
    std::span<const Example> finished() const { return finished_; }
    std::size_t unfinishedUsed() const { return pseudoLabelled_.size(); }
    /// Finished cases that were not read.
    std::size_t leftOut() const { return trainingSet_.finished.size() - nextFinished_; }

    /// Tries the stroke network on a few finished cases, and puts its Dice into the plan. Throws
    /// BudgetError.
    void measureEdges(Compute& compute, const std::stop_token& stop);

    /// Valid until the next review. Once unfinished cases have labels, most draws join one with a finished
    /// case.
    Draw draw(std::mt19937& random) const;

    /// Has the model label one more case. An unfinished case is then learned from with those labels. A
    /// finished case that lacks a label shows whether that is absent or only undrawn. Returns false, and does
    /// nothing, once a round of all cases is over.
    bool review(const Model& model, Compute& compute, const std::stop_token& stop);

private:
    struct PseudoLabelled {
        Example example;
        double doubt = 1;
    };

    void takeObjectsApart(TrainingCase& trainingCase, const std::stop_token& stop);
    void add(const TrainingCase& trainingCase, const std::stop_token& stop);
    void readUnfinished(const std::stop_token& stop);

    TrainingSet trainingSet_;
    std::int64_t room_;
    std::size_t nextFinished_ = 0, nextUnfinished_ = 0, turn_ = 0;
    Preparation plan_;
    LabelSet names_;
    std::vector<double> objectVolumes_;
    std::vector<Example> finished_;
    std::vector<PseudoLabelled> pseudoLabelled_;
};

}  // namespace limn
