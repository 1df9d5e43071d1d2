#pragma once

#include "core/compute/compute.h"
#include "core/proposals/list_course.h"
#include "core/proposals/verdict.h"

namespace limn {

/// Cases that are left to do come first.
std::vector<std::size_t> surveyOrder(const ListReader& reader);

/// A case that cannot be used gets the reason as its verdict. Throws BudgetError.
Verdict verdictOn(ListReader& reader, std::size_t index, const Model& model, Compute& compute);

}  // namespace limn
