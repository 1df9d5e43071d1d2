#include "core/compute/self_test.h"

#include <algorithm>
#include <vector>

#include "core/base/byte_size.h"
#include "core/compute/workspace.h"
#include "core/kernels/kernel.h"

namespace limn {
namespace {

constexpr int kEdge = 8, kPooled = kEdge / PoolMarks::kPooling;
constexpr TensorShape kFine{kEdge, 8}, kCoarse{kEdge / 2, 8};
constexpr Box kStudy = Box::of({13, 10, 6});
constexpr std::int64_t kVoxels = kStudy.count(), kCells = std::int64_t{kEdge} * kEdge * kEdge;

/// Takes buffers from one block. Those that are read first hold numbers with no pattern to hide a fault.
class Problem {
public:
    explicit Problem(Workspace& workspace)
        : device_(workspace.device()),
          memory_(workspace.stage([](Arena& arena) { return arena.take<std::byte>(128 * kKiB); })),
          arena_(memory_) {
        device_.launch(Clear{memory_});
    }

    template <typename T>
    DeviceSpan<T> blank(std::int64_t count) {
        return arena_.take<T>(count);
    }

    /// valueOf() takes a number from 0 to 255.
    template <typename ValueOf>
    auto filled(std::int64_t count, const ValueOf& valueOf) {
        std::vector<decltype(valueOf(0))> values(count);
        for (auto& value : values)
            value = valueOf(static_cast<int>((state_ = state_ * 1664525 + 1013904223) >> 24));
        const auto buffer = blank<decltype(valueOf(0))>(count);
        device_.upload(buffer, values);
        return buffer;
    }

    DeviceSpan<float> fractions(std::int64_t count) {
        return filled(count, [](int number) { return static_cast<float>(number) / 256; });
    }

    void run(const Kernel& kernel) { device_.launch(kernel); }

    /// FNV-1a, of all the buffers.
    std::uint64_t digest() {
        std::vector<std::byte> bytes(arena_.used());
        device_.download(memory_, std::span(bytes));
        std::uint64_t hash = 0xCBF29CE484222325U;
        for (const std::byte byte : bytes) hash = (hash ^ static_cast<std::uint64_t>(byte)) * 0x100000001B3U;
        return hash;
    }

private:
    Device& device_;
    DeviceSpan<std::byte> memory_;
    Arena arena_;
    std::uint32_t state_ = 1;
};

void runNetwork(Problem& problem, const Voxels& voxels) {
    const auto signedByte = [](int number) { return static_cast<std::int8_t>(number % 255 - 127); };
    const auto image = problem.blank<float>(kCells);
    const auto marks =
        problem.filled(kCells, [](int number) { return static_cast<std::int8_t>(number % 3 - 1); });
    const auto table = problem.fractions(Contrast::kBins);
    constexpr int kFieldCells = PoolMarks::kFields * kPooled * kPooled * kPooled;
    const auto pooled = problem.blank<float>(kFieldCells), wide = problem.blank<float>(kFieldCells);
    const auto features = problem.blank<Word>(kFine.activationWords()),
               fine = problem.blank<Word>(kFine.activationWords()),
               coarse = problem.blank<Word>(kCoarse.activationWords()),
               sums = problem.blank<Word>(kFine.sumWords());
    const auto weight = [](int number) { return static_cast<std::int8_t>(number / 3 - 42); };  // for any run
    const auto weights = problem.filled(std::int64_t{8} * 8 * 27, weight).as<const Word>();
    const auto starts = problem.filled(64, [](int number) { return 100 * number - 12800; });
    const auto scales =
        problem.filled(8, [](int number) { return ChannelScale{1e-4F, static_cast<float>(number) / 64, 5}; });

    problem.run(Resample{voxels, kStudy, kEdge, image});
    problem.run(PickSamples{kEdge, 20, image, problem.filled(40, [](int number) { return 2 * number; }),
                            problem.blank<float>(40)});
    problem.run(PoolMarks{kEdge, {}, image, marks, pooled});
    problem.run(BlurFields{kPooled, table, pooled, wide});
    problem.run(Features{kEdge,
                         {},
                         1,
                         true,
                         {30, 30, 90, 30, 60, 40, 60, 60},
                         image,
                         marks,
                         problem.filled(kCells, signedByte),
                         table,
                         wide,
                         features});
    using Kind = Convolve::Kind;
    problem.run(Convolve{Kind::Same,
                         {1, 5},
                         kFine,
                         kFine,
                         features,
                         weights,
                         starts,
                         scales,
                         -50,
                         kSignedZero,
                         {},
                         sums,
                         fine});
    problem.run(Convolve{
        Kind::Down, {2, 2}, kFine, kCoarse, fine, weights, starts, scales, -50, kSignedZero, {}, {}, coarse});
    problem.run(Convolve{
        Kind::Up, {0, 1}, kCoarse, kFine, coarse, weights, starts, scales, -50, 0, sums, sums, fine});
    problem.run(Logits{kEdge, 0.5F, {1, -1, 1, -1, 1, -1, 1, -1}, sums, problem.blank<float>(kCells)});
}

void runCrf(Problem& problem, const Voxels& voxels) {
    const auto levels = problem.blank<float>(kVoxels), table = problem.fractions(Contrast::kBins);
    const auto present =
        problem.filled(kVoxels, [](int number) { return static_cast<LocalLabel>(number % 2); });
    const auto cells =
        problem.filled(kCells, [](int number) { return static_cast<std::int16_t>(7 * number - 900); });
    const auto margins = problem.blank<std::int16_t>(kVoxels);
    const BestTwo bestTwo{kStudy, problem.blank<LabelPair>(kVoxels), problem.blank<std::int16_t>(kVoxels),
                          problem.blank<std::int16_t>(kVoxels)};
    CrfModel model{.bilateralWeight = 20, .gaussianWeight = 10, .settledMargin = kCertain};
    for (auto& plane : model.spatial) std::ranges::fill(plane[1], 0.04F);

    problem.run(ReadLevels{voxels, kStudy, levels});
    problem.run(StartRanking{present, bestTwo});
    problem.run(
        RankLabel{2, kStudy, kStudy, kEdge, cells, present.part(0, 9), {}, table, levels, present, bestTwo});
    problem.run(FinishRanking{bestTwo, margins});
    problem.run(
        CrfStep{kStudy.size(), model, levels, bestTwo.pairs, margins, table, bestTwo.best, bestTwo.runnerUp});
}

}  // namespace

bool givesKnownAnswer(Device& device) {
    constexpr std::uint64_t kAnswer = 0xD2F47FF2C15BC6A1U;
    Workspace workspace(device);
    workspace.begin(kMiB, INT64_MAX);
    Problem problem(workspace);
    const auto stored = problem.filled(kVoxels, [](int number) { return static_cast<std::int16_t>(number); });
    const Voxels voxels{stored.as<const std::byte>(), ScalarType::Int16, kStudy.size(), {1.0 / 64, 2}};
    runNetwork(problem, voxels);
    runCrf(problem, voxels);
    return problem.digest() == kAnswer;
}

}  // namespace limn
