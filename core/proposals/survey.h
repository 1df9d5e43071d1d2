#pragma once

#include "core/compute/compute.h"
#include "core/learn/messages.h"
#include "core/proposals/list_training_set.h"

namespace limn {

/// Cases that are left to do come first.
std::vector<std::size_t> surveyOrder(const ListReader& reader);

/// A case that cannot be used gets the reason as its assessment. Throws BudgetError, unless the case is a
/// stack.
Assessment assessmentOf(ListReader& reader, std::size_t index, const Model& model, Compute& compute);

}  // namespace limn
