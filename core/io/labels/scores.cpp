#include "core/io/labels/scores.h"

#include <utility>

#include "core/volume/score_channels.h"

namespace limn {
namespace {

/// Voxels that the file does not reach get NaN.
void readOnto(VolumeReader& reader, const Geometry& position, const Geometry& grid,
              const ScoreChannels::Sink& sink, const Progress& progress) {
    const VolumeHeader& header = reader.header();
    std::vector<float> slice(grid.size().x * grid.size().y);
    const auto hand = [&](int channel, std::int64_t z) { sink(channel, z * std::ssize(slice), slice); };
    if (grid.matches(position)) {
        const auto take = [&](int channel, std::int64_t z, std::span<const std::byte> stored) {
            toRealValues(stored, header.type, header.rescale, slice);
            hand(channel, z);
        };
        return reader.read(std::nullopt, take, progress);
    }
    for (int channel = 0; channel < header.frames; ++channel) {
        const Image image = readImage(
            reader, channel, progress.part(1.0 * channel / header.frames, (channel + 1.0) / header.frames));
        for (std::int64_t z = 0; z < grid.size().z; ++z) {
            throwIfStopped(progress.stop);
            const Box box{{0, 0, z}, {grid.size().x, grid.size().y, z + 1}};
            forEachVoxel(box, [&](const Index3& at) {
                const std::optional<Index3> nearest = position.voxelAt(grid.centreOf(at));
                slice[box.offsetOf(at)] = nearest ? static_cast<float>(image.valueAt(*nearest)) : NAN;
            });
            hand(channel, z);
        }
    }
}

}  // namespace

ClassScores readScores(const std::filesystem::path& file, VolumeReader& reader, const Geometry& position,
                       const Geometry& grid, Warnings& warnings, const Progress& progress) {
    Progress pass = progress;
    const auto read = [&](const ScoreChannels::Sink& sink) {
        readOnto(reader, position, grid, sink, std::exchange(pass, {progress.stop}));
    };
    return scoresOf({grid.size(), reader.header().frames, read, !grid.matches(position), file}, warnings);
}

}  // namespace limn
