#include "core/io/volumes/text_header.h"

#include "core/io/text.h"

namespace limn {
namespace {

constexpr std::int64_t kMostAxes = 16;

std::string plainKey(std::string_view key) {
    std::string plain = lowered(trimmed(key));
    std::erase(plain, ' ');
    return plain;
}

}  // namespace

void TextHeader::set(std::string_view key, std::string_view value) {
    values_[plainKey(key)] = trimmed(value);
}

bool TextHeader::has(std::string_view key) const {
    return values_.contains(plainKey(key));
}

std::string_view TextHeader::anyOf(std::initializer_list<std::string_view> keys) const {
    const auto* found = std::ranges::find_if(keys, [&](std::string_view key) { return has(key); });
    return found == keys.end() ? *keys.begin() : *found;
}

std::string_view TextHeader::text(std::string_view key) const {
    const auto found = values_.find(plainKey(key));
    return found == values_.end() ? std::string_view() : found->second;
}

std::vector<double> TextHeader::numbers(std::string_view key, std::size_t count) const {
    std::vector<double> numbers;
    for (const std::string_view piece : split(text(key), " \t(),")) {
        const std::optional<double> number = parseNumber(piece);
        if (!number) reject(key);
        numbers.push_back(*number);
    }
    if (has(key) && numbers.size() != count) reject(key);
    return numbers;
}

std::int64_t TextHeader::whole(std::string_view key, std::int64_t fallback) const {
    const std::optional<std::int64_t> value = parseWhole(text(key));
    if (has(key) && !value) reject(key);
    return value.value_or(fallback);
}

std::vector<std::int64_t> TextHeader::sizes(std::string_view rankKey, std::string_view sizesKey) const {
    const std::int64_t rank = whole(rankKey, 0);
    if (rank < 2 || rank > kMostAxes) reject(rankKey);
    std::vector<std::int64_t> sizes;
    for (const std::string_view piece : split(text(sizesKey))) sizes.push_back(parseWhole(piece).value_or(0));
    if (std::ssize(sizes) != rank || std::ranges::min(sizes) < 1) reject(sizesKey);
    return sizes;
}

void TextHeader::reject(std::string_view key) const {
    const std::string cause = has(key) ? "Limn cannot use \"" + singleLine(text(key).substr(0, 80)) + "\" as "
                                       : std::string("The header does not give ");
    throw InputError(file_, cause + "the field \"" + std::string(key) + '"',
                     "Correct the header, or save the file in another form");
}

}  // namespace limn
