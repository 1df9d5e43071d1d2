#include <QAbstractButton>
#include <QDropEvent>
#include <QFile>
#include <QLabel>
#include <QMimeData>
#include <QtEndian>

#include "tests/widgets/window/phantom.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/text.h"

namespace limn::test {
namespace {

using enum Orientation;

/// Where the voxels of label 1 lie in a NIfTI-1 file, which is read by none of Limn's code.
std::vector<WorldPoint> labelledPoints(const std::filesystem::path& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) return {};
    const QByteArray bytes = file.readAll();
    const auto whole = [&](int offset) { return qFromLittleEndian<qint16>(bytes.data() + offset); };
    const auto real = [&](int offset) {
        return static_cast<double>(qFromLittleEndian<float>(bytes.data() + offset));
    };
    const Size3 size{whole(42), whole(44), whole(46)};
    const double millimetres = std::array{1.0, 1e3, 1.0, 1e-3}[bytes[123] & 3];
    std::vector<WorldPoint> points;
    forEachVoxel(Box::of(size), [&](const Index3& voxel) {
        const GridPoint grid = GridPoint::of(voxel);
        WorldPoint at;
        for (int axis = 0; axis < 3; ++axis) {
            const int row = 280 + 16 * axis;
            const double ras =
                real(row) * grid.x + real(row + 4) * grid.y + real(row + 8) * grid.z + real(row + 12);
            at[axis] = (axis == 2 ? ras : -ras) * millimetres;
        }
        if (bytes.at(std::llround(real(108)) + size.offsetOf(voxel) * whole(72) / 8) == 1)
            points.push_back(at);
    });
    return points;
}

/// The middle and extent of the brightest part of a picture.
QRectF brightPart(const QImage& picture) {
    QRect part;
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) {
            if (picture.pixel(x, y) == qRgb(255, 255, 255)) part |= QRect(x, y, 1, 1);
        }
    }
    return part;
}

void addGrids() {
    QTest::addColumn<Geometry::Steps>("steps");
    QTest::addColumn<double>("unit");
    QTest::newRow("plain") << Geometry::Steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}} << 1.0;
    QTest::newRow("flipped, permuted, thick")
        << Geometry::Steps{{{0, 0, -0.9}, {-1.1, 0, 0}, {0, 3, 0}}} << 1.0;
    QTest::newRow("oblique, sheared")
        << Geometry::Steps{{{0.94, 0.34, 0}, {-0.33, 0.91, 0.26}, {0, 0, -2}}} << 1.0;
    QTest::newRow("nanometres") << Geometry::Steps{{{-1, 0, 0}, {0, -1, 0}, {0, 0, 2}}} << 8e-6;
}

}  // namespace

class MainJobTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void scribblesBecomeExportedLabels_data() { addGrids(); }
    void scribblesBecomeExportedLabels() {
        QFETCH(const Geometry::Steps, steps);
        QFETCH(const double, unit);
        const Phantom phantom(steps, unit);
        WindowDriver user;
        user.withFile("open", phantom.write(user.file("study.nii.gz")));
        Document& document = user.document();

        user.drag(Axial, {phantom.at(-7, 0, 0), phantom.at(0, 6, 0), phantom.at(7, -3, 0)});
        user.drag(Coronal, {phantom.at(0, 0, -7), phantom.at(2, 0, 7)});
        user.settle();
        const LabelLayers twoStrokes = document.scribbles(), twoResult = document.shown();
        user.press("N");
        user.drag(Sagittal, {phantom.at(0, 20, -18), phantom.at(0, 20, 18)});
        user.settle();
        const LabelLayers threeResult = document.shown();
        forEachVoxel(phantom.geometry().box(), [&](const Index3& voxel) {
            const Label stroke = document.scribbles().at(voxel);
            if (stroke != kNoLabel) QCOMPARE(stroke == 1, phantom.inBall(phantom.geometry().centreOf(voxel)));
        });
        QCOMPARE(document.scribbles().census().size(), 2U);

        user.press("Z");
        QVERIFY(document.scribbles() == twoStrokes && document.shown() == twoResult);
        user.press("Ctrl+Shift+Z");
        QVERIFY(document.scribbles() != twoStrokes && document.shown() == threeResult);
        QVERIFY(user.find<QLabel>("refinement").text().contains("CPU"));
        auto& surfaces = user.find<SurfaceView>();
        user.waitFor("a lit surface",
                     [&] { return qRed(surfaces.grab().toImage().pixel(surfaces.rect().center())) > 120; });

        user.withFile("exportLabels", user.file("labels.nii"));
        const std::vector<WorldPoint> exported = labelledPoints(user.file("labels.nii"));
        QCOMPARE(std::ssize(exported), threeResult.census()[1].voxels);
        for (const WorldPoint& at : exported) {
            const Index3 voxel = phantom.geometry().voxelAt(at).value_or(Index3{});
            QCOMPARE_LT((phantom.geometry().centreOf(voxel) - at).length(), unit / 1000);
            QCOMPARE(threeResult.at(voxel), 1);
        }
        const auto inBall =
            std::ranges::count_if(exported, [&](const WorldPoint& at) { return phantom.inBall(at); });
        QCOMPARE_GT(200 * inBall / (std::ssize(exported) + phantom.ball(1).census()[1].voxels),
                    75);  // Dice, in %
        QVERIFY(!user.window().isWindowModified());
    }

    void viewsAreRadiologicalAndTrueToScale_data() { addGrids(); }
    void viewsAreRadiologicalAndTrueToScale() {
        QFETCH(const Geometry::Steps, steps);
        QFETCH(const double, unit);
        const Phantom phantom(steps, unit);
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.scene().setCrosshair(phantom.centre);
        user.scene().adjust(&ImageLook::window, {100, 2});
        user.press("Shift+C");
        user.awaitDrawing();

        // The ball lies to the left, in front and above: on screen that is right or left, and up.
        for (const auto& [orientation, side] : {std::pair{Axial, 1}, {Coronal, 1}, {Sagittal, -1}}) {
            SliceView& view = user.view(orientation);
            const QRectF ball = brightPart(view.grab().toImage());
            const double pixelsPerUnit = unit / view.viewport()->millimetresPerPixel;
            QCOMPARE_GT((ball.center().x() - view.width() / 2.0) * side, 2 * pixelsPerUnit);
            QCOMPARE_LT(ball.center().y(), view.height() / 2.0);
            QCOMPARE_LT(QLineF(ball.center(), user.pixelOf(orientation, phantom.centre)).length(),
                        1.6 * pixelsPerUnit);
            for (const double diameter : {ball.width(), ball.height()})
                QCOMPARE_LT(std::abs(diameter / pixelsPerUnit - 28), 4.5);
        }
    }

    void strokesAreDrawnWhereThePointerWas() {
        const Phantom phantom({{{0, 0, -1}, {-1, 0, 0}, {0, 3, 0}}});
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.press("P");
        user.scene().adjust(&Appearance::fillOpacity, 1);
        user.drag(Coronal, {phantom.at(-30, 0, -20), phantom.at(10, 0, -20)});
        user.press("Shift+C");
        user.awaitDrawing();
        const QImage picture = user.view(Coronal).grab().toImage();
        const Colour colour = defaultColour(1);
        for (int left = -30; left <= 5; ++left) {
            QCOMPARE(picture.pixel(user.pixelOf(Coronal, phantom.at(left, 0, -20)).toPoint()),
                     qRgb(colour.red, colour.green, colour.blue));
        }
    }

    void mouseNavigates() {
        const Phantom phantom({{{1, 0, 0}, {0, 1, 0}, {0, 0, -2}}});
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        const Viewport& axial = *user.view(Axial).viewport();
        const Viewport before = axial;

        user.wheel(Axial, 3);
        QCOMPARE(axial.slice, before.slice - 3);
        user.dragPixels(Axial, {{100, 100}, {130, 80}}, Qt::MiddleButton);
        QCOMPARE(axial.toPixel(phantom.centre), before.toPixel(phantom.centre) + QPointF(30, -20));
        const WorldPoint anchor = axial.toWorld({100, 200});
        user.dragPixels(Axial, {{100, 200}, {100, 50}}, Qt::RightButton);
        QCOMPARE(axial.millimetresPerPixel, before.millimetresPerPixel / 2);
        QCOMPARE(axial.toPixel(anchor), QPointF(100, 200));
        user.press("R");
        QCOMPARE(axial.millimetresPerPixel, before.millimetresPerPixel);

        const double width = user.scene().image().window.width;
        user.dragPixels(Axial, {{50, 50}, {200, 50}}, Qt::LeftButton, Qt::ControlModifier);
        QCOMPARE(user.scene().image().window.width, width * 2);
        user.press("Ctrl+2");
        QVERIFY(user.scene().image().window == (IntensityWindow{-600, 1500}));

        const Index3 voxel = *phantom.geometry().voxelAt(phantom.centre);
        user.mouse(Axial, QEvent::MouseMove, axial.toPixel(GridPoint::of(voxel)), Qt::NoButton,
                   Qt::ShiftModifier);
        QCOMPARE(user.view(Sagittal).viewport()->slice, voxel.x);
        QCOMPARE(user.view(Coronal).viewport()->slice, voxel.y);
        QVERIFY(user.find<QLabel>("probe").text().contains(
            QString::number(phantom.study.image->valueAt(user.scene().crosshair()), 'g', 6)));
        QVERIFY(!user.document().hasUnsavedWork());
    }

    void acceptKeepsTheResultAndClearsItsStrokes() {
        const Phantom phantom;
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.drag(Axial, {phantom.at(-7, 0, 0), phantom.at(7, 0, 0)});
        user.press("Return");  // before the result has come
        user.settle();
        QVERIFY(user.document().scribbles().allZero());
        QCOMPARE(user.document().work().labels.at(*phantom.geometry().voxelAt(phantom.at(0, 0, 6))), 1);
    }

    void aBadFileLeavesTheStudyOpen() {
        const Phantom phantom;
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.drag(Axial, {phantom.centre});
        const Session* session = user.bench().session();
        std::filesystem::resize_file(phantom.write(user.file("cut.nii")), 1000);
        user.open({user.file("cut.nii")});
        user.open({user.file("missing.nii")});
        QVERIFY(user.told().contains("cut.nii") && user.told().contains("missing.nii"));
        QCOMPARE(user.bench().session(), session);
        QVERIFY(!user.document().scribbles().allZero());
    }

    void closingWithUnsavedWorkAsksFirst() {
        const Phantom phantom;
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.drag(Axial, {phantom.centre});
        user.window().close();
        user.click("Cancel");
        user.settle();
        QVERIFY(user.window().isVisible());

        user.window().close();
        user.click("Export…");
        user.answerFileDialog(user.file("labels.nrrd"));
        QTRY_VERIFY(!user.window().isVisible());
        QVERIFY(std::filesystem::exists(user.file("labels.nrrd")));
    }

    void theStartScreenTakesADropAndOffersTheSample() {
        WindowDriver user;
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(toText(Phantom().write(user.file("dropped.mha"))))});
        QDragEnterEvent enter(QPointF(50, 50), Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop(QPointF(50, 50), Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&user.window(), &enter);
        QCoreApplication::sendEvent(&user.window(), &drop);
        user.settle();
        QVERIFY(user.window().windowTitle().startsWith("dropped"));

        user.press("Ctrl+W");
        user.settle();
        user.click("Try the Sample Study");
        user.settle();
        QVERIFY(user.told().contains("Scribble inside"));
        QVERIFY(user.scene().image().window == kCtPresets.front().window);
    }

    void theSampleIsAWorkListThatIsLearnedFrom() {
        WindowDriver user;
        user.bench().learning().roundSettings().shortSeconds = 0.5;
        user.trigger("openSample");
        user.settle();
        auto& learns = user.find<QAbstractButton>("learn");
        QVERIFY(learns.isVisible() && learns.isChecked());
        user.drag(Axial, {{-30, -50, 22}, {-65, -48, 22}, {-85, -20, 22}});
        user.settle();
        user.press("Ctrl+Return");
        user.waitFor("a proposal", [&] { return user.bench().learning().showsProposal(); });
        QVERIFY(user.window().windowTitle().startsWith("Sample abdomen 2"));
        QCOMPARE(user.find<QWidget>("Strokes and proposals, case by case").accessibleDescription(),
                 "Sample abdomen 1: 1 stroke, no proposal");
        learns.click();
        user.waitFor("learning to stop", [&] { return !user.bench().learning().busy(); });
    }
};

std::unique_ptr<QObject> makeMainJobTest() {
    return std::make_unique<MainJobTest>();
}

}  // namespace limn::test

#include "main_job_test.moc"
