#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace limn {

struct Tensor {
    std::vector<int> shape;
    std::vector<float> values;

    bool operator==(const Tensor&) const = default;
};
using Tensors = std::map<std::string, Tensor>;

/// What a safetensors file holds.
struct TensorFile {
    /// Takes 16-bit and 32-bit floats. Throws a std::exception that gives the cause.
    static TensorFile parse(std::string_view bytes);
    /// With 32-bit floats.
    std::string bytes() const;

    Tensors tensors;
    std::map<std::string, std::string> metadata;
};

}  // namespace limn
