#include "core/edit/live_refinement.h"

#include <doctest/doctest.h>

#include <random>

#include "core/edit/brush.h"
#include "core/edit/finishing.h"
#include "core/edit/label_algebra.h"
#include "core/edit/lasso.h"
#include "tests/support/event_queue.h"
#include "tests/support/heap_use.h"
#include "tests/support/small_document.h"
#include "tests/support/tiny_network.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{36, 20, 12};
constexpr Box kInBall{{17, 9, 6}, {20, 11, 7}};
using Kind = Ink::Kind;

bool liesInItsLayers(const LabelLayers& voxels, const LabelSet& labels) {
    for (int layer = 0; layer < voxels.count(); ++layer) {
        for (const auto& [id, extent] : voxels[layer].census()) {
            if (id != kBackgroundStroke && labels.describe(id).layer != layer) return false;
        }
    }
    return true;
}

struct Live {
    Live() { open(); }

    void open() {
        refinement.reset();
        document.emplace(ballImage(Geometry::aligned(kSize)), threeLabels(kSize));
        refinement.emplace(*document, refiner, worker, events.post(),
                           LiveRefinement::Listeners{
                               {}, [this](const LabelVolume& changed) { changes.push_back(changed); }});
    }
    std::optional<SettledWork> settle() {
        bool answered = false;
        std::optional<SettledWork> answer;
        refinement->whenSettled([&](const std::optional<SettledWork>& settled) {
            answered = true;
            answer = settled;
        });
        events.runUntil([&] { return answered; });
        return answer;
    }
    LabelLayers refinedAfresh() {
        return CaseRefiner(compute, tinyNetwork()).refine(document->refineRequest()).live.labels;
    }

    std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); }
    Label anyLabel() { return static_cast<Label>(1 + below(3)); }
    int anyLayer() { return static_cast<int>(below(3)); }
    std::string anyImage() { return std::array{"", "PET", "T2"}[below(3)]; }
    WorldPoint anyPoint(double z) {
        return {static_cast<double>(below(44) - 4), static_cast<double>(below(28) - 4), z};
    }
    void anyStroke(Kind kind) {
        const auto z = static_cast<double>(below(kSize.z));
        const Brush brush{static_cast<double>(below(5)),
                          below(4) == 0 ? Brush::Shape::Sphere : Brush::Shape::Disc};
        Stroke stroke(*document, {kind, anyLabel()}, brush, {0, 0, 1});
        for (int move = 0; move < 2; ++move) {
            stroke.moveTo(anyPoint(z));
            events.runPending();
        }
        if (below(10) == 0) document->cancelGesture();
    }
    void anyFinishing() {
        const Label id = anyLabel();
        const int layer = document->labelSet().describe(id).layer;
        const FinishingTarget target{document->shown()[layer], document->geometry(), id};
        const std::array<std::function<LabelVolume()>, 8> tools{
            [&] { return keepLargestIsland(target); }, [&] { return dropSmallIslands(target, 9); },
            [&] { return fillHoles(target); },         [&] { return fillBetweenSlices(target); },
            [&] { return grow(target, 1.5); },         [&] { return shrink(target, 1); },
            [&] { return smooth(target, 1); },         [&] { return merge(target, anyLabel()); }};
        document->applyFinishing("Finish", tools[below(tools.size())](), layer);
    }
    void anyLabelEdit() {
        LabelSet labels = document->labelSet();
        const Label id = anyLabel();
        if (below(4) == 0) {
            labels.remove(id);
        } else {
            labels.put(
                {id, std::to_string(below(9)), {}, below(2) == 0, below(3) == 0, anyLayer(), anyImage()});
        }
        document->setLabelSet("Labels", labels);
    }
    /// What is refused changes nothing.
    void attempt(const std::function<void()>& action) {
        const Work before = document->work();
        try {
            action();
        } catch (const InputError&) {
            REQUIRE(document->work() == before);
        }
    }
    void anyImageEdit() {
        const std::string name = below(2) == 0 ? "PET" : "T2";
        if (std::ranges::count(document->work().images, name, &CaseImage::name) == 0) {
            document->addImages({furtherImage(name, document->geometry(), {8 + below(20), 10, 6})});
        } else if (below(3) == 0) {
            document->removeImage(name);
        } else {
            document->setEvidence(anyLabel(), name);
        }
    }
    void anyAction() {
        switch (below(18)) {
            case 0:
                return document->undo();
            case 1:
                return document->redo();
            case 2:
                return anyLabelEdit();
            case 3:
                return attempt([&] { anyFinishing(); });
            case 4:
                return void(document->accept());
            case 5:
                return below(4) == 0 ? void(settle()) : document->clearStrokes();
            case 6:
                return document->setSettings(
                    {.reach = 0.5 * static_cast<double>(below(4)), .region = cube({below(60), 0, 0}, 20)});
            case 7:
                return document->paint(
                    lasso(document->geometry(), {0, 0, 1}, std::array{anyPoint(5), anyPoint(5), anyPoint(5)}),
                    {below(2) == 0 ? Kind::Paint : Kind::Erase, anyLabel(), IntensityRange{2, 103}});
            case 8:
                return attempt([&] { document->moveToLayer(anyLabel(), anyLayer()); });
            case 9:
                return anyImageEdit();
            default:
                return anyStroke(static_cast<Kind>(below(5)));
        }
    }

    std::mt19937_64 random{7};
    std::vector<LabelVolume> changes;
    EventQueue events;
    Compute compute;
    CaseRefiner refiner{compute, tinyNetwork()};
    Worker worker;
    std::optional<Document> document;
    std::optional<LiveRefinement> refinement;
};

