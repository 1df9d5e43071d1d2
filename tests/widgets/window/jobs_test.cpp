#include <QAbstractButton>
#include <QApplication>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>
#include <QTreeView>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/volume/overlap.h"
#include "tests/support/small_document.h"
#include "tests/widgets/window/phantom.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/text.h"
#include "widgets/panels/label_model.h"

namespace limn::test {
namespace {

using enum Orientation;

struct Labeller : WindowDriver {
    Labeller() : WindowDriver({1366, 740}) {}

    void openPhantom(const LabelVolume& labels, const LabelSet& names = {}) {
        exportLabels(file("labels.nii.gz"), phantom.study, labels, names);
        open({.path = phantom.write(file("ball.nii.gz")), .labels = file("labels.nii.gz")});
    }
    void clickAt(const WorldPoint& at) { dragPixels(Axial, {pixelOf(Axial, at)}); }
    void becomeReader(int row, const QString& name = {}) {
        trigger("readers");
        find<QListWidget>("Readers").setCurrentRow(row);
        if (!name.isEmpty()) find<QLineEdit>("Reader's name").setText(name);
        click("Open");
        settle();
    }
    LabelLayers labelsIn(const QString& name) { return importLabels(file(name), phantom.study).voxels; }
    /// The share of their voxels that a label and the ball have in common.
    double diceOf(Label id) {
        const LabelVolume ball = phantom.ball(1), own = only(Flattened(document().shown()).labels, {id});
        return 2.0 * static_cast<double>(sharedVoxels(own, ball)[1]) /
               static_cast<double>(voxelsOf(ball, 1) + voxelsOf(own, id));
    }

    Phantom phantom;
};

QStringList namesIn(const QTreeView& list) {
    QStringList names;
    for (int row = 0; row < list.model()->rowCount(); ++row)
        names << list.model()->index(row, LabelModel::Name).data().toString();
    return names;
}

}  // namespace

/// Whole jobs, from opening a study to the file that is wanted.
class JobsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void oneRibIsFoundAndMendedAmongManyLabels() {
        Labeller user;
        LabelSet names;
        LabelVolume labels = withBox(
            user.phantom.ball(60),
            Box::ofVoxel(user.phantom.geometry().voxelAt(user.phantom.centre).value()).grown({12, 1, 0}),
            kNoLabel);
        for (Label id = 1; id <= 117; ++id) {
            names.put(
                {id,
                 id > 50 && id <= 62 ? "rib_left_" + std::to_string(id - 50) : "organ " + std::to_string(id),
                 defaultColour(id)});
            if (id <= 10) labels = withBox(labels, cube({3 * std::int64_t{id}, 1, 1}, 2), id);
        }
        user.openPhantom(labels, names);
        auto& list = user.find<QTreeView>("Labels");
        user.trigger("hideEmpty");
        user.trigger("sortByVolume");
        QCOMPARE(namesIn(list).size(), 11);
        QCOMPARE(namesIn(list).first(), "rib_left_10");
        user.trigger("hideEmpty");
        user.trigger("sortByName");
        user.trigger("showIds");
        QVERIFY(!list.isColumnHidden(LabelModel::Id));

        auto& search = user.find<QLineEdit>("Search the labels");
        search.setText("RIB 1");
        QCOMPARE(namesIn(list), QStringList{"rib_left_1"});
        user.trigger("lockLabel");
        QCOMPARE(user.document().labelSet().locked(), std::set<Label>{51});
        search.setText("left rib");
        QCOMPARE(namesIn(list).mid(8),
                 (QStringList{"rib_left_9", "rib_left_10", "rib_left_11", "rib_left_12"}));
        user.type(search, "60");
        QVERIFY(user.phantom.inBall(user.scene().focus()));
        user.press("Shift+H");
        QVERIFY(user.scene().palette()[60].alpha > 0 && user.scene().palette()[1].alpha == 0);
        user.drag(Axial, {user.phantom.at(-10, 0, 0), user.phantom.at(10, 0, 0)});
        user.settle();
        QVERIFY(user.diceOf(60) > 0.99);
        user.press("Shift+H");

