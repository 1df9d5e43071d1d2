#include <algorithm>
#include <cstring>

#include <nlohmann/json.hpp>

#include "core/base/half.h"
#include "core/refine/network/network.h"

asm(".pushsection .rodata\n"
    "limnBroadWeights: .incbin \"" LIMN_WEIGHTS
    "/broad.safetensors\"\n"
    "limnRingWeights: .incbin \"" LIMN_WEIGHTS
    "/ring.safetensors\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char limnBroadWeights[], limnRingWeights[];

namespace limn {
namespace {

template <typename Stored>
std::vector<Stored> valuesIn(std::string_view bytes) {
    std::vector<Stored> stored(bytes.size() / sizeof(Stored));
    std::memcpy(stored.data(), bytes.data(), bytes.size());
    return stored;
}

// A safetensors file is the length of a JSON header, the header, and the values.
void addTensors(Tensors& tensors, const std::string& prefix, const char* file) {
    std::uint64_t headerBytes = 0;
    std::memcpy(&headerBytes, file, sizeof headerBytes);
    const char* const header = file + sizeof headerBytes;
    const char* const data = header + headerBytes;

    const nlohmann::json entries = nlohmann::json::parse(header, data);
    for (const auto& [name, entry] : entries.items()) {
        const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
        const std::string_view bytes(data + begin, end - begin);
        Tensor& tensor = tensors[prefix + name] = {entry.at("shape").get<std::vector<int>>()};
        if (entry.at("dtype") == "F32") {
            tensor.values = valuesIn<float>(bytes);
        } else if (entry.at("dtype") == "F16") {
            std::ranges::transform(valuesIn<std::uint16_t>(bytes), std::back_inserter(tensor.values),
                                   fromHalf);
        } else {
            throw std::invalid_argument(name + " has an unknown type");
        }
    }
}

}  // namespace

Tensors builtInTensors() {
    Tensors tensors;
    addTensors(tensors, "", limnBroadWeights);
    addTensors(tensors, "ring.", limnRingWeights);
    return tensors;
}

}  // namespace limn
