#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace limn {

/// Someone who labels a work list's cases by themselves, apart from the list's own labels and from other
/// readers'. With no name, it stands for the list's own. docs/storage.md describes the files.
struct Reader {
    /// From the list's folder: where the finished labels lie, and the saved work with its records.
    std::filesystem::path finalFolder() const;
    std::filesystem::path workFolder() const;

    std::string name;
    /// They are shown no labels but their own, and no proposal.
    bool blind = false;

    bool operator==(const Reader&) const = default;
};

/// In the order of their names. One who only has a folder of labels is blind. Throws InputError.
std::vector<Reader> readersOf(const std::filesystem::path& list);
/// In any letter case. An empty name gives the list's own labels. Throws InputError.
std::optional<Reader> findReader(const std::filesystem::path& list, const std::string& name);
/// The same, but it throws InputError if there is no such reader.
Reader readerCalled(const std::filesystem::path& list, const std::string& name);

/// Throws InputError unless a folder can have that name.
void checkReaderName(const std::string& name);
/// Adds the reader, or changes whether the one of that name is blind. Throws InputError and OutputError.
void storeReader(const std::filesystem::path& list, const Reader& reader);

}  // namespace limn
