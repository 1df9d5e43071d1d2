#include "core/refine/evidence.h"

#include "core/kernels/crf.h"

namespace limn {

Patch Patch::of(const CellGrid& grid, std::span<const float> logits, std::span<const std::uint8_t> heard,
                const Box& within) {
    Patch patch{.grid = grid, .cells = std::vector<std::int16_t>(logits.size())};
    for (std::size_t cell = 0; cell < logits.size(); ++cell) {
        patch.cells[cell] =
            static_cast<std::int16_t>((toFixed(kLogitScale * logits[cell]) & ~1) | (heard[cell] != 0));
    }
    Box cells;
    forEachRow(Box::of(grid.size()), [&](const Index3& first) {
        const std::span row = heard.subspan(grid.size().offsetOf(first), grid.edge);
        std::int64_t begin = 0, end = grid.edge;
        while (begin < end && row[begin] == 0) ++begin;
        while (begin < end && row[end - 1] == 0) --end;
        cells = cells.united({first + Index3{begin, 0, 0}, first + Index3{end, 1, 1}});
    });
    patch.part = grid.voxelsOf(cells).intersected(within);
    return patch;
}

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
