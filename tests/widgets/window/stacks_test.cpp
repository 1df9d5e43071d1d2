#include <QTest>
#include <fstream>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/volume/objects.h"
#include "tests/learn/cells.h"
#include "tests/support/stack_of.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"

namespace limn::test {
namespace {

using enum Orientation;

constexpr Index3 kDeepCorner{3008, 2880, 1472};

/// Some cells, deep in a stack of 128 GiB.
struct DeepCells {
    DeepCells() { exportImage(file, study); }

    WorldPoint middleOf(Label id) const {
        const Box box = trainingCase.labels.census()[id].box;
        const Index3 twice = box.low + box.high;
        return study.geometry().centreOf(kDeepCorner + Index3{twice.x / 2, twice.y / 2, twice.z / 2});
    }
    void goThere(WindowDriver& user) const {
        user.scene().setCrosshair(middleOf(300));
        user.view(Axial).zoom(40, user.pixelOf(Axial, middleOf(300)));
        user.awaitDrawing();
    }

    QTemporaryDir folder;
    std::filesystem::path home = folder.path().toStdString(), file = home / "cells.ome.zarr";
    TrainingCase trainingCase = cells(1);
    Study study =
        Study::of(stackOf(*trainingCase.images[0].voxels, {{4096, 4096, 2048}, kDeepCorner}), "cells");
};

}  // namespace

class StacksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void objectsDeepInAStackAreRecoveredAndExported() {
        const DeepCells deep;
        LabelLayers clicked;
        {
            WindowDriver user({1000, 700}, nullptr, deep.home);
            user.open({deep.file});
            QVERIFY(user.document().image()->stack());
            deep.goThere(user);
            user.press("Ctrl+Shift+N");
            for (const Label cell : {300, 301}) {
                user.drag(Axial, {deep.middleOf(cell)});
                user.settle();
            }
            clicked = user.document().shown();
            const Census objects = objectsOf(clicked, user.document().labelSet());
            QCOMPARE(objects.size(), 2U);
            QVERIFY(objects.at(1).voxels > 200 && objects.at(1).voxels < 1500);
        }
        WindowDriver user({1000, 700}, nullptr, deep.home);
        user.open({deep.file});
        user.click("Recover");
        user.settle();
        QVERIFY(user.document().shown() == clicked);
        QCOMPARE(clicked.at(user.scene().crosshair()), 2U);
        QVERIFY2(!user.told().contains("changed since"), qPrintable(user.told()));
        user.withFile("exportLabels", deep.home / "labels.ome.zarr");
        QVERIFY(importLabels(deep.home / "labels.ome.zarr", user.scene().study()).voxels[0].census() ==
                clicked.census());
    }

    void aDiskThatGoesAwayIsNamedAndLosesNoStroke() {
        const DeepCells deep;
        WindowDriver user;
        user.open({deep.file});
        user.awaitDrawing();
        std::filesystem::rename(deep.file, deep.home / "away");
        deep.goThere(user);
        QVERIFY2(user.told().contains("cells.ome.zarr") && user.told().contains("striped red"),
                 qPrintable(user.told()));
        user.drag(Axial, {deep.middleOf(300)});
        user.settle();
        QVERIFY(!user.document().scribbles().allZero() && !user.document().isSettled());

        std::filesystem::rename(deep.home / "away", deep.file);
        user.waitFor("the stroke to be refined", [&] { return user.document().isSettled(); });
        QVERIFY(user.document().shown().census()[1].voxels > 200);
    }

    void zarrLabelsAreReplacedAndOpenedAsOneFile() {
        const DeepCells deep;
        const std::filesystem::path file = deep.home / "labels.ome.zarr";
        WindowDriver user;
        user.open({deep.file});
        for (const std::int64_t x : {0, 100}) {
            user.document().paint(Mask(Box::ofVoxel(kDeepCorner + Index3{x, 0, 0})), {Ink::Kind::Paint, 1});
            user.withFile("exportLabels", file);
        }
        user.click("Replace");
        user.settle();
        user.document().undo();
        user.withFile("openLabels", file);
        QCOMPARE(user.document().shown().census()[1].voxels, 2);
    }

    void aStackInAWorkListIsFinishedAsZarr() {
        const DeepCells deep;
        exportImage(deep.home / "small.nrrd", Study::of(deep.trainingCase.images[0].voxels, "small"));
        WindowDriver user;
        user.open({deep.home});
        user.document().paint(Mask(Box::ofVoxel(kDeepCorner)), {Ink::Kind::Paint, 1});
        user.press("Ctrl+Return");
        user.settle();
        QCOMPARE(importLabels(deep.home / "labels/final/cells.ome.zarr", deep.study).voxels.at(kDeepCorner),
                 1U);
        QCOMPARE(user.bench().cases().walker().list()->count(CaseState::Done), 1);
        user.press("Ctrl+PgUp");
        user.settle();
        QCOMPARE(user.document().shown().at(kDeepCorner), 1U);
    }
};

std::unique_ptr<QObject> makeStacksTest() {
    return std::make_unique<StacksTest>();
}

}  // namespace limn::test

#include "stacks_test.moc"
