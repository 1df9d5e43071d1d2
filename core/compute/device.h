#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "core/kernels/device_span.h"

namespace limn {

/// One of the kernels that core/kernels/kernel.h lists.
struct Kernel;

/// The device had less memory free than was asked for. It is still sound.
class OutOfDeviceMemory : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The device failed or could not be opened. Nothing that the job computed on it can be trusted.
class DeviceFailure : public std::runtime_error {
public:
    enum class Outlook : std::uint8_t { MayRecover, Permanent };

    DeviceFailure(const std::string& reason, Outlook outlook)
        : std::runtime_error(reason), outlook_(outlook) {}
    Outlook outlook() const { return outlook_; }

private:
    Outlook outlook_;
};

enum class DeviceKind : std::uint8_t { Cpu, Cuda };

/// The one interface behind which the CPU and CUDA back ends lie: memory, copies and kernel launches.
/// Copies and launches take effect in the order of the calls, and may return before they have.
/// Every call but release() may throw OutOfDeviceMemory or DeviceFailure. One thread uses it at a time.
class Device {
public:
    /// Fills `chunk` with the bytes that start at `offset` of an upload.
    using Source = std::function<void(std::int64_t offset, std::span<std::byte> chunk)>;
    /// Takes the bytes that start at `offset` of a download.
    using Sink = std::function<void(std::int64_t offset, std::span<const std::byte> chunk)>;

    /// An upload may be Early if nothing launched since the last fetch() or finish() touches its memory.
    /// It can then overlap with those launches.
    enum class Timing : std::uint8_t { InOrder, Early };

    /// No `unit` may be larger.
    static constexpr std::int64_t kLargestUnit = std::int64_t{1} << 20;

    virtual ~Device() = default;

    virtual DeviceKind kind() const = 0;
    /// The host memory that its copies pass through.
    virtual std::int64_t stagingBytes() const = 0;

    /// Only a Workspace calls these two.
    virtual DeviceSpan<std::byte> allocate(std::int64_t bytes) = 0;
    virtual void release(DeviceSpan<std::byte> memory) noexcept = 0;

    /// Has `source` write straight into the memory that is copied from, in chunks that are multiples of
    /// `unit` bytes, so that gathering a box costs no copy of its own.
    virtual void stream(DeviceSpan<std::byte> to, std::int64_t unit, const Source& source, Timing timing) = 0;
    /// The reverse of stream(). Returns once `sink` has had everything.
    virtual void fetch(DeviceSpan<const std::byte> from, std::int64_t unit, const Sink& sink) = 0;

    virtual void launch(const Kernel& kernel) = 0;
    /// Returns once everything launched has run.
    virtual void finish() = 0;

    /// Copy to and from the start of a device span. Throw std::out_of_range if that is too short.
    template <typename T>
    void upload(DeviceSpan<T> to, std::type_identity_t<std::span<const T>> from) {
        uploadBytes(to.template as<std::byte>(), std::as_bytes(from));
    }
    template <typename T>
    void download(DeviceSpan<T> from, std::span<std::remove_const_t<T>> to) {
        downloadBytes(from.template as<const std::byte>(), std::as_writable_bytes(to));
    }

private:
    void uploadBytes(DeviceSpan<std::byte> to, std::span<const std::byte> from);
    void downloadBytes(DeviceSpan<const std::byte> from, std::span<std::byte> to);
};

}  // namespace limn
