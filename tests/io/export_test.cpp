#include "core/io/export.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "core/cases/label_output.h"
#include "core/cases/list_dataset.h"
#include "core/io/byte_stream.h"
#include "core/io/case_images.h"
#include "core/io/dataset.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using doctest::Approx;

std::ptrdiff_t entriesIn(const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), {});
}

TEST_CASE("an export that stops leaves the older file whole, and nothing else") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({6, 5, 4}));
    const LabelVolume labels = randomLabels(study.image->size(), {1}, 1);
    std::stop_source stop;
    stop.request_stop();
    for (const char* name : {"a.nii.gz", "a.mha", "a.seg.nrrd", "a.stl"}) {
        writeFile(folder / name, "older");
        CHECK_THROWS_AS(exportLabels(folder / name, study, labels, {}, {stop.get_token()}), Cancelled);
        CHECK((readFile(folder / name) == "older" && entriesIn(folder.path()) == 1));
        fs::remove(folder / name);
    }
    writeFile(folder / "kept.nii", "older");
    fs::permissions(folder / "kept.nii", fs::perms::owner_read);
    CHECK_THROWS_AS(exportLabels(folder / "kept.nii", study, labels, {}), OutputError);
    fs::create_directory(folder / "taken.nii");
    CHECK_THROWS_AS(exportLabels(folder / "taken.nii", study, labels, {}), OutputError);
    CHECK(mentions(refusal([&] { exportLabels(folder / "a.png", study, labels, {}); }), ".nii.gz"));
}

TEST_CASE("statistics skip NaN, and a name like a formula stays text") {
    const ScratchFolder folder;
    const Study study = studyOf(Geometry::aligned({4, 1, 1}, {10, 10, 5}), std::vector<float>{1, 5, NAN, 9});
    LabelSet names;
    names.put({7, " =SUM(\"A1\",\n2)"});
    names.ensure(1);
    writeCaseLabels(folder / "a.csv", study, {firstImageOf(study)},
                    {{LabelVolume({4, 1, 1}, std::vector<Label>{7, 7, 7, 0})}}, names);
    CHECK(readFile(folder / "a.csv") ==
          "id,name,voxels,volume_mm3,volume_ml,mean,sd,min,max,object,diameter_mm,centre_l_mm,centre_p_mm,"
          "centre_s_mm\n"
          "1,\"Label 1\",0,0,0,,,,,,,,,\n7,\"'=SUM(\"\"A1\"\", 2)\",3,1500,1.5,3,2,1,5,,30,10,0,0\n");
}

TEST_CASE("an STL surface is closed, faces outwards and lies on its label") {
    const ScratchFolder folder;
    const Size3 size{12, 12, 12};
    LabelVolume labels(size);
    labels.write({{0, 1, 2}, {10, 11, 12}}, std::vector<Label>(1000, 1));
    labels.write(Box::ofVoxel({11, 0, 0}), std::vector<Label>{2});
    LabelSet names;
    names.put({2, "hidden", {}, false});
    for (const std::size_t orientation : {0, 1}) {
        const Geometry grid = allOrientations(obliqueGrid(size))[orientation];
        exportLabels(folder / "a.stl", countingStudy(grid), labels, names);
        const std::string stl = readFile(folder / "a.stl");
        REQUIRE(stl.size() == 84 + 50 * numberAt<std::uint32_t>(stl, 80));
        double volume = 0;
        WorldVector moment;
        for (std::size_t at = 84; at < stl.size(); at += 50) {
            const auto v = numberAt<std::array<float, 9>>(stl, at + 12);
            const WorldVector a{v[0], v[1], v[2]}, b{v[3], v[4], v[5]}, c{v[6], v[7], v[8]};
            volume += a.dot(b.cross(c)) / 6;
            moment = moment + (a + b + c) * (a.dot(b.cross(c)) / 24);
        }
        CHECK(volume / grid.voxelVolume() == Approx(1000).epsilon(0.08));
        CHECK((WorldPoint{} + moment * (1 / volume) - grid.toWorld({4.5, 5.5, 6.5})).length() < 0.02);
    }
}

TEST_CASE("a .seg.nrrd opens in older Slicers, and lies on a study in micrometres where units are ignored") {
    const ScratchFolder folder;
    writeFile(folder / "a.nrrd",
              "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 1 1\nspace: LPS\nspace units: \"microns\" "
              "\"microns\" \"microns\"\n"
              "space directions: (2,0,0) (0,2,0) (0,0,4)\nencoding: raw\n\n1234");
    const Study study = openStudy(folder / "a.nrrd");
    const LabelVolume labels({4, 1, 1}, std::vector<Label>{0, 1, 0, 2});
    exportLabels(folder / "b.seg.nrrd", study, labels, {});
    for (const char* line :
         {"Segment0_Extent:=1 3 0 0 0 0", "directions: (2,0,0) (0,2,0) (0,0,4)", "units: \"um\""})
        CHECK(mentions(readFile(folder / "b.seg.nrrd"), line));
    CHECK(importLabels(folder / "b.seg.nrrd", study).voxels == labels);
    CHECK(mentions(exportLabels(folder / "b.nii", study, labels, {}), "only a .nrrd"));
}

