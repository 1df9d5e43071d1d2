// Work lists whose studies have time points.

#include <doctest/doctest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/cases/list_dataset.h"
#include "core/cases/measurement_table.h"
#include "core/cases/readers_labels.h"
#include "core/io/import_labels.h"
#include "core/session/work_list.h"
#include "tests/session/study_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

/// Three patients with four frames each, in which a ball moves.
struct Cines {
    Cines() {
        auto images = std::make_shared<ImagesInTime>();
        for (std::int64_t frame = 0; frame < 4; ++frame)
            images->push_back(ballImage(caseStudy().geometry(), {8 + 6 * frame, 10, 6}));
        TimeAxis time{4};
        time.setStep(0.25);
        std::filesystem::create_directories(folder);
        for (const char* name : {"p1.nii", "p2.nii", "p3.nii"})
            exportImageInTime(folder / name, Study::of(images, time, {}));
    }

    /// Frames 1 and 3 are drawn, with 64 and 27 voxels. Frame 2 is carried, and frame 4 empty.
    void finish(std::size_t index) const {
        WorkList list(FolderLayout::read(folder));
        const LoadedStudy loaded = list.load(index);
        Document document(loaded.study.image, loaded.work, {}, false, {}, loaded.study.inTime);
        LabelSet names;
        names.put({1, "Ventricle"});
        document.setLabelSet("Name", names);
        document.paint(Mask(cube({6, 8, 4}, 4)), {Ink::Kind::Paint, 1});
        document.adoptCarried(
            {{1, Proposal::of(withBox(LabelVolume(kCaseSize), {{6, 8, 4}, {10, 12, 7}}, 1))}});
        document.openFrame(2);
        document.paint(Mask(cube({19, 9, 5}, 3)), {Ink::Kind::Paint, 1});
        document.openFrame(3);
        list.save({loaded.study, loaded.origin, document.work(), document.settled().value().result},
                  Finished::Yes);
    }

    ScratchFolder scratch;
    std::filesystem::path folder = scratch / "cines";
};

TEST_CASE_FIXTURE(Cines, "a finished case keeps every frame, in its work and in its final labels") {
    finish(0);
    for (const bool fromWork : {true, false}) {
        if (!fromWork) std::filesystem::remove_all(folder / ".limn/cases");
        const LoadedStudy loaded = WorkList(FolderLayout::read(folder)).load(0);
        const LabelsInTime frames = labelsInTime(loaded.work, loaded.work.labels);
        CHECK(loaded.study.timePoint() == (fromWork ? 3 : 0));
        CHECK((frames[0].isDrawn() && frames[1].carried && voxelsOf(frames[2].voxels, 1) == 27 &&
               frames[3].voxels.allZero()));
    }
}

TEST_CASE_FIXTURE(Cines, "a consensus has every frame that the readers have drawn, as one undo step") {
    finish(0);
    const std::filesystem::path file = std::filesystem::directory_iterator(folder / "labels/final")->path();
    const LoadedStudy loaded = WorkList(FolderLayout::read(folder)).load(1);
    const CaseConsensus consensus =
        consensusOfReaders({{"r1", file}, {"r2", file}}, loaded.study, {}, Consensus::Majority);
    Document document(loaded.study.image, loaded.work, {}, false, {}, loaded.study.inTime);
    document.paint(Mask(cube({1, 1, 1}, 2)), {Ink::Kind::Paint, 1});
    document.adoptProposals("Consensus", consensus.frames, Document::Own::Replaced);
    const auto sizes = [&] {
        std::vector<std::int64_t> all;
        for (const FrameLabels& frame : labelsInTime(document.work(), document.shown()))
            all.push_back(frame.isDrawn() ? voxelsOf(frame.voxels, 1) : 0);
        return all;
    };
    CHECK(sizes() == std::vector<std::int64_t>{64, 0, 27, 0});
    document.undo();
    CHECK(sizes() == std::vector<std::int64_t>{8, 0, 0, 0});

    // A time point that is opened by itself is the case's only frame.
    const CaseConsensus third = consensusOfReaders(
        {{"r1", file}, {"r2", file}}, openStudy(folder / "p2.nii", {.frame = 3}), {}, Consensus::Majority);
    CHECK((third.frames.size() == 1 && voxelsOf(third.frames.at(0).labels, 1) == 27));
}

TEST_CASE_FIXTURE(Cines, "a data set takes the drawn frames as cases, and never splits a patient") {
    finish(0);
    finish(1);
    const std::filesystem::path out = scratch / "Dataset001_Cine";
    const DatasetSummary summary = exportList({.folder = folder, .out = out}, OnlyDone::Yes);
    CHECK((summary.trainingCases == 4 && summary.testCases == 4));
    const Study third = openStudy(out / "imagesTr/p2_frame03_0000.nii.gz");
    CHECK(third.image->valueAt({20, 10, 6}) >= 100);
    CHECK(voxelsOf(importLabels(out / "labelsTr/p2_frame03.nii.gz", third).voxels, 1) == 27);
    CHECK(std::filesystem::exists(out / "imagesTs/p3_frame04_0000.nii.gz"));
    const nlohmann::json folds = nlohmann::json::parse(std::ifstream(out / "splits_final.json"));
    CHECK(folds[0]["val"] == nlohmann::json{"p1_frame01", "p1_frame03"});
    CHECK(folds[0]["train"] == nlohmann::json{"p2_frame01", "p2_frame03"});
}

TEST_CASE_FIXTURE(Cines, "measuring gives a row for each frame, and the ejection fraction") {
    finish(0);
    ListReader list(folder);
    Warnings warnings;
    const std::vector<MeasurementTable> tables = measureList(list, EachPart::No, OnlyDone::Yes, warnings);
    REQUIRE(tables.size() == 4);
    const TimeCurve& curve = tables[0].moment->curves->at(1);
    CHECK(
        (curve.extremes() == std::pair(0, 2) && curve.ejectionFraction() == doctest::Approx(1 - 27.0 / 64)));
    // The ball has left the third frame's labels by the fourth.
    CHECK((std::isnan(curve.volumes[3]) && curve.means[0][2] >= 100 && curve.means[0][3] < 30));
    const std::string text = formatMeasurements(tables);
    CHECK(text.find(",2,0.25,carried,0.128,0.054,0.074,0.578125,done\n") != std::string::npos);
    CHECK(text.find("\"p1\",1,\"Ventricle\",,,,") != std::string::npos);
}

TEST_CASE_FIXTURE(Cines, "a list whose labels have no frames keeps taking them for channels") {
    writeLabels(folder / "labels/final/p1.nii.gz", cubeOf(1));
    for (const std::size_t index : {0, 1}) {
        const LoadedStudy loaded = WorkList(FolderLayout::read(folder)).load(index);
        CHECK((loaded.study.inTime == nullptr && loaded.work.images.size() == 3));
    }
    exportList({.folder = folder, .out = scratch / "Dataset002_Channels"}, OnlyDone::Yes);
    for (const char* file : {"imagesTr/p1_0003.nii.gz", "imagesTs/p2_0003.nii.gz"})
        CHECK(std::filesystem::exists(scratch / "Dataset002_Channels" / file));
}

}  // namespace
}  // namespace limn::test
