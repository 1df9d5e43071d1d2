#include "core/refine/network/tensors.h"

#include <algorithm>
#include <cstring>

#include "core/base/checked.h"
#include "core/base/half.h"
#include "core/io/json.h"

// A safetensors file is the length of a JSON header, the header, and the values.

namespace limn {
namespace {

constexpr std::string_view kMetadata = "__metadata__";
constexpr std::uint64_t kLongestHeader = 16 << 20;

void require(bool holds, const std::string& otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
}

template <typename Stored>
std::vector<Stored> valuesIn(std::string_view bytes) {
    std::vector<Stored> stored(bytes.size() / sizeof(Stored));
    bytes.copy(reinterpret_cast<char*>(stored.data()), stored.size() * sizeof(Stored));
    return stored;
}

Tensor tensorOf(const std::string& name, const nlohmann::json& entry, std::string_view data) {
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
    require(begin < end && end <= data.size(), "it is cut short");
    const std::string_view bytes = data.substr(begin, end - begin);
    Tensor tensor{entry.at("shape").get<std::vector<int>>()};
    if (entry.at("dtype") == "F32") {
        tensor.values = valuesIn<float>(bytes);
    } else {
        require(entry.at("dtype") == "F16", name + " has an unknown type");
        std::ranges::transform(valuesIn<std::uint16_t>(bytes), std::back_inserter(tensor.values), fromHalf);
    }
    std::int64_t count = 1;
    for (const int length : tensor.shape) count = checkedProduct({count, std::max(length, 0)});
    require(count == std::ssize(tensor.values), name + " does not have its stated shape");
    return tensor;
}

}  // namespace

TensorFile TensorFile::parse(std::string_view bytes) {
    std::uint64_t headerBytes = 0;
    require(bytes.size() > sizeof headerBytes, "it is cut short");
    std::memcpy(&headerBytes, bytes.data(), sizeof headerBytes);
    bytes.remove_prefix(sizeof headerBytes);
    require(headerBytes <= kLongestHeader && bytes.front() == '{', "it is no safetensors file");
    require(headerBytes <= bytes.size(), "it is cut short");

    TensorFile file;
    const std::string_view data = bytes.substr(headerBytes);
    std::size_t values = 0;
    const nlohmann::json entries = parseJson(bytes.substr(0, headerBytes));
    for (const auto& [name, entry] : entries.items()) {
        if (name == kMetadata) {
            entry.get_to(file.metadata);
        } else {
            values += (file.tensors[name] = tensorOf(name, entry, data)).values.size();
            require(values * sizeof(std::uint16_t) <= data.size(), "its tensors overlap");
        }
    }
    return file;
}

std::string TensorFile::bytes() const {
    nlohmann::json entries{{kMetadata, metadata}};
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t begin = data.size();
        data.append(reinterpret_cast<const char*>(tensor.values.data()),
                    tensor.values.size() * sizeof(float));
        entries[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
    }
    std::string header = entries.dump();
    const std::uint64_t headerBytes = (header.size() + 7) / 8 * 8;
    header.resize(headerBytes, ' ');
    return std::string(reinterpret_cast<const char*>(&headerBytes), sizeof headerBytes)
        .append(header)
        .append(data);
}

}  // namespace limn
