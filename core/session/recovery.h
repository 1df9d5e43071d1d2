#pragma once

#include "core/session/journal_file.h"
#include "core/session/loaded_study.h"

namespace limn {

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
inline void discard(const Recoverable& found) {
    removeJournal(found.journal);
}

}  // namespace limn
