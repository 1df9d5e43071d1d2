#include "core/edit/parts.h"

#include <algorithm>
#include <cmath>

#include "core/volume/geometry.h"
#include "core/volume/objects.h"

namespace limn {

Index3 RunGroup::inside() const {
    const auto middleOf = [](const Run& run) { return Index3{(run.begin + run.end - 1) / 2, run.y, run.z}; };
    GridPoint centre;
    for (const Run& run : runs) {
        for (int axis = 0; axis < 3; ++axis)
            centre[axis] +=
                GridPoint::of(middleOf(run))[axis] * (run.end - run.begin) / static_cast<double>(voxels);
    }
    return middleOf(std::ranges::max(runs, {}, [&](const Run& run) {
        const GridPoint at = GridPoint::of(middleOf(run));
        return run.end - run.begin - std::hypot(at.x - centre.x, at.y - centre.y, at.z - centre.z);
    }));
}

Runs labelledRuns(const LabelVolume& labels) {
    return collectRuns(labels, LabelVolume(labels.size()), filledBricks(labels, labels.box()),
                       [](Label value, Label) { return value != kNoLabel; });
}

std::vector<RunGroup> connectedParts(const Runs& runs, Touch touch) {
    std::vector<std::int32_t> places = connectRuns(
        runs, touch, [](const Run& a, const Run& b) { return a.value == b.value && a.under == b.under; });
    std::vector<RunGroup> parts;
    for (std::int32_t i = 0; i < std::ssize(runs); ++i) {
        const bool isFirst = places[i] == i;
        places[i] = isFirst ? static_cast<std::int32_t>(parts.size()) : places[places[i]];
        RunGroup& part = isFirst ? parts.emplace_back() : parts[places[i]];
        part.runs.push_back(runs[i]);
        part.voxels += runs[i].end - runs[i].begin;
    }
    std::ranges::stable_sort(parts, std::greater(), &RunGroup::voxels);
    return parts;
}

LabelVolume numberedParts(const LabelVolume& labels, Label last, const LabelSet& names) {
    Runs numbered;
    for (const RunGroup& part : connectedParts(labelledRuns(labels), Touch::ByCorner)) {
        last = objectAfter(last, names);
        for (const Run& run : part.runs) numbered.emplace_back(run).value = last;
    }
    LabelVolume result(labels.size());
    paintRuns(result, numbered, [](const Run& run) { return run.value; });
    return result;
}

}  // namespace limn
