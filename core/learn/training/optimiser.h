#pragma once

#include "core/refine/network/tensors.h"

namespace limn {

/// Orthogonalised momentum (Muon) for the convolutions, and Adam for the gains and biases.
class Optimiser {
public:
    /// Moves those tensors that have a gradient, and uses the gradients up. Does nothing if one is not
    /// finite.
    void step(Tensors& tensors, Tensors& gradients, float rate);

private:
    struct Moments {
        std::vector<float> first, second;
    };

    std::map<std::string, Moments> moments_;
    int steps_ = 0;
};

}  // namespace limn
