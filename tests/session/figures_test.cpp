// Data sets, tables and comparisons of whole folders.
#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>

#include "core/cases/folder_comparison.h"
#include "core/cases/list_dataset.h"
#include "core/cases/measurement_table.h"
#include "core/io/open_study.h"
#include "tests/session/study_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using doctest::Contains;

/// A cube for each id, side by side.
LabelVolume cubesOf(const std::vector<Label>& ids) {
    LabelVolume labels(kCaseSize);
    for (std::int64_t x = 0; const Label id : ids) labels = withBox(labels, cube({x += 5, 3, 4}, 3), id);
    return labels;
}

std::vector<double> diceIn(const Comparison& comparison) {
    std::vector<double> dice(comparison.labels.size());
    std::ranges::transform(comparison.labels, dice.begin(), &Agreement::dice);
    return dice;
}

struct Bench {
    DatasetSummary write(const std::string& channel = {}) const {
        return exportList({.folder = in, .out = out, .channel = channel, .replacesDataSet = true},
                          OnlyDone::Yes);
    }
    Comparison compare(const fs::path& labels, const fs::path& reference, const ComparisonRule& rule = {}) {
        return compareLabels(ComparedLabels::of(labels), ComparedLabels::of(reference), {}, rule, warnings)
            .at(0);
    }

    ScratchFolder scratch;
    fs::path in = scratch / "in", out = scratch / "Dataset001_A";
    Warnings warnings;
};

TEST_CASE_FIXTURE(Bench, "channels are matched by name") {
    for (const auto& [name, factor] : {std::pair{"T1w", 1}, {"T2w", 2}})
        writeStudy(in / "p" / (name + std::string(".nii")),
                   Study::of(std::make_shared<const Image>(caseStudy().image->scaledBy(factor)), ""));
    writeLabels(in / "p/seg.nii", cubeOf(1));
    const auto firstFactor = [&] {
        return openStudy(out / "imagesTr/p_0000.nii.gz").image->valueAt({18, 10, 6}) /
               caseStudy().image->valueAt({18, 10, 6});
    };
    write("t2, t1");
    CHECK(firstFactor() == 2);
    write("other,T1");
    CHECK(firstFactor() == 2);
    write("T2");
    CHECK(firstFactor() == 1);
    CHECK_THROWS_WITH_AS(write("T1,FLAIR"), Contains("no image for the channel FLAIR"), InputError);
    CHECK_THROWS_WITH_AS(write("CT"), Contains("--channel T1w,T2w"), InputError);
    fs::remove(in / "p/T2w.nii");
    write("MR");
    CHECK_THROWS_WITH_AS(write("CT"), Contains("Its image is T1w"), InputError);
    std::ofstream(out / "notes.txt") << "mine";
    CHECK_THROWS_WITH_AS(write(), Contains("no empty folder"), InputError);
}

TEST_CASE_FIXTURE(Bench, "nnU-Net's predictions get their ids and their overlaps back") {
    writeStudy(in / "a.nii");
    LabelLayers labels = cubesOf({3, 7});
    SUBCASE("plain") {}
    SUBCASE("regions") {
        labels.set(1, withBox(LabelVolume(kCaseSize), cube({5, 3, 4}, 2), 9));
    }
    fs::create_directories(in / "labels/final");
    exportLabels(in / "labels/final/a.seg.nrrd", caseStudy(), labels, {});
    write();
    fs::copy(out / "labelsTr", scratch / "predicted");
    fs::copy(out / "dataset.json", scratch / "predicted");
    CHECK(importLabels(scratch / "predicted/a.nii.gz", caseStudy()).voxels.census() == labels.census());
    for (const fs::path& reference : {in, out, out / "labelsTr"}) {
        const FolderComparison all = compareFolders(scratch / "predicted", reference, {}, warnings);
        CHECK((diceIn(all.cases.at(0)) == std::vector<double>(labels.census().size(), 1) &&
               all.passedOver.empty()));
    }
}

TEST_CASE_FIXTURE(Bench, "what nnU-Net is to ignore is neither measured nor compared") {
    writeStudy(in / "imagesTr/a_0000.nii");
    writeLabels(in / "labelsTr/a.nii", cubesOf({1, 2}));
    std::ofstream(in / "dataset.json") << R"({"labels": {"background": 0, "organ": 1, "ignore": 2}})";
    writeLabels(scratch / "mine.nii", cubesOf({1, 1}));
    CHECK(diceIn(compare(scratch / "mine.nii", in / "labelsTr/a.nii")) == std::vector{1.0});
    ListReader list(in);
    CHECK(formatMeasurements(measureList(list, EachPart::No, OnlyDone::Yes, warnings)).find("ignore") ==
          std::string::npos);
}

TEST_CASE_FIXTURE(Bench, "objects are compared by overlap, and microscopy in micrometres") {
    const Study stack = caseStudy().withSpacing({2e-4, 2e-4, 5e-4});
    for (const auto& [study, name] : {std::pair{caseStudy(), "patient"}, {stack, "stack"}}) {
        exportLabels(scratch / (name + std::string("1.mha")), study, cubesOf({1, 2, 3}), {});
        exportLabels(scratch / (name + std::string("2.mha")), study, cubesOf({2, 3, 1}), {});
    }
    CHECK(diceIn(compare(scratch / "patient1.mha", scratch / "patient2.mha")) == std::vector<double>(3, 0));
    CHECK(warnings.at(0) == Contains("--objects"));
    CHECK(diceIn(compare(scratch / "patient1.mha", scratch / "patient2.mha", {.objects = true})) ==
          std::vector<double>(3, 1));
    CHECK(diceIn(compare(scratch / "stack1.mha", scratch / "stack2.mha")) == std::vector<double>(3, 1));
    const Comparison byId = compare(scratch / "stack1.mha", scratch / "stack2.mha", {.objects = false});
    CHECK((byId.tolerance == doctest::Approx(5e-4) && byId.labels.at(0).surfaceDice == 0));
    const std::string table =
        formatMeasurements({MeasurementTable::of({{.voxels = stack.image}}, cubeOf(1), {}, EachPart::No)});
    CHECK((table == Contains(",volume_um3,") && table == Contains(",0.54,")));
}

TEST_CASE_FIXTURE(Bench, "whatever cannot be used is named, and the rest is done") {
    for (const char* name : {"a.nii", "b.nii", "c.nii"}) writeStudy(in / name);
    for (const char* name : {"a.nii", "b.nii", "stray.nii"})
        writeLabels(in / "labels/final" / name, cubeOf(1));
    fs::resize_file(in / "labels/final/b.nii", 10);
    ListReader list(in);
    CHECK(measureList(list, EachPart::No, OnlyDone::Yes, warnings).size() == 1);
    CHECK_FALSE(list.attempt(2, [] { throw std::bad_alloc(); }));
    REQUIRE(list.passedOver().size() == 3);
    CHECK((list.passedOver()[0] == Contains("stray.nii") && list.passedOver()[1] == Contains("b.nii") &&
           list.passedOver()[2] == Contains("memory")));
}

}  // namespace
}  // namespace limn::test
