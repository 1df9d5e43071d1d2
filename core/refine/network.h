#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/kernels/convolve.h"

namespace limn {

/// Weights as PyTorch names and lays them out.
struct Tensor {
    std::vector<int> shape;
    std::vector<float> values;
};
using Tensors = std::map<std::string, Tensor>;

/// The two U-Nets. They were trained apart, and so seldom make the same mistake.
enum class Member : std::uint8_t {
    Broad,  ///< knows many kinds of stroke, and takes a prior or a guess
    Ring    ///< takes strokes alone, and makes the most of background strokes round a structure
};

/// The weights in resources/network, which are built into the program.
Tensors builtInTensors(Member member);

/// The evidence network: each member as a list of layers, over numbered buffers that they share. Their
/// widths and depths are those of the tensors that it is given.
class Network {
public:
    static constexpr int kTrainedEdge = 64;
    /// The buffer that takes the features, and that holds the last layer's output in the end.
    static constexpr int kOuterBuffer = 0;

    struct Buffer {
        int level = 0;  ///< Each level halves the edge.
        int channels = 0;
    };
    /// A run of weights().
    struct Slice {
        std::int64_t first = 0, count = 0;
    };
    struct Layer {
        Convolve::Kind kind = Convolve::Kind::Same;
        int input = 0;
        std::optional<int> addend, output, rectifiedOutput;
        Slice weights, bias;
    };

    struct Recipe {
        std::vector<Layer> layers;
        Slice logitWeights;
    };

    /// `edge` is the number of cells along each side of its grid.
    /// Throws std::invalid_argument if a tensor is missing or has the wrong shape.
    Network(const Tensors& broad, const Tensors& ring, int edge);

    static std::shared_ptr<const Network> builtIn();

    int edge() const { return edge_; }
    /// The grid to fall back on when memory is too short for edge().
    int coarseEdge() const { return fits(edge_ / 2) ? edge_ / 2 : edge_; }

    const std::vector<Buffer>& buffers() const { return buffers_; }
    const Recipe& recipe(Member member) const { return member == Member::Broad ? broad_ : ring_; }
    std::span<const float> weights() const { return weights_; }

private:
    /// The buffers of one level: the running sum, that sum rectified, and a residual block's inside.
    struct Level {
        int sum = 0, rectified = 0, inner = 0;
    };

    bool fits(int edge) const;
    int addBuffer(int level, int channels);
    Recipe recipeOf(const Tensors& tensors, const std::vector<Level>& levels);
    Layer withWeights(const Tensors& tensors, const std::string& name, Layer layer);
    Slice append(std::span<const float> values);

    int edge_;
    std::vector<Buffer> buffers_;
    std::vector<float> weights_;
    Recipe broad_, ring_;
};

}  // namespace limn
