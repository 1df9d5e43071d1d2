// Shows that drawing and scrolling cost what the visible slices cost, and how long the GUI thread is
// otherwise held, on a 512×512×600 CT with 20 labels; and what further images, layers and objects cost. Times
// are the GUI thread's own CPU time, with the time on the clock in brackets: that includes waiting for
// OpenGL. Usage: tests/widgets/with_display.sh build/bin/bench_window [time|labels|planes, for those alone]

#include <QApplication>
#include <QElapsedTimer>
#include <ctime>
#include <format>
#include <iostream>

#include "core/base/parallel.h"
#include "core/edit/object_edits.h"
#include "core/io/export.h"
#include "core/sample/sample_heart.h"
#include "core/volume/overlap.h"
#include "tests/support/heap_use.h"
#include "tests/widgets/window/window_driver.h"
#include "widgets/common/theme.h"

namespace limn::test {
namespace {

using enum Orientation;

constexpr int kLabels = 20, kSteps = 40;

double threadMilliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// Times each event that is not part of another, and keeps the longest that draws nothing.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (depth_ > 0) return QApplication::notify(receiver, event);
        const QEvent::Type type = event->type();
        const bool renders = receiver->objectName() == "redraw";
        const bool paints = type == QEvent::UpdateRequest || type == QEvent::Expose || type == QEvent::Paint;
        const char* name = receiver->metaObject()->className();
        const double start = threadMilliseconds();
        ++depth_;
        const bool handled = QApplication::notify(receiver, event);
        --depth_;
        const double took = threadMilliseconds() - start;
        if (!renders && !paints && took > longest) {
            longest = took;
            longestName = std::format("event {} of {}", static_cast<int>(type), name);
        }
        return handled;
    }

    double longest = 0;
    std::string longestName;

private:
    int depth_ = 0;
};

/// Twenty textured rods along z, so that every axial slice holds the same, however many there are.
LoadedStudy makeStudy(std::int64_t slices) {
    const Geometry geometry = Geometry::aligned({512, 512, slices}, {0.8, 0.8, 1});
    const Box plane = Box::of({512, 512, 1});
    std::vector<Label> rods(plane.count());
    forEachVoxel(plane, [&](const Index3& at) {
        const std::int64_t x = at.x % 100 - 56, y = at.y % 125 - 66;
        if (at.x < 500 && at.y < 500 && x * x + y * y < 1400)
            rods[plane.offsetOf(at)] = static_cast<Label>(at.x / 100 + at.y / 125 * 5 + 1);
    });
    auto image = std::make_shared<Image>(geometry, ScalarType::Int16);
    auto* voxels = reinterpret_cast<std::int16_t*>(image->bytes().data());
    std::vector<Label> labels(geometry.size().count());
    parallelEach(slices, [&](std::int64_t z) {
        for (std::int64_t i = 0, at = z * plane.count(); i < plane.count(); ++i, ++at) {
            labels[at] = rods[i];
            voxels[at] = static_cast<std::int16_t>((rods[i] == 0 ? -90 : 60 + 6 * rods[i]) +
                                                   (at * 2654435761 >> 16) % 30);
        }
    });
    LoadedStudy loaded = LoadedStudy::of(Study::of(image, "Rods", "CT"));
    loaded.work.labels = LabelVolume(geometry.size(), labels);
    return loaded;
}

