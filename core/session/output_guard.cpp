#include "core/session/output_guard.h"

#include <algorithm>
#include <set>

#include "core/io/arrays/array_formats.h"
#include "core/io/arrays/array_paths.h"
#include "core/io/folder_entries.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/folder_layout.h"

namespace limn {
namespace {

std::filesystem::path resolved(const std::filesystem::path& file) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored);
}

/// Whatever lies there under a case's name counts as its finished labels.
bool holdsFinishedLabels(const std::filesystem::path& folder) {
    return folder.filename() == "labelsTr" || folder.filename() == "labelsTs" ||
           (folder.filename() == "final" && folder.parent_path().filename() == "labels") ||
           (folder.parent_path().filename() == "readers" &&
            folder.parent_path().parent_path().filename() == "labels");
}

/// Under any extension.
bool hasLabelsOfItsCase(const std::filesystem::path& file) try {
    const std::string name = studyName(file);
    const auto isNamesake = [&](const std::filesystem::path& other) {
        return other.filename() != name && other.filename().string().starts_with(name) &&
               studyName(other) == name;
    };
    return isThere(file) ||
           (name != file.filename() && std::ranges::any_of(entriesOf(file.parent_path()).files, isNamesake));
} catch (const InputError&) {
    return false;  // there is no such folder yet
}

/// One study beside its labels is no work list, unless it has been opened as one.
bool isSuppliedToList(const std::filesystem::path& file) {
    constexpr int kFurthestUp = 6, kUsualDepth = 3;
    std::filesystem::path folder = file.parent_path();
    for (int depth = 1; depth <= kFurthestUp && folder.has_relative_path();
         ++depth, folder = folder.parent_path()) {
        const bool isKnown = isThere(folder / ".limn") || isThere(folder / "dataset_description.json");
        if (depth > kUsualDepth && !isKnown) continue;
        try {
            const FolderLayout layout = FolderLayout::read(folder);
            const auto listed = std::ranges::find(layout.files, file, &ListedFile::path);
            const auto isLabels = [](const ListedFile& one) {
                return one.role == FileRole::Labels ||
                       (one.role == FileRole::PassedOver && !one.caseName.empty());
            };
            std::set<std::string> labelled;
            for (const ListedFile& one : layout.files) {
                if (isLabels(one)) labelled.insert(one.caseName);
            }
            if (listed != layout.files.end() && isLabels(*listed) && (isKnown || labelled.size() > 1))
                return true;
        } catch (const InputError&) {
            continue;
        }
    }
    return false;
}

/// The arrays of a file, or none if it cannot be read.
std::vector<ArrayEntry> arraysAtRisk(const std::filesystem::path& file) try {
    return isArrayPath(file) ? arraysAt(file) : std::vector<ArrayEntry>();
} catch (const InputError&) {
    return {};
}

}  // namespace

std::optional<std::string> OutputGuard::objectionTo(const std::filesystem::path& file, Output output) const {
    if (overwrite == Overwrite::Yes || file.empty()) return std::nullopt;
    for (const std::filesystem::path& place :
         {std::filesystem::absolute(file).lexically_normal(), resolved(file)}) {
        if (!holdsFinishedLabels(place.parent_path())) continue;
        if (hasLabelsOfItsCase(place)) return "This would replace a case's finished labels";
        if (output == Output::Proposal || output == Output::Scores)
            return "A proposal there would be taken for finished labels";
    }
    if (!isThere(file) || isFolder(file)) return std::nullopt;
    std::error_code absent;
    const auto isReplaced = [&](const std::filesystem::path& input) {
        return std::filesystem::equivalent(file, holderOf(input), absent) || isWithin(input, file);
    };
    if (std::ranges::any_of(inputs, isReplaced)) return "This would replace a file that is being read";
    const std::filesystem::path target = resolved(file);
    if (target.parent_path().filename() == "cases" &&
        target.parent_path().parent_path().filename() == ".limn")
        return "This would replace a case's saved work";
    for (const char* name : {"dataset.json", "datastore_v2.json", "dataset_description.json"}) {
        if (target.filename() == name) return "This would replace a data set's description";
    }
    const std::vector<ArrayEntry> arrays = arraysAtRisk(file);
    if (arrays.size() > 1) return "This would replace " + counted(std::ssize(arrays), "array");
    if (isArrayPath(file) && arrays.empty() && !std::filesystem::is_empty(file, absent))
        return "This would replace data that Limn cannot read";
    if (!arrays.empty() && holdsOtherData(file)) return "This would also remove the other data that it holds";
    // A Zarr folder says what it holds, and may be too large to tell by its voxels.
    const bool saysLabels = !arrays.empty() && arrays[0].isLabels;
    const FileContent content = isZarrFolder(file) && !arrays.empty()
                                    ? (saysLabels ? FileContent::Labels : FileContent::Image)
                                    : contentOf(file);
    if (content == FileContent::Other && !arrays.empty())
        return "This would replace data that Limn cannot read";
    if (content == FileContent::Image && output != Output::Image) return "This would replace a scan";
    if (content != FileContent::Labels) return std::nullopt;
    const MadeBy maker = makerOf(file);
    const bool isEarlierOutput =
        maker == MadeBy::Model || (maker == MadeBy::Person && output == Output::Labels);
    if (!isEarlierOutput && isSuppliedToList(target))
        return "This would replace labels that a work list came with";
    return std::nullopt;
}

void OutputGuard::check(const std::filesystem::path& file, Output output) const {
    if (const std::optional<std::string> objection = objectionTo(file, output))
        throw InputError(file, *objection, "Choose another name, or add --overwrite");
}

bool isSamePlace(const std::filesystem::path& a, const std::filesystem::path& b) {
    return isWithin(a, b) && isWithin(b, a);
}

bool isWithin(const std::filesystem::path& place, const std::filesystem::path& folder) {
    const std::filesystem::path way = resolved(place).lexically_relative(resolved(folder));
    return !place.empty() && !folder.empty() && !way.empty() && *way.begin() != "..";
}

}  // namespace limn
