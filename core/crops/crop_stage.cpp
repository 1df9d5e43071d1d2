#include "core/crops/crop_stage.h"

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/kernels/kernel.h"

namespace limn {
namespace {

constexpr std::int64_t kVoxelsPerThread = 1 << 16;

template <typename T>
DeviceSpan<T> partOf(DeviceSpan<T> buffer, std::int64_t first, std::int64_t count) {
    if (first < 0 || count < 0 || count > buffer.size - first) {
        throw std::out_of_range("the crops do not fit their buffers");
    }
    return buffer.part(first, count);
}

/// Uploads a box, whose parts read(part, span<T>) gathers.
template <typename T, typename Read>
void uploadBox(Device& device, DeviceSpan<T> to, const Box& box, const std::stop_token& stop,
               const Read& read) {
    const Size3 size = box.size();
    const std::int64_t rowBytes = size.x * static_cast<std::int64_t>(sizeof(T));
    const auto gather = [&](std::int64_t offset, std::span<std::byte> chunk) {
        const std::span values(reinterpret_cast<T*>(chunk.data()), chunk.size() / sizeof(T));
        const std::int64_t firstRow = offset / rowBytes, grain = divideRoundingUp(kVoxelsPerThread, size.x);
        parallelFor(std::ssize(chunk) / rowBytes, grain, [&](std::int64_t begin, std::int64_t end) {
            while (begin < end) {
                throwIfStopped(stop);
                const Index3 low = box.indexAt((firstRow + begin) * size.x);
                const std::int64_t rows = std::min(end - begin, box.high.y - low.y);
                read(Box{low, low + Index3{size.x, rows, 1}}, values.subspan(begin * size.x, rows * size.x));
                begin += rows;
            }
        });
    };
    device.stream(to.template as<std::byte>(), rowBytes, gather, Device::Timing::InOrder);
}

}  // namespace

CropStage::Buffers CropStage::Buffers::lay(Arena& arena, const Capacity& capacity) {
    return {arena.take<float>(capacity.sourceVoxels), arena.take<float>(capacity.outputVoxels),
            arena.take<Label>(capacity.sourceVoxels), arena.take<Label>(capacity.outputVoxels),
            arena.take<CropMap>(capacity.crops)};
}

std::int64_t CropStage::Capacity::bytes() const {
    return needOf([&](Arena& arena) { return Buffers::lay(arena, *this); });
}

CropStage::CropStage(Workspace& workspace, const CropRequest& request, const Capacity& capacity)
    : device_(workspace.device()),
      request_(request),
      buffers_(workspace.stage([&](Arena& arena) { return Buffers::lay(arena, capacity); })) {}

void CropStage::load(const Box& source, const std::stop_token& stop) {
    source_ = {};
    if (source.empty()) return;
    uploadBox(device_, partOf(buffers_.sourceImage, 0, source.count()), source, stop,
              [&](const Box& part, std::span<float> out) { request_.image->read(part, out); });
    uploadBox(device_, partOf(buffers_.sourceLabels, 0, source.count()), source, stop,
              [&](const Box& part, std::span<Label> out) { request_.labels.read(part, out); });
    source_ = source;
}

void CropStage::cut(std::span<const CropMap> maps) {
    launch(maps, 0, checkedProduct({std::ssize(maps), request_.settings.size.count()}));
}

void CropStage::cutPart(const CropMap& map, std::int64_t first, std::int64_t voxels) {
    launch({&map, 1}, first, voxels);
}

void CropStage::launch(std::span<const CropMap> maps, std::int64_t first, std::int64_t voxels) {
    const Size3& size = request_.settings.size;
    if (first < 0 || voxels > std::min(std::ssize(maps) * size.count(), CutCrops::kMaxVoxels) - first) {
        throw std::out_of_range("the crops have no such voxels");
    }
    device_.upload(buffers_.maps, maps);
    device_.launch({CutCrops{.source = source_,
                             .sourceImage = partOf(buffers_.sourceImage, 0, source_.count()),
                             .sourceLabels = partOf(buffers_.sourceLabels, 0, source_.count()),
                             .maps = partOf(buffers_.maps, 0, std::ssize(maps)),
                             .size = size,
                             .first = first,
                             .padValue = static_cast<float>(request_.settings.padValue),
                             .image = partOf(buffers_.image, 0, voxels),
                             .labels = partOf(buffers_.labels, 0, voxels)}});
}

void CropStage::download(std::int64_t first, std::span<float> image, std::span<Label> labels) {
    device_.download(partOf(buffers_.image, first, std::ssize(image)), image);
    device_.download(partOf(buffers_.labels, first, std::ssize(labels)), labels);
}

}  // namespace limn
