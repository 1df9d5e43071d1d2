#include "core/io/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <utility>

#include "core/io/encoding.h"

namespace limn {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// Removes the digits at the start of `text`, and gives them without leading zeros.
std::string_view takeNumber(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kPadding(" \t\r\n\0", 5);
    const std::size_t first = text.find_first_not_of(kPadding);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kPadding) + 1 - first);
}

std::string lowered(std::string_view text) {
    std::string low(text);
    for (char& c : low) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return low;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, begin);
        pieces.push_back(text.substr(begin, end - begin));
        begin = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < pieces.size(); ++i) text.append(i > 0 ? separator : "").append(pieces[i]);
    return text;
}

std::string someOf(std::vector<std::string> pieces) {
    constexpr std::size_t kShown = 6;
    if (pieces.size() > kShown + 1) {
        pieces[kShown] = std::format("and {} more", pieces.size() - kShown);
        pieces.resize(kShown + 1);
    }
    return joined(pieces, ", ");
}

std::optional<double> parseNumber(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> parseWhole(std::string_view text) {
    const std::optional<double> value = parseNumber(text);
    if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
    return static_cast<std::int64_t>(*value);
}

std::vector<double> parseNumbers(std::string_view text, std::string_view separators) {
    std::vector<double> numbers;
    for (const std::string_view piece : split(text, separators)) {
        const std::optional<double> value = parseNumber(piece);
        if (!value || !std::isfinite(*value)) return {};
        numbers.push_back(*value);
    }
    return numbers;
}

bool isAscii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

std::string singleLine(std::string_view text, std::string_view banned) {
    std::string line = toUtf8(text);
    for (char& c : line) {
        if (static_cast<unsigned char>(c) < ' ' || c == 0x7F || banned.find(c) != banned.npos) c = ' ';
    }
    return std::string(trimmed(line));
}

bool naturalLess(std::string_view a, std::string_view b) {
    const std::string lowA = lowered(a), lowB = lowered(b);
    std::string_view left = lowA, right = lowB;
    while (!left.empty() && !right.empty()) {
        if (isDigit(left[0]) && isDigit(right[0])) {
            const std::string_view m = takeNumber(left), n = takeNumber(right);
            if (m != n) return std::pair(m.size(), m) < std::pair(n.size(), n);
        } else if (left[0] != right[0]) {
            return left < right;
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return left.size() == right.size() ? a < b : left.empty();
}

std::optional<double> millimetresPer(std::string_view unit) {
    constexpr std::pair<std::string_view, double> kUnits[] = {
        {"m", 1e3},          {"meter", 1e3},     {"metre", 1e3},       {"cm", 10},           {"mm", 1},
        {"millimeter", 1},   {"millimetre", 1},  {"um", 1e-3},         {"µm", 1e-3},         {"μm", 1e-3},
        {"\\u00b5m", 1e-3},  {"micron", 1e-3},   {"micrometer", 1e-3}, {"micrometre", 1e-3}, {"nm", 1e-6},
        {"nanometer", 1e-6}, {"nanometre", 1e-6}};
    std::string name = lowered(toUtf8(trimmed(unit)));
    if (name.size() > 5 && name.ends_with('s')) name.pop_back();
    for (const auto& [known, length] : kUnits) {
        if (name == known) return length;
    }
    return std::nullopt;
}

double secondsPer(std::string_view unit) {
    constexpr std::pair<std::string_view, double> kUnits[] = {{"", 1},      {"s", 1},       {"sec", 1},
                                                              {"ms", 1e-3}, {"msec", 1e-3}, {"min", 60},
                                                              {"h", 3600},  {"hr", 3600},   {"hour", 3600}};
    const auto* found =
        std::ranges::find(kUnits, lowered(trimmed(unit)), [](const auto& known) { return known.first; });
    return found == std::end(kUnits) ? 0 : found->second;
}

std::string sizeText(const Size3& size) {
    return std::format("{}×{}×{}", size.x, size.y, size.z);
}

std::string counted(std::int64_t count, std::string_view noun) {
    return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rounded(double value) {
    return std::format("{:.6g}", value + 0.0);
}

}  // namespace limn
