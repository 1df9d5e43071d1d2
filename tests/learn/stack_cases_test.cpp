#include <doctest/doctest.h>

#include "core/io/import_labels.h"
#include "core/proposals/region_learning.h"
#include "core/proposals/stack_cases.h"
#include "core/proposals/stack_export.h"
#include "core/volume/overlap.h"
#include "tests/learn/cells.h"
#include "tests/learn/threshold_model.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stack_of.h"

#include <fstream>

namespace limn::test {
namespace {

/// Cells deep in a stack that no machine holds.
struct DeepCells {
    TrainingCase small = cells(1);
    StackPlan plan{.size = {32768, 32768, 2048}, .corner = {30000, 2030, 1010}};
    std::vector<CaseImage> images{{{.name = "dapi"}, stackOf(*small.images[0].voxels, plan)}};
    LabelVolume objects = movedPart(small.labels[0], small.labels[0].box(), plan.size, plan.corner);
    Box finished{plan.corner, plan.corner + Index3{48, 48, 12}};
};

TEST_CASE("a training case in a stack is its box and a margin, scaled as the whole stack") {
    const DeepCells deep;
    TrainingCase trainingCase{.images = deep.images, .labels = deep.objects, .finished = deep.finished};
    fitIntoMemory(trainingCase);
    const Image& image = *trainingCase.images[0].voxels;
    CHECK((!image.stack() && image.size().count() < 1000000));
    const Index3 inCell{8, 8, 5}, at = trainingCase.finished->low + inCell;
    CHECK(trainingCase.labels.at(at) == 300);
    CHECK(image.valueAt(at) == deep.small.images[0].voxels->valueAt(inCell));
    CHECK(trainingCase.samples.at(0).moments() == Intensities(*deep.images[0].voxels).moments());
}

TEST_CASE("a large stack is not learned from or proposed for as a whole") {
    const DeepCells deep;
    TrainingCase trainingCase{.images = deep.images, .labels = deep.objects};
    CHECK_THROWS_WITH(fitIntoMemory(trainingCase), doctest::Contains("--region"));
    trainingCase.finished = deep.objects.box();
    CHECK_THROWS_WITH(fitIntoMemory(trainingCase), doctest::Contains("smaller box"));
    Compute compute;
    Warnings warnings;
    CHECK_THROWS_WITH(predictionFor(thresholdModel({}), deep.images, compute, warnings),
                      doctest::Contains("limn-cli predict"));
    CHECK(deep.plan.disk->reads == 0);
}

TEST_CASE("learning from a box in a stack proposes for its neighbourhood") {
    const DeepCells deep;
    LabelSet names;
    const int layer = names.addObjects("Cell").layer;
    LabelLayers labels(deep.plan.size);
    labels.set(layer, deep.objects);
    const FinishedRegion region(Study::of(deep.images[0].voxels, "deep"), deep.images, labels, names,
                                deep.finished);

    // In the learner's place, a script keeps what it is given, and hands back a model.
    const ScratchFolder scratch;
    thresholdModel(ObjectKind{"Cell", 600}).write(scratch / "model");
    std::ofstream(scratch / "learner")
        << "#!/bin/sh\ncd '" << scratch.path().string()
        << "' && cp \"$2/labels/final/case.nrrd\" . && echo \"$5\" >box && cp model \"$7\"\n";
    std::filesystem::permissions(scratch / "learner", std::filesystem::perms::owner_all);
    const RamBudget budget(96 * kMiB);
    Compute compute(nullptr, {.ramBudget = MemoryLimit::bytes(96 * kMiB)});
    const LabelVolume found = region.findObjects({scratch / "learner"}, compute, {});

    const Box reach = region.neighbourhood(compute.settings().ramBudget);
    CHECK((reach.encloses(region.copied) && reach.count() > region.copied.count()));
    const Census census = found.census();
    CHECK(census.size() >= 12);
    for (const auto& entry : census) CHECK(reach.encloses(entry.second.box));
    CHECK(found.at(deep.plan.corner + Index3{8, 8, 17}) != kNoLabel);
    Index3 corner;
    char comma = 0;
    std::ifstream(scratch / "box") >> corner.x >> comma >> corner.y >> comma >> corner.z;
    const Study copy = Study::of(cutImages(deep.images, region.copied)[0].voxels, "copy");
    CHECK(importLabels(scratch / "case.nrrd", copy).voxels.at(corner + Index3{8, 8, 5}) == 300);
}

TEST_CASE("a stack's labels reach their file") {
    const Model model = thresholdModel(ObjectKind{"Cell", 600});
    const Study study = Study::of(
        stackOf(*cells(1).images[0].voxels, {.size = {150, 60, 140}, .corner = {100, 5, 110}}), "stack");
    const ScratchFolder scratch;
    Compute compute;
    const StackPrediction prediction(model, {study.image}, scratch / "blocks", compute, {},
                                     Size3{60, 60, 40});
    const LabelVolume expected(study.image->size(), prediction.read(study.geometry().box()));
    REQUIRE(!expected.allZero());
    for (const char* name : {"labels.nii.gz", "labels.ome.zarr"}) {
        exportStackLabels(scratch / name, study, prediction, model.labelSet());
        CHECK((importLabels(scratch / name, study).voxels[0] == expected));
    }
    CHECK(!isStreamedFormat("labels.seg.nrrd"));
}

}  // namespace
}  // namespace limn::test