TEST_CASE("data sets") {
    const ScratchFolder folder;
    const fs::path final = folder / "in/labels/final";
    fs::create_directories(final);
    const Study study = countingStudy(obliqueGrid({6, 5, 4}));
    const LabelVolume labels = randomLabels(study.image->size(), {2, 9}, 1);
    exportImage(folder / "in/a.nrrd", study);
    exportLabels(final / "a.nii.gz", study, labels, {});
    writeCtSeries(folder / "in/b", {0, 1});
    DatasetRequest request{folder / "in", folder / "Dataset101_Test"};
    request.labels.put({9, "tumour"});
    request.labels.put({2, "liver"});
    const auto description = [&] { return nlohmann::json::parse(readFile(request.out / "dataset.json")); };

    SUBCASE("nnU-Net gets consecutive ids, and the mapping") {
        request.channel = "CT";
        const DatasetSummary summary = exportList(request, OnlyDone::Yes);
        CHECK((summary.trainingCases == 1 && summary.testCases == 1 &&
               mentions(summary.warnings, "2 → 1, 9 → 2")));
        CHECK(description() ==
              nlohmann::json::parse(R"({"name": "Test", "channel_names": {"0": "CT"}, "numTraining": 1,
            "labels": {"background": 0, "liver": 1, "tumour": 2}, "file_ending": ".nii.gz", "original_label_ids": {"1": 2, "2": 9}})"));
        const Study image = openStudy(request.out / "imagesTr/a_0000.nii.gz");
        CHECK(image.geometry().matches(study.geometry()));
        CHECK(importLabels(request.out / "labelsTr/a.nii.gz", image).voxels.census()[2] ==
              labels.census()[9]);
        CHECK(fs::exists(request.out / "imagesTs/b_0000.nii.gz"));
        CHECK(mentions(refusal([&] { exportList(request, OnlyDone::Yes); }), "no empty folder"));
    }
    SUBCASE("a CT that does not say so is told by its values, and nothing else is taken for one") {
        fs::remove_all(folder / "in/b");
        for (const auto& [air, tissue, name] :
             {std::tuple(-1000, 40, "CT"), {0, 40, "image"}, {0, 1040, "image"}}) {
            std::vector<std::int16_t> values(120, static_cast<std::int16_t>(tissue));
            std::fill_n(values.begin(), 60, air);
            exportImage(folder / "in/a.nrrd", studyOf(study.geometry(), values));
            fs::remove_all(request.out);
            exportList(request, OnlyDone::Yes);
            CHECK(description()["channel_names"]["0"] == name);
        }
    }
    SUBCASE("Decathlon lists its files, and holds channels in one") {
        fs::remove_all(folder / "in/b");
        writeFile(folder / "in/a.nrrd",
                  "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 6 5 4 2\nencoding: raw\n\n" +
                      std::string(120, 1) + std::string(120, 2));
        request.format = DatasetFormat::Decathlon;
        exportList(request, OnlyDone::Yes);
        CHECK(description()["labels"]["2"] == "tumour");
        CHECK(description()["tensorImageSize"] == "4D");
        CHECK(openStudy(request.out / description()["training"][0]["image"].get<std::string>(), {.frame = 2})
                  .image->valueAt({}) == 2);
        CHECK(fs::is_directory(request.out / "imagesTs"));
    }
    SUBCASE("each case that fails is named, and nothing is written") {
        exportImage(folder / "in/nan.nii", studyOf(Geometry::aligned({1, 1, 2}), std::vector<float>{1, NAN}));
        exportImage(folder / "in/id.nii", study);
        exportLabels(final / "id.nrrd", study, randomLabels(labels.size(), {5}, 1), {});
        exportImage(folder / "in/grid.nii", study.withSpacing({1, 1, 1}));
        exportLabels(final / "grid.nii", study, labels, {});
        const std::string message = refusal([&] { exportList(request, OnlyDone::Yes); });
        for (const char* line :
             {"3 of 5 cases", "\n  nan: NaN", "\n  id: It holds ids that are not declared: 5",
              "\n  grid: The labels' grid (6×5×4 voxels of", "the image's (6×5×4 voxels of 1×1×1 mm"}) {
            CHECK(mentions(message, line));
        }
        CHECK(entriesIn(folder.path()) == 1);
    }
    SUBCASE("the slightest shear that ITK refuses selects another reader") {
        exportImage(folder / "in/c.nii",
                    countingStudy({{2, 2, 2}, {}, {{{1, 0, 0}, {0, 1, 0}, {0, 0.0002, 1}}}}));
        exportList(request, OnlyDone::Yes);
        CHECK(description()["overwrite_image_reader_writer"] == "NibabelIO");
    }
    SUBCASE("cancelling midway leaves nothing") {
        std::stop_source stop;
        const auto stopLate = [&](double fraction) {
            if (fraction > 0.7) stop.request_stop();
        };
        CHECK_THROWS_AS(exportList(request, OnlyDone::Yes, {stop.get_token(), stopLate}), Cancelled);
        CHECK(entriesIn(folder.path()) == 1);
    }
}

}  // namespace
}  // namespace limn::test
