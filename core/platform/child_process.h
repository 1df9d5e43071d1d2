#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

namespace limn {

/// Freezes a running program for a moment. Any thread may call it.
class ProcessPauser {
public:
    void setPaused(bool paused);
    /// For runProgram(). 0 for none.
    void attach(int group);

private:
    std::mutex mutex_;
    int group_ = 0;
    bool paused_ = false;
};

struct ProgramCall {
    /// The program, which is looked for on the PATH unless it has a slash, and its arguments. No shell sees
    /// them.
    std::vector<std::string> words;
    /// Where it runs.
    std::filesystem::path folder = "/";
    /// If given, it also gets only the processor time that nothing else wants.
    ProcessPauser* background = nullptr;
    /// Gets each line that it prints, on either stream.
    std::function<void(std::string_view)> onLine;
};

struct ProgramEnd {
    /// As a shell reports them.
    static constexpr int kNotStarted = 127, kSignalled = 128;

    int status = 0;
    /// The last few that it printed.
    std::vector<std::string> lines;
};

/// Waits for the program. A stop request ends it with all that it has started, and throws Cancelled. It is
/// also killed if Limn is. Throws std::system_error.
ProgramEnd runProgram(const ProgramCall& call, const std::stop_token& stop);

}  // namespace limn
