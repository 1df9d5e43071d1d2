#include "core/platform/process.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <pwd.h>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace limn {
namespace {

sem_t signalled;
std::atomic<int> received = 0;

extern "C" void noteSignal(int number) {
    received = number;
    sem_post(&signalled);
}

std::uint32_t ownPlace() {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code ignored;
    return std::hash<std::string>()(boot +
                                    std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string());
}

}  // namespace

Process Process::current() {
    static const std::uint32_t here = ownPlace();
    return {here, static_cast<std::uint32_t>(getpid())};
}

bool Process::hasEnded() const {
    const auto process = static_cast<pid_t>(id);
    return place == current().place && process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

std::string userName() {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> texts{};
    getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &found);
    return found != nullptr ? found->pw_name : "";
}

bool hasTerminal() {
    return isatty(STDERR_FILENO) == 1;
}

void forbidCoreDumps() {
    prctl(PR_SET_DUMPABLE, 0);
}

void beforeTermination(std::function<void()> cleanUp) {
    sem_init(&signalled, 0, 0);
    std::thread([cleanUp = std::move(cleanUp)] {
        while (sem_wait(&signalled) != 0) {
        }
        cleanUp();
        std::signal(received, SIG_DFL);
        std::raise(received);
    }).detach();
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // As under nohup.
        if (std::signal(number, noteSignal) == SIG_IGN) std::signal(number, SIG_IGN);
    }
}

}  // namespace limn
