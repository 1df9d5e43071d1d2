#pragma once

#include "core/io/dataset.h"

namespace limn {

/// Whether a data set leaves out the cases that are flagged or in progress.
enum class OnlyDone : bool { No, Yes };

/// Gives the request the cases of its folder's work list, and that folder's label set. The warnings name each
/// case that is left out, or that will be trained on although it is not done. Throws InputError and
/// Cancelled.
Warnings takeListedCases(DatasetRequest& request, OnlyDone onlyDone, const Progress& progress = {});

/// Writes a folder's work list as a data set. The request's labels are added to the folder's, or name them
/// anew. Throws as exportDataset() does.
DatasetSummary exportList(DatasetRequest request, OnlyDone onlyDone, const Progress& progress = {});

}  // namespace limn
