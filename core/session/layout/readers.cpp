#include "core/session/layout/readers.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/io/atomic_file.h"
#include "core/io/byte_stream.h"
#include "core/io/folder_entries.h"
#include "core/io/json.h"
#include "core/io/text.h"

namespace limn {
namespace {

constexpr std::string_view kReadersLabels = "labels/readers", kReadersWork = ".limn/readers",
                           kReaderFile = "reader.json";
constexpr int kReaderVersion = 1;

bool isStoredAsBlind(const std::filesystem::path& file) try {
    if (!isThere(file)) return true;
    const nlohmann::json json = parseJson(readText(file));
    requireVersion(json, {kReaderVersion});
    return json.at("blind");
} catch (const std::exception& error) {
    throw InputError(file, std::string("The reader's settings cannot be read (") + error.what() + ")",
                     "Mend the file, or remove it, which makes the reader blind and loses no label");
}

}  // namespace

std::filesystem::path Reader::finalFolder() const {
    return name.empty() ? "labels/final" : std::filesystem::path(kReadersLabels) / name;
}

std::filesystem::path Reader::workFolder() const {
    return (name.empty() ? ".limn" : std::filesystem::path(kReadersWork) / name) / "cases";
}

std::vector<Reader> readersOf(const std::filesystem::path& list) {
    std::vector<Reader> readers;
    for (const std::string_view place : {kReadersWork, kReadersLabels}) {
        if (!isFolder(list / place)) continue;
        for (const std::filesystem::path& folder : entriesOf(list / place).folders) {
            const std::string name = folder.filename().string();
            if (std::ranges::count(readers, name, &Reader::name) == 0)
                readers.push_back({name, isStoredAsBlind(list / kReadersWork / name / kReaderFile)});
        }
    }
    std::ranges::sort(readers, naturalLess, &Reader::name);
    return readers;
}

std::optional<Reader> findReader(const std::filesystem::path& list, const std::string& name) {
    if (name.empty()) return Reader();
    std::optional<Reader> found;
    for (const Reader& reader : readersOf(list)) {
        if (reader.name == name) return reader;
        if (lowered(reader.name) == lowered(trimmed(name))) found = reader;
    }
    return found;
}

Reader readerCalled(const std::filesystem::path& list, const std::string& name) {
    if (const std::optional<Reader> found = findReader(list, name)) return *found;
    std::vector<std::string> names;
    for (const Reader& reader : readersOf(list)) names.push_back(singleLine(reader.name));
    throw InputError(
        list, "The list has no reader called " + singleLine(name),
        names.empty() ? "Add one in the window, under Cases > Readers" : "Choose one of " + someOf(names));
}

void checkReaderName(const std::string& name) {
    constexpr std::size_t kLongest = 100;
    if (name.empty() || name.size() > kLongest || name.starts_with('.') || trimmed(name) != name ||
        singleLine(name, "/\\") != name)
        throw InputError("A reader's name must not be empty or very long, start with a dot, or have a slash",
                         "Use a short name or initials");
}

void storeReader(const std::filesystem::path& list, const Reader& reader) {
    checkReaderName(reader.name);
    const std::filesystem::path folder =
        list / kReadersWork / findReader(list, reader.name).value_or(reader).name;
    if (std::error_code cause; !std::filesystem::create_directories(folder, cause) && cause)
        throw OutputError(folder, cause.message(), "Check the folder's permissions and free space");
    writeFileAtomically(folder / kReaderFile,
                        nlohmann::json{{"version", kReaderVersion}, {"blind", reader.blind}}.dump(2) + '\n');
}

}  // namespace limn