        user.scene().setCrosshair(Index3{20, 20, 1});
        user.mouse(Axial, QEvent::MouseMove, user.pixelOf(Axial, user.phantom.geometry().centreOf({9, 1, 1})),
                   Qt::NoButton);
        user.press(";");
        QCOMPARE(list.currentIndex().siblingAtColumn(LabelModel::Name).data().toString(), "organ 3");
        QTest::mouseClick(list.viewport(), Qt::LeftButton, Qt::ShiftModifier,
                          list.visualRect(list.model()->index(0, LabelModel::Name)).center());
        user.trigger("hideLabel");
        QVERIFY(user.scene().palette()[2].alpha == 0 && user.scene().palette()[4].alpha > 0);
        user.withFile("exportSelected", user.file("three.nii.gz"));
        QVERIFY(user.labelsIn("three.nii.gz") == only(labels, {1, 2, 3}) && user.document().hasUnsavedWork());
        user.trigger("mergeLabels");
        user.settle();
        QVERIFY(voxelsOf(user.document().shown(), 1) == 24 && user.document().labelSet().size() == 115);
        user.trigger("undo");
        QVERIFY(voxelsOf(user.document().shown(), 1) == 8 && user.document().labelSet().size() == 117);
    }

    void aTargetIsContouredWithAMarginAndExported() {
        Labeller user;
        user.open({user.phantom.write(user.file("ball.nii.gz"))});
        user.scene().setCrosshair(user.phantom.centre);
        user.press("M, Shift+B, Shift+G");
        user.click("Cling to edges");
        for (const WorldPoint& at :
             {user.phantom.at(14, 0, 0), user.phantom.at(0, 14, 0), user.phantom.at(-14, 0, 0),
              user.phantom.at(5, -25, 0), user.phantom.at(25, -25, 0)})
            user.clickAt(at);
        user.press("Z");
        user.dragPixels(Axial, {user.pixelOf(Axial, user.document().draft()->points().back()),
                                user.pixelOf(Axial, user.phantom.at(0, -14, 0))});
        QVERIFY(user.document().draft()->points().size() == 4 && user.document().shown().allZero());
        user.press("Return");
        const std::int64_t area = voxelsOf(user.document().shown(), 1);
        QVERIFY2(std::abs(area - 274) < 15,
                 qPrintable(QString::number(area)));  // the disc's, where a square has 174

        user.press("Shift+Return");
        for (int copy = 0; copy < 2; ++copy) {
            user.press("Ctrl+Shift+Up");
            user.settle();
        }
        QCOMPARE(voxelsOf(user.document().shown(), 1), 3 * area);
        QCOMPARE(user.document().work().checked.size(), 1U);
        const Box target = user.document().shown().census()[1].box;

        user.press("F7");
        user.click("Each side its own");
        for (const auto& [side, length] : std::map<QString, double>{{"Right", 6},
                                                                    {"Left", 3},
                                                                    {"Anterior", 4.5},
                                                                    {"Posterior", 0},
                                                                    {"Inferior", 1.5},
                                                                    {"Superior", 7.5}})
            user.find<QDoubleSpinBox>(side).setValue(length);
        user.trigger("margin");
        user.settle();
        QCOMPARE(user.document().labelSet().describe(2).name, "Label 1 + 0–7.5 mm");
        QVERIFY(user.document().shown().census()[2].box ==
                (Box{target.low - Index3{4, 3, 1}, target.high + Index3{2, 0, 5}}));
        user.withFile("exportLabels", user.file("plan.rtstruct.dcm"));
        QVERIFY(user.labelsIn("plan.rtstruct.dcm").census() == user.document().shown().census());
    }

