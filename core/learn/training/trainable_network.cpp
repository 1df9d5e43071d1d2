#include "core/learn/training/trainable_network.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace limn {
namespace {

/// The running means follow about this many batches.
constexpr std::int64_t kRemembered = 30;
constexpr float kRangeDecay = 0.98F;
/// Of the layer's greatest, for a channel that has been silent.
constexpr float kLeastRange = 0.05F;
/// So many cells' channels are turned into planes while they are in the cache.
constexpr std::size_t kCellsAtOnce = 256;

/// Calls visit(value, plane's value) for each cell and plane.
template <typename Visit>
void pairUp(Precision precision, void* cells, int channels, Outputs& planes, const Visit& visit) {
    visitPrecision(precision, [&]<typename T>(T) {
        const std::size_t count = planes[0].size();
        for (std::size_t first = 0; first < count; first += kCellsAtOnce) {
            for (std::size_t channel = 0; channel < planes.size(); ++channel) {
                for (std::size_t i = first; i < std::min(first + kCellsAtOnce, count); ++i)
                    visit(static_cast<T*>(cells)[i * channels + channel], planes[channel][i]);
            }
        }
    });
}

/// Of a small problem, one after another.
std::vector<float> gradientsIn(Precision precision) {
    const Preparation plan{.images = {{}}, .box = {16, 16, 16}, .labels = {{LabelInfo::standard(1)}}};
    std::vector<float> voxels(plan.box.count());
    for (std::size_t i = 0; i < voxels.size(); ++i) voxels[i] = static_cast<float>(i * i % 97);
    Preparation aligned = plan;
    aligned.grid = {.directions = Placement().steps, .radius = 8};
    const WorkingCase source(
        {std::make_shared<Image>(Image::copyOf<float>(Geometry::aligned(plan.box), voxels))}, aligned);
    TrainableNetwork trainable(plan, freshTensors(plan, 1), 1, precision);
    trainable.show(0, {source, aligned, Placement{source.centre}.places(plan.box), false});
    trainable.forward(
        TrainableNetwork::Statistics::OfBatch);  // the logits are the gradient of half their squares
    std::vector<float> all;
    for (const auto& entry : trainable.backward())
        all.insert(all.end(), entry.second.values.begin(), entry.second.values.end());
    return all;
}

}  // namespace

TrainableNetwork::TrainableNetwork(const Preparation& plan, Tensors start, int boxes, Precision precision)
    : precision_(precision),
      tensors_(std::move(start)),
      slots_(boxes),
      logits_(boxes, Outputs(plan.outputs().size(), Plane(plan.box.count()))) {
    const std::size_t valueBytes = visitPrecision(precision, [](auto value) { return sizeof value; });
    std::size_t scratchBytes = 0;
    for (LayerPlan& next : layersFor(plan)) {
        const ConvolutionShape shape = next.shape;
        if (next.addend) layers_[*next.addend].addedBy = layers_.size();
        layers_.push_back(
            {std::move(next), {shape, precision, boxes}, {precision, shape.to.count(), shape.outputs}});
        scratchBytes = std::max(scratchBytes, layers_.back().convolution.scratchBytes());
        const std::size_t bytes = shape.to.count() * shape.outputs * valueBytes,
                          kept = layers_.back().plan.name == "last" ? 0 : bytes;
        for (Slot& slot : slots_)
            slot.layers.push_back({Buffer(bytes), Buffer(kept, kept / shape.to.z), Buffer(kept)});
    }
    for (Slot& slot : slots_) {
        slot.features.resize(plan.box.count() * plan.featureCount());
        slot.input =
            Buffer(slot.features.size() * valueBytes, slot.features.size() * valueBytes / plan.box.z);
        slot.scratch = Buffer(scratchBytes);
    }
    for (const auto& [name, tensor] : tensors_) {
        if (name.ends_with(".weight") || name.ends_with(".gain") || name.ends_with(".bias"))
            gradients_[name] = tensor;
    }
}

std::int64_t TrainableNetwork::bytesPerBox(const Preparation& plan) {
    constexpr int kOtherPlanes = 32;
    std::int64_t values =
        plan.box.count() * (3 * plan.featureCount() + 2 * plan.outputCount() + kOtherPlanes);
    for (const LayerPlan& layer : layersFor(plan))
        values += (3 * layer.shape.to.count() + std::int64_t{27} * layer.shape.inputs) * layer.shape.outputs;
    return values * std::int64_t{sizeof(float)};
}

