#include <doctest/doctest.h>

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <thread>

#include "core/learn/cores.h"
#include "core/learn/prediction.h"
#include "core/learn/training/box_sampler.h"
#include "core/learn/training/learner.h"
#include "core/learn/training/loss.h"
#include "core/learn/training/variation.h"
#include "tests/learn/cells.h"
#include "tests/learn/patients.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

/// From -1 to 1, as pytorch_network.py draws them.
class Numbers {
public:
    std::vector<float> operator()(std::size_t count) {
        std::vector<float> values(count);
        for (float& value : values) value = static_cast<float>(random_() >> 8) * 0x1p-23F - 1;
        return values;
    }

private:
    std::mt19937 random_{7};
};

double dot(const std::vector<float>& a, const std::vector<float>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <typename Change>
Plane mapped(Plane plane, const Change& change) {
    std::ranges::transform(plane, plane.begin(), change);
    return plane;
}

TrainingSet trainingSetOf(const std::vector<TrainingCase>& finished,
                          const std::vector<TrainingCase>& unfinished = {}) {
    TrainingSet trainingSet;
    for (const TrainingCase& trainingCase : finished)
        trainingSet.finished.emplace_back([trainingCase] { return trainingCase; });
    for (const TrainingCase& trainingCase : unfinished)
        trainingSet.unfinished.emplace_back([trainingCase] { return trainingCase; });
    return trainingSet;
}

TEST_CASE("the gradients are PyTorch's") {
    const nlohmann::json expected = nlohmann::json::parse(std::ifstream(LIMN_GRADIENTS));
    const Preparation plan{.images = {{}},
                           .grid = {.directions = Placement().steps},
                           .box = {32, 16, 16},
                           .labels = {{{.id = 1}}, {{.id = 2}}, {{.id = 3, .layer = 1}}}};
    const std::size_t cells = plan.box.count();
    Numbers numbers;
    Tensors tensors = freshTensors(plan, 0);
    for (const auto& entry : expected.items()) {
        const float scale = entry.key().ends_with("weight") ? 0.05F : 0.3F,
                    offset = entry.key().ends_with("gain") ? 1 : 0;
        Plane& values = tensors.at(entry.key()).values;
        values = mapped(numbers(values.size()), [&](float value) { return value * scale + offset; });
    }
    TrainableNetwork trainable(plan, tensors, 2, Precision::Float32);
    BoxInput boxInput({{imageOf(Geometry::aligned({2, 2, 2}), {})}, plan}, plan, Placement().places(plan.box),
                      false);
    const auto above = [](float value) { return std::max(value, 0.0F); };
    std::vector<Target> targets;
    for (int box = 0; box < 2; ++box) {
        boxInput.inside = mapped(numbers(cells), [](float value) { return value > -0.8F ? 1.0F : 0.0F; });
        for (Plane& plane : boxInput.positions) plane = numbers(cells);
        const Plane& image = boxInput.images[0] = numbers(cells);
        trainable.show(box, boxInput);
        targets.push_back({boxInput.inside,
                           {{},
                            mapped(image, above),
                            box == 0 ? mapped(mapped(image, std::negate()), above) : Plane(),
                            {},
                            mapped(boxInput.positions[0], above)},
                           {{}, {}, Plane(box == 1 ? cells : 0, 1), {}, {}}});
    }
    takeLossGradient(trainable.forward(TrainableNetwork::Statistics::OfBatch), targets, plan.outputs());
    const Tensors& gradients = trainable.backward();
    REQUIRE(gradients.size() == expected.size());
    for (const auto& entry : gradients) {
        INFO(entry.first);
        const Plane& gradient = entry.second.values;
        const std::vector<double> row = expected.at(entry.first);
        CHECK(std::abs(std::sqrt(dot(gradient, gradient)) - row[0]) < 0.005 * row[0]);
        for (const int probe : {1, 2, 3})
            CHECK(std::abs(dot(gradient, numbers(gradient.size())) - row[probe]) < 0.03 * row[0]);
    }
}

TEST_CASE("the passes between convolutions give in bfloat16 what they give in 32 bits") {
    constexpr int kChannels = 32, kCells = 70;
    const auto results = [&]<typename T>(Precision precision, T) {
        Numbers numbers;
        const auto draw = [&] {
            std::vector<T> values;
            for (const float value : numbers(std::size_t{kChannels} * kCells))
                values.push_back(static_cast<T>(static_cast<float>(Bfloat16(value))));
            return values;
        };
        std::vector<T> raw = draw(), added = draw(), gradient = draw(), out = draw();
        const PerChannel factor = numbers(kChannels), offset = numbers(kChannels);
        const Normalisation passes{precision, kCells, kChannels};
        std::vector<double> all = passes.measure(raw.data()).products;
        passes.apply(raw.data(), factor, offset, added.data(), out.data());
        std::ranges::copy(passes.gather(gradient.data(), added.data(), out.data(), raw.data()).products,
                          std::back_inserter(all));
        passes.scatter(gradient.data(), factor, offset, factor, raw.data());
        for (const std::vector<T>& values : {out, raw})
            std::ranges::transform(values, std::back_inserter(all),
                                   [](T value) { return static_cast<float>(value); });
        return all;
    };
    CHECK(std::ranges::equal(results(Precision::Float32, float{}), results(Precision::Bfloat16, Bfloat16{}),
                             [](double a, double b) { return std::abs(a - b) < 0.02; }));
}

TEST_CASE("a run repeats exactly, and goes on from a model when a label is added") {
    TrainingCase fewer = patient(1);
    fewer.labels = fewer.labels[0];
    const Model first = learn(trainingSetOf({fewer}), {.steps = 3}).model;
    CHECK(learn(trainingSetOf({fewer}), {.steps = 3}).model.tensors == first.tensors);

    int checkpoints = 0;
    const Model second =
        learn(trainingSetOf({fewer, patient(2)}), {.steps = 2,
                                                   .start = first,
                                                   .checkpoint = [&](const Model&) { ++checkpoints; },
                                                   .secondsBetweenCheckpoints = 0})
            .model;
    CHECK((second.steps == 5 && second.cases == 2 && checkpoints == 1));
    CHECK(second.preparation.outputs() == std::vector<Label>{kNoLabel, kOrgan, kTwin, kNoLabel, kLesion});
    CHECK(second.preparation.grid.flat);
    const Plane &before = first.tensors.at("enc.0.0.a.weight").values,
                &after = second.tensors.at("enc.0.0.a.weight").values;
    CHECK(dot(before, after) > 0.9 * dot(before, before));
}

TEST_CASE("the network is flat for thick slices alone, and a model of the other shape is not gone on from") {
    TrainingCase thin = patient(1);
    const Size3 size = thin.labels.size();
    for (CaseImage& image : thin.images) image.voxels = imageOf(Geometry::aligned(size, {2, 2, 2}), {});
    const Model deep = learn(trainingSetOf({thin}), {.steps = 1}).model;
    CHECK(!deep.preparation.grid.flat);
    const Learned flat = learn(trainingSetOf({patient(1)}), {.steps = 1, .start = deep});
    CHECK((flat.model.preparation.grid.flat && flat.model.steps == 1));
    CHECK(flat.warnings().at(0).starts_with("Learning has started afresh"));
}

TEST_CASE("voxels that are marked to be ignored are no label, and teach nothing") {
    TrainingCase trainingCase = patient(1);
    const Size3 size = trainingCase.labels.size();
    LabelVolume labels = trainingCase.labels[0];
    const Box half{{size.x / 2, 0, 0}, {size.x, size.y, size.z}};
    labels.write(half, std::vector<Label>(half.count(), 99));
    trainingCase.labels.set(0, labels);
    trainingCase.names.put({99, "ignore"});
    BoxSampler boxSampler(trainingSetOf({trainingCase}), 100 * kMiB, [] { return true; }, {});
    Preparation plan = boxSampler.plan();
    CHECK(std::ranges::count(plan.outputs(), 99) == 0);

    plan.box = {16, 16, 16};
    Example example = boxSampler.finished()[0];
    const auto weight = [&] {
        const Plane weights =
            drawTrainingBox(std::vector<Draw>(drawsPerBox(plan), {&example}), plan).target.weight;
        return std::accumulate(weights.begin(), weights.end(), 0.0);
    };
    CHECK(example.ignored.sum() / static_cast<double>(example.source.box().count()) ==
          doctest::Approx(0.5).epsilon(0.05));
    example.ignored = {};
    CHECK(weight() > 0);
    example.ignored = {example.source.box().grown({9, 9, 9}),
                       std::vector<float>(example.source.box().grown({9, 9, 9}).count(), 1)};
    CHECK(weight() == 0);
}

TEST_CASE("a run that is kept waiting still gets its processor time") {
    const auto waitAtFirst = [](double done) {
        if (done == 0) std::this_thread::sleep_for(std::chrono::milliseconds(600));
    };
    CHECK(learn(trainingSetOf({patient(1)}), {.seconds = 0.5}, {{}, waitAtFirst}).steps == 1);
    const std::clock_t before = std::clock();
    learn(trainingSetOf({patient(1)}), {.seconds = 0.5, .needsProcessorTime = true}, {{}, waitAtFirst});
    CHECK(std::clock() - before >= CLOCKS_PER_SEC / 2);
}

TEST_CASE("learning refuses what it cannot do") {
    TrainingCase blank = patient(1);
    blank.labels = LabelLayers(blank.labels.size());
    CHECK_THROWS_WITH_AS(learn(trainingSetOf({blank}), {}), doctest::Contains("No finished case has a label"),
                         InputError);
    CHECK_THROWS_AS(learn(trainingSetOf({patient(1)}), {.ramBudget = MemoryLimit::bytes(73 * kMiB)}),
                    BudgetError);
    std::stop_source stop;
    CHECK_THROWS_AS(
        learn(trainingSetOf({patient(1)}), {}, {stop.get_token(), [&](double) { stop.request_stop(); }}),
        Cancelled);
}

TEST_CASE("learning beats no learning, and doubts a stranger" * doctest::skip(LIMN_SANITIZED)) {
    // One case was finished before the twin became a label.
    TrainingCase early = patient(3);
    LabelVolume organs = early.labels[0];
    paint(organs, organs.box(), kNoLabel, [&](const Index3& at) { return early.labels[0].at(at) == kTwin; });
    early.labels.set(0, organs);
    const TrainingSet trainingSet = trainingSetOf({patient(1), patient(2), early}, {patient(4)});
    Learned learned;
    withThreads(2, [&] { learned = learn(trainingSet, {.steps = 150}); });
    const Model unlearned = learn(trainingSet, {.steps = 1}).model;
    CHECK(learned.unfinishedUsed == 1);

    Compute compute;
    double mostDoubt = 0;
    for (const TrainingCase& fresh : {patient(5), patient(6), patient(7)}) {
        const Prediction proposal(learned.model, voxelsOf(fresh.images), compute);
        const std::map<Label, double> dice = diceOfEach(proposal.labels(), fresh.labels);
        CHECK(dice.at(kOrgan) > 0.85);
        CHECK(dice.at(kTwin) > 0.75);
        CHECK(dice.at(kLesion) > 0.65);
        CHECK(proposal.labels().layerOfEach() == fresh.labels.layerOfEach());
        CHECK(meanOverLabels(diceOfEach(Prediction(unlearned, voxelsOf(fresh.images), compute).labels(),
                                        fresh.labels)) < 0.3);
        mostDoubt = std::max(mostDoubt, proposal.doubt());
    }
    CHECK(mostDoubt < kGreatDoubt);
    const Images swapped{patient(5).images[1].voxels, patient(5).images[0].voxels};
    CHECK(Prediction(learned.model, swapped, compute).doubt() > kGreatDoubt);
}

TEST_CASE("cores and rims give touching objects back") {
    const TrainingCase trainingCase = cells(1);
    const Geometry& grid = trainingCase.images[0].voxels->geometry();
    const LabelVolume found = objectsFrom(coresAndRims(trainingCase.labels[0], grid, grid.box()), grid, 600);
    CHECK(found.census().size() == 24);
    for (const auto& [id, extent] : trainingCase.labels.census()) {
        const Index3 twice = extent.box.low + extent.box.high;
        CHECK(found.census()[found.at({twice.x / 2, twice.y / 2, twice.z / 2})].voxels ==
              doctest::Approx(extent.voxels).epsilon(0.06));
    }
}

TEST_CASE("objects are learned from one finished box" * doctest::skip(LIMN_SANITIZED)) {
    TrainingCase trainingCase = cells(1);
    trainingCase.finished = Box{{0, 0, 0}, {48, 48, 12}};
    LabelVolume lower = trainingCase.labels[0];
    paint(lower, {{0, 0, 12}, {48, 48, 24}}, kNoLabel);
    trainingCase.labels = lower;
    TrainingSet trainingSet = trainingSetOf({trainingCase});
    trainingSet.objects = "Cell";
    const ScratchFolder folder;
    withThreads(2, [&] { learn(trainingSet, {.steps = 60}).model.write(folder / "model"); });
    const Model model = Model::read(folder / "model");
    CHECK(model.labelSet().objects()->name == "Cell");
    Compute compute;
    const Census found = Prediction(model, voxelsOf(cells(2).images), compute).labels().census();
    CHECK(found.size() == 24);
    for (const auto& [id, extent] : found) CHECK((extent.voxels > 450 && extent.voxels < 900));
}

}  // namespace
}  // namespace limn::test