    void aPolygonIsNotLostWithItsCase() {
        Labeller user;
        for (const char* name : {"cases/a.nii.gz", "cases/b.nii.gz"}) user.phantom.write(user.file(name));
        user.open({user.file("cases")});
        user.press("Shift+B");
        for (const WorldPoint& at :
             {user.phantom.at(14, 0, 0), user.phantom.at(0, 14, 0), user.phantom.at(-14, 0, 0)})
            user.clickAt(at);
        user.press("Ctrl+Return");
        user.settle();
        QVERIFY(voxelsOf(user.labelsIn("cases/labels/final/a.nii.gz"), 1) > 70);
    }

    void aBallIsLabelledInAnObliquePlaneAndCutIn3d() {
        Labeller user;
        user.open({user.phantom.write(user.file("ball.nii.gz"))});
        const WorldVector line = WorldVector{8, 6, 15}.normalised();
        user.press("Shift+J");
        for (const int side : {-1, 1}) {
            const WorldPoint end = user.phantom.geometry().centreOf(
                user.phantom.geometry().voxelAt(user.phantom.centre + line * (side * 12)).value());
            user.drag(Axial, {end});
        }
        QVERIFY(user.view(Axial).viewport()->plane.normal().cross(line).length() < 0.1);
        user.press("Shift+U");
        const QPointF pivot = user.pixelOf(Axial, user.scene().focus());
        const WorldVector before = user.view(Coronal).viewport()->plane.normal();
        user.dragPixels(Axial, {pivot + QPointF(80, 0), pivot + QPointF(80, 40), pivot + QPointF(80, 80)});
        const ViewPlane plane = user.view(Coronal).viewport()->plane;
        QVERIFY(std::abs(plane.normal().dot(before) - std::sqrt(0.5)) < 1e-6);
        const WorldPoint middle = user.scene().focus();
        user.wheel(Coronal, 3);
        QVERIFY((user.scene().focus() - middle).cross(plane.normal()).length() < 1e-6 &&
                (user.scene().focus() - middle).length() > 2);

        user.press("B");
        user.drag(Coronal,
                  {middle - plane.right() * 9, middle + plane.down() * 5, middle + plane.right() * 9});
        user.settle();
        QVERIFY2(user.diceOf(1) > 0.93, qPrintable(QString::number(user.diceOf(1))));
        user.press("Shift+D");
        QVERIFY(!user.view(Coronal).viewport()->plane.isTurned());

        auto& surfaces = user.find<SurfaceView>();
        user.waitFor("the surface", [&] {
            return !surfaces.surfaces().empty() && surfaces.labelAt(surfaces.rect().center()) == 1;
        });
        const FlatPoint seen = surfaces.projection()(user.phantom.centre).value();
        QCOMPARE(surfaces.labelAt({seen.u, seen.v}), 1);
        const QPoint centre = QPointF(seen.u, seen.v).toPoint();
        const std::int64_t whole = voxelsOf(user.document().shown(), 1);
        user.trigger("planeCut");
        QTest::mousePress(&surfaces, Qt::LeftButton, {}, centre - QPoint(50, 0));
        QTest::mouseMove(&surfaces, centre + QPoint(50, 0));
        QTest::mouseRelease(&surfaces, Qt::LeftButton, {}, centre + QPoint(50, 0));
        user.settle();
        const auto labelAt = [&](double up) {
            return user.document().shown().at(
                user.phantom.geometry().voxelAt(user.phantom.at(0, 0, up)).value());
        };
        QVERIFY(labelAt(8) == 1 && labelAt(-8) == kNoLabel &&
                std::abs(2 * voxelsOf(user.document().shown(), 1) - whole) < whole / 10);
        user.trigger("undo");
        QCOMPARE(voxelsOf(user.document().shown(), 1), whole);
    }

