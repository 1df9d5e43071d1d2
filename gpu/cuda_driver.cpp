#include "gpu/cuda_driver.h"

#include <mutex>

#include "gpu/cuda_device.h"

namespace limn {
namespace {

class CudaDriver : public GpuDriver {
public:
    std::vector<GpuInfo> cards() override { return nvidia()->cards(); }

    std::string version() override {
        try {
            return nvidia()->driverVersion();
        } catch (const DeviceFailure&) {
            return {};
        }
    }

    std::unique_ptr<Device> open(int number) override { return makeCudaDevice(nvidia(), number); }

private:
    std::shared_ptr<const Nvidia> nvidia() {
        const std::scoped_lock lock(mutex_);
        if (!nvidia_) nvidia_ = std::make_shared<const Nvidia>();
        return nvidia_;
    }

    std::mutex mutex_;
    std::shared_ptr<const Nvidia> nvidia_;
};

}  // namespace

std::shared_ptr<GpuDriver> makeCudaDriver() {
    return std::make_shared<CudaDriver>();
}

}  // namespace limn
