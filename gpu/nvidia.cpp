#include "gpu/nvidia.h"

#include <algorithm>
#include <array>
#include <format>

namespace limn {
namespace {

struct Memory {  // nvmlMemory_t
    unsigned long long total, free, used;
};

constexpr unsigned kTextSize = 96;
using Text = std::array<char, kTextSize>;
using Uuid = std::array<unsigned char, 16>;

constexpr int kMajorCapability = 75, kMinorCapability = 76;  // of CUdevice_attribute
constexpr std::pair kTuring{7, 5};

/// Both libraries return 0 for success. A driver that lacks the function counts as too old.
template <typename... Arguments>
CudaStatus call(const SharedLibrary& library, const char* name, Arguments... arguments) {
    auto* function = library.find<int(Arguments...)>(name);
    return function != nullptr ? static_cast<CudaStatus>(function(arguments...)) : CudaStatus::OldDriver;
}

template <typename... Arguments>
bool works(const SharedLibrary& library, const char* name, Arguments... arguments) {
    return call(library, name, arguments...) == CudaStatus::Success;
}

/// As nvidia-smi writes it, after "GPU" or "MIG".
std::string textOf(const Uuid& uuid) {
    std::string text;
    for (std::size_t i = 0; i < uuid.size(); ++i)
        text += std::format("{}{:02x}", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", uuid[i]);
    return text;
}

}  // namespace

Nvidia::Nvidia(const char* cudaFile, const char* nvmlFile) : cuda_(cudaFile), nvml_(nvmlFile) {
    if (cuda_.find<int(unsigned)>("cuInit") == nullptr) check(CudaStatus::StubLibrary);
    const CudaStatus started = call(cuda_, "cuInit", 0U);
    if (started == CudaStatus::OutOfMemory)
        throw DeviceFailure("CUDA has too little memory to start", DeviceFailure::Outlook::MayRecover);
    check(started);
    int count = 0;
    check(call(cuda_, "cuDeviceGetCount", &count));
    if (!works(nvml_, "nvmlInit_v2"))
        throw DeviceFailure("the NVIDIA driver's management library does not answer",
                            DeviceFailure::Outlook::MayRecover);
    for (int ordinal = 0; ordinal < count; ++ordinal) add(ordinal);
}

Nvidia::~Nvidia() {
    call(nvml_, "nvmlShutdown");
}

void Nvidia::add(int ordinal) {
    Card card;
    Uuid uuid{};
    if (!works(cuda_, "cuDeviceGet", &card.inCuda, ordinal) ||
        !works(cuda_, "cuDeviceGetUuid_v2", uuid.data(), card.inCuda))
        return;
    const auto findAs = [&](const char* prefix) {
        return works(nvml_, "nvmlDeviceGetHandleByUUID", (prefix + textOf(uuid)).c_str(), &card.inNvml);
    };
    void* whole = nullptr;
    if (findAs("GPU")) {
        whole = card.inNvml;
    } else if (!findAs("MIG") ||
               !works(nvml_, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", card.inNvml, &whole)) {
        return;
    }
    unsigned number = 0;
    if (!works(nvml_, "nvmlDeviceGetIndex", whole, &number)) return;
    card.number = static_cast<int>(number);
    if (std::ranges::find(cards_, card.number, &Card::number) == cards_.end()) cards_.push_back(card);
}

std::vector<GpuInfo> Nvidia::cards() const {
    std::vector<GpuInfo> found;
    for (const Card& card : cards_) {
        Memory memory{};
        Text name{};
        if (works(nvml_, "nvmlDeviceGetMemoryInfo", card.inNvml, &memory) &&
            works(nvml_, "nvmlDeviceGetName", card.inNvml, name.data(), kTextSize))
            found.push_back({card.number, name.data(), static_cast<std::int64_t>(memory.total),
                             static_cast<std::int64_t>(memory.free)});
    }
    return found;
}

std::string Nvidia::driverVersion() const {
    Text version{};
    call(nvml_, "nvmlSystemGetDriverVersion", version.data(), kTextSize);
    return version.data();
}

Nvidia::Context::Context(std::shared_ptr<const Nvidia> nvidia, int number) : nvidia_(std::move(nvidia)) {
    const auto card = std::ranges::find(nvidia_->cards_, number, &Card::number);
    if (card == nvidia_->cards_.end())
        throw DeviceFailure(std::format("there is no GPU {}", number), DeviceFailure::Outlook::MayRecover);
    std::pair<int, int> capability;
    check(call(nvidia_->cuda_, "cuDeviceGetAttribute", &capability.first, kMajorCapability, card->inCuda));
    check(call(nvidia_->cuda_, "cuDeviceGetAttribute", &capability.second, kMinorCapability, card->inCuda));
    if (capability < kTuring) check(CudaStatus::NoKernelImage);
    check(call(nvidia_->cuda_, "cuCtxCreate_v2", &handle_, 0U, card->inCuda));
    leave(this);  // it starts out current
}

Nvidia::Context::~Context() {
    call(nvidia_->cuda_, "cuCtxDestroy_v2", handle_);
}

Nvidia::Context::Use Nvidia::Context::tryToUse() const noexcept {
    return {works(nvidia_->cuda_, "cuCtxPushCurrent_v2", handle_) ? this : nullptr, leave};
}

Nvidia::Context::Use Nvidia::Context::use() const {
    check(call(nvidia_->cuda_, "cuCtxPushCurrent_v2", handle_));
    return {this, leave};
}

void Nvidia::Context::leave(const Context* context) {
    void* left = nullptr;
    call(context->nvidia_->cuda_, "cuCtxPopCurrent_v2", &left);
}

}  // namespace limn
