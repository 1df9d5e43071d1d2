// A document with time points, and what is stored of it.

#include <doctest/doctest.h>

#include <fstream>
#include <random>

#include "core/edit/live_refinement.h"
#include "core/session/work_file.h"
#include "tests/support/event_queue.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_document.h"
#include "tests/support/tiny_network.h"

namespace limn::test {
namespace {

constexpr Size3 kFrameSize{40, 20, 12};
constexpr int kFrames = 5;

/// A ball that moves along x.
struct Film {
    static Index3 ballAt(int frame) { return {8 + std::int64_t{6} * frame, 10, 6}; }
    static std::shared_ptr<const ImagesInTime> images() {
        auto all = std::make_shared<ImagesInTime>();
        for (int frame = 0; frame < kFrames; ++frame)
            all->push_back(ballImage(Geometry::aligned(kFrameSize), ballAt(frame)));
        return all;
    }
    static Work blank() {
        Work work = threeLabels(kFrameSize);
        work.closed.resize(kFrames);
        return work;
    }
    static Proposal cubeAt(const Index3& low, Label id = 1) {
        return Proposal::of(withBox(LabelVolume(kFrameSize), cube(low, 3), id));
    }

    void paint(int frame, const Box& box, Label id, Ink::Kind kind = Ink::Kind::Paint) {
        document.openFrame(frame);
        document.paint(Mask(box), {kind, id});
    }
    LabelsInTime labels() const { return labelsInTime(document.work(), document.shown()); }
    std::vector<FrameState> states() const {
        std::vector<FrameState> all(kFrames);
        for (int frame = 0; frame < kFrames; ++frame) all[frame] = document.stateOf(frame);
        return all;
    }

