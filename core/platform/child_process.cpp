#include "core/platform/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "core/base/progress.h"

namespace limn {
namespace {

constexpr int kPollMilliseconds = 50, kPollsToEnd = 10, kMostInherited = 4096;
constexpr std::size_t kLinesKept = 8, kLongestLine = 1 << 16;

/// Only calls that are safe between fork() and exec.
[[noreturn]] void become(const ProgramCall& call, char* const* arguments, int output, pid_t parent) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const sched_param none{};
    if (call.background != nullptr) sched_setscheduler(0, SCHED_IDLE, &none);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < kMostInherited; ++descriptor) close(descriptor);
    if (getppid() == parent && chdir(call.folder.c_str()) == 0) execvp(arguments[0], arguments);
    _exit(ProgramEnd::kNotStarted);
}

/// Leads a process group, which ends with this.
class Child {
public:
    explicit Child(const ProgramCall& call) : pauser_(call.background) {
        std::vector<char*> arguments(call.words.size() + 1);
        for (std::size_t i = 0; i < call.words.size(); ++i)
            arguments[i] = const_cast<char*>(call.words[i].c_str());
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
        const pid_t parent = getpid();
        if (id_ = fork(); id_ == 0) become(call, arguments.data(), ends[1], parent);
        const int cause = errno;
        close(ends[1]);
        output_ = ends[0];
        if (id_ < 0) {
            close(output_);
            throw std::system_error(cause, std::generic_category(),
                                    call.words.at(0) + " could not be started");
        }
        setpgid(id_, id_);
        if (pauser_ != nullptr) pauser_->attach(id_);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child() {
        if (pauser_ != nullptr) pauser_->attach(0);
        for (const int signal : {SIGTERM, SIGCONT}) kill(-id_, signal);
        for (int i = 0; i < kPollsToEnd && status() < 0; ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(kPollMilliseconds));
        kill(-id_, SIGKILL);
        waitpid(id_, nullptr, 0);
        close(output_);
    }

    /// Negative while it runs. It is not reaped, so that its number stays its own.
    int status() const {
        siginfo_t end{};
        if (waitid(P_PID, id_, &end, WEXITED | WNOHANG | WNOWAIT) != 0) return ProgramEnd::kNotStarted;
        return end.si_pid == 0 ? -1
                               : end.si_status + (end.si_code == CLD_EXITED ? 0 : ProgramEnd::kSignalled);
    }

    /// Waits a moment for some.
    std::string output() const {
        pollfd wanted{output_, POLLIN, 0};
        if (poll(&wanted, 1, kPollMilliseconds) <= 0) return {};
        std::string bytes(1 << 16, '\0');
        bytes.resize(std::max<ssize_t>(read(output_, bytes.data(), bytes.size()), 0));
        if (bytes.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        return bytes;
    }

private:
    ProcessPauser* pauser_;
    pid_t id_ = 0;
    int output_ = -1;
};

}  // namespace

void ProcessPauser::setPaused(bool paused) {
    const std::scoped_lock lock(mutex_);
    if (paused != paused_ && group_ > 0) kill(-group_, paused ? SIGSTOP : SIGCONT);
    paused_ = paused;
}

void ProcessPauser::attach(int group) {
    const std::scoped_lock lock(mutex_);
    group_ = group;
    paused_ = false;
}

ProgramEnd runProgram(const ProgramCall& call, const std::stop_token& stop) {
    const Child child(call);
    ProgramEnd end{-1};
    std::string line;
    const auto endLine = [&] {
        if (line.empty()) return;
        if (call.onLine) call.onLine(line);
        if (end.lines.size() == kLinesKept) end.lines.erase(end.lines.begin());
        end.lines.push_back(line);
        line.clear();
    };
    // One read after its end takes all that a pipe holds.
    while (end.status < 0) {
        throwIfStopped(stop);
        end.status = child.status();
        for (const char letter : child.output()) {
            if (letter == '\n' || letter == '\r') {
                endLine();
            } else if (line.size() < kLongestLine) {
                line += letter;
            }
        }
    }
    endLine();
    return end;
}

}  // namespace limn
