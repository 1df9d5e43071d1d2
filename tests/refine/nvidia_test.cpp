#include "gpu/nvidia.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <format>

// This program exports a mock of the two libraries of NVIDIA's driver, and Nvidia loads those.

using namespace limn;

namespace {

struct MockCard {
    const char* kind;
    unsigned index;
    unsigned long long free;
    int major;
};

/// A card's UUID is 16 times its place here. The last is a MIG instance of the one before it.
constexpr std::array<MockCard, 5> kCards{
    {{"GPU", 0, 100, 6}, {"GPU", 1, 200, 8}, {"GPU", 2, 300, 9}, {"GPU", 3, 400, 9}, {"MIG", 0, 50, 9}}};

struct Machine {
    /// What CUDA makes of CUDA_VISIBLE_DEVICES, in its own order.
    std::vector<int> visible;
    int initStatus = 0;
    std::vector<int> contexts;
    int pushed = 0;
} machine;

std::shared_ptr<const Nvidia> driverSeeing(std::vector<int> visible, int initStatus = 0) {
    machine = {std::move(visible), initStatus};
    return std::make_shared<const Nvidia>(nullptr, nullptr);
}

template <typename T, typename Value>
int give(T* to, Value value) {
    *to = static_cast<T>(value);
    return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {
int cuInit(unsigned /*flags*/) {
    return machine.initStatus;
}
int cuDeviceGetCount(int* count) {
    return give(count, machine.visible.size());
}
int cuDeviceGet(int* device, int ordinal) {
    return give(device, ordinal);
}
int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
    std::fill_n(uuid, 16, machine.visible.at(device));
    return 0;
}
int cuDeviceGetAttribute(int* value, int attribute, int device) {
    return give(value, attribute == 75 ? kCards.at(machine.visible.at(device)).major : 0);
}
int cuCtxCreate_v2(void** context, unsigned /*flags*/, int device) {
    machine.contexts.push_back(machine.visible.at(device));
    ++machine.pushed;
    return give(context, &machine);
}
int cuCtxDestroy_v2(void* /*context*/) {
    machine.contexts.pop_back();
    return 0;
}
int cuCtxPushCurrent_v2(void* /*context*/) {
    return give(&machine.pushed, machine.pushed + 1);
}
int cuCtxPopCurrent_v2(void** /*context*/) {
    return give(&machine.pushed, machine.pushed - 1);
}
int nvmlInit_v2() {
    return 0;
}
int nvmlDeviceGetHandleByUUID(const char* uuid, const MockCard** card) {
    for (std::size_t i = 0; i < kCards.size(); ++i) {
        const std::string four = std::format("{0:02x}{0:02x}", i);
        if (uuid == std::format("{0}-{1}{1}-{1}-{1}-{1}-{1}{1}{1}", kCards[i].kind, four))
            return give(card, &kCards[i]);
    }
    return 6;
}
int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const MockCard* instance, const MockCard** card) {
    return give(card, instance - 1);
}
int nvmlDeviceGetIndex(const MockCard* card, unsigned* index) {
    return give(index, card->index);
}
int nvmlDeviceGetMemoryInfo(const MockCard* card, unsigned long long* memory) {
    return give(memory + 1, card->free);
}
int nvmlDeviceGetName(const MockCard* card, char* name, unsigned /*size*/) {
    std::memcpy(name, card->kind, 4);
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)

TEST_CASE("the card that is measured is the one that is opened, however CUDA numbers and hides them") {
    const auto nvidia = driverSeeing({2, 1});
    const std::vector<GpuInfo> cards = nvidia->cards();
    REQUIRE(cards.size() == 2);
    for (const GpuInfo& card : cards) {
        const Nvidia::Context context(nvidia, card.number);
        CHECK(machine.contexts == std::vector{card.number});
        CHECK(card.freeBytes == kCards.at(card.number).free);
    }
    CHECK_THROWS_WITH(Nvidia::Context(nvidia, 0), "there is no GPU 0");
}

TEST_CASE("a MIG instance has its own memory, and its card's number") {
    const auto nvidia = driverSeeing({4});
    REQUIRE(nvidia->cards().size() == 1);
    CHECK(nvidia->cards()[0].number == 3);
    CHECK(nvidia->cards()[0].freeBytes == 50);
    const Nvidia::Context context(nvidia, 3);
    CHECK(machine.contexts == std::vector{4});
}

TEST_CASE("a context is current only while it is used, and an old card gets none") {
    const auto nvidia = driverSeeing({0, 1});
    CHECK_THROWS_WITH(Nvidia::Context(nvidia, 0), doctest::Contains("Turing"));
    {
        const Nvidia::Context context(nvidia, 1);
        CHECK(machine.pushed == 0);
        const auto use = context.use();
        CHECK(machine.pushed == 1);
    }
    CHECK(machine.pushed == 0);
    CHECK(machine.contexts.empty());
}

TEST_CASE("each of CUDA's errors gets its own reason") {
    CHECK_THROWS_WITH(driverSeeing({}, 100), doctest::Contains("CUDA_VISIBLE_DEVICES"));
    CHECK_THROWS_WITH(driverSeeing({}, 802), doctest::Contains("fabric manager"));
    CHECK_THROWS_WITH(driverSeeing({}, 803), doctest::Contains("differ in version"));
    CHECK_THROWS_WITH(driverSeeing({}, 804), doctest::Contains("too old"));
    CHECK_THROWS_WITH(driverSeeing({}, 46), doctest::Contains("another program"));
    CHECK_THROWS_WITH(driverSeeing({}, 700), doctest::Contains("CUDA error 700"));
    CHECK_THROWS_AS(driverSeeing({}, 2), DeviceFailure);
    CHECK_THROWS_AS(check(CudaStatus::OutOfMemory), OutOfDeviceMemory);
    CHECK_THROWS_WITH(Nvidia("libabsent.so", "libabsent.so"), "no NVIDIA driver was found");
}
