// Labels the sample study in the real window, and saves the docs' pictures and the animation's frames.
// make_pictures.sh runs it. Usage: make_pictures PICTURES FRAMES

#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPainter>
#include <QSpinBox>
#include <QTreeView>
#include <iostream>

#include "core/io/export.h"
#include "core/sample/sample_heart.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

namespace limn::test {
namespace {

using enum Orientation;

class Studio {
public:
    Studio(QString pictures, QString frames) : pictures_(std::move(pictures)), frames_(std::move(frames)) {}

    void film() {
        user_.trigger("openSample");
        user_.settle();
        user_.scene().setCrosshair(WorldPoint{-70, 35, 22});
        hold(5);
        scribbleLiver();
        addLabel("Spleen");
        scribble(Axial, {{116, 0, 22}, {114, 35, 22}, {88, 62, 22}});
        addLabel("Kidneys");
        scribble(Coronal, {{-66, 35, -3}, {-81, 35, -30}, {-87, 35, -62}, {-72, 35, -91}});
        scribble(Coronal, {{57, 35, 10}, {77, 35, -18}, {87, 35, -52}, {77, 35, -81}});
        hold(14);
        shoot("window");

        user_.trigger("exportFigure");
        user_.choose("Show", "All the views");
        user_.find<QSpinBox>("Width").setValue(800);
        user_.click("Export…");
        user_.answerFileDialog(user_.file("figure.png"));
        save(QPixmap(toText(user_.file("figure.png"))), pictures_ + "/figure.png");

        user_.press("F8");
        shoot("crops", 4000);
        user_.press("F8");
    }

    void showWorkList() {
        const Study study = user_.scene().study();
        std::filesystem::create_directories(user_.file("abdomens"));
        for (int number = 1; number <= 12; ++number) {
            exportImage(user_.file(QString("abdomens/abdomen_%1.nii").arg(number, 2, 10, QChar('0'))), study);
        }
        filming_ = false;
        user_.open({user_.file("abdomens")});
        user_.settle();
        rename("Liver");
        for (const QString& key :
             QStringList{"Ctrl+Return", "Ctrl+Return", "Ctrl+G, Ctrl+PgDown", "U, Shift+Esc"}) {
            scribbleLiver();
            user_.press(key);
            user_.settle();
        }
        shoot("work-list");
    }

    void showTime() {
        user_.press("F6");
        user_.trigger("openSampleHeart");
        user_.settle();
        exportLabels(user_.file("first.nii"), user_.scene().study(), SampleHeart::make().truth[0].voxels, {});
        user_.withFile("openLabels", user_.file("first.nii"));
        user_.settle();
        for (const char* name : {"Right ventricle", "Muscle", "Left ventricle"}) {
            rename(name);
            user_.press("W");
        }
        user_.trigger("carry");
        user_.settle();
        user_.press("F9, W, W, ]");
        shoot("time", 3000);
    }

    void showRegistration() {
        WindowDriver user({1280, 800});
        user.trigger("openSample");
        user.settle();
        const Image& image = *user.scene().study().image;
        const Geometry turned = Affine::turn(2, 9, {60, -60, 0})(image.geometry());
        exportImage(user.file("follow-up.nii"),
                    Study::of(std::make_shared<const Image>(image.withGeometry(turned)), {}));
        user.press("F6");
        user.withFile("addImage", user.file("follow-up.nii"));
        user.settle();
        user.click("Line It Up…");
        QTest::qWait(1000);
        QPixmap picture = user.window().grab();
        const QPixmap dialog = user.window().findChild<QDialog*>("registration")->grab();
        QPainter(&picture).drawPixmap(picture.width() - dialog.width() - 20,
                                      picture.height() - dialog.height() - 70, dialog);
        save(picture, pictures_ + "/registration.png");
    }

private:
    void rename(const QString& name) {
        user_.trigger("renameLabel");
        user_.type(*user_.find<QTreeView>("Labels").findChild<QLineEdit*>(), name);
    }

    void addLabel(const QString& name) {
        user_.trigger("addLabel");
        rename(name);
    }

    void scribbleLiver() {
        scribble(Axial, {{-30, -50, 22}, {-65, -48, 22}, {-85, -20, 22}, {-72, 15, 22}, {-85, 48, 22}});
    }

    /// Along a smooth curve through the points.
    void scribble(Orientation view, const std::vector<WorldPoint>& points) {
        constexpr int kFramesPerPoint = 2, kMovesPerFrame = 4, kMoves = kFramesPerPoint * kMovesPerFrame;
        Index3 crosshair = user_.scene().crosshair();
        const int axis = user_.view(view).viewport()->plane.axis();
        crosshair[axis] = user_.scene().geometry().voxelAt(points.front()).value()[axis];
        user_.scene().setCrosshair(crosshair);
        const auto knot = [&](std::ptrdiff_t i) {
            return user_.pixelOf(view, points[std::clamp<std::ptrdiff_t>(i, 0, std::ssize(points) - 1)]);
        };

        user_.mouse(view, QEvent::MouseButtonPress, knot(0));
        for (int move = 1; move <= kMoves * (std::ssize(points) - 1); ++move) {
            const int i = move / kMoves;
            const double t = (move % kMoves) / double{kMoves};
            const QPointF chord = knot(i + 1) - knot(i);
            const QPointF leaving = (knot(i + 1) - knot(i - 1)) / 2 - chord,
                          arriving = (knot(i + 2) - knot(i)) / 2 - chord;
            user_.mouse(view, QEvent::MouseMove,
                        knot(i) + chord * t + (leaving * (1 - t) - arriving * t) * t * (1 - t));
            if (move % kMovesPerFrame == 0) hold(1);
        }
        user_.mouse(view, QEvent::MouseButtonRelease, knot(std::ssize(points)));
        QEvent leave(QEvent::Leave);
        QCoreApplication::sendEvent(&user_.view(view), &leave);
        user_.settle();
        hold(2);
        QTest::qWait(1000);  // for the surfaces
        hold(6);
    }

    void hold(int frames) {
        if (!filming_) return;
        QTest::qWait(20);
        const QPixmap picture = user_.window().grab();
        for (int i = 0; i < frames; ++i)
            save(picture, frames_ + QString("/%1.bmp").arg(frame_++, 4, 10, QChar('0')));
    }

    void shoot(const QString& name, int waitMilliseconds = 1000) {
        QTest::qWait(waitMilliseconds);
        save(user_.window().grab(), pictures_ + '/' + name + ".png");
    }

    static void save(const QPixmap& picture, const QString& file) {
        if (!picture.save(file)) throw std::runtime_error("Cannot write " + file.toStdString());
    }

    QString pictures_, frames_;
    WindowDriver user_{{1280, 800}};
    int frame_ = 0;
    bool filming_ = true;
};

}  // namespace
}  // namespace limn::test

int main(int argc, char** argv) try {
    limn::ViewGrid::prepareOpenGl();
    const QApplication application(argc, argv);
    limn::applyTheme();
    if (argc != 3) throw std::runtime_error("Usage: make_pictures PICTURES FRAMES");
    limn::test::Studio studio(argv[1], argv[2]);
    studio.film();
    studio.showWorkList();
    studio.showTime();
    studio.showRegistration();
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