TEST_CASE_FIXTURE(Live, "a burst of strokes ends in the result of them all, and reports what changed") {
    for (int i = 0; i < 5; ++i) document->paint(Mask(cube({15 + i, 10, 6}, 1)), {Kind::Scribble, 1});
    CHECK(refinement->status().busy);
    const LabelLayers shown = settle()->shown();
    CHECK(shown == refinedAfresh());
    CHECK(voxelsOf(shown, 1) >= 5);
    CHECK(changes == std::vector{difference(LabelVolume(kSize), shown[0])});
    CHECK(refinement->status().report);
    CHECK_FALSE(refinement->status().busy);
}

TEST_CASE_FIXTURE(Live, "a result that arrives after its stroke was undone is dropped") {
    document->paint(Mask(kInBall), {Kind::Scribble, 1});
    worker.waitUntilIdle(Worker::Lane::Refinement);
    document->undo();
    events.runPending();
    CHECK(document->settled()->shown().allZero());
    CHECK_FALSE(refinement->status().busy);
    document->redo();
    CHECK(settle()->shown() == refinedAfresh());
}

TEST_CASE_FIXTURE(Live, "a sketch is drawn until the final one, and goes nowhere else") {
    document->beginGesture("Stroke");
    document->paint(Mask(kInBall), {Kind::Scribble, 1});
    events.runUntil([&] { return document->showsSketch(); });
    const LabelLayers sketch = document->drawn();
    CHECK(voxelsOf(sketch, 1) > 5 * kInBall.count());
    CHECK((document->shown().allZero() && document->work().labels.allZero()));
    CHECK_FALSE(document->settled());

    SUBCASE("the pen lifts") {
        document->endGesture();
        CHECK(document->drawn() == sketch);
        CHECK_FALSE(document->accept());
        CHECK(settle()->shown() == refinedAfresh());
        CHECK(document->drawn() == document->shown());
    }
    SUBCASE("the stroke is taken back") {
        SUBCASE("cancelled") {
            document->cancelGesture();
        }
        SUBCASE("undone") {
            document->undo();
        }
        worker.waitUntilIdle(Worker::Lane::Refinement);
        events.runPending();
        CHECK(document->drawn().allZero());
    }
    SUBCASE("the final one fails") {
        compute.setSettings({.ramBudget = MemoryLimit::bytes(1)});
        document->endGesture();
        CHECK_FALSE(settle());
        CHECK(document->drawn().allZero());
    }
}

TEST_CASE_FIXTURE(Live, "a chosen extent can be undone, and goes with its stroke") {
    document->paint(Mask(kInBall), {Kind::Scribble, 1});
    document->chooseExtent({kInBall.low, 50});
    document->chooseExtent({kInBall.low, 900});
    CHECK(document->work().hints == std::vector<InLayer<SizeHint>>{{{kInBall.low, 900}}});
    document->undo();
    CHECK(document->work().hints == std::vector<InLayer<SizeHint>>{{{kInBall.low, 50}}});
    document->paint(Mask(kInBall), {Kind::EraseStrokes});
    CHECK(document->work().hints.empty());
}

