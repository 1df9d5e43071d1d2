#pragma once

#include <functional>

#include "core/learn/intensities.h"
#include "core/volume/case_image.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

namespace limn {

struct TrainingCase;

/// Reads a case when it is its turn. Gives nothing for one that is to be passed over.
using TrainingCaseReader = std::function<std::optional<TrainingCase>()>;

/// A case as it is read. All the cases of a training set have the same images, in the same order.
struct TrainingCase {
    std::vector<CaseImage> images;
    /// Unused for a case that is not finished.
    LabelLayers labels;
    LabelSet names;
    /// For objects: the box in which all are labelled, if that is not the whole case.
    std::optional<Box> finished;
    /// The voxels that nobody has labelled. The box sampler takes them out of the labels.
    LabelLayers ignored;
    /// The case's other finished time points. They come after all other cases.
    std::vector<TrainingCaseReader> more;
    /// If the images are cut from stacks: a sample of each whole stack.
    std::vector<Intensities> samples;
};

/// Cases that do not fit into the time or the memory are left out, from the end.
struct TrainingSet {
    std::vector<TrainingCaseReader> finished;
    /// Only their images are used.
    std::vector<TrainingCaseReader> unfinished;
    /// If given, the ids in each training case's first layer are objects of this kind.
    std::optional<std::string> objects;
};

}  // namespace limn