    void twoBlindReadersAreMerged() {
        Labeller user;
        for (const char* name : {"cases/a.nii.gz", "cases/b.nii.gz"}) user.phantom.write(user.file(name));
        user.open({user.file("cases")});
        for (const int reader : {1, 2}) {
            user.becomeReader(reader, QString("R%1").arg(reader));
            QVERIFY(user.document().shown().allZero() && user.bench().session()->origin().ticket.name == "a");
            user.document().paint(Mask(cube({std::int64_t{2} * reader, 2, 2}, 10)), {Ink::Kind::Paint, 1});
            user.press("Ctrl+Return");
            user.settle();
        }
        user.press("F2");
        user.type(*user.find<QTreeView>("Labels").findChild<QLineEdit*>(), "Another thing");
        QVERIFY2(user.told().contains("all readers share its name"), qPrintable(user.told()));
        QCOMPARE(user.document().labelSet().describe(1).name, "Label 1");
        user.trigger("consensusMajority");
        QVERIFY2(user.told().contains("R2 works blind"), qPrintable(user.told()));

        user.becomeReader(0);
        user.press("Ctrl+R");
        user.choose("First reader", "R1");
        QVERIFY(user.scene().secondSet()->title == "R1 against R2" && user.document().shown().allZero());
        QVERIFY(user.find<QLabel>("difference").text().startsWith("1 of 2") &&
                !user.find<QAction>("takeTheirs").isEnabled());
        user.trigger("exportFigure");
        user.choose("View", "Coronal view");
        user.click("Export…");
        user.answerFileDialog(user.file("readers.png"));
        const QImage figure =
            QImage(toText(user.file("readers.png"))).convertToFormat(QImage::Format_RGBA8888);
        const std::span pixels(reinterpret_cast<const Rgba*>(figure.constBits()),
                               figure.width() * figure.height() * 9 / 10);
        QVERIFY(std::ranges::count(pixels, kDifferenceColours[0]) +
                    std::ranges::count(pixels, kDifferenceColours[1]) >
                0);
        user.trigger("approve");
        QVERIFY2(user.told().contains("two readers' labels"), qPrintable(user.told()));
        user.trigger("consensusMajority");
        user.settle();
        QVERIFY(user.document().work().proposed.contains(1) && voxelsOf(user.document().shown(), 1) == 800);
        user.waitFor("the case's own labels",
                     [&] { return user.scene().secondSet() && !user.scene().secondSet()->first; });
        user.press("Ctrl+T");
        user.settle();
        user.press("Ctrl+Return");
        user.settle();
        QVERIFY(user.labelsIn("cases/labels/final/a.nii.gz") ==
                user.labelsIn("cases/labels/readers/R2/a.nii.gz"));
        user.trigger("compareReaders");
        QCOMPARE(user.find<QTreeView>("Summary of the agreement").model()->index(0, 2).data().toString(),
                 QLocale().toString(0.8, 'f', 3));
    }

    void aBlindReaderLearnsNothingOfAnothersWork() {
        const QTemporaryDir home;
        const std::filesystem::path list = toPath(home.path()) / "cases";
        const Phantom phantom;
        for (const char* name : {"a.nii.gz", "b.nii.gz"}) phantom.write(list / name);
        for (const char* name : {"R1", "R2"}) storeReader(list, {name, true});
        {
            WindowDriver first({1000, 700}, nullptr, list.parent_path());
            first.open({.path = list, .reader = "R1"});
            first.document().paint(Mask(cube({2, 2, 2}, 4)), {Ink::Kind::Paint, 1});
            first.settle();
        }
        WindowDriver user({1000, 700}, nullptr, list.parent_path());
        user.open({.path = list, .reader = "R2"});
        const Index3 middle = user.scene().crosshair();
        user.trigger("recover");
        user.settle();
        QVERIFY2(user.told().contains("is opened for R1"), qPrintable(user.told()));
        user.open({.path = list, .reader = "R1"});
        user.click("Recover");
        user.settle();
        QCOMPARE(voxelsOf(user.document().shown(), 1), 64);
        user.press("F, Ctrl+S");
        user.settle();
        user.open({.path = list, .reader = "R2"});
        QVERIFY(user.document().shown().allZero() && user.scene().crosshair() == middle);
    }

