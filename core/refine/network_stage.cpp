#include "core/refine/network_stage.h"

#include "core/base/progress.h"
#include "core/kernels/kernel.h"

namespace limn {
namespace {

constexpr View kViews[NetworkStage::kMostViews] = {{0, 0}, {1, 7}, {2, 1}, {0, 6},
                                                   {1, 2}, {2, 4}, {0, 3}, {1, 5}};

}  // namespace

NetworkStage::NetworkStage(Workspace& workspace, const Network& network, int edge, std::stop_token stop)
    : device_(workspace.device()), network_(network), edge_(edge), stop_(std::move(stop)), starts_{0} {
    constexpr std::int64_t kLine = Arena::kAlignment / sizeof(float);
    for (int buffer = 0; buffer < std::ssize(network.buffers()); ++buffer) {
        starts_.push_back(starts_.back() + divideRoundingUp(shapeOf(buffer).count(), kLine) * kLine);
    }
    const std::int64_t cells = checkedProduct({edge, edge, edge});
    constexpr std::int64_t kPool = std::int64_t{Features::kPooling} * Features::kPooling * Features::kPooling;
    memory_ = workspace.stage([&](Arena& arena) {
        return Memory{.weights = arena.take<float>(std::ssize(network.weights())),
                      .activations = arena.take<float>(starts_.back()),
                      .image = arena.take<float>(cells),
                      .belief = arena.take<float>(cells),
                      .ratios = arena.take<float>(Contrast::kBins),
                      .wideFields = arena.take<float>(3 * cells / kPool),
                      .logits = arena.take<float>(cells),
                      .marks = arena.take<std::int8_t>(cells)};
    });
    device_.launch(Clear{memory_.activations.as<std::byte>()});
    device_.upload(memory_.weights, network.weights());
}

std::vector<float> NetworkStage::logits(const CellScene& scene, Member member, int views, int firstView) {
    const std::int64_t cells = memory_.image.size;
    const std::vector<float>& belief = member == Member::Ring ? scene.closeness : scene.belief;
    const Network::Recipe& recipe = network_.recipe(member);
    if (std::ssize(scene.image) != cells || std::ssize(scene.marks) != cells ||
        std::ssize(scene.wideFields) != memory_.wideFields.size ||
        (belief.empty() ? member == Member::Ring : std::ssize(belief) != cells)) {
        throw std::invalid_argument("the scene does not lie on the network's grid");
    }
    device_.upload(memory_.image, scene.image);
    device_.upload(memory_.marks, scene.marks);
    device_.upload(memory_.belief, belief);
    device_.upload(memory_.ratios, scene.intensities.logLikelihoodRatio);
    device_.upload(memory_.wideFields, scene.wideFields);
    device_.launch(Clear{memory_.logits.as<std::byte>()});

    const DeviceSpan<float> outer = activation(Network::kOuterBuffer);
    for (int i = 0; i < views; ++i) {
        const View view = kViews[(firstView + i) % kMostViews];
        device_.launch(Features{edge_, view, scene.intensities.contrast, scene.intensities.linearScale,
                                scene.beliefIsPrior, memory_.image, memory_.marks,
                                memory_.belief.part(0, std::ssize(belief)), memory_.ratios,
                                memory_.wideFields, outer});
        for (const Network::Layer& layer : recipe.layers) {
            throwIfStopped(stop_);
            device_.launch(Convolve{layer.kind, shapeOf(layer.input),
                                    shapeOf(layer.output ? *layer.output : *layer.rectifiedOutput),
                                    activation(layer.input), weights(layer.weights), weights(layer.bias),
                                    activation(layer.addend), activation(layer.output),
                                    activation(layer.rectifiedOutput)});
        }
        device_.launch(Logits{edge_, view, 1 / static_cast<float>(views), outer, weights(recipe.logitWeights),
                              memory_.logits});
    }
    std::vector<float> result(cells);
    device_.download(memory_.logits, std::span(result));
    return result;
}

TensorShape NetworkStage::shapeOf(int buffer) const {
    const Network::Buffer& described = network_.buffers()[buffer];
    return {edge_ >> described.level, described.channels};
}

DeviceSpan<float> NetworkStage::activation(std::optional<int> buffer) const {
    return buffer ? memory_.activations.part(starts_[*buffer], shapeOf(*buffer).count())
                  : DeviceSpan<float>{};
}

DeviceSpan<const float> NetworkStage::weights(const Network::Slice& slice) const {
    return memory_.weights.part(slice.first, slice.count);
}

}  // namespace limn
