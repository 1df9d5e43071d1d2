#include "gpu/cuda_driver.h"

namespace limn {

std::shared_ptr<GpuDriver> makeCudaDriver() {
    return nullptr;
}

}  // namespace limn
