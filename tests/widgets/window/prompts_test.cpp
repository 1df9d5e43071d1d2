#include "core/sample/sample_study.h"
#include "tests/widgets/window/phantom.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"

namespace limn::test {
namespace {

using enum Orientation;

/// In per cent.
std::int64_t diceWithBall(const LabelLayers& labels, const Phantom& phantom) {
    const LabelVolume ball = phantom.ball(1);
    std::int64_t both = 0;
    forEachVoxel(ball.box(),
                 [&](const Index3& at) { both += ball.at(at) == 1 && labels.at(at) == 1 ? 1 : 0; });
    return 200 * both / (ball.census()[1].voxels + labels.census()[1].voxels);
}

}  // namespace

class PromptsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aClickFindsTheStructureAndCtrlClickTakesAway() {
        const Phantom phantom;
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.press("O");
        user.drag(Axial, {phantom.centre});
        user.settle();
        QCOMPARE_GT(diceWithBall(user.document().shown(), phantom), 90);

        const IntensityWindow window = user.scene().image().window;
        const Index3 part = *phantom.geometry().voxelAt(phantom.at(9, 0, 0));
        user.dragPixels(Axial, {user.pixelOf(Axial, phantom.at(9, 0, 0))}, Qt::LeftButton,
                        Qt::ControlModifier);
        user.settle();
        QCOMPARE(user.document().shown().at(part), kNoLabel);
        QVERIFY(user.scene().image().window == window);
        user.press("Z");
        QCOMPARE(user.document().shown().at(part), 1);
    }

    void aBoxOrALoopOnOneSliceFindsTheStructure() {
        const Phantom phantom({{{0, 0, -1}, {-1, 0, 0}, {0, 2, 0}}});
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.press("O");
        user.drag(Coronal, {phantom.at(-17, 0, -17), phantom.at(17, 0, 17)});
        user.settle();
        QCOMPARE_GT(diceWithBall(user.document().shown(), phantom), 90);
        user.press("Z");
        QVERIFY(user.document().scribbles().allZero());

        user.press("Shift+O");
        user.drag(Axial,
                  {phantom.at(-21, 0, 0), phantom.at(0, 22, 0), phantom.at(21, 0, 0), phantom.at(0, -22, 0)});
        user.settle();
        QCOMPARE_GT(diceWithBall(user.document().shown(), phantom), 90);
    }

    void aKeyStepsThroughTheExtentsAndBack() {
        WindowDriver user;
        user.click("Try the Sample Study");
        user.settle();
        user.press("O");
        const Box lesion = makeSampleStudy().truth.census()[SampleStudy::kLesion].box;
        const Index3 twice = lesion.low + lesion.high, middle{twice.x / 2, twice.y / 2, twice.z / 2};
        user.drag(Axial, {user.document().geometry().centreOf(middle)});
        user.settle();
        const LabelLayers first = user.document().shown();
        const std::size_t count = user.document().extentsNear(middle).value_or(Extents()).sizes.size();
        QCOMPARE_GT(count, 1U);
        for (std::size_t step = 1; step <= count; ++step) {
            user.press("/");
            user.settle();
            QCOMPARE(user.document().shown() == first, step == count);
        }
        QVERIFY(user.told().contains("Extent 2 of"));
    }

    void aSketchFollowsThePen() {
        const Phantom phantom;
        WindowDriver user;
        user.open({phantom.write(user.file("study.nrrd"))});
        user.scene().setCrosshair(phantom.centre);
        const QPointF beside = user.pixelOf(Axial, phantom.at(3, 8, 0)),
                      end = user.pixelOf(Axial, phantom.at(7, 0, 0));
        const auto colour = [&] { return user.view(Axial).grab().toImage().pixel(beside.toPoint()); };
        // An empty view is not grey either.
        user.waitFor("the slice", [&] { return qRed(colour()) == qBlue(colour()); });
        user.mouse(Axial, QEvent::MouseButtonPress, user.pixelOf(Axial, phantom.at(-7, 0, 0)));
        user.mouse(Axial, QEvent::MouseMove, end);
        user.waitFor("a sketch", [&] { return qRed(colour()) != qBlue(colour()); });
        QVERIFY(user.document().showsSketch() && user.document().shown().allZero());

        user.mouse(Axial, QEvent::MouseButtonRelease, end);
        bool flickered = false;
        user.waitFor("the final result", [&] {
            flickered = flickered || qRed(colour()) == qBlue(colour());
            return user.document().isSettled();
        });
        QVERIFY(!flickered && !user.document().showsSketch());
    }
};

std::unique_ptr<QObject> makePromptsTest() {
    return std::make_unique<PromptsTest>();
}

}  // namespace limn::test

#include "prompts_test.moc"
