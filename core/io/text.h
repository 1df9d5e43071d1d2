#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/volume/index.h"

// The text of headers and messages. Nothing here depends on the locale.

namespace limn {

inline constexpr std::string_view kBlanks = " \t\r\n";

/// Without blanks or NULs at either end.
std::string_view trimmed(std::string_view text);
/// Lowers ASCII letters.
std::string lowered(std::string_view text);
/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = kBlanks);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
/// The first few pieces with commas between, and how many more there are.
std::string someOf(std::vector<std::string> pieces);

std::optional<double> parseNumber(std::string_view text);
/// Also takes "3.0". Nothing beyond ±2^53.
std::optional<std::int64_t> parseWhole(std::string_view text);
/// Empty unless every piece is a finite number.
std::vector<double> parseNumbers(std::string_view text, std::string_view separators = kBlanks);

bool isAscii(std::string_view text);
/// As UTF-8, with spaces in place of control characters and of those in `banned`.
std::string singleLine(std::string_view text, std::string_view banned = {});

/// Orders "slice2" before "slice10".
bool naturalLess(std::string_view a, std::string_view b);

/// The length of a unit such as "m", "µm" or "micron".
std::optional<double> millimetresPer(std::string_view unit);

/// The length of a unit such as "ms" or "min". None is a second, and an unknown one 0.
double secondsPer(std::string_view unit);

/// "512×512×99".
std::string sizeText(const Size3& size);
/// "1 voxel" or "2 voxels".
std::string counted(std::int64_t count, std::string_view noun);
/// To six significant digits.
std::string rounded(double value);

}  // namespace limn
