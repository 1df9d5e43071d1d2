#include <random>

#include "core/refine/crf/crf_solver.h"
#include "tests/refine/devices.h"
#include "tests/support/phantom.h"

using namespace limn;

namespace {

constexpr int kLabels = 4;

/// Random candidates and margins, some of them settled or fixed.
class RandomRanking : public LabelRanking {
public:
    RandomRanking(const Size3& size, std::mt19937& random) : size_(size) {
        for (std::int64_t voxel = 0; voxel < size.count(); ++voxel) {
            const auto label = [&] { return static_cast<LocalLabel>(random() % kLabels); };
            pairs_.push_back({label(), label()});
            leads_.push_back(static_cast<std::int16_t>(random() % 1500));
        }
    }

    std::int64_t scratchBytes() const override { return 0; }
    std::vector<float> edgeScales() const override { return {0, 0.02F, 0.05F, 0.01F}; }
    void rank(Device& device, const Tile& tile) const override {
        std::vector<LabelPair> pairs;
        std::vector<std::int16_t> leads;
        forEachVoxel(tile.bestTwo.tile, [&](const Index3& at) {
            pairs.push_back(pairs_[size_.offsetOf(at)]);
            leads.push_back(leads_[size_.offsetOf(at)]);
        });
        device.upload(tile.bestTwo.pairs, pairs);
        device.upload(tile.bestTwo.best, leads);
        device.launch(Clear{tile.bestTwo.runnerUp.as<std::byte>()});
    }

    using Marginals = std::vector<std::array<double, kLabels>>;

    /// Q <- softmax(U + w_b B[Q] + w_g G[Q]) over each voxel's candidates, plainly and in double precision.
    Marginals reference(const Image& image, const CrfModel& model) const {
        const std::vector<float> scales = edgeScales();
        Marginals q(size_.count());
        for (int round = 0; round <= CrfSolver::kIterations; ++round) {
            Marginals next(q.size());
            forEachVoxel(Box::of(size_), [&](const Index3& at) {
                const std::int64_t voxel = size_.offsetOf(at);
                const auto [first, second] = pairs_[voxel];
                std::array<double, kLabels> bilateral{}, gaussian{};
                double affinity = Messages::kLeastAffinity;
                const bool listens = round > 0 && leads_[voxel] < model.settledMargin;
                forEachVoxel(listens ? Box::of({5, 5, 5}) : Box{}, [&](const Index3& tap) {
                    const Index3 other = clampedTo(size_, at + tap - Index3{2, 2, 2});
                    const double spatial = model.spatial[tap.z][tap.y][tap.x];
                    const double step =
                        (image.valueAt(other) - image.valueAt(at)) * std::max(scales[first], scales[second]);
                    const double weight = spatial * std::pow(std::max(1 - step * step, 0.0), 2);
                    affinity += weight;
                    for (int label = 0; label < kLabels; ++label) {
                        bilateral[label] += weight * q[size_.offsetOf(other)][label];
                        gaussian[label] += spatial * q[size_.offsetOf(other)][label];
                    }
                });
                const auto odds = [&](Label label, double unary) {
                    return std::exp(unary + model.bilateralWeight * bilateral[label] / affinity +
                                    model.gaussianWeight * gaussian[label]);
                };
                const double ofFirst = odds(first, leads_[voxel] / double{kLogitScale}),
                             ofSecond = odds(second, 0);
                next[voxel][first] += ofFirst / (ofFirst + ofSecond);
                next[voxel][second] += ofSecond / (ofFirst + ofSecond);
            });
            q = std::move(next);
        }
        return q;
    }

private:
    Size3 size_;
    std::vector<LabelPair> pairs_;
    std::vector<std::int16_t> leads_;
};

ClassScores noisyScores(const LabelVolume& truth, int classes) {
    ClassScores scores(truth.size(), classes);
    const std::vector<Label> labels = truth.read(truth.box());
    std::vector<float> logits(labels.size());
    for (int number = 0; number < classes; ++number) {
        for (std::int64_t voxel = 0; voxel < std::ssize(labels); ++voxel) {
            const bool likely = number == 0 || number == classes - 1;
            logits[voxel] = (likely ? 0.0F : -9.0F) +
                            (labels[voxel] == static_cast<Label>(number) ? 1.0F : 0.0F) +
                            test::noiseAt({voxel, number, 7});
        }
        scores.add(number, 0, logits);
    }
    return scores;
}

}  // namespace

TEST_CASE("the CRF matches a double-precision reference on every device") {
    std::mt19937 random(5);
    for (const Geometry& geometry :
         {Geometry::aligned({35, 9, 6}), Geometry::aligned({1, 19, 11}, {0.7, 0.7, 1.5}),
          Geometry::aligned({17, 18, 2}, {1e-6, 1e-6, 9e-6})}) {
        const auto image = test::imageOf(geometry, {{{5, 5, 2}, {9, 5, 4}}});
        const RandomRanking ranking(geometry.size(), random);
        const auto expected = ranking.reference(*image, crfModelFor(geometry.spacing(), {}));
        test::onEveryDevice([&](Workspace& workspace) {
            LabelVolume labels(geometry.size()), uncertainty(geometry.size());
            const StudyLevels study(workspace.device(), *image, {});
            CrfSolver(study, {}, {}).solve(workspace, geometry.box(), ranking, labels, uncertainty);
            int wrong = 0;
            forEachVoxel(geometry.box(), [&](const Index3& at) {
                const double chance = expected[geometry.size().offsetOf(at)].at(labels.at(at));
                const double expectedUncertainty = 512 * (1 - chance),
                             tolerance = uncertainty.at(at) == 0 ? Decide::kLeastUncertainty + 1 : 2;
                wrong +=
                    chance < 0.499 || std::abs(expectedUncertainty - uncertainty.at(at)) > tolerance ? 1 : 0;
            });
            CHECK(wrong == 0);
        });
    }
}

TEST_CASE("the CRF's kernel is in millimetres") {
    const CrfModel model = crfModelFor({1, 2, 10}, {});
    CHECK(model.spatial[2][2][4] == model.spatial[2][3][2]);
    CHECK(model.spatial[2][2][3] > model.spatial[2][3][2]);
    CHECK(model.spatial[3][2][2] == 0);
}

TEST_CASE("the CRF cleans a noisy prediction of 128 classes") {
    const std::vector<test::Blob> blobs{{{14, 12, 10}, {9, 8, 7}, 100, 127}};
    const auto image = test::imageOf(Geometry::aligned({30, 25, 20}), blobs);
    const LabelVolume truth = test::labelsOf(image->size(), blobs);
    const ClassScores scores = noisyScores(truth, ClassScores::kMaxClasses);
    Compute compute;
    Refiner refiner(compute);
    CHECK(test::dice(refiner.decide(*image, scores, {.crf = false}).labels, truth, 127) < 0.75);
    CHECK(test::dice(refiner.decide(*image, scores).labels, truth, 127) > 0.99);
    CHECK_THROWS_AS(refiner.decide(*image, ClassScores({30, 25, 21}, 2)), InputError);
}
