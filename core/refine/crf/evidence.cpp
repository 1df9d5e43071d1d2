#include "core/refine/crf/evidence.h"

#include <span>

namespace limn {

Box Evidence::box() const {
    Box all;
    for (const Patch& patch : patches) all = all.united(patch.part);
    return all;
}

std::int64_t Evidence::bytes() const {
    std::int64_t total = sizeof(Evidence);
    for (const Patch& patch : patches)
        total += static_cast<std::int64_t>(std::span(patch.cells).size_bytes());
    return total;
}

}  // namespace limn
