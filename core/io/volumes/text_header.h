#pragma once

#include <initializer_list>

#include "core/io/volumes/raw_reader.h"

namespace limn {

/// The keys and values of a NRRD or MetaImage header. Keys match in any case, and with or without spaces.
/// Calls throw InputError, which names the key, for a value that is malformed.
class TextHeader {
public:
    explicit TextHeader(std::filesystem::path file) : file_(std::move(file)) {}

    void set(std::string_view key, std::string_view value);

    bool has(std::string_view key) const;
    /// The first of these synonyms that the header has, or else the first.
    std::string_view anyOf(std::initializer_list<std::string_view> keys) const;
    /// Empty if the key is missing.
    std::string_view text(std::string_view key) const;
    /// Empty if the key is missing; otherwise exactly `count` numbers, which may be NaN.
    std::vector<double> numbers(std::string_view key, std::size_t count) const;
    std::int64_t whole(std::string_view key, std::int64_t fallback) const;
    /// The required sizes of all axes, whose number `rankKey` gives.
    std::vector<std::int64_t> sizes(std::string_view rankKey, std::string_view sizesKey) const;

    /// Throws for a key that is missing or has a value that Limn cannot use.
    [[noreturn]] void reject(std::string_view key) const;

private:
    std::filesystem::path file_;
    HeaderFields values_;
};

}  // namespace limn
