#pragma once

#include "core/session/work_json.h"

// The format of journals and of saved cases, which docs/storage.md describes.

namespace limn {

struct StoredWork {
    WorkHeader header;
    /// Its images have no voxels yet.
    Work work;
    /// The result of the work's strokes.
    std::optional<LiveResult> result;
    /// Whether the file ends in a record that is cut off or damaged. `work` is as the one before left it.
    bool torn = false;
};

/// Gives the bytes of one file, a record at a time.
class WorkEncoder {
public:
    /// What comes before the first record.
    static std::string start(const WorkHeader& header);
    /// What to append, for the file to hold this work. It costs what has changed since the last record.
    std::string record(const Work& work, const std::optional<LiveResult>& result = {});

private:
    /// What the file holds of a frame.
    struct Written {
        Work work;
        /// The last that it has given, which need not be that of the work.
        std::optional<LiveResult> result;
        /// If it was written as a closed frame.
        std::shared_ptr<const Snapshot> closed;
    };

    void addFrame(std::string& payload, int frame, const Work& work, const std::optional<LiveResult>& result);

    std::map<int, Written> frames_;
    std::map<std::string, std::shared_ptr<const Warp>> warps_;
};

/// The bytes of a whole file.
inline std::string encodeWork(const WorkHeader& header, const Work& work,
                              const std::optional<LiveResult>& result = {}) {
    return WorkEncoder::start(header) + WorkEncoder().record(work, result);
}

enum class WithVoxels : bool { No, Yes };

/// Both throw InputError.
WorkHeader readWorkHeader(const std::filesystem::path& file);
StoredWork readWork(const std::filesystem::path& file, WithVoxels voxels = WithVoxels::Yes);

}  // namespace limn
