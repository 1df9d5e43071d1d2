#include <cstring>

#include <nlohmann/json.hpp>

#include "core/base/half.h"
#include "core/refine/network.h"

asm(".pushsection .rodata\n"
    "limnWeights: .incbin \"" LIMN_WEIGHTS_FILE
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char limnWeights[];

namespace limn {

// A safetensors file is the length of a JSON header, the header, and the values: here halves.
Tensors builtInTensors() {
    std::uint64_t headerBytes = 0;
    std::memcpy(&headerBytes, limnWeights, sizeof headerBytes);
    const char* const header = limnWeights + sizeof headerBytes;
    const char* const data = header + headerBytes;

    Tensors tensors;
    const nlohmann::json entries = nlohmann::json::parse(header, data);
    for (const auto& [name, entry] : entries.items()) {
        if (name == "__metadata__") continue;
        if (entry.at("dtype") != "F16") throw std::invalid_argument(name + " does not hold halves");
        const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
        std::vector<std::uint16_t> halves((end - begin) / sizeof(std::uint16_t));
        std::memcpy(halves.data(), data + begin, end - begin);
        Tensor& tensor = tensors[name];
        entry.at("shape").get_to(tensor.shape);
        tensor.values.resize(halves.size());
        std::ranges::transform(halves, tensor.values.begin(),
                               [](std::uint16_t half) { return fromHalf(half); });
    }
    return tensors;
}

}  // namespace limn
