#pragma once

#include <functional>

#include "core/cases/list_dataset.h"
#include "core/io/open_study.h"
#include "widgets/workbench/preferences.h"

class QWidget;

// Each call returns at once. `chosen` is not called if the user cancels. If it throws Error, the dialog stays
// open and shows the message.

namespace limn {

/// `chosen` is passed the series' number.
void chooseSeries(QWidget& window, const std::vector<SeriesSummary>& series,
                  const std::function<void(int)>& chosen);

/// Describes the study, with its warnings, and lets the user give another spacing.
void showStudyDetails(QWidget& window, const Study& study, const std::function<void(const Spacing&)>& chosen);

void chooseCompute(QWidget& window, const ComputeChoice& now,
                   const std::function<void(const ComputeChoice&)>& chosen);

/// `chosen` is passed the command, which is empty for none.
void chooseOwnModel(QWidget& window, const QString& now, const std::function<void(const QString&)>& chosen);

/// `now` is the name to start on. One that none of the readers has is offered as a new reader's.
void chooseReader(QWidget& window, const std::vector<Reader>& readers, const std::optional<std::string>& now,
                  const std::function<void(const Reader&)>& chosen);

/// The request has no cases and no labels. It has no folder if the user chose the open case alone.
void chooseDataset(QWidget& window, const std::filesystem::path& folder, bool offerOpenCase,
                   const std::function<void(const DatasetRequest&, OnlyDone)>& chosen);

}  // namespace limn
