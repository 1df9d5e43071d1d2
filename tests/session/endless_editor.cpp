// Takes over the newest journal in the folder given, and edits until it is killed. Prints its process id, and
// then the number of each edit that the journal has reported as safe.

#include <unistd.h>

#include <iostream>

#include "core/session/journal.h"
#include "core/session/journal_file.h"
#include "tests/session/numbered_edits.h"
#include "tests/support/event_queue.h"

int main(int count, char** arguments) try {
    using namespace limn;
    using namespace limn::test;
    if (count != 2) return 2;
    std::cout << getpid() << '\n' << std::unitbuf;
    const std::vector<Recoverable> found = findRecoverable(arguments[1]);
    const std::filesystem::path recovered = found.empty() ? "" : found.front().journal;
    const Work work = found.empty() ? threeLabels(editedGrid().size()) : readJournal(recovered).work;

    EventQueue events;
    Document document(ballImage(editedGrid()), work, {}, true);
    const Journal journal(document, editedOrigin(), arguments[1], events.post(), {}, recovered);
    while (true) {
        makeNextEdit(document);
        if (editsMade(document.work()) % 3 != 0) continue;
        events.runUntil([&] { return journal.status().safe; });
        std::cout << editsMade(document.work()) << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