    void theListOfMessagesCloses() {
        Labeller user;
        user.bench().warn({"One.", "Another."});
        user.click("All messages");
        QVERIFY(QApplication::activePopupWidget());
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
        QVERIFY(!QApplication::activePopupWidget());
    }

    void aFigureIsMade() {
        Labeller user;
        user.openPhantom(user.phantom.ball(2));
        user.waitFor("the surface", [&] { return !user.find<SurfaceView>().surfaces().empty(); });
        const auto figureOf = [&](const QString& content) {
            user.trigger("exportFigure");
            user.choose("Show", content);
            user.find<QSpinBox>("Width").setValue(900);
            user.click("Export…");
            user.answerFileDialog(user.file(content + ".png"));
            return QImage(toText(user.file(content + ".png")));
        };
        const auto isBlueAt = [](const QImage& figure, int x, int y) {
            return figure.pixelColor(x, y).blue() > figure.pixelColor(x, y).red() + 20;
        };
        const QImage layout = figureOf("All the views");
        QCOMPARE(layout.width(), 900);
        QVERIFY(layout.textKeys().empty());
        // The ball lies left of the middle and to the front, and fills the 3D view's centre.
        QVERIFY(isBlueAt(layout, 285, 185) && !isBlueAt(layout, 130, 300) && isBlueAt(layout, 675, 680));
        const QImage montage = figureOf("Slices through the selected labels");
        QVERIFY(montage.width() == 900 && montage.height() > 600 && isBlueAt(montage, 450, 150) &&
                isBlueAt(montage, 450, 450));
    }

    void everyPanelFitsASmallScreen() {
        Labeller user;
        const std::string name = "Cohort_B_follow-up_2026_patient_0001_T2";
        for (const char* ending : {".nii.gz", "b.nii.gz"})
            user.phantom.write(user.file("cases") / (name + ending));
        std::filesystem::create_directories(user.file("cases/labels/readers/R1"));
        exportLabels(user.file("cases/labels/readers/R1") / (name + ".nii.gz"), user.phantom.study,
                     user.phantom.ball(1), {});
        user.open({.path = user.file("cases"), .reader = ""});
        const auto& cases = user.find<QTreeView>("Cases");
        QTRY_VERIFY(cases.columnWidth(0) >=
                    cases.fontMetrics().horizontalAdvance(QString::fromStdString(name)));
        user.bench().learning().setEnabled(true);
        user.drag(Axial, {user.phantom.at(-5, 0, 0), user.phantom.at(5, 0, 0)});
        user.trigger("finishing");
        for (const char* panel : {"measure", "crops", "review"}) {
            user.trigger(panel);
            if (panel == std::string("review")) user.choose("Second reader", "R1");
            QTest::qWait(100);
            QCOMPARE(user.window().size(), QSize(1366, 740));
            for (const auto* button : user.window().findChildren<QAbstractButton*>()) {
                const QWidget* outer = button;
                while (outer && !qobject_cast<const QScrollArea*>(outer)) outer = outer->parentWidget();
                if (!button->isVisible() || outer) continue;
                QVERIFY2(button->visibleRegion().boundingRect() == button->rect(),
                         qPrintable(button->text()));
            }
        }
        QVERIFY(user.find<QAbstractButton>("Approve").isVisible());
        // A series in time has a bar more.
        QVERIFY(user.window().minimumSizeHint().height() < 640);
    }

    void keepingBothIsNotUrgedOnAProposal() {
        Labeller user;
        user.open({user.phantom.write(user.file("ball.nii.gz"))});
        user.document().adoptProposal(Proposal::of(user.phantom.ball(2)));
        user.press("P");
        user.drag(Axial, {user.phantom.at(-5, 0, 0), user.phantom.at(5, 0, 0)});
        QVERIFY(!user.find<QAbstractButton>("Keep Both").property("primary").toBool());
    }
};

std::unique_ptr<QObject> makeJobsTest() {
    return std::make_unique<JobsTest>();
}

}  // namespace limn::test

#include "jobs_test.moc"
