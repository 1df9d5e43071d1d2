#include "core/refine/search/anchor.h"

#include <algorithm>
#include <array>

namespace limn {
namespace {

/// The share of a change that holds far from any stroke in its direction.
constexpr float kFarShare = 0.6F;
/// A first answer's logits count for no more than this, and for that beyond its box.
constexpr float kSurest = 2, kUnseen = -1;

/// Raises each cell to the stroke's closeness, which is 1 within its box and a quarter at `range` from it.
void addCloseness(std::vector<float>& cells, const CellGrid& grid, const Box& stroke, const Spacing& spacing,
                  double range) {
    std::array<std::array<float, kLargestEdge>, 3> squares{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto low = static_cast<double>(stroke.low[axis] - grid.box.low[axis]),
                   high = static_cast<double>(stroke.high[axis] - grid.box.low[axis]);
        for (int cell = 0; cell < grid.edge; ++cell) {
            const double voxel = (cell + 0.5) * static_cast<double>(grid.box.size()[axis]) / grid.edge;
            const double distance = std::max({low - voxel, voxel - high, 0.0}) * spacing[axis] / range;
            squares[axis][cell] = static_cast<float>(distance * distance);
        }
    }
    forEachRow(Box::of(grid.size()), [&](const Index3& first) {
        float* row = &cells[grid.size().offsetOf(first)];
        const float across = 1 + squares[1][first.y] + squares[2][first.z];
        for (int x = 0; x < grid.edge; ++x) {
            const float root = 1 / (across + squares[0][x]);
            row[x] = std::max(row[x], root * root);
        }
    });
}

/// On the grid of a look, and with that look's shift in place of the anchors' own.
std::vector<float> meanOf(std::span<const Anchor> anchors, const Look& like) {
    float total = 0;
    for (const Anchor& anchor : anchors) total += anchor.weight;
    std::vector<float> mean(like.logits.size());
    for (const auto& [look, weight] : anchors) {
        const float shift = like.shift - look->shift;
        const std::vector<float> logits = like.grid.sample(look->grid, look->logits, kUnseen - shift);
        for (std::size_t cell = 0; cell < mean.size(); ++cell)
            mean[cell] += weight / total * clamped(logits[cell] + shift, -kSurest, kSurest);
    }
    return mean;
}

}  // namespace

Look anchored(const Look& corrected, std::span<const Anchor> anchors, const Framing& framing) {
    const CellGrid& grid = corrected.grid;
    const SearchInput& input = framing.input();
    std::vector<float> adding(grid.size().count()), removing(adding.size());
    for (const Scribble* stroke : framing.correctionsIn(grid.box)) {
        double length = input.lengthOf(stroke->box);
        // A click that adds is meant to reach back to the seed.
        if (stroke->value != kBackgroundStroke && input.isClick(*stroke))
            length = std::max(length, 0.5 * input.lengthOf(stroke->box.united(framing.seed().box)));
        addCloseness(stroke->value == kBackgroundStroke ? removing : adding, grid, stroke->box, input.spacing,
                     length);
    }
    std::vector<float> logits = meanOf(anchors, corrected);
    for (std::size_t cell = 0; cell < logits.size(); ++cell) {
        const float before = logits[cell], change = corrected.logits[cell] - before;
        const float closeness = change > 0 ? adding[cell] : removing[cell];
        logits[cell] = before + change * (kFarShare + (1 - kFarShare) * closeness) - corrected.shift;
    }
    return Look::of(grid, std::move(logits), framing.strokes());
}

}  // namespace limn
