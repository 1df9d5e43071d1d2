#include "core/volume/overlap.h"

#include <doctest/doctest.h>

#include "core/cases/label_output.h"
#include "core/io/case_images.h"
#include "core/io/dicom/dicom_file.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"
#include "core/io/regions.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

using namespace dicom;

struct Overlapping {
    Overlapping() {
        writeCtSeries(folder / "ct", {0, 2, 4, 6});
        study = openStudy(folder / "ct");
        const Size3& size = study.image->size();
        labels = LabelLayers(size);
        labels.set(0, randomLabels(size, {2, 300}, 1));
        labels.set(1, randomLabels(size, {7}, 2));
        labels.set(2, randomLabels(size, {1, 9}, 3));
        names.put({7, "Margin", {1, 2, 3}});
        noteLayers(names, labels);
    }

    ScratchFolder folder;
    Study study;
    LabelLayers labels;
    LabelSet names;
};

TEST_CASE_FIXTURE(Overlapping, "overlaps come back whole from .seg.nrrd and SEG") {
    exportImage(folder / "ct.nii", study);
    for (const Study& on : {study, openStudy(folder / "ct.nii").asDicom()}) {
        for (const char* name : {"a.seg.nrrd", "a.dcm"}) {
            CAPTURE(name);
            CHECK_FALSE(mentions(exportLabels(folder / name, on, labels, names), "overlap"));
            const ImportedLabels read = importLabels(folder / name, on);
            CHECK(repacked(read.voxels, names) == labels);
            CHECK((read.warnings.empty() && read.names.describe(7).name == "Margin"));
        }
    }
    CHECK(DicomFile(folder / "a.dcm").data().text(kSegmentsOverlap) == "YES");
}

TEST_CASE_FIXTURE(Overlapping,
                  "a format with one label a voxel gets them flattened, with the count and the order") {
    const Flattened flat(labels);
    for (const char* name : {"a.nii.gz", "a.nrrd", "a.mha"}) {
        CHECK(mentions(exportLabels(folder / name, study, labels, names), flat.explanation(names)));
        CHECK(importLabels(folder / name, study).voxels == flat.labels);
    }
    writeCaseLabels(folder / "a.csv", study, {firstImageOf(study)}, {{labels}}, names);
    CHECK(mentions(readFile(folder / "a.csv"),
                   "\"Margin\"," + std::to_string(labels.census()[7].voxels) + ","));
}

TEST_CASE_FIXTURE(Overlapping, "strokes keep their layers in .nrrd, and other formats refuse them") {
    labels.set(1, randomLabels(labels.size(), {7, kBackgroundStroke}, 2));
    exportScribbles(folder / "a.nrrd", study, labels, names);
    CHECK(importScribbles(folder / "a.nrrd", study).voxels == labels);
    CHECK(mentions(refusal([&] { exportScribbles(folder / "a.nii", study, labels, names); }), ".nrrd"));
}

TEST_CASE_FIXTURE(Overlapping, "structures that overlap come in whole") {
    const auto contour = [](const char* number, double right) {
        return DataSetWriter()
            .put(kReferencedRoiNumber, number)
            .putItem(kContours, DataSetWriter()
                                    .put(kContourType, "CLOSED_PLANAR")
                                    .putDecimals(kContourData, {1, 1, 2, right, 1, 2, right, 7, 2, 1, 7, 2}));
    };
    const auto roi = [](const char* number) { return DataSetWriter().put(kRoiNumber, number); };
    writeFile(folder / "rt.dcm", dicomBytes(DataSetWriter()
                                                .put(kModality, "RTSTRUCT")
                                                .putItems(kStructureSetRois, {roi("1"), roi("2")})
                                                .putItems(kRoiContours, {contour("1", 5), contour("2", 9)})));
    CHECK(importLabels(folder / "rt.dcm", study).voxels.census() ==
          Census{{1, {4, {{1, 1, 1}, {3, 3, 2}}}}, {2, {8, {{1, 1, 1}, {5, 3, 2}}}}});
}

TEST_CASE_FIXTURE(Overlapping, "any overlaps survive as nnU-Net's regions") {
    RegionCoder coder;
    coder.add(labels);
    REQUIRE(coder.anyOverlap());
    coder.assign({1, 2, 7, 9, 300}, kNoLabel);
    const LabelVolume values = coder.encode(labels);
    CHECK(values.census().rbegin()->first == values.census().size());
    Regions regions;
    for (const RegionCoder::Region& region : coder.regions()) regions[region.label] = region.values;
    CHECK(expandRegions(values, regions, names) == labels);
}

TEST_CASE("a structure set comes back as the same voxels, with holes, islands and overlaps") {
    const ScratchFolder folder;
    writeCtSeries(folder / "disc", {0, 2.5, 5, 7.5, 10});
    // The last has a contour of more than 64 KiB.
    for (const Study& study : {openStudy(folder / "disc"), countingStudy(obliqueGrid({31, 23, 9})),
                               countingStudy(obliqueGrid({120, 110, 1}))}) {
        const Size3 size = study.image->size();
        LabelLayers labels = randomLabels(size, {2, 300}, 1);
        LabelVolume sieve = renumbered(randomLabels(size, {1, 2, 3}, 2), {{0, 7}, {1, 0}, {2, 7}, {3, 7}});
        labels.set(1, sieve);
        exportStructureSet(folder / "set.dcm", study, labels, {});
        CHECK(importLabels(folder / "set.dcm", study).voxels == labels);

        for (std::int64_t z = 1; z < size.z; z += 2)
            sieve.write({{0, 0, z}, {size.x, size.y, z + 1}}, std::vector<Label>(size.x * size.y));
        exportStructureSet(folder / "set.dcm", study, sieve, {});
        CHECK(importLabels(folder / "set.dcm", study).voxels == sieve);
        CHECK(mentions(refusal([&] { exportStructureSet(folder / "set.dcm", study, LabelLayers(size), {}); }),
                       "cannot be empty"));
    }
}

TEST_CASE("objects keep ids above 255 in every format") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({9, 8, 7})).asDicom();
    const LabelVolume objects = randomLabels(study.image->size(), {1, 256, 5000, 59999}, 3);
    LabelSet names;
    names.addObjects("Nucleus");
    for (const char* name : {"a.nii.gz", "a.nrrd", "a.mha", "a.dcm", "a.seg.nrrd"}) {
        exportLabels(folder / name, study, objects, names);
        CHECK(importLabels(folder / name, study).voxels == objects);
    }
    const LabelSet listed = importLabels(folder / "a.seg.nrrd", study).names;
    CHECK((listed.size() == 4 && listed.describe(5000).name == "Nucleus 5000"));
}

}  // namespace
}  // namespace limn::test
