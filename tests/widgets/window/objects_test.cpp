#include <QComboBox>
#include <QLineEdit>
#include <QTest>
#include <QTreeView>
#include <fstream>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/volume/objects.h"
#include "tests/learn/cells.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"

namespace limn::test {
namespace {

using enum Orientation;

/// A work list of two stacks of cells, with the first open.
struct Biologist : WindowDriver {
    Biologist() {
        std::filesystem::create_directory(file("stacks"));
        for (const char* name : {"stacks/a.nrrd", "stacks/b.nrrd"}) exportImage(file(name), study);
        exportLabels(file("truth.nrrd"), study, trainingCase.labels, {});
        open({file("stacks")});
    }

    void openObjects() {
        withFile("openLabels", file("truth.nrrd"));
        trigger("labelsToObjects");
    }

    Census objects() {
        settle();
        return objectsOf(document().shown(), document().labelSet());
    }

    WorldPoint middleOf(Label id) const {
        const Box box = trainingCase.labels.census()[id].box;
        const Index3 twice = box.low + box.high;
        return study.geometry().centreOf({twice.x / 2, twice.y / 2, twice.z / 2});
    }

    TrainingCase trainingCase = cells(1);
    Study study = Study::of(trainingCase.images[0].voxels, "cells");
};

}  // namespace

class ObjectsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachClickTakesTheNextIdAndTheCaseKeepsThem() {
        Biologist user;
        user.press("Ctrl+Shift+N");
        for (const Label cell : {300, 301, 306}) {
            user.drag(Axial, {user.middleOf(cell)});
            user.settle();
        }
        const LabelLayers clicked = user.document().shown();
        for (Label id = 1; const Label cell : {300, 301, 306})
            QCOMPARE(clicked.at(*user.study.geometry().voxelAt(user.middleOf(cell))), id++);
        QCOMPARE(user.document().labelSet().size(), 1U);

        user.press("Ctrl+Return");
        user.settle();
        QVERIFY(importLabels(user.file("stacks/labels/final/a.nrrd"), user.study).voxels == clicked);
        user.drag(Axial, {user.middleOf(310)});
        QCOMPARE(user.objects().begin()->first, 1);
        user.press("Ctrl+PgUp");
        QCOMPARE(user.objects().size(), 3U);
        QCOMPARE(user.document().labelSet().size(), 1U);
    }

    void objectsArePickedMergedSplitAndDeleted() {
        Biologist user;
        user.openObjects();
        const Census before = user.objects();
        QCOMPARE(before.size(), 24U);
        user.press("Shift+M");
        user.drag(Axial, {user.middleOf(300), user.middleOf(301)});
        QCOMPARE(user.objects().size(), 23U);
        user.press("Shift+X");
        const WorldPoint neck = user.middleOf(300) + (user.middleOf(301) - user.middleOf(300)) * 0.5;
        user.drag(Axial, {neck - WorldVector{0, 6, 0}, neck + WorldVector{0, 6, 0}});
        QCOMPARE(user.objects().size(), 24U);
        QCOMPARE(user.scene().picked(), 324);

        user.press("Shift+A");
        user.drag(Coronal, {user.middleOf(310)});
        user.press("Shift+H, Shift+W");
        QCOMPARE(user.scene().picked(), 311);
        QCOMPARE(user.document().shown().at(user.scene().crosshair()), 311);
        user.waitFor("one surface",
                     [&] { return user.find<SurfaceView>().surfaces() == std::vector<Label>{311}; });
        user.press("Del");
        QVERIFY(!user.objects().contains(311));
        user.press("Z, Z, Z");
        QVERIFY(user.objects() == before);
    }

    void theTableSortsSearchesGoesThereAndIsExported() {
        Biologist user;
        user.openObjects();
        user.press("F9");
        auto& table = user.find<QTreeView>("Measurements");
        user.waitFor("the rows", [&] { return table.model()->rowCount() == 24; });
        table.sortByColumn(1, Qt::DescendingOrder);
        const Census objects = user.objects();
        const auto largest =
            *std::ranges::max_element(objects, {}, [](const auto& entry) { return entry.second.voxels; });
        QCOMPARE(table.model()->index(0, 1).data().toLongLong(), largest.second.voxels);
        user.type(user.find<QLineEdit>("Search the table"), "317");
        QCOMPARE(table.model()->rowCount(), 1);
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(table.model()->index(0, 0)).center());
        QCOMPARE(user.scene().picked(), 317);
        QCOMPARE(user.document().shown().at(user.scene().crosshair()), 317);

        user.bench().cases().walker().approve();
        user.settle();
        for (const QString& command : QStringList{"exportMeasurements", "exportListMeasurements"}) {
            user.withFile(command, user.file(command + ".csv"));
            std::ifstream written(user.file(command + ".csv"));
            QCOMPARE(std::count(std::istreambuf_iterator<char>(written), {}, '\n'), 25);
        }
    }

    void learningFromABoxCanBeUndone() {
        Biologist user;
        user.openObjects();
        const Box box{{0, 0, 0}, {48, 48, 12}};
        user.document().paint(Mask({{0, 0, 12}, {48, 48, 24}}), {Ink::Kind::Erase});
        user.document().setSettings({.region = Box::of({2, 2, 2})});
        user.trigger("learnFromRegion");
        QVERIFY(user.told().contains("at least 3"));
        user.document().setSettings({.region = box});
        const Work before = user.document().work();
        user.bench().learning().roundSettings().regionSeconds = 1;
        user.trigger("learnFromRegion");
        user.settle();
        QVERIFY2(!user.document().settings().region, qPrintable(user.told()));
        QVERIFY(user.document().shown()[0].read(box) == before.labels[0].read(box));
        // If it has found objects, they are a step of their own.
        user.press(user.document().work().labels == before.labels ? "Z" : "Z, Z");
        QVERIFY(user.document().work() == before);
    }

    void learningFromABoxKeepsTheObjectThatIsNotAcceptedYet() {
        Biologist user;
        user.press("Ctrl+Shift+N");
        user.document().setSettings({.region = Box{{0, 0, 0}, {48, 48, 12}}});
        for (const Label cell : {300, 301, 306, 310}) {
            user.drag(Axial, {user.middleOf(cell)});
            user.settle();
        }
        QVERIFY(!user.document().scribbles().allZero());
        const std::int64_t last = user.objects().at(4).voxels;
        user.bench().learning().roundSettings().regionSeconds = 1;
        user.trigger("learnFromRegion");
        QCOMPARE_GT(user.objects()[4].voxels, last * 4 / 5);
    }

    void aThresholdIsPreviewedAndARulerMeasures() {
        Biologist user;
        QVERIFY(!user.find<QComboBox>("Threshold method").isVisible());
        user.press("Shift+T");
        user.waitFor("the preview", [&] { return user.scene().preview().has_value(); });
        const LabelVolume preview = *user.scene().preview();
        QVERIFY(!preview.allZero() && user.document().shown().allZero());
        user.click("Apply");
        user.settle();
        QVERIFY(user.document().shown() == preview && !user.scene().preview());

        user.press("Shift+R");
        user.drag(Sagittal, {{9, 5, 4}, {9, 17, 20}});
        const auto [from, to] = user.scene().rulers().at(0);
        QCOMPARE_LT(std::abs((to - from).length() - 20), 1e-6);
    }
};

std::unique_ptr<QObject> makeObjectsTest() {
    return std::make_unique<ObjectsTest>();
}

}  // namespace limn::test

#include "objects_test.moc"
