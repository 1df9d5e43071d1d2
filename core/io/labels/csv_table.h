#pragma once

#include <filesystem>
#include <optional>

#include "core/volume/label_set.h"

// Label tables with a header row, as Slicer and spreadsheets save them.

namespace limn {

/// Nothing if no row names a column of ids and one of names. Throws InputError, which names the cell.
std::optional<LabelSet> parseCsvTable(std::string_view text, const std::filesystem::path& file);
std::string formatCsvTable(const LabelSet& labels);

/// Quoted, and with an apostrophe before what a spreadsheet would run as a formula.
std::string textCell(std::string_view text);
/// Excel reads UTF-8 only after a byte order mark, so a table that is not ASCII gets one.
std::string forSpreadsheets(const std::string& table);
/// Such as #N/A.
bool isSpreadsheetError(std::string_view cell);

}  // namespace limn
