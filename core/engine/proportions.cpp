#include "core/engine/proportions.h"

#include <random>
#include <vector>

namespace limn {
namespace {

constexpr std::int64_t kLongestStep = 16;

/// The mean difference between voxels that lie so many steps apart along an axis, at a fixed sample of
/// places.
double meanChange(const Image& image, int axis, std::int64_t steps) {
    constexpr int kPlaces = 8000;
    Size3 starts = image.size();
    starts[axis] -= steps;
    std::mt19937_64 random(1);
    double sum = 0, count = 0;
    for (int i = 0; i < kPlaces; ++i) {
        const Index3 from = starts.indexAt(static_cast<std::int64_t>(random() % starts.count()));
        Index3 to = from;
        to[axis] += steps;
        const double change = std::abs(image.valueAt(to) - image.valueAt(from));
        if (!std::isfinite(change)) continue;
        sum += change;
        ++count;
    }
    return count > 0 ? sum / count : 0;
}

/// How many steps along an axis change the values by so much.
double stepsToChangeBy(const Image& image, int axis, double change) {
    const std::int64_t most = std::min(kLongestStep, image.size()[axis] / 2);
    double before = 0;
    for (std::int64_t steps = 1; steps <= most; ++steps) {
        const double now = meanChange(image, axis, steps);
        if (now >= change) return static_cast<double>(steps - 1) + (change - before) / (now - before);
        before = now;
    }
    return static_cast<double>(most);
}

}  // namespace

Spacing estimateProportions(const Image& image) {
    // Smaller ratios are common among cubes, and matter little to refinement.
    constexpr double kClearRatio = 1.5;
    Spacing spacing{1, 1, 1};
    const int across = std::ranges::min({2, 1, 0}, {}, [&](int axis) { return image.size()[axis]; });
    const double change = image.size()[across] > 1 ? meanChange(image, across, 1) : 0;
    if (!(change > 0 && std::isfinite(change))) return spacing;
    const int first = (across + 1) % 3, second = (across + 2) % 3;
    const double byValues =
        std::sqrt(stepsToChangeBy(image, first, change) * stepsToChangeBy(image, second, change));
    const double byShape = static_cast<double>(std::min(image.size()[first], image.size()[second])) /
                           static_cast<double>(image.size()[across]);
    const double ratio = std::min(byValues, byShape);
    if (ratio >= kClearRatio) spacing[across] = ratio;
    return spacing;
}

}  // namespace limn
