#include <doctest/doctest.h>

#include <fstream>
#include <random>

#include "core/cases/lining_up.h"
#include "core/io/labels/placement.h"
#include "core/io/resample.h"
#include "core/registration/level.h"
#include "core/registration/transform_file.h"
#include "core/sample/sample_study.h"
#include "tests/motion/overlap.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

const SampleStudy& abdomen() {
    static const SampleStudy made = makeSamplePatient(1);
    return made;
}

Image coarseAbdomen() {
    return levelOf(*abdomen().image, abdomen().image->geometry().box(), 7, {});
}

/// As another modality would show it: no grey keeps its rank.
Image inOtherGreys(const Image& image) {
    std::vector<float> values(image.size().count());
    image.read(image.geometry().box(), values);
    for (float& value : values) value = std::sin(5 * value) + value;
    return Image::copyOf<float>(image.geometry(), values);
}

Image movedBy(const Affine& move, const Image& image) {
    return image.withGeometry(move(image.geometry()));
}

Transform bent(const Geometry& grid, double millimetres) {
    Warp warp = Warp::covering(grid, 20000);
    forEachVoxel(warp.grid.box(), [&](const Index3& at) {
        const WorldPoint p = warp.grid.centreOf(at);
        warp.steps[warp.grid.size().offsetOf(at)] = {static_cast<float>(millimetres * std::sin(p.y / 45)),
                                                     static_cast<float>(millimetres * std::sin(p.x / 60)), 0};
    });
    return {{}, std::make_shared<const Warp>(std::move(warp))};
}

TEST_CASE("another modality is found again from far away, in a body and under a microscope") {
    for (const double scale : {1.0, 1e-4}) {
        const Image fixed = movedBy({{{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}}}, coarseAbdomen());
        Affine truth = Affine::turn(2, 18, {}).after(Affine::turn(0, -12, {}));
        truth.shift = WorldVector{500, -40, 25} * scale;
        const Transform found =
            registerImage(movedBy(truth, inOtherGreys(fixed)), fixed, RegistrationKind::Rigid);
        CHECK(distanceBetween(found, {truth}, fixed.geometry()) < 1.0 * scale);
    }
}

TEST_CASE("an affine registration finds a stretch, and a deformable one a bend" *
          doctest::skip(LIMN_SANITIZED)) {
    const Image fixed = coarseAbdomen();
    const Geometry& grid = fixed.geometry();
    const Affine stretch{{{{1.1, 0.04, 0}, {0, 0.93, 0}, {0, 0, 1}}}, {4, 5, -6}};
    CHECK(
        distanceBetween(registerImage(movedBy(stretch, inOtherGreys(fixed)), fixed, RegistrationKind::Affine),
                        {stretch}, grid) < 1.5);

    const Transform bend = bent(grid, 7);
    const Image target = resampled(fixed, grid, bend).image;
    const Geometry body = grid.cropped(grid.box().grown({-12, -10, -6}));
    const double left =
        distanceBetween(registerImage(inOtherGreys(fixed), target, RegistrationKind::Deformable), bend, body);
    CHECK(left < distanceBetween({}, bend, body) / 3);
}

TEST_CASE("noise, a blank and another body are refused, and only a real offset is reported" *
          doctest::skip(LIMN_SANITIZED)) {
    const Image fixed = coarseAbdomen();
    std::mt19937 random(1);
    std::vector<float> values(fixed.size().count());
    CHECK_THROWS_AS(
        registerImage(Image::copyOf<float>(fixed.geometry(), values), fixed, RegistrationKind::Rigid),
        RegistrationFailed);
    for (float& value : values) value = static_cast<float>(random() % 100);
    CHECK_THROWS_AS(
        registerImage(Image::copyOf<float>(fixed.geometry(), values), fixed, RegistrationKind::Affine),
        RegistrationFailed);
    CHECK_THROWS_AS(registerImage(*ballImage(fixed.geometry()), fixed, RegistrationKind::Rigid),
                    RegistrationFailed);

    CHECK_FALSE(misalignmentOf(inOtherGreys(fixed), fixed));
    CHECK(misalignmentOf(movedBy({.shift = {12, 0, 9}}, inOtherGreys(fixed)), fixed).value() ==
          doctest::Approx(15).epsilon(0.1));
    CHECK(bent(fixed.geometry(), 7).warp->leastGrowth() > 0.9);
    CHECK(bent(fixed.geometry(), 70).warp->leastGrowth() < 0);
}

TEST_CASE("transforms come back from each of ITK's formats, and other files are refused") {
    const ScratchFolder scratch;
    const Geometry grid = Geometry::aligned({30, 24, 12}, {6, 6, 10});
    const Transform turned{Affine::turn(1, 25, {10, 20, 30})}, both{turned.affine, bent(grid, 5).warp};
    for (const FileKind& kind : transformKinds()) {
        const std::filesystem::path file = scratch / ("a" + std::string(kind.extension));
        writeTransform(file, turned, grid);
        CHECK(distanceBetween(readTransform(file, grid), turned, grid) < 1e-9);
        if (kind.extension == ".mat") {
            CHECK_THROWS_AS(writeTransform(file, both, grid), InputError);
        } else {
            writeTransform(file, both, grid);
            CHECK(distanceBetween(readTransform(file, grid), both, grid) < 1e-3);
        }
        std::ofstream(file) << "Transform: nothing\n";
        CHECK_THROWS_AS(readTransform(file, grid), InputError);
    }
    for (const char* rest :
         {"", "Parameters: 0 0 1 2 3 4\n", "Parameters: 0 0 1 2 3\nFixedParameters: 5 6 7 0\n"}) {
        std::ofstream(scratch / "cut.tfm")
            << "#Insight Transform File V1.0\nTransform: Euler3DTransform_double_3_3\n"
            << rest;
        CHECK_THROWS_AS(readTransform(scratch / "cut.tfm", grid), InputError);
    }
    CHECK_THROWS_AS(writeTransform(scratch / "a.nii", turned, grid), InputError);
}

TEST_CASE("labels are carried to a later scan that lies elsewhere, is bent, and has other greys" *
          doctest::skip(LIMN_SANITIZED)) {
    const Study before = Study::of(std::make_shared<const Image>(coarseAbdomen()), "before");
    ImportedLabels labels{abdomen().truth};
    placeOnStudy({}, abdomen().image->geometry(), before, labels, {});
    const Geometry& grid = before.geometry();
    const Transform bend = bent(grid, 9);
    std::vector<Label> truth;
    forEachVoxel(grid.box(), [&](const Index3& at) {
        const std::optional<Index3> from = grid.voxelAt(bend(grid.centreOf(at)));
        truth.push_back(from ? labels.voxels.at(*from) : kNoLabel);
    });
    const Image later =
        movedBy(Affine::turn(2, 10, {300, 0, 0}), inOtherGreys(resampled(*before.image, grid, bend).image));
    Compute compute;
    const Proposal proposal =
        carryToStudy(before, labels, Study::of(std::make_shared<const Image>(later), "later"), {}, compute);
    for (const Label id : {SampleStudy::kLiver, SampleStudy::kSpleen, SampleStudy::kKidneys})
        CHECK(diceOf(proposal.labels, LabelVolume(grid.size(), truth), id) > 0.85);
}

}  // namespace
}  // namespace limn::test
