#include <doctest/doctest.h>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/label_table.h"
#include "core/io/open_study.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;

/// A NRRD on the grid of Geometry::aligned({4, 1, 1}), with the frames first.
std::string rowNrrd(int frames, const std::string& fields, const std::string& values) {
    return "NRRD0004\ntype: float\ndimension: 4\nspace: LPS\nencoding: text\nsizes: " +
           std::to_string(frames) + " 4 1 1\nspace directions: none (1,0,0) (0,1,0) (0,0,1)\n" + fields +
           "\n" + values;
}

std::vector<Label> voxelsOf(const LabelVolume& labels) {
    return labels.read(labels.box());
}

TEST_CASE("labels in any of the 48 orientations land on the same anatomy") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({35, 6, 4}));
    for (unsigned seed = 0; const Geometry& grid : allOrientations(study.geometry())) {
        const fs::path file = folder / ("labels" + std::string(labelExportKinds()[seed % 5].extension));
        const LabelVolume labels = randomLabels(grid.size(), {1, 255, 4000}, ++seed);
        exportLabels(file, countingStudy(grid), labels, {});
        const ImportedLabels read = importLabels(file, study);
        bool inPlace = !read.resampled && read.warnings.empty();
        forEachVoxel(grid.box(), [&](const Index3& at) {
            inPlace =
                inPlace && read.voxels.at(*study.geometry().voxelAt(grid.centreOf(at))) == labels.at(at);
        });
        CHECK(inPlace);
    }
}

TEST_CASE("labels on other grids") {
    const ScratchFolder folder;
    const Study study = countingStudy(Geometry::aligned({8, 8, 8}));
    const auto placed = [&](const Geometry& grid, bool oriented = true) {
        Study own = countingStudy(grid);
        own.orientationKnown = oriented;
        exportLabels(folder / "a.nii", own,
                     LabelVolume(grid.size(), std::vector<Label>(grid.size().count(), 3)), {});
        return importLabels(folder / "a.nii", study);
    };
    const Box part{{1, 2, 3}, {4, 4, 4}};
    CHECK(placed(study.geometry().cropped(part)).voxels.census()[3] == LabelExtent{6, part});
    CHECK(placed(study.geometry().cropped(part)).warnings.empty());
    CHECK(mentions(placed(study.geometry().cropped({{6, 0, 0}, {9, 1, 1}})).warnings, "cut off"));
    CHECK(mentions(refusal([&] { placed(study.geometry().cropped({{8, 0, 0}, {9, 1, 1}})); }),
                   "wholly outside"));

    const ImportedLabels coarse = placed({{2, 2, 2}, {0.5, 0.5, 0.5}, {{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}});
    CHECK(coarse.voxels.census()[3] == LabelExtent{64, Box::of({4, 4, 4})});
    CHECK((coarse.resampled && mentions(coarse.warnings, "nearest neighbour")));

    CHECK(mentions(placed(Geometry::aligned({8, 8, 8}, {2, 2, 2}), false).warnings, "matched by index"));
    CHECK(mentions(refusal([&] { placed(Geometry::aligned({8, 8, 7}), false); }), "no position"));
}

TEST_CASE("what counts as a label map, and as scores") {
    const ScratchFolder folder;
    const fs::path file = folder / "a.nrrd";
    const Study study = countingStudy(Geometry::aligned({4, 1, 1}));
    const auto refusalOf = [&](const std::string& values) {
        writeFile(file, rowNrrd(1, "", values));
        return refusal([&] { importLabels(file, study); });
    };

    SUBCASE("nearly whole numbers round") {
        CHECK(refusalOf("-0.05 0.91 2.1 1000").empty());
        CHECK(voxelsOf(importLabels(file, study).voxels[0]) == std::vector<Label>{0, 1, 2, 1000});
        CHECK(std::holds_alternative<LabelLayers>(importPrior(file, study).content));
    }
    SUBCASE("other values are refused with their range") {
        CHECK(mentions(refusalOf("0 -1 2 3"), "not a label map: its values run from -1 to 3"));
        CHECK(mentions(refusalOf("0 1.5 2 3"), "fractions"));
        CHECK(mentions(refusalOf("0 nan 2 3"), "NaN"));
        CHECK(mentions(refusalOf("0 65535 2 3"), "to 65535"));
        CHECK(mentions(refusalOf("0 70000 2 3"), "to 70000"));
    }
    SUBCASE("fractions are one class's probabilities") {
        writeFile(file, rowNrrd(1, "", "0 0.25 0.75 1.00001"));
        const ClassScores scores = std::get<ClassScores>(importPrior(file, study).content);
        CHECK((scores.areProbabilities() && scores.candidate(1, 0).label == 0 &&
               scores.candidate(2, 0).label == 1));
    }
    SUBCASE("frames are classes, placed by position") {
        writeFile(file, rowNrrd(3, "", "5 0 0  0 5 0  0 0 5  -1 -2 7"));
        CHECK(mentions(refusal([&] { importLabels(file, study); }), "--prior"));
        const auto best = [&](const Study& onto) {
            const ClassScores scores = std::get<ClassScores>(importPrior(file, onto).content);
            std::vector<Label> labels(scores.size().count());
            for (std::int64_t i = 0; i < std::ssize(labels); ++i) labels[i] = scores.candidate(i, 0).label;
            return labels;
        };
        CHECK(best(study) == std::vector<Label>{0, 1, 2, 2});
        CHECK(best(countingStudy({{5, 1, 1}, {4, 0, 0}, {{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}})) ==
              std::vector<Label>{0, 2, 2, 1, 0});
    }
    SUBCASE("layers stay whole, and a value that two of them use is renumbered") {
        writeFile(
            file,
            rowNrrd(
                2,
                "Segment0_Name:=lesion\nSegment0_Layer:=0\nSegment0_LabelValue:=1\nSegment0_Color:=1 0 0.2\n"
                "Segment1_Name:=organ: left\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n",
                "0 1  1 1  0 1  0 0"));
        const ImportedLabels read = importLabels(file, study);
        CHECK(voxelsOf(read.voxels[0]) == std::vector<Label>{0, 1, 0, 0});
        CHECK(voxelsOf(read.voxels[1]) == std::vector<Label>{2, 2, 2, 0});
        CHECK(mentions(read.warnings, "1 of layer 1 → 2"));
        CHECK(read.names.describe(1) == LabelInfo{1, "lesion", {255, 0, 51}});
        CHECK(read.names.describe(2).name == "organ: left");
    }
}

TEST_CASE("scribbles reload as they were, also when 255 is a label") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({6, 5, 4}));
    for (const Label other : {2, 255, 65534}) {
        const LabelVolume scribbles = randomLabels(study.image->size(), {1, other, kBackgroundStroke}, other);
        for (const FileKind& kind : volumeExportKinds()) {
            const fs::path file = folder / ("strokes" + std::string(kind.extension));
            exportScribbles(file, study, scribbles, {});
            CHECK(importScribbles(file, study).voxels == scribbles);
        }
    }
    const LabelVolume foreign = randomLabels(study.image->size(), {2, 255}, 3);
    exportLabels(folder / "a.nii", study, foreign, {});
    CHECK(importScribbles(folder / "a.nii", study).voxels.census()[kBackgroundStroke] ==
          foreign.census()[255]);
    CHECK(importScribbles(folder / "a.nii", study, 2).voxels.census()[kBackgroundStroke] ==
          foreign.census()[2]);
}

