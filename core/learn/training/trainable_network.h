#pragma once

#include "core/learn/outputs.h"
#include "core/learn/training/architecture.h"
#include "core/learn/training/normalisation.h"

namespace limn {

/// The network in floating point, for a batch of boxes. The boxes go through each layer side by side, on a
/// thread each.
class TrainableNetwork {
public:
    /// Whether layers are normalised by the batch, or by the running means that prediction uses.
    enum class Statistics : bool { OfBatch, Settled };

    /// `start` is as freshTensors() gives them for the plan.
    TrainableNetwork(const Preparation& plan, Tensors start, int boxes, Precision precision);

    /// About what one box takes while it is drawn and learned from.
    static std::int64_t bytesPerBox(const Preparation& plan);
    /// The fastest precision in which this machine gives the right gradients.
    static Precision bestPrecision();

    /// Different boxes may be set at once.
    void show(int box, const BoxInput& boxInput);
    /// Returns each box's logits, and updates the running means and ranges among the tensors.
    std::vector<Outputs>& forward(Statistics statistics);
    /// The logits must have been replaced by their gradients. Returns those of the weights, gains and biases.
    Tensors& backward();

    Tensors& tensors() { return tensors_; }

private:
    /// Memory that starts on a cache line, between two margins of zeros.
    class Buffer {
    public:
        explicit Buffer(std::size_t bytes = 0, std::size_t margin = 0)
            : first_(linesFor(margin)), lines_(linesFor(bytes) + 2 * first_) {}
        void* data() { return lines_.data() + first_; }

    private:
        struct alignas(64) Line {
            std::byte bytes[64];
        };
        static std::size_t linesFor(std::size_t bytes) { return bytes / sizeof(Line) + 1; }

        std::size_t first_;
        std::vector<Line> lines_;
    };
    struct Activations {
        Buffer raw, out, gradient;
        ChannelSums sums;
        PerChannel greatest;
    };
    struct Slot {
        Plane features;
        Buffer input, scratch;
        std::vector<Activations> layers;
    };
    struct Layer {
        LayerPlan plan;
        Convolution convolution;
        Normalisation passes;
        /// The layer that adds this one's output.
        std::optional<std::size_t> addedBy;
        /// What the last batch was normalised with.
        PerChannel mean, scale;
    };

    PerChannel& values(const Layer& layer, const char* part) {
        return tensors_.at(layer.plan.name + part).values;
    }
    ChannelSums meanOverBoxes(std::size_t number) const;
    void settleStatistics(std::size_t number);
    void forwardOne(std::size_t number, int box);
    void backwardOne(std::size_t number, int box);
    void readLogits(int box);
    void writeLogitGradients(int box);
    void noteRanges();

    Precision precision_;
    Tensors tensors_, gradients_;
    std::vector<Layer> layers_;
    std::vector<Slot> slots_;
    std::vector<Outputs> logits_;
    Statistics statistics_ = Statistics::OfBatch;
    std::int64_t batches_ = 0;
    /// What the layer in hand does to each channel. See Normalisation.
    PerChannel factor_, ofRaw_, offset_;
};

}  // namespace limn
