#include <QComboBox>
#include <QLabel>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/registration/registration.h"
#include "core/sample/sample_heart.h"
#include "tests/motion/overlap.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/text.h"

namespace limn::test {

using enum Orientation;

/// On a generated heartbeat.
class TimeTest : public QObject {
    Q_OBJECT

    void openWithFirstFrame(WindowDriver& user) const {
        const Study study = Study::of(heart_.images, heart_.time, {});
        exportImageInTime(user.file("cine.nii"), study);
        exportLabels(user.file("first.nii"), study, heart_.truth[0].voxels, {});
        user.open({.path = user.file("cine.nii"), .labels = user.file("first.nii")});
    }
    static QString stateOf(WindowDriver& user) { return user.find<QLabel>("frameState").text(); }
    static LabelsInTime labelsOf(WindowDriver& user) { return user.document().settled().value().inTime(); }

    const SampleHeart heart_ = SampleHeart::make(5, {96, 84, 8});

private Q_SLOTS:
    void carriesMendsMeasuresAndExports() {
        WindowDriver user;
        openWithFirstFrame(user);
        user.click("Carry");
        user.settle();
        user.press("], Ctrl+Right");
        QCOMPARE(stateOf(user), "Frame 3 of 5 · 0.360 s · carried");
        QVERIFY(diceOf(user.document().shown(), heart_.truth[2].voxels, 3) > 0.85);

        user.press("W, W");
        user.drag(Axial, {{14, -14, 5}, {22, -14, 5}});
        user.press("[");
        user.settle();
        const LabelLayers mended = labelsOf(user)[2].voxels;
        user.trigger("carry");
        user.settle();
        QVERIFY(labelsOf(user)[2].isDrawn() && labelsOf(user)[3].carried);
        QVERIFY(labelsOf(user)[2].voxels == mended);

        user.trigger("measure");
        user.waitFor("the plot", [&] {
            return user.window().findChild<QLabel*>("timeFigures")->text().contains("Ejection fraction");
        });
        const QString figures = user.find<QLabel>("timeFigures").text();
        QVERIFY2(figures.contains(QRegularExpression("in frame 1\n.*in frame 3\n")), qPrintable(figures));

        user.withFile("exportLabels", user.file("all.nii.gz"));
        user.settle();
        QVERIFY(importLabels(user.file("all.nii.gz"), user.scene().study()).inTime == labelsOf(user));
        QVERIFY(!user.document().hasUnsavedWork());
    }

    void playsUntilAStrokeBegins() {
        WindowDriver user;
        openWithFirstFrame(user);
        user.trigger("play");
        user.waitFor("the third frame", [&] { return user.document().frame() == 2; });
        user.mouse(Axial, QEvent::MouseButtonPress, user.pixelOf(Axial, {18, -14, 5}));
        user.press("]");
        QTest::qWait(400);
        user.mouse(Axial, QEvent::MouseButtonRelease, user.pixelOf(Axial, {18, -14, 5}));
        QCOMPARE(user.document().frame(), 2);
        QCOMPARE(user.document().stateOf(2), FrameState::Drawn);
    }

    void recoversEveryFrame() {
        const QTemporaryDir home;
        const std::filesystem::path file = toPath(home.path()) / "cine.nii";
        exportImageInTime(file, Study::of(heart_.images, heart_.time, {}));
        LabelsInTime before;
        {
            WindowDriver user({1000, 700}, nullptr, file.parent_path());
            user.open({file});
            for (const char* keys : {"]", "], ]"}) {
                user.press(keys);
                user.drag(Axial, {{14, -14, 5}, {22, -14, 5}});
            }
            user.press("]");
            user.settle();
            before = labelsOf(user);
        }
        WindowDriver user({1000, 700}, nullptr, file.parent_path());
        user.trigger("recover");
        user.settle();
        user.click("Recover");
        user.settle();
        QVERIFY(labelsOf(user) == before && before[1].isDrawn() && before[3].isDrawn());
    }

    void takesTheFramesForChannelsOnRequest() {
        WindowDriver user;
        openWithFirstFrame(user);
        user.trigger("framesAreTime");
        user.settle();
        QCOMPARE(user.scene().images().size(), 5);
        QVERIFY(user.document().frameCount() == 1 && user.document().shown() == heart_.truth[0].voxels);
        user.trigger("framesAreTime");
        user.settle();
        QVERIFY(user.scene().images().size() == 1 && labelsOf(user)[0] == heart_.truth[0]);

        user.trigger("carry");
        user.settle();
        user.trigger("framesAreTime");
        user.settle();
        QVERIFY(user.told().contains("other frames than this have labels") &&
                user.document().frameCount() == 5);
    }

    void registersAnImageOnlyWhenAsked() {
        WindowDriver user;
        openWithFirstFrame(user);
        const Image& first = *heart_.images->front();
        const Geometry& grid = first.geometry();
        const Affine away = Affine::turn(2, 9, {60, 40, 0});
        exportImage(user.file("moved.nii"),
                    Study::of(std::make_shared<const Image>(first.withGeometry(away(grid))), {}));
        const auto place = [&] { return user.document().work().images.at(0).source.transform; };
        user.withFile("addImage", user.file("moved.nii"));
        user.settle();
        QVERIFY(place().isIdentity() && user.told().contains("off the first image"));

        user.click("Line It Up…");
        QCOMPARE(user.scene().appearance().arrangement, Arrangement::Checkerboard);
        user.click("Register");
        user.settle();
        const Transform found = place();
        QVERIFY(distanceBetween(found, {away}, grid) < 1);
        user.click("Shift: Left");
        user.click("Shift: Left");
        user.settle();
        QVERIFY(std::abs(distanceBetween(place(), found, grid) - 2) < 1e-6);
        while (place() != found) user.trigger("undo");
        user.trigger("undo");
        QVERIFY(place().isIdentity());

        WindowDriver other;
        other.open({.path = user.file("cine.nii"), .with = {user.file("moved.nii")}});
        other.settle();
        QVERIFY(other.told().contains("off the first image"));
    }
};

std::unique_ptr<QObject> makeTimeTest() {
    return std::make_unique<TimeTest>();
}

}  // namespace limn::test

#include "time_test.moc"
