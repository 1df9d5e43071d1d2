#include "core/learn/clean_up.h"

#include <algorithm>
#include <numeric>

#include "core/learn/working_case.h"
#include "core/refine/inputs/runs.h"

namespace limn {
namespace {

/// Of the largest part.
constexpr double kCrumb = 0.05;

struct Part {
    Runs runs;
    double mass = 0;
};

/// The heaviest first.
std::vector<Part> partsIn(const Field& field) {
    Runs runs;
    forEachVoxel(field.box, [&](const Index3& at) {
        if (field[at] <= kFaint) return;
        const auto x = static_cast<std::int32_t>(at.x);
        if (runs.empty() || runs.back().end != x || runs.back().y != at.y || runs.back().z != at.z)
            runs.push_back({static_cast<std::int32_t>(at.z), static_cast<std::int32_t>(at.y), x, x});
        ++runs.back().end;
    });
    const std::vector<std::int32_t> firsts =
        connectRuns(runs, Touch::ByCorner, [](const Run&, const Run&) { return true; });
    std::map<std::int32_t, Part> byFirst;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        Part& part = byFirst[firsts[i]];
        part.runs.push_back(runs[i]);
        forEachVoxel(runs[i].box(), [&](const Index3& at) { part.mass += field[at] * field[at]; });
    }
    std::vector<Part> parts;
    parts.reserve(byFirst.size());
    for (auto& entry : byFirst) parts.push_back(std::move(entry.second));
    std::ranges::stable_sort(parts, std::greater(), &Part::mass);
    return parts;
}

}  // namespace

int partsOf(const Field& share) {
    const std::vector<Part> parts = partsIn(share);
    return static_cast<int>(
        std::ranges::count_if(parts, [&](const Part& part) { return part.mass > kCrumb * parts[0].mass; }));
}

Shares cleanedUp(Shares chances, const Preparation& plan, const Box& grid) {
    for (const LearnedLabel& label : plan.labels) {
        const auto found = chances.find(label.info.id);
        if (label.parts <= 0 || found == chances.end()) continue;
        Field& field = found->second;
        std::vector<Part> parts = partsIn(field);
        parts.resize(std::min<std::size_t>(parts.size(), label.parts));
        Box kept;
        for (const Part& part : parts) {
            for (const Run& run : part.runs) kept = kept.united(run.box());
        }
        Field cleaned = field.within(kept.grown({2, 2, 2}).intersected(grid));
        std::ranges::replace_if(cleaned.values, [](float chance) { return chance > kFaint; }, 0.0F);
        for (const Part& part : parts) {
            for (const Run& run : part.runs)
                forEachVoxel(run.box(), [&](const Index3& at) { cleaned[at] = field[at]; });
        }
        field = trimmed(cleaned, grid);
    }
    std::erase_if(chances, [](const auto& entry) { return entry.second.box.empty(); });
    return chances;
}

}  // namespace limn
