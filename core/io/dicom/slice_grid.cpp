#include "core/io/dicom/slice_grid.h"

#include <format>
#include <numeric>
#include <tuple>

#include "core/io/dicom/frame_times.h"
#include "core/io/text.h"
#include "core/io/volumes/volume_reader.h"

namespace limn::dicom {
namespace {

/// A slice within this share of a step from its place on the grid is in place: headers round positions.
constexpr double kInPlace = 0.03;
/// Slices nearer than this share of a pixel lie at one position.
constexpr double kSamePosition = 0.01;
/// A grid of more than a few slices has at most so many for each that was scanned.
constexpr std::int64_t kFewSlices = 200, kMostGrowth = 8;

using Positions = std::vector<std::vector<std::size_t>>;

Positions groupByPosition(const Stack& stack, double pixel) {
    const ImagePlane& first = stack.slices[0].plane;
    const WorldVector normal = first.normal();
    const auto depthOf = [&](std::size_t i) {
        return normal.dot(stack.slices[i].plane.position - first.position);
    };
    const auto timeOf = [&](std::size_t i) {
        return std::tuple(stack.slices[i].time, stack.slices[i].instanceNumber, i);
    };
    std::vector<std::size_t> order(stack.slices.size());
    std::iota(order.begin(), order.end(), 0);
    if (first.placed) {
        std::ranges::sort(order, {}, depthOf);
    } else {
        std::ranges::sort(order, {},
                          [&](std::size_t i) { return std::tuple(stack.slices[i].instanceNumber, i); });
    }

    Positions positions;
    for (const std::size_t i : order) {
        const bool same = first.placed && !positions.empty() &&
                          depthOf(i) - depthOf(positions.back()[0]) <= kSamePosition * pixel;
        (same ? positions.back() : positions.emplace_back()).push_back(i);
    }
    for (std::vector<std::size_t>& slices : positions) std::ranges::sort(slices, {}, timeOf);
    return positions;
}

bool allInPlace(const std::vector<double>& depths, double steps) {
    return std::ranges::all_of(depths, [&](double depth) {
        const double place = depth / depths.back() * steps;
        return std::abs(place - std::round(place)) <= kInPlace;
    });
}

/// How many steps of the grid lead from the first slice, at depth 0, to the last. Warns unless they are even.
double countSteps(const std::vector<double>& depths, Warnings& warnings) {
    std::vector<double> gaps(depths.size() - 1);
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = depths[i + 1] - depths[i];
    std::vector<double> sorted = gaps;
    std::ranges::sort(sorted);
    const double least = sorted[0], usual = sorted[(sorted.size() - 1) / 2];

    // If slices are only missing, each gap is a whole number of the smallest.
    double whole = 0;
    for (const double gap : gaps) whole += std::round(gap / least);
    const bool onGrid = least > usual / 8 && allInPlace(depths, whole);
    if (onGrid && whole == static_cast<double>(gaps.size())) return whole;
    const double steps = onGrid ? whole : std::ceil(depths.back() / std::max(least, usual / 4) - kInPlace);

    const double step = depths.back() / steps, expected = onGrid ? step : usual;
    std::vector<std::string> places;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        if (std::abs(gaps[i] - expected) <= (onGrid ? 0.5 : kInPlace) * expected) continue;
        places.push_back(rounded(gaps[i]) + " mm after slice " + rounded(std::round(depths[i] / step) + 1));
    }
    const std::string where = places.empty() ? "" : " (gaps of " + someOf(places) + ")";
    warnings.push_back(onGrid ? "Slices are missing" + where + ". The others stay in place, " +
                                    rounded(step) + " mm apart, and the gaps are interpolated."
                              : "The slices are unevenly spaced" + where +
                                    ". They were interpolated onto a grid of " + rounded(step) +
                                    " mm that starts at the first.");
    return steps;
}

std::vector<SliceGrid::Blend> blendsOf(const std::vector<double>& depths, std::int64_t steps) {
    const double step = depths.back() / static_cast<double>(steps);
    std::vector<SliceGrid::Blend> blends;
    std::size_t lower = 0;
    for (std::int64_t z = 0; z <= steps; ++z) {
        const double depth = static_cast<double>(z) * step;
        while (lower + 1 < depths.size() && depths[lower + 1] <= depth + kInPlace * step) ++lower;
        const bool exact = lower + 1 == depths.size() || depth - depths[lower] <= kInPlace * step;
        blends.push_back({lower, exact ? 0 : (depth - depths[lower]) / (depths[lower + 1] - depths[lower])});
    }
    return blends;
}

}  // namespace