TEST_CASE_FIXTURE(Live, "a failure arrives as data, loses nothing, and can be retried") {
    compute.setSettings({.ramBudget = MemoryLimit::bytes(1)});
    document->paint(Mask(kInBall), {Kind::Scribble, 1});
    CHECK_FALSE(settle());
    CHECK_FALSE(refinement->status().failure.empty());
    CHECK(voxelsOf(document->scribbles(), 1) == kInBall.count());

    compute.setSettings({});
    refinement->retry();
    events.runUntil([&] { return document->isSettled(); });
    CHECK(refinement->status().failure.empty());
}

TEST_CASE_FIXTURE(Live, "a prediction becomes the labels, and strokes made meanwhile repair it") {
    auto scores = std::make_shared<ClassScores>(kSize, 2);
    std::vector<float> logits(kSize.count());
    scores->add(0, 0, logits);
    document->image()->read(Box::of(kSize), logits);
    for (float& logit : logits) logit = logit / 10 - 5;
    scores->add(1, 0, logits);

    refinement->openPrediction(scores);
    SUBCASE("unless it is given up") {
        refinement->cancelPrediction();
        worker.waitUntilIdle(Worker::Lane::Refinement);
        events.runPending();
        CHECK(settle()->shown().allZero());
        return;
    }
    SUBCASE("in one undo step") {
        document->paint(Mask(cube({18, 10, 6}, 1)), {Kind::Background});
        const SettledWork settled = *settle();
        CHECK(settled.work.labels.at({18, 10, 6}) == 1);
        CHECK(settled.shown().at({18, 10, 6}) == 0);
        document->undo();
        CHECK(document->work().labels.allZero());
    }
}

TEST_CASE_FIXTURE(Live, "a callback may close the study") {
    document->paint(Mask(kInBall), {Kind::Scribble, 1});
    int calls = 0;
    for (int i = 0; i < 2; ++i) {
        refinement->whenSettled([&](const std::optional<SettledWork>&) {
            ++calls;
            open();
        });
    }
    events.runUntil([&] { return calls > 0; });
    events.runPending();
    CHECK(calls == 1);
}

TEST_CASE_FIXTURE(
    Live, "2,000 random actions on images and layers never move a locked label, and can all be undone") {
    const Work start = document->work();
    std::map<std::uint64_t, Work> seen{{document->lastEdit(), start}};
    int layered = 0;
    for (int action = 0; action < 2000; ++action) {
        const Work before = document->work();
        anyAction();
        const bool revisited = !seen.try_emplace(document->lastEdit(), document->work()).second;
        REQUIRE(seen.at(document->lastEdit()) == document->work());
        if (!revisited)
            REQUIRE(keepLocked(before.labels, document->work().labels, before.labelSet.locked()) ==
                    document->work().labels);
        REQUIRE(liesInItsLayers(document->work().labels, document->labelSet()));
        REQUIRE(liesInItsLayers(document->scribbles(), document->labelSet()));
        REQUIRE(liesInItsLayers(document->shown(), document->labelSet()));
        layered += document->shown().count() > 1 && !document->work().images.empty() ? 1 : 0;
        if (action % 200 == 0) REQUIRE(settle()->shown() == refinedAfresh());
    }
    CHECK(seen.size() > 500);
    CHECK(layered > 200);
    while (document->undoName()) {
        document->undo();
        REQUIRE(document->work() == seen.at(document->lastEdit()));
    }
    CHECK(document->work() == start);
    CHECK(document->settled()->shown().allZero());
    CHECK_FALSE(document->hasUnsavedWork());
}

TEST_CASE_FIXTURE(Live,
                  "2,000 strokes with cancels and undos, over 100 opens and closes, leave memory flat") {
    constexpr std::int64_t kHistoryBudget = kMiB;
    std::int64_t early = 0;
    for (int study = 0; study < 100; ++study) {
        document->setHistoryBudget(kHistoryBudget);
        for (int stroke = 0; stroke < 20; ++stroke) {
            anyStroke(static_cast<Kind>(below(3)));
            if (below(4) == 0) document->undo();
            if (below(40) == 0) REQUIRE(settle());
            REQUIRE(document->historyBytes() <= kHistoryBudget);
        }
        open();
        worker.waitUntilIdle(Worker::Lane::Refinement);
        events.runPending();
        changes.clear();
        if (study == 19) early = heapBytesInUse();
    }
    CHECK(heapBytesInUse() - early < 2 * kMiB);
}

}  // namespace
}  // namespace limn::test
