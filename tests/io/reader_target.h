#pragma once

#include "core/io/study.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {

/// Hands any bytes to the readers of one format, for the seeded test of damage and for libFuzzer.
class ReaderTarget {
public:
    explicit ReaderTarget(std::string format);

    /// Valid files to start from.
    std::vector<std::filesystem::path> writeSeeds(const std::filesystem::path& corpus) const;
    /// Whether they are read as a study or as labels. Throwing anything is a fault.
    bool accepts(std::string_view bytes) const;

private:
    ScratchFolder folder_;
    std::string format_;
    Study study_;
};

}  // namespace limn::test
