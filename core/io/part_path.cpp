#include "core/io/part_path.h"

#include <charconv>
#include <chrono>
#include <format>
#include <random>
#include <set>

#include "core/platform/process.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kStart = ".limn-", kEnd = ".part";
constexpr std::size_t kDigits = 8;

struct Parts {
    std::mutex mutex;
    std::set<fs::path> open, sweptFolders;
};

/// Never destroyed, since a signal may arrive while the program ends.
Parts& parts() {
    static auto* const all = new Parts;
    return *all;
}

bool isStale(const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(kStart) || !name.ends_with(kEnd)) return false;
    if (name.size() == kStart.size() + 3 * kDigits + kEnd.size()) {
        Process writer;
        const char* digits = &name[kStart.size()];
        std::from_chars(digits, digits + kDigits, writer.place, 16);
        std::from_chars(digits + kDigits, digits + 2 * kDigits, writer.id, 16);
        if (writer.place == Process::current().place) return writer.hasEnded();
    }
    // Another machine may be writing it, and a folder's time stands still while its inner folders fill.
    std::error_code error;
    const auto patience = std::chrono::hours(entry.is_directory(error) ? 24 : 1);
    return fs::file_time_type::clock::now() - patience > entry.last_write_time(error) && !error;
}

void sweep(const fs::path& folder) {
    std::error_code error, ignored;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (isStale(*entry)) fs::remove_all(entry->path(), ignored);
    }
}

}  // namespace

PartPath::PartPath(const fs::path& destination)
    : path_(destination.parent_path() / std::format("{}{:08x}{:08x}{:08x}{}", kStart,
                                                    Process::current().place, Process::current().id,
                                                    std::random_device()(), kEnd)) {
    const fs::path folder = destination.parent_path() / ".";
    std::unique_lock lock(parts().mutex);
    const bool isFirst = parts().sweptFolders.insert(folder).second;
    parts().open.insert(path_);
    lock.unlock();
    if (isFirst) sweep(folder);
}

PartPath::~PartPath() {
    const std::scoped_lock lock(parts().mutex);
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    parts().open.erase(path_);
}

std::unique_lock<std::mutex> PartPath::holdTermination() {
    return std::unique_lock(parts().mutex);
}

void PartPath::removeOnTermination() {
    beforeTermination([] {
        parts().mutex.lock();  // for good, so that no other part appears
        std::error_code ignored;
        for (const fs::path& part : parts().open) fs::remove_all(part, ignored);
    });
}

}  // namespace limn
