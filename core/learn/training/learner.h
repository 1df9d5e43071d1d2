#pragma once

#include "core/base/byte_size.h"
#include "core/base/progress.h"
#include "core/learn/model.h"
#include "core/learn/training/precision.h"
#include "core/learn/training_case.h"

namespace limn {

struct LearningOptions {
    /// On the clock, reading included.
    double seconds = 120;
    /// The run also lasts until it has had that much processor time, so that a busy machine does not cut it
    /// short.
    bool needsProcessorTime = false;
    /// If given, the run takes this many steps whatever the clock says, and so repeats exactly.
    std::optional<std::int64_t> steps;
    MemoryLimit ramBudget = MemoryLimit::share(0.25);
    /// A model to go on from. Its images must be the training set's.
    std::optional<Model> start;
    /// Is given a usable model at least once in `secondsBetweenCheckpoints`.
    std::function<void(const Model&)> checkpoint;
    double secondsBetweenCheckpoints = 30;
};

struct Learned {
    Model model;
    Precision precision = Precision::Float32;
    /// Of this run.
    std::int64_t steps = 0;
    int boxesPerStep = 0;
    std::size_t unfinishedUsed = 0, finishedLeftOut = 0;
    /// The model to go on from had a network of another shape.
    bool startedAfresh = false;
    /// The mean for the full box, with the drawing of the boxes.
    double stepSeconds = 0;

    /// What the user should know of the run.
    Warnings warnings() const;
};

/// Runs on the CPU, with the threads that parallel loops may use. Throws InputError, BudgetError and
/// Cancelled.
Learned learn(TrainingSet trainingSet, const LearningOptions& options, const Progress& progress = {});

}  // namespace limn
