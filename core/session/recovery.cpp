#include "core/session/recovery.h"

#include "core/io/open_study.h"
#include "core/sample/sample_study.h"

namespace limn {
namespace {

Study reopen(const WorkOrigin& origin, const std::filesystem::path& path, const Progress& progress) {
    if (path.empty()) return Study::of(makeSampleStudy(progress).image, origin.name, "CT");
    if (std::error_code cause; !std::filesystem::exists(path, cause)) {
        throw StudyMoved(path, "The study is no longer there", "Show where it is now");
    }
    return openStudy(path, {origin.series, origin.frame}, progress);
}

}  // namespace

LoadedStudy recover(const Recoverable& found, const std::filesystem::path& movedTo,
                    const Progress& progress) {
    StoredWork stored = readJournal(found.journal);
    const WorkOrigin& origin = stored.header.origin;
    LoadedStudy loaded = LoadedStudy::of(reopen(origin, movedTo.empty() ? origin.study : movedTo, progress));
    loaded.matchTo(origin);
    if (loaded.origin.study == origin.study) loaded.origin.ticket = origin.ticket;
    loaded.work = std::move(stored.work);
    loaded.unsaved = true;
    loaded.recoveredFrom = found.journal;
    if (stored.torn)
        loaded.warnings.emplace_back(
            "The last edit was cut off while it was being stored. All earlier ones are back.");
    return loaded;
}

}  // namespace limn
