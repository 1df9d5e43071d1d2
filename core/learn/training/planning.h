#pragma once

#include "core/learn/training/example.h"
#include "core/learn/training_case.h"

// How a Preparation follows from the finished cases. docs/learning.md gives the rules.

namespace limn {

/// The grid and the scaling of the images. At least one of the training cases must have a label.
Preparation planGrid(std::span<const TrainingCase> trainingCases);

/// The same for training cases of cores and rims.
Preparation planGridForObjects(std::span<const TrainingCase> trainingCases, const ObjectKind& kind);
/// Adds the labels that the examples have, and the images' profiles. Throws InputError if they are too many.
void planLabels(Preparation& plan, std::span<const Example> examples, const LabelSet& names);

/// Throws InputError if that is more labels than a model holds.
void requireLearnable(std::size_t labels);

/// A box that holds the labels with their surroundings, if that takes no more than so many cells.
Size3 planBox(const Preparation& plan, std::span<const Example> examples, std::int64_t mostCells);

/// Decides whether mirror images are cases too, and which labels they swap.
void planMirror(Preparation& plan, std::span<const Example> examples);

/// The upper of the two middle values, if there are two. There must be one.
double medianOf(std::vector<double> values);

}  // namespace limn
