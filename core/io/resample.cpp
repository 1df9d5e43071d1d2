#include "core/io/resample.h"

#include <atomic>

#include "core/base/parallel.h"

namespace limn {
namespace {

/// In voxels. Headers round their numbers.
constexpr double kSameCentre = 0.01;

/// The two voxels along an axis that a place lies between, and the second one's share.
struct Between {
    std::int64_t low = 0, high = 0;
    double share = 0;
};

/// Nothing outside the voxels. In their outer half, the edge's value holds.
std::optional<Between> between(double place, std::int64_t length) {
    if (!(place >= -0.5 && place < static_cast<double>(length) - 0.5)) return std::nullopt;
    place = std::clamp(place, 0.0, static_cast<double>(length - 1));
    const auto low = static_cast<std::int64_t>(place + kSameCentre);
    const double share = place - static_cast<double>(low);
    return share < kSameCentre ? Between{low, low, 0} : Between{low, low + 1, share};
}

template <typename T>
T leastOf(std::span<const T> values, const Rescale& rescale) {
    std::optional<T> least;
    for (const T value : values) {
        if (std::isfinite(static_cast<double>(value)) && (!least || rescale(value) < rescale(*least)))
            least = value;
    }
    return least.value_or(T{});
}

template <typename T>
T interpolated(std::span<const T> values, const Size3& size, const Between& x, const Between& y,
               const Between& z) {
    const auto mix = [](const Between& along, const auto& valueAt) {
        const double low = valueAt(along.low);
        return along.share == 0 ? low : low + (valueAt(along.high) - low) * along.share;
    };
    const double value = mix(z, [&](std::int64_t k) {
        return mix(y, [&](std::int64_t j) {
            return mix(x,
                       [&](std::int64_t i) { return static_cast<double>(values[size.offsetOf({i, j, k})]); });
        });
    });
    return static_cast<T>(std::is_integral_v<T> ? std::floor(value + 0.5) : value);
}

}  // namespace

Resampled resampled(const Image& image, const Geometry& grid, const Progress& progress) {
    Image result(grid, image.type(), image.rescale());
    const Geometry& from = image.geometry();
    const GridPoint step = from.toGrid(from.origin() + grid.steps()[0]);
    std::atomic<std::int64_t> covered = 0;
    image.visit([&]<typename T>(std::span<const T> values) {
        const T outside = leastOf(values, image.rescale());
        const std::span out(reinterpret_cast<T*>(result.bytes().data()), grid.size().count());
        parallelEach(grid.size().y * grid.size().z, [&](std::int64_t row) {
            throwIfStopped(progress.stop);
            const GridPoint start = from.toGrid(grid.centreOf({0, row % grid.size().y, row / grid.size().y}));
            std::int64_t reached = 0;
            for (std::int64_t i = 0; i < grid.size().x; ++i) {
                const auto along = [&](int axis) {
                    return between(start[axis] + step[axis] * static_cast<double>(i), from.size()[axis]);
                };
                const auto x = along(0), y = along(1), z = along(2);
                reached += x && y && z ? 1 : 0;
                out[row * grid.size().x + i] =
                    x && y && z ? interpolated(values, from.size(), *x, *y, *z) : outside;
            }
            covered += reached;
        });
    });
    return {std::move(result), covered};
}

}  // namespace limn
