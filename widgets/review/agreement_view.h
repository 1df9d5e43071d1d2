#pragma once

#include "core/cases/comparison.h"
#include "widgets/commands/actions.h"

namespace limn {

class FigureTable;

/// A row for each label of each case.
void displayAgreement(FigureTable& table, const std::vector<Comparison>& cases, const LengthUnit& unit);
/// Asks for a file, and writes them as CSV.
void exportAgreement(const Actions& actions, const std::filesystem::path& suggestion,
                     const std::vector<Comparison>& cases);
/// Asks for two folders, and shows how their labels agree. The tolerance is as in a ComparisonRule.
void compareTwoFolders(const Actions& actions, std::optional<double> tolerance);

/// The same for each pair of the open list's readers.
void compareAllReaders(const Actions& actions);

}  // namespace limn
