#include "gpu/cuda_driver.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <mutex>
#include <sstream>

#include "gpu/cuda_check.h"
#include "gpu/cuda_device.h"
#include "gpu/nvml.h"

namespace limn {
namespace {

/// People keep cards for training with CUDA_VISIBLE_DEVICES, which NVML does not heed.
bool visible(const Nvml::Card& card) {
    const char* setting = std::getenv("CUDA_VISIBLE_DEVICES");
    if (setting == nullptr) return true;
    std::istringstream entries(setting);
    for (std::string entry; std::getline(entries, entry, ',') && !entry.empty();) {
        if (entry == std::to_string(card.info.number) || card.uuid.starts_with(entry)) return true;
    }
    return false;
}

/// CUDA numbers the cards in another order than NVML does.
int cudaNumberOf(const Nvml::Card& card) {
    std::string wanted = card.uuid;
    std::erase(wanted, '-');
    int count = 0;
    check(cudaGetDeviceCount(&count));
    for (int number = 0; number < count; ++number) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, number));
        std::string uuid = "GPU";
        for (const char byte : properties.uuid.bytes)
            uuid += std::format("{:02x}", static_cast<unsigned char>(byte));
        if (uuid == wanted) return number;
    }
    throw DeviceFailure(std::format("CUDA cannot use GPU {}", card.info.number),
                        DeviceFailure::Outlook::MayRecover);
}

class CudaDriver : public GpuDriver {
public:
    std::vector<GpuInfo> cards() override {
        std::vector<GpuInfo> infos;
        for (const Nvml::Card& card : nvml().cards()) {
            if (visible(card)) infos.push_back(card.info);
        }
        return infos;
    }

    std::string version() override {
        try {
            return nvml().driverVersion();
        } catch (const DeviceFailure&) {
            return {};
        }
    }

    std::unique_ptr<Device> open(int number) override {
        for (const Nvml::Card& card : nvml().cards()) {
            if (card.info.number == number) return makeCudaDevice(cudaNumberOf(card));
        }
        throw DeviceFailure(std::format("there is no GPU {}", number), DeviceFailure::Outlook::MayRecover);
    }

private:
    const Nvml& nvml() {
        const std::scoped_lock lock(mutex_);
        if (!nvml_) nvml_ = std::make_unique<Nvml>();
        return *nvml_;
    }

    std::mutex mutex_;
    std::unique_ptr<Nvml> nvml_;
};

}  // namespace

std::shared_ptr<GpuDriver> makeCudaDriver() {
    return std::make_shared<CudaDriver>();
}

}  // namespace limn
