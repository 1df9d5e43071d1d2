#include "core/edit/ink.h"

#include <algorithm>
#include <map>

namespace limn {
namespace {

Label valueOf(const Ink& ink) {
    if (ink.kind == Ink::Kind::Background) return kBackgroundStroke;
    return ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint ? ink.label : kNoLabel;
}

std::map<std::int64_t, std::vector<Box>> runsByBrick(const LabelVolume& volume, const Mask& mask) {
    std::map<std::int64_t, std::vector<Box>> runs;
    for (const Box& run : mask.runs()) {
        for (const std::int64_t number : volume.bricksTouching(run)) {
            runs[number].push_back(run.intersected(volume.brickBox(number)));
        }
    }
    return runs;
}

}  // namespace

std::string Ink::editName() const {
    switch (kind) {
        case Kind::Scribble:
            return "Scribble";
        case Kind::Background:
            return "Background stroke";
        case Kind::EraseStrokes:
            return "Erase strokes";
        case Kind::Paint:
            return "Paint";
        case Kind::Erase:
            break;
    }
    return "Erase";
}

LabelVolume inked(LabelVolume volume, const Mask& mask, const Ink& ink, const Image& image,
                  const LabelVolume& beneath) {
    const Label value = valueOf(ink);
    const bool coversAll = ink.kind != Ink::Kind::Erase || ink.label == kNoLabel;
    const auto isAllowed = [&](const Index3& voxel) {
        if (ink.kind == Ink::Kind::Paint && ink.over && beneath.at(voxel) != ink.over) return false;
        if (!ink.range) return true;
        const double intensity = image.valueAt(voxel);
        return intensity >= ink.range->low && intensity <= ink.range->high;
    };
    for (const auto& [number, runs] : runsByBrick(volume, mask)) {
        Box box;
        for (const Box& run : runs) box = box.united(run);
        std::vector<Label> voxels = volume.read(box);
        for (const Box& run : runs) {
            forEachVoxel(run, [&](const Index3& voxel) {
                Label& held = voxels[box.offsetOf(voxel)];
                if (held != value && (coversAll || held == ink.label) && isAllowed(voxel)) held = value;
            });
        }
        volume.write(box, voxels);
    }
    return volume;
}

}  // namespace limn