Precision TrainableNetwork::bestPrecision() {
    constexpr double kLeastCosine = 0.9;
    if (!cpuHasBfloat16()) return Precision::Float32;
    try {
        const std::vector<float> exact = gradientsIn(Precision::Float32),
                                 quick = gradientsIn(Precision::Bfloat16);
        const auto dot = [](const auto& a, const auto& b) {
            return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
        };
        return dot(exact, quick) > kLeastCosine * std::sqrt(dot(exact, exact) * dot(quick, quick))
                   ? Precision::Bfloat16
                   : Precision::Float32;
    } catch (const std::exception&) {
        return Precision::Float32;  // this build of oneDNN lacks a primitive
    }
}

void TrainableNetwork::show(int box, const BoxInput& boxInput) {
    Slot& slot = slots_[box];
    boxInput.writeFeatures(layers_[0].plan.shape.inputs, slot.features);
    visitPrecision(precision_, [&]<typename T>(T) {
        std::ranges::transform(slot.features, static_cast<T*>(slot.input.data()),
                               [](float value) { return static_cast<T>(value); });
    });
}

std::vector<Outputs>& TrainableNetwork::forward(Statistics statistics) {
    statistics_ = statistics;
    ++batches_;
    parallelEach(std::ssize(layers_),
                 [&](std::int64_t i) { layers_[i].convolution.setWeights(values(layers_[i], ".weight")); });
    for (std::size_t number = 0; number < layers_.size(); ++number) {
        if (number > 0) settleStatistics(number - 1);
        parallelEach(std::ssize(slots_),
                     [&](std::int64_t box) { forwardOne(number, static_cast<int>(box)); });
    }
    noteRanges();
    return logits_;
}

// Each stretch between two meetings of the threads finishes one layer, and starts the next.
void TrainableNetwork::forwardOne(std::size_t number, int box) {
    Slot& slot = slots_[box];
    void* input = slot.input.data();
    if (number > 0) {
        const Layer& layer = layers_[number - 1];
        Activations& before = slot.layers[number - 1];
        input = before.out.data();
        before.greatest = layer.passes.apply(
            before.raw.data(), factor_, offset_,
            layer.plan.addend ? slot.layers[*layer.plan.addend].out.data() : nullptr, input);
    }
    Activations& own = slot.layers[number];
    layers_[number].convolution.forward(input, own.raw.data(), slot.scratch.data());
    if (number + 1 == layers_.size()) return readLogits(box);
    if (statistics_ == Statistics::OfBatch) own.sums = layers_[number].passes.measure(own.raw.data());
}

ChannelSums TrainableNetwork::meanOverBoxes(std::size_t number) const {
    const Normalisation& passes = layers_[number].passes;
    const auto count = static_cast<double>(passes.cells * std::ssize(slots_));
    ChannelSums mean{std::vector<double>(passes.channels), std::vector<double>(passes.channels)};
    for (const Slot& slot : slots_) {
        for (int channel = 0; channel < passes.channels; ++channel) {
            mean.plain[channel] += slot.layers[number].sums.plain[channel] / count;
            mean.products[channel] += slot.layers[number].sums.products[channel] / count;
        }
    }
    return mean;
}

void TrainableNetwork::settleStatistics(std::size_t number) {
    Layer& layer = layers_[number];
    PerChannel &runningMean = values(layer, ".mean"), &runningVariance = values(layer, ".variance"),
               variance = runningVariance;
    layer.mean = runningMean;
    if (statistics_ == Statistics::OfBatch) {
        const ChannelSums batch = meanOverBoxes(number);
        const float share = 1 / static_cast<float>(std::min(batches_, kRemembered));
        for (std::size_t c = 0; c < variance.size(); ++c) {
            layer.mean[c] = static_cast<float>(batch.plain[c]);
            variance[c] =
                static_cast<float>(std::max(0.0, batch.products[c] - batch.plain[c] * batch.plain[c]));
            runningMean[c] += share * (layer.mean[c] - runningMean[c]);
            runningVariance[c] += share * (variance[c] - runningVariance[c]);
        }
    }
    layer.scale = variance;
    factor_ = values(layer, ".gain");
    offset_ = values(layer, ".bias");
    for (std::size_t c = 0; c < variance.size(); ++c) {
        layer.scale[c] = 1 / std::sqrt(variance[c] + kVarianceFloor);
        factor_[c] *= layer.scale[c];
        offset_[c] -= factor_[c] * layer.mean[c];
    }
}

