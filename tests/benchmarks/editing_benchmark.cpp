// What each edit costs the GUI thread, and how soon it is on disk, on a CT with 20 labels.
// Usage: bench_editing [SLICES], 600 by default.

#include <chrono>
#include <format>
#include <iostream>
#include <utility>

#include "core/edit/brush.h"
#include "core/edit/finishing.h"
#include "core/session/journal.h"
#include "tests/support/event_queue.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

constexpr Label kLabels = 20, kLiver = 1;

class Timings {
public:
    void time(const std::string& name, const std::function<void()>& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
        milliseconds_[name].push_back(taken.count());
    }

    void print(std::string_view heading) {
        std::cout << std::format("{:<44}{:>10}{:>10}\n", heading, "median ms", "worst ms");
        for (auto& [name, all] : std::exchange(milliseconds_, {})) {
            std::ranges::sort(all);
            std::cout << std::format("  {:<42}{:>10.2f}{:>10.2f}\n", name, all[all.size() / 2], all.back());
        }
    }

private:
    std::map<std::string, std::vector<double>> milliseconds_;
};

LabelVolume withBall(LabelVolume labels, const Index3& centre, std::int64_t radius, Label label) {
    const Box box = Box::ofVoxel(centre).grown({radius, radius, radius}).intersected(labels.box());
    std::vector<Label> voxels = labels.read(box);
    forEachVoxel(box, [&](const Index3& voxel) {
        const Index3 way = voxel - centre;
        if (way.x * way.x + way.y * way.y + way.z * way.z <= radius * radius)
            voxels[box.offsetOf(voxel)] = label;
    });
    labels.write(box, voxels);
    return labels;
}

void run(std::int64_t slices) {
    const Geometry geometry = Geometry::aligned({512, 512, slices}, {0.8, 0.8, 1});
    const Index3 middle{170, 250, slices / 2};
    Work work = Work::blank(geometry.size());
    for (Label label = 2; label <= kLabels; ++label) {
        const std::int64_t i = label;
        work.labels = withBall(
            work.labels[0], {60 + i * 97 % 400, 60 + i * 173 % 400, i * slices / (kLabels + 1)}, 45, label);
    }
    work.labels = withBall(work.labels[0], middle, 85, kLiver);
    Document document(std::make_shared<const Image>(geometry, ScalarType::Int16), work);
    setLocked(document, 2, true);
    const ScratchFolder scratch;
    EventQueue events;
    const Journal journal(document, {.geometry = geometry}, scratch.path(), events.post());

    Timings gui, background;
    const auto store = [&](const std::string& name) {
        background.time(name, [&] { events.runUntil([&] { return journal.status().safe; }); });
    };
    store("journal: all labels");
    const auto draw = [&](const std::string& name, const Ink& ink, const Brush& brush, int across,
                          double offset) {
        std::optional<Stroke> stroke;
        gui.time("stroke begins", [&] { stroke.emplace(document, ink, brush, geometry.steps()[across]); });
        for (int move = 0; move < 20; ++move) {
            WorldPoint at = geometry.centreOf(middle);
            at[across] += offset;
            at[(across + 1) % 3] += 4.0 * move;
            gui.time(name, [&] { stroke->moveTo(at); });
        }
        gui.time("stroke ends", [&] { stroke.reset(); });
        store("journal: one stroke");
    };
    for (int round = 0; round < 9; ++round) {
        draw("scribble moves (5 mm disc)", {Ink::Kind::Scribble, kLiver}, {5}, round % 3, round);
        const LiveResult result{withBall(document.shown()[0], middle, 86 + round, kLiver),
                                Uncertainty(geometry.size())};
        gui.time("liver-sized result arrives", [&] { document.showResult(document.revision(), result); });
        gui.time("accept", [&] { document.accept(); });
        store("journal: accept");
        gui.time("undo", [&] { document.undo(); });
        gui.time("redo", [&] { document.redo(); });
        draw("paint moves (30 mm sphere)", {Ink::Kind::Paint, static_cast<Label>(3 + round)},
             {30, Brush::Shape::Sphere}, round % 3, round);
        gui.time("lock or unlock", [&] { setLocked(document, kLiver, true); });
        gui.time("lock or unlock", [&] { setLocked(document, kLiver, false); });
    }

    const FinishingTarget liver{document.shown()[0], geometry, kLiver};
    const auto finish = [&](const std::string& name, const std::function<LabelVolume()>& tool) {
        LabelVolume labels;
        background.time(name, [&] { labels = tool(); });
        gui.time("finishing tool's result applied", [&] { document.applyFinishing(name, labels); });
    };
    finish("grow 3 mm", [&] { return grow(liver, 3); });
    finish("smooth 2 mm", [&] { return smooth(liver, 2); });
    finish("fill holes", [&] { return fillHoles(liver); });
    finish("keep largest island", [&] { return keepLargestIsland(liver); });
    LabelSet fewer = document.labelSet();
    fewer.remove(kLiver);
    gui.time("liver-sized label removed", [&] { document.setLabelSet("Remove", fewer); });

    gui.print(std::format("GUI thread, 512x512x{}", slices));
    background.print("Background");
}

}  // namespace
}  // namespace limn::test

int main(int count, char** arguments) try {
    limn::test::run(count > 1 ? std::stoi(arguments[1]) : 600);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
