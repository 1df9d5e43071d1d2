#pragma once

#include <chrono>

#include "core/session/loaded_study.h"

namespace limn {

/// Unsaved work that an earlier run left behind.
struct Recoverable {
    std::filesystem::path journal;
    WorkOrigin origin;
    std::chrono::system_clock::time_point lastEdit;

    /// Whether the work was made on that study, even if it has moved since.
    bool belongsTo(const WorkOrigin& study) const;
};

/// The journals in a folder that no running instance holds, the newest first. Reads only their headers.
std::vector<Recoverable> findRecoverable(const std::filesystem::path& journalFolder);

/// The study is no longer where it was. Ask the user where it is, and pass that to recover().
class StudyMoved : public InputError {
public:
    using InputError::InputError;
};

/// Opens the study, at `movedTo` if that is given, with the work. The journal stays until a session has
/// taken the work over. Throws StudyMoved, InputError and Cancelled.
LoadedStudy recover(const Recoverable& found, const std::filesystem::path& movedTo = {},
                    const Progress& progress = {});

/// Removes the journal, unless a running instance has it. Throws OutputError.
void discard(const Recoverable& found);

}  // namespace limn
