#include "core/io/arrays/consolidated_metadata.h"

#include "core/io/arrays/array_paths.h"
#include "core/io/arrays/attributes.h"
#include "core/io/atomic_file.h"
#include "core/io/byte_stream.h"
#include "core/io/folder_entries.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// Zarr 2 lists each file by its path, and Zarr 3 by its folder's.
void updateCopy(const fs::path& copy, const fs::path& folder, const MetadataFiles& files, bool replaces) {
    const bool isVersion2 = copy.filename() == ".zmetadata";
    Attributes all = parseJson(readText(copy));
    if (!isVersion2 && memberOf(all, "consolidated_metadata").is_null()) return;
    auto& listed =
        (isVersion2 ? all : all.at("consolidated_metadata")).at("metadata").get_ref<Attributes::object_t&>();
    const fs::path inner = folder.lexically_relative(copy.parent_path());
    if (replaces)
        std::erase_if(listed, [start = inner.generic_string() + '/'](const auto& entry) {
            return entry.first.starts_with(start);
        });
    for (const auto& [name, text] : files) {
        const fs::path file = inner / name;
        listed[(isVersion2 ? file : file.parent_path()).generic_string()] = parseJson(text);
    }
    writeFileAtomically(copy, all.dump(2) + '\n');
}

void updateCopiesAbove(const fs::path& folder, const MetadataFiles& files, bool replaces) {
    const char* name = files.contains("zarr.json") ? "zarr.json" : ".zmetadata";
    for (fs::path group = folder.parent_path(); group.has_relative_path() && holdsZarrMetadata(group);
         group = group.parent_path()) {
        if (const fs::path copy = group / name; isThere(copy))
            readingMetadata(copy, [&] { updateCopy(copy, folder, files, replaces); });
    }
}

}  // namespace

void enterInConsolidated(const fs::path& folder, const MetadataFiles& files) {
    updateCopiesAbove(folder, files, false);
}

void replaceInConsolidated(const fs::path& folder, const MetadataFiles& files) {
    updateCopiesAbove(folder, files, true);
}

}  // namespace limn
