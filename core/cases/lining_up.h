#pragma once

#include "core/io/import_labels.h"
#include "core/motion/carry.h"
#include "core/registration/registration.h"

// Brings what belongs to one scan onto another. Calls throw InputError and Cancelled, and any thread may make
// them.

namespace limn {

/// The transform that lines an image's file up with the study. Its present one is a hint.
Transform registerToStudy(const ImageSource& image, const Study& study, RegistrationKind kind,
                          const Progress& progress = {});

/// A study at a frame that the labels have something in: the first, or else the first that is drawn.
std::pair<Study, ImportedLabels> readLabelledStudy(const std::filesystem::path& study,
                                                   const std::filesystem::path& labels,
                                                   const Progress& progress = {});

/// The labels of `from` as a proposal for `to`, with the ids that `known` has for their names. Locked ones
/// are left out by whoever takes it. Throws BudgetError too.
Proposal carryToStudy(const Study& from, ImportedLabels labels, const Study& to, const LabelSet& known,
                      Compute& compute, const Progress& progress = {});

/// A sentence on the carried frames that have a label in great doubt, from the worst on. Empty if none has.
std::string doubtfulFrames(const std::map<int, Proposal>& frames);

}  // namespace limn
