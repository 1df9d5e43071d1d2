#include "core/cases/undo_shelf.h"

#include <algorithm>

namespace limn {

void UndoShelf::put(const WorkOrigin& origin, Document::Past past) {
    if (origin.ticket.folder.empty() || (!past.history.undoName() && !past.history.redoName())) return;
    entries_.push_back({origin, std::move(past)});
    std::int64_t bytes = 0;
    for (const Entry& entry : entries_) bytes += entry.past.history.bytes();
    for (; entries_.size() > kMostCases || (entries_.size() > 1 && bytes > History::kDefaultBudget);
         entries_.pop_front())
        bytes -= entries_.front().past.history.bytes();
}

std::optional<Document::Past> UndoShelf::take(const WorkOrigin& origin) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.origin.ticket.folder == origin.ticket.folder &&
               entry.origin.ticket.name == origin.ticket.name &&
               entry.origin.ticket.reader == origin.ticket.reader;
    });
    if (found == entries_.end()) return std::nullopt;
    Entry entry = std::move(*found);
    entries_.erase(found);
    if (entry.origin.checksum != origin.checksum || !entry.origin.geometry.matches(origin.geometry))
        return std::nullopt;
    return std::move(entry.past);
}

}  // namespace limn
