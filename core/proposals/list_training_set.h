#pragma once

#include "core/learn/model.h"
#include "core/learn/training_case.h"
#include "core/session/list_reader.h"

namespace limn {

struct ObjectChoice {
    /// Whether to take all ids for objects, although the list has no kind of object.
    bool allIds = false;
    /// The box in which each case is finished.
    std::optional<Box> region;
};

/// If the list has a kind of object, the training set is of that alone. A single case counts as finished only
/// in the box round its objects. The done cases, the newest first, and the others' images. A case that cannot
/// be used is passed over by the reader. The reader and the warnings must outlive the training set. Throws
/// InputError if no case is done.
TrainingSet trainingSetOf(ListReader& reader, const std::optional<Model>& start, Warnings& warnings,
                          const ObjectChoice& objects = {});

}  // namespace limn
