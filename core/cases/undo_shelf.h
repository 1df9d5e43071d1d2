#pragma once

#include "core/edit/document.h"
#include "core/session/work_origin.h"

namespace limn {

/// Keeps the undo steps of the last few cases that were left, within one history's budget in all.
class UndoShelf {
public:
    static constexpr std::size_t kMostCases = 8;

    /// Ignores a study that is no case of a work list.
    void put(const WorkOrigin& origin, Document::Past past);
    /// Nothing if the case's study has changed since.
    std::optional<Document::Past> take(const WorkOrigin& origin);

private:
    struct Entry {
        WorkOrigin origin;
        Document::Past past;
    };

    std::deque<Entry> entries_;
};

}  // namespace limn
