#include "core/edit/crossing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace limn {
namespace {

constexpr int kShades = 12, kUnknownShade = -1;

/// Ranks the values, so that each shade covers as much of the enclosure. Deep cells count more.
std::vector<int> shadesOf(const Enclosure& enclosure, std::span<const float> depths) {
    std::vector<std::pair<float, double>> weighed;
    double all = 0;
    for (std::size_t i = 0; i < depths.size(); ++i) {
        if (enclosure.inside[i] == 0 || std::isnan(enclosure.values[i])) continue;
        all += weighed.emplace_back(enclosure.values[i], depths[i] + 1.0 / 3).second;
    }
    std::ranges::sort(weighed);
    std::vector<float> tops;
    double sum = 0;
    for (const auto& [value, weight] : weighed) {
        sum += weight;
        while (tops.size() + 1 < kShades && sum * kShades >= all * static_cast<double>(tops.size() + 1))
            tops.push_back(value);
    }
    std::vector<int> shades(depths.size());
    std::ranges::transform(enclosure.values, shades.begin(), [&](float value) {
        return std::isnan(value) ? kUnknownShade
                                 : static_cast<int>(std::ranges::lower_bound(tops, value) - tops.begin());
    });
    return shades;
}

/// The cells that are set in `left` and hang together with the first. They are cleared there.
std::vector<std::int64_t> takePatch(std::vector<std::uint8_t>& left, const Box& cells, std::int64_t first) {
    std::vector<std::int64_t> patch{first};
    left[first] = 0;
    for (std::size_t next = 0; next < patch.size(); ++next) {
        const Index3 from = cells.indexAt(patch[next]);
        for (int side = 0; side < 6; ++side) {
            Index3 to = from;
            to[side / 2] += side % 2 == 0 ? 1 : -1;
            if (cells.contains(to) && std::exchange(left[cells.offsetOf(to)], 0) != 0)
                patch.push_back(cells.offsetOf(to));
        }
    }
    return patch;
}

/// Tells how well a patch suits an enclosure.
class Merit {
public:
    Merit(const Enclosure& enclosure, std::span<const float> depths)
        : within_(depths.size()), beyond_(depths.size()) {
        for (std::size_t i = 0; i < depths.size(); ++i) {
            within_[i] = depths[i] * depths[i];
            beyond_[i] = enclosure.inside[i] == 0 && !std::isnan(enclosure.values[i]) ? 1 : 0;
        }
        // Round a whole slice there is no margin, and the outermost cells stand for it.
        if (std::ranges::max(beyond_) == 0) {
            const Box inner = Box::of(enclosure.inner);
            Index3 rim;
            for (int axis = 0; axis < 3; ++axis) rim[axis] = inner.high[axis] > 2 ? 1 : 0;
            const Box core{rim, inner.high - rim};
            forEachVoxel(inner, [&](const Index3& cell) {
                beyond_[enclosure.cells.offsetOf(cell)] = core.contains(cell) ? 0 : 1;
            });
        }
        for (std::vector<double>* shares : {&within_, &beyond_}) {
            const double all = std::reduce(shares->begin(), shares->end());
            for (double& share : *shares) share /= std::max(all, 1.0);
        }
    }

    /// Nothing for a speck, which runs out nowhere.
    std::optional<double> of(std::span<const std::int64_t> patch) const {
        constexpr double kLeastShare = 0.05, kCostOfRunningOut = 3;
        double filled = 0, escaped = 0;
        for (const std::int64_t i : patch) {
            filled += within_[i];
            escaped += beyond_[i];
        }
        if (filled < kLeastShare) return std::nullopt;
        return std::sqrt(filled) - kCostOfRunningOut * std::sqrt(escaped);
    }

private:
    /// Each cell's share of the enclosure, in which deep cells count more, and of the margin.
    std::vector<double> within_, beyond_;
};

/// The enclosed cells of the best patch of any range of shades.
std::vector<std::uint8_t> structureIn(const Enclosure& enclosure, std::span<const float> depths) {
    const std::vector<int> shades = shadesOf(enclosure, depths);
    const Merit merit(enclosure, depths);
    std::vector<std::int64_t> best;
    std::optional<double> most;
    std::vector<std::uint8_t> left(shades.size());
    for (int darkest = 0; darkest < kShades; ++darkest) {
        for (int brightest = darkest; brightest < kShades; ++brightest) {
            std::ranges::transform(shades, left.begin(),
                                   [&](int shade) { return shade >= darkest && shade <= brightest ? 1 : 0; });
            for (std::int64_t i = 0; i < std::ssize(left); ++i) {
                if (left[i] == 0) continue;
                std::vector<std::int64_t> patch = takePatch(left, enclosure.cells, i);
                if (const std::optional<double> found = merit.of(patch); found > most) {
                    most = found;
                    best = std::move(patch);
                }
            }
        }
    }
    if (best.empty()) return enclosure.inside;
    std::vector<std::uint8_t> structure(shades.size());
    for (const std::int64_t i : best) structure[i] = enclosure.inside[i];
    return structure;
}

/// The ends of the longest straight line through a cell, on its slice, that stays where `isCore` holds.
std::pair<Index3, Index3> longestLine(const Index3& middle, int across,
                                      const std::function<bool(const Index3&)>& isCore) {
    const auto endToward = [&](double angle) {
        const auto cellAfter = [&](int halves) {
            Index3 cell = middle;
            cell[(across + 1) % 3] += std::lround(halves * std::cos(angle) / 2);
            cell[(across + 2) % 3] += std::lround(halves * std::sin(angle) / 2);
            return cell;
        };
        int halves = 0;
        while (isCore(cellAfter(halves + 1))) ++halves;
        // The stroke's round end reaches about a cell further.
        return cellAfter(std::max(halves - 2, 0));
    };
    constexpr int kDirections = 16;
    std::vector<std::pair<Index3, Index3>> lines;
    for (int direction = 0; direction < kDirections; ++direction) {
        const double angle = direction * std::numbers::pi / kDirections;
        lines.emplace_back(endToward(angle), endToward(angle + std::numbers::pi));
    }
    return std::ranges::max(lines, {}, [](const auto& line) {
        const Index3 way = line.first - line.second;
        return way.x * way.x + way.y * way.y + way.z * way.z;
    });
}

}  // namespace

Crossing crossingOf(const Enclosure& enclosure, int across) {
    const Box& cells = enclosure.cells;
    const std::vector<float> depths = enclosure.depthsIn(enclosure.inside);
    const std::vector<float> inStructure = enclosure.depthsIn(structureIn(enclosure, depths));
    std::int64_t middle = 0;
    const auto merit = [&](std::int64_t i) { return inStructure[i] * std::sqrt(depths[i]); };
    for (std::int64_t i = 1; i < cells.count(); ++i) middle = merit(i) > merit(middle) ? i : middle;

    // A stroke is taken for certain, so it keeps well away from the structure's edge and from the outline.
    constexpr double kOfMiddle = 0.4, kLeastDepth = 0.15;
    const auto [from, to] = longestLine(cells.indexAt(middle), across, [&](const Index3& cell) {
        return cells.contains(cell) && inStructure[cells.offsetOf(cell)] >= kOfMiddle * inStructure[middle] &&
               depths[cells.offsetOf(cell)] >= kLeastDepth;
    });
    return {enclosure.voxels[cells.offsetOf(from)], enclosure.voxels[middle],
            enclosure.voxels[cells.offsetOf(to)]};
}

}  // namespace limn
