#include <doctest/doctest.h>

#include "core/cases/snapshots.h"
#include "tests/session/study_files.h"

namespace limn::test {
namespace {

/// The pixels that have exactly that colour.
Box placeOf(const Rgba& colour, const Bitmap& picture) {
    const Box all = Box::of({picture.width, picture.height, 1});
    Box found;
    forEachVoxel(all, [&](const Index3& at) {
        if (picture.pixels[all.offsetOf(at)] == colour) found = found.united(Box::ofVoxel(at));
    });
    return found;
}

TEST_CASE("a figure shows a label on its true side and at the size that its scale bar says") {
    // The grid's x runs to the patient's right, so the cube lies on the left, which is the picture's right.
    const Study study = caseStudy();
    FigureSubject subject = subjectOf(study, cubeOf(3), threeLabels(kCaseSize).labelSet);
    subject.smooth = subject.letters = false;
    ImageLook dark = ImageLook::of({.voxels = study.image}, 0);
    dark.window = {1000, 10};
    const std::vector<SlicePanel> panels = SliceFraming{subject.labels, {dark}, true}.bestSlices(
        std::array{ViewPlane(study.geometry(), Orientation::Axial)});
    const Tile tile = drawSlices(subject, panels, sheetFor(panels, 720))[0];
    CHECK(placeOf(opaque(defaultColour(3)), tile.picture) == Box{{620, 60, 0}, {680, 120, 1}});
    // The bar is of 10 mm, and wider than its text.
    CHECK(placeOf(kFigureText, tile.picture).size().x == 200);
    CHECK((tile.labels.size() == 1 && tile.labels[0].name == "Label 3"));
}

TEST_CASE("a montage takes only slices that have the label, from the head down") {
    const Study study = caseStudy();
    const SliceFraming framing{withBox(cubeOf(1), cube({20, 3, 10}, 1), 1)};
    std::vector<std::int64_t> slices;
    for (const SlicePanel& panel : framing.montage({study.geometry(), Orientation::Axial}, 9))
        slices.push_back(panel.slice);
    CHECK(slices == std::vector<std::int64_t>{10, 6, 5, 4});
    CHECK_THROWS_AS(Sheet(100, 1, 1, 10000), InputError);
    CHECK_THROWS_AS(Sheet(100, 10, 1, 200), InputError);
}

TEST_CASE("a legend leaves the patient's name out, and warns of letters that it cannot show") {
    const std::vector<std::string> patient{"doe", "l", "id0042"};
    CHECK(withoutWords("GTV_Doe_ID0042", patient) == "GTV");
    CHECK(withoutWords("Parotid_L doesn't", patient) == "Parotid_L doesn't");
    Warnings warnings;
    Sheet(1, 1, 1, 300)
        .assemble(std::array{Tile{.labels = {{1, "Leber ü β"}, {2, "肝"}}}}, Sheet::Legend::Yes, warnings);
    CHECK((warnings.size() == 1 && warnings[0].ends_with(": 肝.")));
}

}  // namespace
}  // namespace limn::test
