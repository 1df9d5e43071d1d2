#pragma once

#include <random>

#include "core/session/work_origin.h"
#include "tests/support/small_document.h"

// An endless series of edits, so that a test can tell from recovered work how far a killed program had got.

namespace limn::test {

inline const Geometry& editedGrid() {
    static const Geometry grid = Geometry::aligned({70, 40, 9}, {0.5, 0.5, 3});
    return grid;
}

inline WorkOrigin editedOrigin() {
    return {"/studies/ball.nii.gz", "ball", 1, 1, editedGrid(), false, 1234};
}

inline int editsMade(const Work& work) {
    return work.labelSet.contains(9) ? std::stoi(work.labelSet.find(9)->name) : 0;
}

/// A stroke, a dab of paint and a change of the label set, as one step. Labels wander through the layers, and
/// an image comes and goes.
inline void makeNextEdit(Document& document) {
    const int number = editsMade(document.work()) + 1;
    std::mt19937 random(number);
    const auto anyCube = [&] {
        return Mask(cube(
            editedGrid().size().indexAt(static_cast<std::int64_t>(random()) % editedGrid().size().count()),
            6));
    };
    const auto anyLabel = [&] { return static_cast<Label>(1 + random() % 3); };
    document.beginGesture("Edit");
    const Ink stroke{number % 3 == 0 ? Ink::Kind::EraseStrokes : Ink::Kind::Scribble, anyLabel()};
    document.paint(anyCube(), stroke);
    const Box dab = anyCube().runs().front().intersected(editedGrid().box());
    const Label painted = anyLabel();
    const int layer = document.labelSet().describe(painted).layer;
    LabelLayers voxels = document.work().labels;
    voxels.set(layer, withBox(voxels[layer], dab, painted));
    document.replaceLabels("Edit", voxels);
    if (number % 4 == 0) document.moveToLayer(painted, document.labelSet().freeLayer());
    if (number % 7 == 2) document.addImages({furtherImage("PET", editedGrid(), {})});
    if (number % 7 == 3) document.setEvidence(painted, number % 2 == 0 ? "PET" : "");
    if (number % 7 == 6) document.removeImage("PET");
    LabelSet labels = document.labelSet();
    labels.put({9, std::to_string(number)});
    document.setLabelSet("Edit", labels);
    document.endGesture();
}

}  // namespace limn::test
