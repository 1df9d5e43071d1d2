#include "gpu/nvml.h"

#include <array>

namespace limn {
namespace {

struct Memory {  // nvmlMemory_t
    unsigned long long total, free, used;
};

constexpr unsigned kTextSize = 96;
using Text = std::array<char, kTextSize>;

}  // namespace

template <typename... Arguments>
bool Nvml::call(const char* name, Arguments... arguments) const {
    auto* function = library_.find<int(Arguments...)>(name);
    return function != nullptr && function(arguments...) == 0;
}

Nvml::Nvml() {
    if (!call("nvmlInit_v2"))
        throw DeviceFailure("no NVIDIA driver was found", DeviceFailure::Outlook::MayRecover);
}

Nvml::~Nvml() {
    call("nvmlShutdown");
}

std::vector<Nvml::Card> Nvml::cards() const {
    std::vector<Card> found;
    unsigned count = 0;
    call("nvmlDeviceGetCount_v2", &count);
    for (unsigned number = 0; number < count; ++number) {
        void* card = nullptr;
        Memory memory{};
        Text name{}, uuid{};
        if (call("nvmlDeviceGetHandleByIndex_v2", number, &card) &&
            call("nvmlDeviceGetMemoryInfo", card, &memory) &&
            call("nvmlDeviceGetName", card, name.data(), kTextSize) &&
            call("nvmlDeviceGetUUID", card, uuid.data(), kTextSize)) {
            found.push_back({{static_cast<int>(number), name.data(), static_cast<std::int64_t>(memory.total),
                              static_cast<std::int64_t>(memory.free)},
                             uuid.data()});
        }
    }
    return found;
}

std::string Nvml::driverVersion() const {
    Text version{};
    call("nvmlSystemGetDriverVersion", version.data(), kTextSize);
    return version.data();
}

}  // namespace limn