TEST_CASE("awkward names break no header, and ids do not follow the list") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({6, 5, 4}));
    LabelSet names;
    names.put({700, "\"Lésion\"\n\nsizes: 1\\n", {1, 2, 3}, false});
    names.put({2, "left kidney", {255, 128, 0}});
    const LabelVolume labels = randomLabels(study.image->size(), {2, 700}, 5);

    exportLabels(folder / "a.seg.nrrd", study, labels, names);
    const ImportedLabels read = importLabels(folder / "a.seg.nrrd", study);
    CHECK(read.voxels == labels);
    CHECK(read.names.describe(700) == LabelInfo{700, "\"Lésion\"  sizes: 1\\n", {1, 2, 3}});

    exportLabels(folder / "a.label", study, labels, names);
    CHECK(readLabelTable(folder / "a.label").describe(700) ==
          LabelInfo{700, "'Lésion'  sizes: 1\\n", {1, 2, 3}, false});
    CHECK(mentions(readFile(folder / "a.label"), "#\n# ITK-SnAP Label Description File\n"));
    exportLabels(folder / "a.ctbl", study, labels, names);
    CHECK(mentions(readFile(folder / "a.ctbl"), "\n2 left_kidney 255 128 0 255\n"));
    CHECK(readLabelTable(folder / "a.ctbl").describe(2) == names.describe(2));
}

TEST_CASE("label tables as editors save them") {
    const LabelInfo expected{3, "cœur é", {9, 8, 7}};
    CHECK(parseLabelTable("\xEF\xBB\xBF# c\r\n\r\n 3\t9 8 7 1.00 1 1 \"cœur é\" \r\n", "t").describe(3) ==
          expected);
    CHECK(parseLabelTable("# c\r3 cœur_é 9 8 7 255", "t").describe(3) == expected);
    CHECK(parseLabelTable("3 \xE9 9 8 7 255", "t").describe(3).name == "é");
    const std::u16string wide = u"\uFEFF3 cœur_é 9 8 7 255\r\n";
    CHECK(parseLabelTable(rawBytes(std::vector(wide.begin(), wide.end())), "t").describe(3) == expected);

    for (const char* row : {"3 a 9 8 300 255", "70000 a 9 8 7 255", "3 9 8 7 1 1 1", "3,a,9,8,7,255",
                            "1 again 0 0 0 255", "3 9 8 7 0,5 1 1 \"a\""}) {
        CAPTURE(row);
        CHECK(mentions(refusal([&] { parseLabelTable(std::string("1 a 0 0 0 255\r\n") + row, "t"); }),
                       "t: Line 2"));
    }
    CHECK(mentions(refusal([&] { parseLabelTable("# nothing", "t"); }), "no labels"));
}

TEST_CASE("a label set keeps its order, and finds a free id") {
    LabelSet set;
    for (const Label id : {4, 1, 2, 4}) set.ensure(id);
    CHECK((set.size() == 3 && set.begin()->id == 4 && set.freeId() == 3));
    set.put({1, "locked", {}, true, true});
    CHECK(set.locked() == std::set<Label>{1});
    set.remove(1);
    CHECK(set.freeId() == 1);
    CHECK_THROWS_AS(set.ensure(kBackgroundStroke), std::invalid_argument);
    for (Label id = 1; id < 40; ++id) CHECK(defaultColour(id) != defaultColour(id + 1));
}

}  // namespace
}  // namespace limn::test
