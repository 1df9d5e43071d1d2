#include <QAbstractButton>
#include <QAccessible>
#include <QColorDialog>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QSlider>
#include <QTextBrowser>
#include <random>

#include "tests/widgets/window/phantom.h"
#include "tests/widgets/window/suites.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/panels/label_list.h"

namespace limn::test {

using enum Orientation;

class ToolsTest : public QObject {
    Q_OBJECT

    Label shownAt(double left, double back, double up) {
        return user_->document().shown().at(*phantom_.geometry().voxelAt(phantom_.at(left, back, up)));
    }
    Box paintedBox() { return user_->document().shown().census()[1].box; }
    void setBrush(const QString& millimetres) {
        user_->type(user_->find<QDoubleSpinBox>("Brush diameter"), millimetres);
    }
    void clickCell(int row, LabelModel::Column column) {
        auto& list = user_->find<LabelList>();
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                          list.visualRect(list.model()->index(row, column)).center());
    }
    void scribbleBall() {
        user_->drag(Axial, {phantom_.at(-7, 0, 0), phantom_.at(7, 0, 0)});
        user_->settle();
    }

    const Phantom phantom_{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 2}}}};
    std::unique_ptr<WindowDriver> user_;

private Q_SLOTS:
    void init() {
        user_ = std::make_unique<WindowDriver>();
        user_->open({phantom_.write(user_->file("study.nrrd"))});
    }
    void cleanup() { user_.reset(); }

    void paintsDiscsAndSpheresInMillimetres() {
        const WorldPoint at = phantom_.geometry().centreOf({30, 30, 15});
        setBrush("13");
        user_->trigger("paint");
        user_->drag(Axial, {at});
        QVERIFY(paintedBox().size() == (Size3{13, 13, 1}));
        user_->click("Sphere");
        user_->drag(Axial, {at});
        QVERIFY(paintedBox().size() == (Size3{13, 13, 7}));
        user_->trigger("erase");
        user_->drag(Sagittal, {at});
        QVERIFY(user_->document().shown().allZero());
    }

    void paintsWithinAnIntensityRange() {
        user_->press("P");
        user_->click("Intensity range");
        user_->type(user_->find<QDoubleSpinBox>("Lowest value to paint"), "100");
        user_->drag(Axial, {phantom_.at(-30, 0, 0), phantom_.centre});
        QCOMPARE(shownAt(-10, 0, 0), 1);
        QCOMPARE(shownAt(-20, 0, 0), 0);
    }

    void lassoFillsAndCuts() {
        user_->press("L");
        user_->drag(Coronal, {phantom_.at(-20, 0, -20), phantom_.at(10, 0, -20), phantom_.at(10, 0, 10),
                              phantom_.at(-20, 0, 10)});
        user_->press("X");
        user_->drag(Coronal, {phantom_.at(-10, 0, -10), phantom_.at(0, 0, -10), phantom_.at(-5, 0, 5)});
        QCOMPARE(shownAt(5, 0, 5), 1);
        QCOMPARE(shownAt(-5, 0, -6), 0);
        QCOMPARE(paintedBox().size().y, 1);
    }

    void erasesAndAbandonsStrokes() {
        scribbleBall();
        const LabelLayers strokes = user_->document().scribbles();
        user_->mouse(Axial, QEvent::MouseButtonPress, {100, 100});
        user_->press("Esc");
        user_->mouse(Axial, QEvent::MouseButtonRelease, {100, 100});
        QVERIFY(user_->document().scribbles() == strokes);
        user_->press("E, +, +");
        scribbleBall();
        QVERIFY(user_->document().scribbles().allZero() && user_->document().shown().allZero());
    }

    void theRegionBoxLimitsRefinement() {
        user_->press("K");
        user_->drag(Axial, {phantom_.at(-20, -4, 0), phantom_.at(20, 20, 0)});
        user_->press("B");
        scribbleBall();
        QCOMPARE(shownAt(0, 8, 0), 1);
        QCOMPARE(shownAt(0, -8, 0), 0);
        user_->click("Refinement");
        QTest::keyClick(&user_->find<QSlider>("Smoothness"), Qt::Key_End);
        QCOMPARE(user_->document().settings().smoothness, RefineSettings::kGreatestFactor);
        user_->click("Reset");
        user_->settle();
        QVERIFY(user_->document().settings() == RefineSettings{});
        QCOMPARE(shownAt(0, -8, 0), 1);
    }

    void theLabelListRenamesRecoloursHidesLocksAndJumps() {
        WindowDriver& user = *user_;
        scribbleBall();
        auto& list = user.find<LabelList>();
        QTRY_VERIFY(list.model()->index(0, LabelModel::Volume).data().toString().endsWith(" mL"));
        user.press("F2");
        user.type(*list.findChild<QLineEdit*>(), "Ball");
        QCOMPARE(user.document().labelSet().describe(1).name, "Ball");
        QVERIFY(!user.document().scribbles().allZero());  // that Enter was not Accept

        clickCell(0, LabelModel::Swatch);
        user.find<QColorDialog>().setCurrentColor({1, 2, 3});
        user.click("OK");
        QVERIFY(user.document().labelSet().describe(1).colour == (Colour{1, 2, 3}));
        QTRY_COMPARE(user.find<SurfaceView>().surfaces().size(), 1U);
        clickCell(0, LabelModel::Visible);
        QVERIFY(user.find<SurfaceView>().surfaces().empty());
        user.press("H");

        clickCell(0, LabelModel::Locked);
        user.settle();
        const LabelLayers locked = user.document().shown();
        user.press("Shift+P");
        user.drag(Axial, {phantom_.centre});
        QVERIFY(user.told().contains("Ball is locked"));
        user.press("Ctrl+N, P");
        user.drag(Axial, {phantom_.centre});
        user.settle();
        QVERIFY(user.document().shown() == locked);

        user.scene().setCrosshair(Index3{});
        user.press("Q, F");
        QCOMPARE_LT((phantom_.geometry().centreOf(user.scene().crosshair()) - phantom_.centre).length(), 8);
    }

    void showsWhereToLook() {
        WindowDriver& user = *user_;
        user.drag(Axial, {phantom_.centre});
        user.waitFor("the highlight", [&] { return user.scene().highlight().has_value(); });
        user.waitFor("its end", [&] { return !user.scene().highlight(); });
        user.press("U, J");
        QVERIFY(user.scene().appearance().uncertainty);
        QCOMPARE_GT(user.document().uncertainty().volume().at(user.scene().crosshair()), 0);
    }

    void takesTheKeysOfSlicerAndItkSnap() {
        WindowDriver& user = *user_;
        const auto& size = user.find<QDoubleSpinBox>("Brush diameter");
        const double usual = size.value();
        user.press("+");
        QCOMPARE_GT(size.value(), usual);
        user.press("-, -");
        QCOMPARE_LT(size.value(), usual);
        user.press("G");
        QVERIFY(!user.scene().appearance().overlay);
        user.press("S");
        QVERIFY(user.scene().appearance().overlay);
        user.press("Ctrl+N, Ctrl+N");
        for (const auto& [key, row] : {std::pair{"W", 0}, {">", 1}, {"Q", 0}, {"<", 2}}) {
            user.press(key);
            QCOMPARE(user.find<LabelList>().currentIndex().row(), row);
        }
        user.press("Z, Ctrl+Z");
        QCOMPARE(user.document().labelSet().size(), 1U);

        QSet<QKeySequence> taken;
        for (const QAction* action : user.window().findChildren<QAction*>()) {
            for (const QKeySequence& key :
                 action->isEnabled() ? action->shortcuts() : QList<QKeySequence>{}) {
                QVERIFY2(!taken.contains(key), qPrintable(key.toString()));
                taken << key;
            }
        }
        user.press("F1");
        QVERIFY(user.find<QTextBrowser>().toPlainText().contains("Larger Brush"));
    }

    void drawsByKeyboardAndByPen() {
        WindowDriver& user = *user_;
        SliceView& view = user.view(Axial);
        setBrush("9");
        user.trigger("paint");
        QTest::keyPress(&view, Qt::Key_Space);
        for (int step = 0; step < 5; ++step) QTest::keyClick(&view, Qt::Key_Right, Qt::ShiftModifier);
        QTest::keyRelease(&view, Qt::Key_Space);
        QVERIFY(paintedBox().size() == (Size3{14, 9, 1}));
        user.trigger("undo");

        const QPointF at = view.viewport()->toPixel(GridPoint::of(user.scene().crosshair()));
        const auto touch = [&](QPointingDevice::PointerType end, double pressure) {
            const QPointingDevice pen("pen", 1, QInputDevice::DeviceType::Stylus, end,
                                      QInputDevice::Capability::Pressure, 1, 2);
            QTabletEvent event(QEvent::TabletPress, &pen, at, at, pressure, 0, 0, 0, 0, 0, {}, Qt::LeftButton,
                               Qt::LeftButton);
            QCoreApplication::sendEvent(&view, &event);
            user.dragPixels(Axial, {at});
        };
        touch(QPointingDevice::PointerType::Pen, 0.1);
        QCOMPARE(paintedBox().size().x, 5);
        touch(QPointingDevice::PointerType::Eraser, 1);
        QVERIFY(user.document().shown().allZero());
    }

    void aDoubleClickMaximisesAndLeavesNoDot() {
        user_->dragPixels(Coronal, {{120, 120}, {130, 125}});
        const LabelLayers undone = user_->document().scribbles();
        user_->trigger("undo");
        for (const bool othersShow : {false, true}) {
            user_->dragPixels(Coronal, {{150, 150}});
            user_->mouse(Coronal, QEvent::MouseButtonDblClick, {150, 150});
            user_->mouse(Coronal, QEvent::MouseButtonRelease, {150, 150});
            QCOMPARE(user_->view(Axial).isVisible(), othersShow);
            QVERIFY(user_->view(Coronal).isVisible() && user_->document().scribbles().allZero());
        }
        user_->trigger("redo");
        QVERIFY(!undone.allZero() && user_->document().scribbles() == undone &&
                !user_->document().redoName());
    }

    void rendersTheVolumeOnRequest() {
        auto& view = user_->find<SurfaceView>();
        const auto brightPixels = [&] {
            const QImage picture = view.grab().toImage().convertToFormat(QImage::Format_Grayscale8);
            return std::ranges::count_if(std::span(picture.bits(), picture.sizeInBytes()),
                                         [](uchar grey) { return grey > 90; });
        };
        const auto before = brightPixels();
        user_->press("Shift+V");
        QTRY_COMPARE_GT_WITH_TIMEOUT(brightPixels(), before + 1000, 60'000);
    }

    void everyPanelFitsASmallScreenAndHasAccessibleNames() {
        user_->press("F7, F8");
        user_->settle();
        const QSize least = user_->window().minimumSizeHint();
        QCOMPARE_LE(least.width(), 1366);
        QCOMPARE_LE(least.height(), 700);
        for (QWidget* widget : user_->window().findChildren<QWidget*>()) {
            if (!widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0 || widget->focusProxy())
                continue;
            const QString name = widget->accessibleName() +
                                 QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
            QVERIFY2(!name.isEmpty(), widget->metaObject()->className());
        }
    }

    void undoLeadsBackFromRandomActions() {
        WindowDriver& user = *user_;
        const Work start = user.document().work();
        const QStringList commands{
            "scribble",     "scribble",    "background", "eraseStrokes", "paint",       "erase",
            "lassoFill",    "lassoCut",    "region",     "crosshair",    "contrast",    "undo",
            "undo",         "redo",        "accept",     "clearStrokes", "clearRegion", "addLabel",
            "nextLabel",    "removeLabel", "hideLabel",  "lockLabel",    "jumpToLabel", "largerBrush",
            "smallerBrush", "overlay",     "doubt",      "jumpToDoubt",  "zoomIn",      "zoomOut",
            "fit",          "maximise"};
        std::mt19937 random(7);
        const auto below = [&](qsizetype limit) { return static_cast<int>(random() % limit); };
        const auto somewhere = [&] { return QPointF(below(460) - 50, below(400) - 50); };
        int edits = 0;
        connect(&user.bench(), &Workbench::documentChanged, &user.window(),
                [&](const Change& change) { edits += change.editFinished ? 1 : 0; });
        for (int action = 0; action < 2000; ++action) {
            const Orientation view = kOrientations[below(3)];
            const int kind = below(20);
            if (kind < 9) {
                user.find<QAction>(commands[below(commands.size())]).trigger();
            } else if (kind < 15) {
                user.dragPixels(view, {somewhere(), somewhere(), somewhere()});
            } else if (kind < 17) {  // a button that stays down while other things happen
                user.mouse(view, kind == 15 ? QEvent::MouseButtonPress : QEvent::MouseMove, somewhere());
            } else if (kind < 18) {
                user.dragPixels(view, {somewhere(), somewhere()},
                                below(2) == 0 ? Qt::RightButton : Qt::MiddleButton);
            } else {
                user.wheel(view, below(9) - 4);
            }
            if (action % 16 == 0) QCoreApplication::processEvents();
        }
        for (const Orientation view : kOrientations) QTest::keyClick(&user.view(view), Qt::Key_Escape);
        user.document().endGesture();
        user.settle();
        user.bench().disconnect(&user.window());
        QCOMPARE_GT(edits, 200);
        while (user.document().undoName()) user.trigger("undo");
        user.settle();
        QVERIFY(user.document().work() == start && user.document().shown().allZero());
    }
};

std::unique_ptr<QObject> makeToolsTest() {
    return std::make_unique<ToolsTest>();
}

}  // namespace limn::test

#include "tools_test.moc"