SliceGrid arrangeSlices(const Stack& stack) {
    const std::filesystem::path& file = stack.slices[0].file;
    const ImagePlane& plane = stack.slices[0].plane;
    bool spacingKnown = plane.width > 0;
    Geometry::Steps steps{plane.across * (spacingKnown ? plane.width : 1),
                          plane.down * (spacingKnown ? plane.height : 1)};
    const double pixel = std::min(steps[0].length(), steps[1].length());

    Positions positions = groupByPosition(stack, pixel);
    if (positions.size() == 1 && stack.slices.size() > 1 &&
        timeOfFrames(stack, positions[0]).value_or(TimeAxis()).points == 1) {
        throw InputError(file,
                         "All " + counted(std::ssize(stack.slices), "image") +
                             " of the series lie at one position, so they form no volume",
                         "Choose another series");
    }
    Warnings warnings;
    const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &std::vector<std::size_t>::size);
    const int frames = checkedFrames(file, std::array{std::ssize(*fewest)});
    if (fewest->size() != most->size()) {
        warnings.push_back("Some positions have " + counted(std::ssize(*most), "image") +
                           " and others only " + std::to_string(frames) +
                           ". At each, the earliest are used, so a frame may mix acquisitions.");
    }

    const auto positionOf = [&](const std::vector<std::size_t>& slices) {
        return stack.slices[slices[0]].plane.position;
    };
    const WorldPoint origin = plane.placed ? positionOf(positions[0]) : WorldPoint{};
    std::vector<SliceGrid::Blend> blends;
    if (plane.placed && positions.size() > 1) {
        const WorldVector span = positionOf(positions.back()) - origin;
        std::vector<double> depths;
        for (const std::vector<std::size_t>& slices : positions) {
            depths.push_back(plane.normal().dot(positionOf(slices) - origin));
            const WorldPoint onLine = origin + span * (depths.back() / plane.normal().dot(span));
            for (const std::size_t i : std::span(slices).first(frames)) {
                const double off = (stack.slices[i].plane.position - onLine).length();
                if (off < pixel / 2) continue;
                throw InputError(
                    stack.slices[i].file,
                    "This slice lies " + rounded(off) + " mm to the side of the others, so they form no grid",
                    "Put each part of the series in a folder of its own");
            }
        }
        const auto count = static_cast<std::int64_t>(std::min(countSteps(depths, warnings), 1e15));
        if (count >= std::max(kFewSlices, kMostGrowth * std::ssize(depths)) &&
            stack.reading == Reading::ByMeaning) {
            std::size_t far = 1;
            for (std::size_t i = 2; i < depths.size(); ++i) {
                if (depths[i] - depths[i - 1] > depths[far] - depths[far - 1]) far = i;
            }
            throw InputError(stack.slices[positions[far][0]].file,
                             std::format("This slice lies {} mm from the one before, so {} slices would have "
                                         "to be stretched to {}",
                                         rounded(depths[far] - depths[far - 1]), depths.size(), count + 1),
                             "Put each part of the series in a folder of its own");
        }
        checkVolumeSize(file, {stack.format.columns, stack.format.rows, count + 1});
        steps[2] = span * (1 / static_cast<double>(count));
        blends = blendsOf(depths, count);
    } else {
        const bool byThickness = plane.spacing == 0 || (positions.size() == 1 && plane.thickness > 0);
        const double depth = byThickness ? plane.thickness : plane.spacing;
        spacingKnown = spacingKnown && depth > 0;
        steps[2] = plane.normal() * (depth > 0 ? depth : 1);
        for (std::size_t i = 0; i < positions.size(); ++i) blends.push_back({i, 0});
    }
    const Size3 size{stack.format.columns, stack.format.rows, std::ssize(blends)};
    return {geometryOfFile(file, size, origin, steps),
            std::move(positions),
            std::move(blends),
            frames,
            spacingKnown,
            std::move(warnings)};
}

}  // namespace limn::dicom
