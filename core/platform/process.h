#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace limn {

struct Process {
    static Process current();

    /// Whether it is known to have ended, which only a process in the same place can tell.
    bool hasEnded() const;

    /// Stands for the machine, its present boot, and the container.
    std::uint32_t place = 0;
    std::uint32_t id = 0;
};

/// The login name of whoever runs the program. Empty if the system has none for them.
std::string userName();

/// Whether the standard error stream is a terminal.
bool hasTerminal();

/// Keeps the system from writing this process's memory to the disk if it crashes.
void forbidCoreDumps();

/// On Ctrl+C, SIGTERM or a closed terminal, calls this on a thread of its own, and then ends the program as
/// the signal would have. Call it once.
void beforeTermination(std::function<void()> cleanUp);

}  // namespace limn