    std::shared_ptr<const ImagesInTime> frames = images();
    Document document{frames->front(), blank(), {}, false, {}, frames};
};

using enum FrameState;

TEST_CASE_FIXTURE(Film, "frames have labels of their own and one history, which goes to where it acts") {
    paint(1, cube({2, 2, 2}, 2), 1);
    paint(3, cube({9, 9, 9}, 3), 2);
    const std::uint64_t edit = document.lastEdit();
    document.openFrame(4);
    CHECK((document.lastEdit() == edit && document.shown().allZero() && document.image() == frames->back()));
    CHECK(states() == std::vector{Empty, Drawn, Empty, Drawn, Empty});

    document.undo();
    CHECK((document.frame() == 3 && document.shown().allZero() && voxelsOf(labels()[1].voxels, 1) == 8));
    document.openFrame(0);
    document.redo();
    CHECK((document.frame() == 3 && voxelsOf(document.shown(), 2) == 27));
}

TEST_CASE_FIXTURE(Film, "a label is removed, locked and moved to a layer in every frame") {
    paint(0, cube({2, 2, 2}, 2), 1);
    paint(2, cube({2, 2, 2}, 3), 1);
    paint(2, cube({9, 9, 9}, 3), 2);
    document.openFrame(4);
    document.moveToLayer(1, 1);
    CHECK((labels()[0].voxels[1].census().contains(1) && labels()[2].voxels[1].census().contains(1)));

    paint(2, cube({2, 2, 2}, 2), 2);
    document.openFrame(0);
    const LabelsInTime before = labels();
    CHECK_THROWS_AS(document.moveToLayer(1, 0), InputError);
    CHECK((labels() == before && document.frame() == 0));

    LabelSet names = document.labelSet();
    names.remove(1);
    document.setLabelSet("Remove", names);
    CHECK_FALSE(censusOf(labels()).contains(1));
    document.undo();
    CHECK(labels() == before);
}

TEST_CASE_FIXTURE(Film, "carried labels replace only carried ones, and any edit makes their frame drawn") {
    paint(0, cube({2, 2, 2}, 2), 1);
    CHECK(document.adoptCarried({{0, cubeAt({5, 5, 5})},
                                 {1, cubeAt({5, 5, 5})},
                                 {2, cubeAt({5, 5, 5})},
                                 {3, cubeAt({5, 5, 5})}}) == 3);
    CHECK(states() == std::vector{Drawn, Carried, Carried, Carried, Empty});
    setLocked(document, 2, true);
    CHECK(states() == std::vector{Drawn, Carried, Carried, Carried, Empty});

    paint(1, cube({20, 5, 5}, 1), 1, Ink::Kind::Scribble);
    document.openFrame(2);
    CHECK((document.work().proposed.contains(1) && document.accept()));
    CHECK(document.adoptCarried({{1, cubeAt({9, 9, 9})}, {2, cubeAt({9, 9, 9})}, {3, cubeAt({9, 9, 9})}}) ==
          1);
    CHECK((labels()[2].voxels == cubeAt({5, 5, 5}).labels && labels()[3].voxels == cubeAt({9, 9, 9}).labels));
    document.undo();
    CHECK(labels()[3].voxels == cubeAt({5, 5, 5}).labels);
}

TEST_CASE_FIXTURE(Film, "a carried label that is locked keeps its doubt when the rest is carried again") {
    Proposal doubted = cubeAt({5, 5, 5});
    doubted.trust[1].doubt = 0.9;
    document.adoptCarried({{1, doubted}});
    setLocked(document, 1, true);
    document.adoptCarried({{1, cubeAt({12, 5, 5}, 2)}});
    CHECK((document.isDoubtful(1) && voxelsOf(labels()[1].voxels, 1) == 27));
}

TEST_CASE_FIXTURE(Film, "strokes of a frame that is left at once are refined on its own image") {
    EventQueue events;
    Compute compute;
    CaseRefiner refiner(compute, tinyNetwork());
    Worker worker;
    LiveRefinement refinement(document, refiner, worker, events.post());
    for (const int frame : {0, 3}) paint(frame, cube(ballAt(frame), 2), 1, Ink::Kind::Scribble);
    document.openFrame(1);
    CHECK_FALSE(document.settled());

    std::optional<SettledWork> settled;
    refinement.whenSettled([&](const std::optional<SettledWork>& work) { settled = work.value(); });
    document.openFrame(2);
    events.runUntil([&] { return settled.has_value(); });
    CHECK(settled->work.frame == 1);
    for (const int frame : {0, 3})
        CHECK(settled->inTime()[frame].voxels ==
              CaseRefiner(compute, tinyNetwork()).refine(document.refineRequest(frame)).live.labels);
    CHECK(settled->inTime()[3].voxels.at(ballAt(3)) == 1);
    CHECK(settled->inTime()[3].voxels.at(ballAt(0)) == kNoLabel);
}

TEST_CASE_FIXTURE(Film, "after any edits in any frames, the file gives the work back, and undo the start") {
    const ScratchFolder scratch;
    std::mt19937 random(7);
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    WorkEncoder encoder;
    std::ofstream file(scratch / "work.limn", std::ios::binary);
    file << WorkEncoder::start({{.geometry = document.geometry(), .timePoints = kFrames}});
    for (int step = 0; step < 150; ++step) {
        const Index3 at{below(36), below(16), below(8)};
        const auto id = static_cast<Label>(1 + below(3));
        const std::function<void()> edits[] = {
            [&] { paint(below(kFrames), cube(at, 3), id); },
            [&] { paint(below(kFrames), cube(at, 2), id, Ink::Kind::Scribble); },
            [&] { document.adoptCarried({{below(kFrames), cubeAt(at, id)}, {below(kFrames), cubeAt(at)}}); },
            [&] { document.clearFrame(); },
            [&] { document.undo(); },
            [&] { document.redo(); },
            [&] { setLocked(document, id, below(3) == 0); },
            [&] { document.showResult(document.nextToRefine().revision, {cubeAt(at).labels}); },
            [&] { document.openFrame(below(kFrames)); }};
        const int chosen = below(std::ssize(edits));
        if (chosen != 7 || !document.isSettledInEveryFrame()) edits[chosen]();
        file << encoder.record(document.work(), document.resultToStore()) << std::flush;
        const StoredWork stored = readWork(scratch / "work.limn");
        REQUIRE(stored.work == document.work());
        REQUIRE(stored.result == document.resultToStore());
        for (int frame = 0; frame < kFrames; ++frame) {
            if (const auto& own = document.work().closed[frame])
                REQUIRE(stored.work.closed[frame]->resultToStore() == own->resultToStore());
        }
    }
    while (document.undoName()) document.undo();
    CHECK(states() == std::vector(kFrames, Empty));
}

TEST_CASE_FIXTURE(Film, "an image's transform is stored, and its deformation only once") {
    const ScratchFolder scratch;
    Warp warp = Warp::covering(document.geometry(), 5000);
    for (float value = 0; auto& step : warp.steps) step = {++value, 1, -2};
    CaseImage image = furtherImage("pet", document.geometry(), {});
    image.source.transform = {Affine::turn(1, 12.3, {4, 5, 6}), std::make_shared<const Warp>(warp)};
    document.addImages({image});
    WorkEncoder encoder;
    const std::string first = encoder.record(document.work());
    paint(2, cube({}, 2), 1);
    const std::string second = encoder.record(document.work());
    CHECK(second.size() < first.size() / 10);
    std::ofstream(scratch / "work.limn", std::ios::binary)
        << WorkEncoder::start({{.geometry = document.geometry(), .timePoints = kFrames}}) << first << second;
    CHECK(readWork(scratch / "work.limn").work.images.at(0).source == image.source);
}

}  // namespace
}  // namespace limn::test
