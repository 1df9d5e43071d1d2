// Stands in for a training run: holds all of the GPU's memory but LEFT, and prints a line once it does. With
// "churn", it then takes and frees the rest at random. Runs until it is killed. Usage: gpu_hog LEFT [churn]

#include <iostream>
#include <random>
#include <thread>

#include "core/base/byte_size.h"
#include "gpu/cuda_driver.h"

using namespace limn;

int main(int argc, char** argv) try {
    const auto driver = makeCudaDriver();
    if (argc < 2 || !driver) throw std::invalid_argument("usage: gpu_hog LEFT [churn], in a build with CUDA");
    const GpuInfo card = driver->cards().at(0);
    const std::unique_ptr<Device> device = driver->open(card.number);
    const auto freeBytes = [&] { return driver->cards().at(0).freeBytes; };
    device->allocate(freeBytes() - MemoryLimit::parse(argv[1]).of(card.totalBytes));
    std::cout << formatBytes(freeBytes()) << " left free\n" << std::flush;

    std::mt19937 random(1);
    while (true) {
        DeviceSpan<std::byte> taken;
        try {
            const std::int64_t wanted = freeBytes() - static_cast<std::int64_t>(random() % 700) * kMiB;
            if (argc > 2 && wanted > 0) taken = device->allocate(wanted);
        } catch (const OutOfDeviceMemory&) {
            continue;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 60));
        if (!taken.empty()) device->release(taken);
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 60));
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