/// The median cost of an action, with the drawing that follows from it.
std::string medianCost(const std::function<void(int)>& action) {
    std::vector<double> busy, elapsed;
    for (int step = 0; step < kSteps; ++step) {
        QElapsedTimer clock;
        clock.start();
        const double start = threadMilliseconds();
        action(step);
        for (int round = 0; round < 3; ++round) QCoreApplication::processEvents();
        busy.push_back(threadMilliseconds() - start);
        elapsed.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(busy);
    std::ranges::sort(elapsed);
    return std::format("{:.1f} ({:.1f}) ms", busy[kSteps / 2], elapsed[kSteps / 2]);
}

void measure(WindowDriver& user, const std::string& title) {
    QTest::qWait(1000);
    const std::string scrolling =
        medianCost([&](int step) { user.wheel(Axial, step < kSteps / 2 ? 1 : -1); });
    const auto along = [&](int step) { return user.pixelOf(Axial, {170 + step * 1.5, 150, 0}); };
    user.mouse(Axial, QEvent::MouseButtonPress, along(0));
    const std::string drawing =
        medianCost([&](int step) { user.mouse(Axial, QEvent::MouseMove, along(step + 1)); });
    user.mouse(Axial, QEvent::MouseButtonRelease, along(kSteps));
    user.settle();
    std::cout << std::format("{:34} scroll {} a slice, draw {} a move\n", title, scrolling, drawing);
    user.trigger("undo");
}

void measureImagesAndLayers(WindowDriver& user) {
    constexpr int kSlices = 200, kMore = 3;
    user.bench().cases().start(makeStudy(kSlices));
    Document& document = user.document();
    const auto growth = [&](const std::function<void()>& add) {
        const std::int64_t before = heapBytesInUse();
        add();
        user.settle();
        user.waitFor("the surfaces", [&] {
            return user.find<SurfaceView>().surfaces().size() == document.shown().census().size();
        });
        QTest::qWait(2000);
        return (heapBytesInUse() - before) / kMiB;
    };
    growth([] {});
    std::cout << std::format("512x512x{}, MiB for each further image of {} MiB:", kSlices,
                             std::ssize(document.image()->bytes()) / kMiB);
    for (int number = 1; number <= kMore; ++number) {
        std::cout << ' ' << growth([&] {
            document.addImages({{{{}, std::to_string(number)}, makeStudy(kSlices).study.image}});
        });
    }
    std::cout << "\nMiB for each further layer with one rod, and its surface:";
    for (int layer = 1; layer <= kMore; ++layer) {
        const auto rod = static_cast<Label>(layer), copy = static_cast<Label>(kLabels + layer);
        std::cout << ' ' << growth([&] {
            document.applyFinishing("Copy", renumbered(only(document.shown()[0], {rod}), {{rod, copy}}),
                                    layer);
        });
    }
    std::cout << "\nSwitching the image, four views: " << medianCost([&](int) { user.trigger("nextFrame"); })
              << '\n';
    measure(user, "Four images and four layers:");
    user.trigger("fuse");
    measure(user, "The same, fused:");
}

/// Balls on a lattice with so many along each axis, which fill the same share of the stack however many they
/// are.
LoadedStudy makeBalls(const Size3& lattice) {
    constexpr int kSlices = 160;
    LoadedStudy loaded = makeStudy(kSlices);
    const Size3 size = loaded.study.image->size();
    std::vector<Label> ids(size.count());
    forEachVoxel(Box::of(size), [&](const Index3& at) {
        Index3 cell;
        double squares = 0;
        for (int axis = 0; axis < 3; ++axis) {
            cell[axis] = at[axis] * lattice[axis] / size[axis];
            squares += std::pow(
                static_cast<double>(at[axis] * lattice[axis] % size[axis]) / static_cast<double>(size[axis]) -
                    0.5,
                2);
        }
        if (squares < 0.14) ids[size.offsetOf(at)] = static_cast<Label>(lattice.offsetOf(cell) + 1);
    });
    loaded.work.labels = LabelVolume(size, ids);
    return loaded;
}

/// From the request until the views are drawn and the 3D view has its surfaces.
void measureLabels(WindowDriver& user, const Size3& lattice) {
    {
        const LoadedStudy loaded = makeBalls(lattice);
        exportImage(user.file("balls.nii.gz"), loaded.study);
        exportLabels(user.file("numbered.nii.gz"), loaded.study, loaded.work.labels, {});
    }
    std::vector<std::array<std::int64_t, 3>> runs;
    for (int run = 0; run < 5; ++run) {
        user.bench().cases().close();
        QTest::qWait(500);
        const std::int64_t before = heapBytesInUse();
        QElapsedTimer clock;
        clock.start();
        user.open({.path = user.file("balls.nii.gz"), .labels = user.file("numbered.nii.gz")});
        user.awaitDrawing();
        const qint64 drawn = clock.elapsed();
        user.waitFor("the surfaces", [&] {
            return std::ssize(user.find<SurfaceView>().surfaces()) ==
                   std::min<std::int64_t>(lattice.count(), 200);
        });
        const qint64 meshed = clock.elapsed();
        QTest::qWait(1000);
        runs.push_back({drawn, meshed, (heapBytesInUse() - before) / kMiB});
    }
    std::ranges::sort(runs);
    std::cout << std::format("{} labels: drawn after {} ms, in 3D after {} ms, {} MiB; next label {}\n",
                             lattice.count(), runs[2][0], runs[2][1], runs[2][2],
                             medianCost([&](int) { user.trigger("nextLabel"); }));
    measure(user, "    with those:");
}

void measurePlanes(WindowDriver& user) {
    user.bench().cases().start(makeStudy(600));
    user.waitFor("the surfaces", [&] { return user.find<SurfaceView>().surfaces().size() == kLabels; });
    Scene& scene = user.scene();
    scene.setCrosshair(scene.geometry().centre());
    for (const std::string layout : {"four views", "axial alone"}) {
        measure(user, "Straight, " + layout + ':');
        scene.setTurn(Turn::of(scene.geometry(), scene.focus()).along({0.4, 0.3, 1}));
        measure(user, "Oblique, " + layout + ':');
        user.trigger("slabMaximum");
        measure(user, std::format("The same, as a slab of {} mm:", scene.appearance().slab.thickness));
        user.trigger("slabOff");
        user.trigger("straighten");
        user.press("M");
    }
}

void measureObjects(WindowDriver& user, const Size3& lattice) {
    LoadedStudy loaded = makeBalls(lattice);
    loaded.work.labelSet.addObjects("Cell");
    user.bench().cases().start(std::move(loaded));
    user.press("B");
    user.waitFor("the surfaces", [&] {
        return std::ssize(user.find<SurfaceView>().surfaces()) ==
               std::min<std::int64_t>(lattice.count(), 200);
    });
    measure(user, std::format("{} objects:", lattice.count()));

    Document& document = user.document();
    std::vector<double> stored;
    const auto edit = [&](int step) {
        QElapsedTimer clock;
        clock.start();
        step % 2 == 0 ? mergeObjects(document, {1, static_cast<Label>(2 + step / 4)}) : document.undo();
        while (!user.bench().session()->journal().status().safe)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        stored.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
    };
    document.paint(Mask(Box::of({1, 1, 1})), {Ink::Kind::Paint, 1});
    user.settle();
    const std::string merging = medianCost(edit),
                      stepping = medianCost([&](int) { user.trigger("nextObject"); });
    std::ranges::sort(stored);
    std::cout << std::format("    merge or undo {}, on disk after {:.1f} ms; next object {}\n", merging,
                             stored[kSteps / 2], stepping);
}

/// A cine of 256×256×12 voxels, with labels in every frame.
void measureFrames(WindowDriver& user, int count) {
    const SampleHeart heart = SampleHeart::make(30, {256, 256, 12});
    {
        const auto images = std::make_shared<ImagesInTime>();
        LabelsInTime labels;
        for (int frame = 0; frame < count; ++frame) {
            images->push_back(heart.images->at(frame % 30));
            labels.push_back(heart.truth[frame % 30]);
        }
        const Study study = Study::of(images, {count}, {});
        exportImageInTime(user.file("cine.nii"), study);
        exportLabelsInTime(user.file("labels.nii.gz"), study, labels, {});
    }
    user.bench().cases().close();
    QTest::qWait(500);
    const std::int64_t before = heapBytesInUse();
    QElapsedTimer clock;
    clock.start();
    user.open({.path = user.file("cine.nii"), .labels = user.file("labels.nii.gz")});
    const qint64 opening = clock.restart();
    const std::int64_t held = heapBytesInUse() - before;
    exportLabelsInTime(user.file("out.nii.gz"), user.scene().study(),
                       user.document().settled().value().inTime(), {});
    std::cout << std::format("{} frames: open in {} ms and {} MiB, export in {} ms\n", count, opening,
                             held / kMiB, clock.elapsed());
    for (const char* layout : {"    four views:", "    axial alone:"}) {
        QTest::qWait(1000);
        const std::string scrolling =
            medianCost([&](int step) { user.wheel(Axial, step % 2 == 0 ? 1 : -1); });
        std::cout << std::format("{:34} scroll {} a slice, step {} a frame\n", layout, scrolling,
                                 medianCost([&](int) { user.trigger("laterFrame"); }));
        user.press("M");
    }
}

void run(TimedApplication& application) {
    WindowDriver user({1366, 768});
    const QString part = QApplication::arguments().value(1);
    if (part.isEmpty() || part == "time") {
        for (const int frames : {30, 300}) measureFrames(user, frames);
    }
    if (part.isEmpty() || part == "labels") {
        for (const Size3& lattice : {Size3{5, 4, 1}, Size3{40, 25, 20}}) measureLabels(user, lattice);
    }
    if (part.isEmpty() || part == "planes") measurePlanes(user);
    if (!part.isEmpty()) return;
    for (const std::int64_t slices : {60, 600}) {
        user.bench().cases().start(makeStudy(slices));
        user.waitFor("the surfaces", [&] { return user.find<SurfaceView>().surfaces().size() == kLabels; });
        measure(user, std::format("512x512x{}, four views:", slices));
        user.press("M");
        measure(user, std::format("512x512x{}, axial alone:", slices));
        user.press("M");
    }

    QTest::qWait(1000);
    application.longest = 0;
    for (const QString& keys :
         QStringList{"B", "N", "Return", "P", "Z", "Y", "W", "F", "U", "J", "L", "Ctrl+J", "Ctrl+N"}) {
        user.press(keys);
        for (const Orientation view : kOrientations) {
            user.dragPixels(view, {{230, 150}, {260, 160}, {270, 190}});
            user.wheel(view, 1);
            user.settle();
        }
    }
    QTest::qWait(2000);
    std::cout << std::format(
        "Longest work besides drawing, over 39 edits with undo, accept and jumps: {:.1f} ms ({})\n",
        application.longest, application.longestName);
    measureImagesAndLayers(user);
    user.trigger("fuse");
    for (const Size3& lattice : {Size3{5, 4, 1}, Size3{25, 25, 8}}) measureObjects(user, lattice);
}

}  // namespace
}  // namespace limn::test

int main(int argc, char** argv) try {
    limn::ViewGrid::prepareOpenGl();
    limn::test::TimedApplication application(argc, argv);
    limn::applyTheme();
    limn::test::run(application);
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
