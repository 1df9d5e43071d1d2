#include "core/volume/chunk_cache.h"

#include "core/platform/host_memory.h"

namespace limn {
namespace {

/// What the tables spend on a chunk, so that those of zeros count too.
constexpr std::int64_t kEntryBytes = 256;

std::int64_t numberOf(const VoxelSource& source, const Index3& place) {
    return cellsTouching(Box::of(source.layout().size), source.layout().chunk).offsetOf(place);
}

std::int64_t costOf(const ChunkCache::Chunk& chunk) {
    return std::ssize(*chunk) + kEntryBytes;
}

}  // namespace

ChunkCache::ChunkCache() : ramBudget_(hostMemory().usable / 4) {}

ChunkCache& ChunkCache::shared() {
    static ChunkCache cache;
    return cache;
}

void ChunkCache::setRamBudget(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    ramBudget_ = bytes;
    trim();
}

void ChunkCache::setRamBudget(const MemoryLimit& limit) {
    setRamBudget(std::max(limit.of(hostMemory().usable), 64 * kMiB));
}

std::int64_t ChunkCache::ramBudget() const {
    const std::scoped_lock lock(mutex_);
    return ramBudget_;
}

std::int64_t ChunkCache::reservedBytes() const {
    const std::scoped_lock lock(mutex_);
    return sources_ > 0 ? static_cast<std::int64_t>(kShare * static_cast<double>(ramBudget_)) : 0;
}

std::int64_t ChunkCache::heldBytes() const {
    const std::scoped_lock lock(mutex_);
    return heldBytes_;
}

void ChunkCache::enrol() {
    const std::scoped_lock lock(mutex_);
    ++sources_;
}

void ChunkCache::forget(const VoxelSource& source) {
    const std::scoped_lock lock(mutex_);
    --sources_;
    auto place = places_.lower_bound({&source, 0});
    while (place != places_.end() && place->first.first == &source) {
        heldBytes_ -= costOf(place->second->chunk);
        entries_.erase(place->second);
        place = places_.erase(place);
    }
}

ChunkCache::Chunk ChunkCache::find(const VoxelSource& source, const Index3& place) {
    const std::scoped_lock lock(mutex_);
    const auto found = places_.find({&source, numberOf(source, place)});
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->chunk;
}

ChunkCache::Chunk ChunkCache::get(const VoxelSource& source, const Index3& place) {
    if (Chunk held = find(source, place)) return held;
    const VoxelSource::Layout& layout = source.layout();
    const Box box = layout.chunkBox(place);
    std::vector<std::byte> bytes(box.count() * bytesOf(layout.type));
    source.read(box, bytes);
    const bool blank = holdsOnlyZeros(bytes);
    Chunk chunk =
        std::make_shared<const std::vector<std::byte>>(blank ? std::vector<std::byte>() : std::move(bytes));

    const std::scoped_lock lock(mutex_);
    const Key key{&source, numberOf(source, place)};
    if (!places_.contains(key)) {
        entries_.push_front({key, chunk});
        places_[key] = entries_.begin();
        heldBytes_ += costOf(chunk);
        trim();
    }
    return chunk;
}

void ChunkCache::trim() {
    // One always stays, or each voxel of a chunk larger than the cache would read it again.
    while (entries_.size() > 1 &&
           static_cast<double>(heldBytes_) > kShare * static_cast<double>(ramBudget_)) {
        heldBytes_ -= costOf(entries_.back().chunk);
        places_.erase(entries_.back().key);
        entries_.pop_back();
    }
}

}  // namespace limn