void TrainableNetwork::readLogits(int box) {
    pairUp(precision_, slots_[box].layers.back().raw.data(), layers_.back().passes.channels, logits_[box],
           [](const auto& raw, float& logit) { logit = static_cast<float>(raw); });
    for (auto bias = values(layers_.back(), ".bias").begin(); Plane& plane : logits_[box])
        std::ranges::for_each(plane, [added = *bias++](float& logit) { logit += added; });
}

void TrainableNetwork::noteRanges() {
    for (std::size_t number = 1; number < layers_.size(); ++number) {
        PerChannel& ranges = values(layers_[number], ".range");
        for (float& range : ranges) range *= kRangeDecay;
        for (const Slot& slot : slots_)
            std::ranges::transform(ranges, slot.layers[number - 1].greatest, ranges.begin(),
                                   [](float a, float b) { return std::max(a, b); });
        const float least = kLeastRange * std::max(1.0F, std::ranges::max(ranges));
        for (float& range : ranges) range = std::max(range, least);
    }
}

Tensors& TrainableNetwork::backward() {
    const auto eachBox = [&](std::size_t number) {
        parallelEach(std::ssize(slots_),
                     [&](std::int64_t box) { backwardOne(number, static_cast<int>(box)); });
    };
    eachBox(layers_.size() - 1);
    PerChannel& lastBias = gradients_.at("last.bias").values;
    std::ranges::fill(lastBias, 0.0F);
    for (const Slot& slot : slots_) {
        for (auto bias = lastBias.begin(); const double sum : slot.layers.back().sums.plain)
            *bias++ += static_cast<float>(sum);
    }
    for (std::size_t number = layers_.size() - 1; number-- > 0;) {
        const Layer& layer = layers_[number];
        const ChannelSums mean = meanOverBoxes(number);
        const auto count = static_cast<double>(layer.passes.cells * std::ssize(slots_));
        const double viaStatistics = statistics_ == Statistics::OfBatch ? 1 : 0;
        PerChannel &ofGain = gradients_.at(layer.plan.name + ".gain").values,
                   &ofBias = gradients_.at(layer.plan.name + ".bias").values;
        factor_ = ofRaw_ = offset_ = values(layer, ".gain");
        for (std::size_t c = 0; c < factor_.size(); ++c) {
            const double withNormalised = (mean.products[c] - layer.mean[c] * mean.plain[c]) * layer.scale[c];
            ofGain[c] = static_cast<float>(count * withNormalised);
            ofBias[c] = static_cast<float>(count * mean.plain[c]);
            factor_[c] *= layer.scale[c];
            ofRaw_[c] = static_cast<float>(-viaStatistics * factor_[c] * layer.scale[c] * withNormalised);
            offset_[c] =
                static_cast<float>(-viaStatistics * factor_[c] * mean.plain[c] - ofRaw_[c] * layer.mean[c]);
        }
        eachBox(number);
    }
    parallelEach(std::ssize(layers_), [&](std::int64_t i) {
        layers_[i].convolution.weightGradient(gradients_.at(layers_[i].plan.name + ".weight").values);
    });
    return gradients_;
}

void TrainableNetwork::backwardOne(std::size_t number, int box) {
    Slot& slot = slots_[box];
    Activations& own = slot.layers[number];
    Layer& layer = layers_[number];
    number + 1 == layers_.size()
        ? writeLogitGradients(box)
        : layer.passes.scatter(own.gradient.data(), factor_, ofRaw_, offset_, own.raw.data());
    if (number == 0)
        return layer.convolution.backward(box, slot.input.data(), own.raw.data(), nullptr,
                                          slot.scratch.data());

    Activations& before = slot.layers[number - 1];
    layer.convolution.backward(box, before.out.data(), own.raw.data(), before.gradient.data(),
                               slot.scratch.data());
    const Layer& earlier = layers_[number - 1];
    before.sums = earlier.passes.gather(
        before.gradient.data(), earlier.addedBy ? slot.layers[*earlier.addedBy].gradient.data() : nullptr,
        before.out.data(), before.raw.data());
}

void TrainableNetwork::writeLogitGradients(int box) {
    Activations& last = slots_[box].layers.back();
    const Normalisation& shape = layers_.back().passes;
    visitPrecision(precision_, [&]<typename T>(T) {
        std::fill_n(static_cast<T*>(last.raw.data()), shape.cells * shape.channels, static_cast<T>(0.0F));
    });
    pairUp(precision_, last.raw.data(), shape.channels, logits_[box],
           []<typename T>(T& raw, float gradient) { raw = static_cast<T>(gradient); });
    last.sums.plain.clear();
    for (const Plane& plane : logits_[box])
        last.sums.plain.push_back(std::reduce(plane.begin(), plane.end(), 0.0));
}

}  // namespace limn
