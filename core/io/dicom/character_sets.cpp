#include "core/io/dicom/character_sets.h"

#include <algorithm>

#include "core/io/encoding.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace {

constexpr char kEscape = '\x1B';
constexpr const char* kKanji = "ISO-2022-JP-2";

/// From the standard's part 3, C.12.1.1.2.
struct CharacterSet {
    /// How the defined term ends, and what follows the escape that switches to it.
    std::string_view term, escape;
    const char* encoding;
};

constexpr CharacterSet kSets[] = {
    {"100", "-A", "windows-1252"}, {"101", "-B", "ISO-8859-2"}, {"109", "-C", "ISO-8859-3"},
    {"110", "-D", "ISO-8859-4"},   {"144", "-L", "ISO-8859-5"}, {"127", "-G", "ISO-8859-6"},
    {"126", "-F", "ISO-8859-7"},   {"138", "-H", "ISO-8859-8"}, {"148", "-M", "ISO-8859-9"},
    {"203", "-b", "ISO-8859-15"},  {"166", "-T", "TIS-620"},    {"13", ")I", "Shift_JIS"},
    {"149", "$)C", "EUC-KR"},      {"58", "$)A", "GB18030"},    {"87", "$B", kKanji},
    {"159", "$(D", kKanji},        {"gb18030", "", "GB18030"},  {"gbk", "", "GB18030"}};

/// Null for UTF-8, and where nothing known is declared.
const char* firstEncoding(std::string_view declared) {
    const std::string terms = lowered(declared);
    for (const std::string_view term : split(terms, "\\")) {
        const std::vector<std::string_view> words = split(term, " _-");
        const auto* set = std::ranges::find(kSets, words.empty() ? "" : words.back(), &CharacterSet::term);
        if (set != std::end(kSets) && set->encoding != kKanji) return set->encoding;
    }
    return nullptr;
}

}  // namespace

std::string decodedText(std::string_view text, std::string_view declared) {
    const char* upperHalf = firstEncoding(declared);
    // Programs that edit names often write UTF-8 into a file that says Latin-1.
    if (upperHalf == kSets[0].encoding) upperHalf = nullptr;
    std::string decoded;
    while (!text.empty()) {
        std::string_view piece = text.substr(0, text.find(kEscape, 1));
        text.remove_prefix(piece.size());
        if (piece.starts_with(kEscape)) {
            const auto* set = std::ranges::find_if(kSets, [&](const CharacterSet& one) {
                return !one.escape.empty() && piece.substr(1).starts_with(one.escape);
            });
            if (set != std::end(kSets) && set->encoding == kKanji) {
                decoded += toUtf8(piece, kKanji);
                continue;
            }
            // Any other escape leads back to ASCII.
            if (set != std::end(kSets)) upperHalf = set->encoding;
            piece.remove_prefix(std::min(piece.size(), set != std::end(kSets) ? 1 + set->escape.size() : 3));
        }
        decoded += upperHalf ? toUtf8(piece, upperHalf) : toUtf8(piece);
    }
    return decoded;
}

}  // namespace limn::dicom
