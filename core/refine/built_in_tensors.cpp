#include <cstring>

#include <nlohmann/json.hpp>

#include "core/refine/network.h"

asm(".pushsection .rodata\n"
    "limnBroadWeights: .incbin \"" LIMN_WEIGHTS_FOLDER
    "/broad.safetensors\"\n"
    "limnRingWeights: .incbin \"" LIMN_WEIGHTS_FOLDER
    "/ring.safetensors\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char limnBroadWeights[];
extern "C" [[gnu::visibility("hidden")]] const char limnRingWeights[];

namespace limn {
namespace {

template <typename Stored>
std::vector<float> valuesIn(std::string_view bytes) {
    std::vector<Stored> stored(bytes.size() / sizeof(Stored));
    std::memcpy(stored.data(), bytes.data(), bytes.size());
    return {stored.begin(), stored.end()};
}

}  // namespace

// A safetensors file is the length of a JSON header, the header, and the values. Here each kernel holds 8-bit
// numbers, and a tensor named after it holds the scale of each of its rows.
Tensors builtInTensors(Member member) {
    const char* const file = member == Member::Broad ? limnBroadWeights : limnRingWeights;
    std::uint64_t headerBytes = 0;
    std::memcpy(&headerBytes, file, sizeof headerBytes);
    const char* const header = file + sizeof headerBytes;
    const char* const data = header + headerBytes;

    Tensors tensors;
    const nlohmann::json entries = nlohmann::json::parse(header, data);
    for (const auto& [name, entry] : entries.items()) {
        const bool whole = entry.at("dtype") == "I8";
        if (!whole && entry.at("dtype") != "F32") throw std::invalid_argument(name + " has an unknown type");
        const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
        const std::string_view bytes(data + begin, end - begin);
        tensors[name] = {entry.at("shape").get<std::vector<int>>(),
                         whole ? valuesIn<std::int8_t>(bytes) : valuesIn<float>(bytes)};
    }
    for (auto& [name, tensor] : tensors) {
        const auto scales = tensors.find(name + ".scale");
        if (scales == tensors.end()) continue;
        const std::size_t rowLength = tensor.values.size() / scales->second.values.size();
        for (std::size_t i = 0; i < tensor.values.size(); ++i)
            tensor.values[i] *= scales->second.values[i / rowLength];
    }
    return tensors;
}

}  // namespace limn
