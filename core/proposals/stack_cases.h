#pragma once

#include "core/learn/training_case.h"

// What learning and proposing do with a case whose images stay on the disk.

namespace limn {

bool anyStack(const std::vector<CaseImage>& images);
/// Whether any is a stack under the default RAM budget too. A smaller one may be treated as a whole case.
bool anyLargeStack(const std::vector<CaseImage>& images);
/// Throws InputError if so. `purpose` follows "too large", as in "to learn from".
void refuseLargeStack(const std::vector<CaseImage>& images, const std::string& purpose,
                      const std::string& remedy);

/// A finished box, with room round it for the objects that it cuts. Throws InputError if that much of a large
/// stack does not fit the RAM budget.
Box surroundingsOf(const Box& finished, const LabelVolume& objects, const std::vector<CaseImage>& images);

/// Whole images of a box. Throws InputError.
std::vector<CaseImage> cutImages(std::vector<CaseImage> images, const Box& box);
/// The labels in a box, on a grid of another size on which the box begins at `corner`.
LabelVolume movedPart(const LabelVolume& labels, const Box& box, const Size3& size,
                      const Index3& corner = {});

/// Leaves a training case of objects just the surroundings of its finished box. Throws InputError, also for
/// any other training case on a large stack.
void fitIntoMemory(TrainingCase& trainingCase);

}  // namespace limn
