#include "core/refine/crf/label_logits.h"

#include <span>

namespace limn {

Box LabelLogits::box() const {
    Box all;
    for (const Patch& patch : patches) all = all.united(patch.part);
    return all;
}

std::int64_t LabelLogits::bytes() const {
    std::int64_t total = sizeof(LabelLogits);
    for (const Patch& patch : patches)
        total += static_cast<std::int64_t>(std::span(patch.cells).size_bytes());
    return total;
}

}  // namespace limn
