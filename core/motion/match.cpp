#include "core/motion/match.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/volume/running_values.h"

namespace limn {
namespace {

Index3 clampedTo(const Box& box, Index3 voxel) {
    for (int axis = 0; axis < 3; ++axis)
        voxel[axis] = std::clamp(voxel[axis], box.low[axis], box.high[axis] - 1);
    return voxel;
}

/// The voxels of `whole` that a box has, or that are nearest to it.
Box nearestPart(const Box& whole, const Box& box) {
    const Index3 one{1, 1, 1};
    return {clampedTo(whole, box.low), clampedTo(whole, box.high - one) + one};
}

/// Beyond the image its edge goes on, and so does the last finite value.
Field pictureIn(const Image& image, const Site& site, const Index3& shift) {
    const Index3 corner = site.box.low - shift;
    const auto read = [&](const Box& part, std::span<float> out) {
        const Box wanted{part.low + corner, part.high + corner};
        Field held(nearestPart(image.geometry().box(), wanted));
        image.read(held.box, held.values);
        float last = 0;
        float* next = out.data();
        forEachVoxel(wanted, [&](const Index3& voxel) {
            if (const float value = held[clampedTo(held.box, voxel)]; std::isfinite(value)) last = value;
            *next++ = last;
        });
    };
    return Regridding(site.box.size(), site.cells.size).apply(read, Box::of(site.cells.size));
}

std::vector<Label> labelsIn(const LabelVolume& labels, const Site& site, const Index3& shift) {
    std::vector<Label> cells;
    forEachVoxel(Box::of(site.cells.size), [&](const Index3& cell) {
        Index3 voxel = site.box.low - shift;
        for (int axis = 0; axis < 3; ++axis)
            voxel[axis] +=
                static_cast<std::int64_t>((static_cast<double>(cell[axis]) + 0.5) * site.scale(axis));
        cells.push_back(labels.at(clampedTo(labels.box(), voxel)));
    });
    return cells;
}

Field maskOf(std::span<const Label> labels, const Box& box) {
    Field mask(box);
    std::ranges::transform(labels, mask.values.begin(),
                           [](Label id) { return id == kNoLabel ? 0.0F : 1.0F; });
    return mask;
}

Field squaredDifference(Field a, const Field& b) {
    std::ranges::transform(a.values, b.values, a.values.begin(),
                           [](float x, float y) { return (x - y) * (x - y); });
    return a;
}

RunningValues valuesNear(const Field& near, std::initializer_list<const Field*> pictures) {
    constexpr float kNear = 0.05F;
    RunningValues values;
    for (const Field* picture : pictures) {
        for (std::size_t i = 0; i < near.values.size(); ++i) {
            if (near.values[i] > kNear) values.add(picture->values[i]);
        }
    }
    return values;
}

RunningValues valuesIn(const Field& picture) {
    RunningValues all;
    for (const float value : picture.values) all.add(value);
    return all;
}

/// Gives the source the target's mean and spread.
void scaleLike(const Field& target, Field& source) {
    const RunningValues own = valuesIn(source), wanted = valuesIn(target);
    const double gain = own.deviation() > 0 ? wanted.deviation() / own.deviation() : 0;
    for (float& value : source.values) value = static_cast<float>(wanted.mean + gain * (value - own.mean));
}

/// The source in the target's greys, as far as its own greys and labels foretell them with nothing moved: by
/// a straight line for each label, and by one for each band of greys elsewhere.
Field inGreysOf(const Field& target, Field source, std::span<const Label> labels) {
    struct Line {
        double count = 0, x = 0, y = 0, xx = 0, xy = 0;
    };
    const RunningValues all = valuesIn(source);
    const double spread = all.deviation() > 0 ? all.deviation() : 1;
    const auto greyOf = [&](std::size_t i) { return (source.values[i] - all.mean) / spread; };
    std::map<std::pair<Label, long>, Line> lines;
    const auto lineOf = [&](std::size_t i) -> Line& {
        return lines[{labels[i],
                      labels[i] == kNoLabel ? std::lround(2 * std::clamp(greyOf(i), -4.0, 4.0)) : 0}];
    };
    for (std::size_t i = 0; i < labels.size(); ++i) {
        Line& line = lineOf(i);
        const double x = greyOf(i), y = target.values[i];
        line = {line.count + 1, line.x + x, line.y + y, line.xx + x * x, line.xy + x * y};
    }
    for (std::size_t i = 0; i < labels.size(); ++i) {
        constexpr double kLeastVariance = 1e-3;
        const auto [count, x, y, xx, xy] = lineOf(i);
        const double slope = (xy - x * y / count) / (xx - x * x / count + kLeastVariance * count);
        source.values[i] = static_cast<float>(y / count + slope * (greyOf(i) - x / count));
    }
    return source;
}

/// The share of the difference that mapping the greys must get below, to be worth a match of its own.
constexpr double kMostLeftByGreys = 0.35;

double differenceOf(const Field& a, const Field& b, const Cells& cells) {
    return squaredDifference(smoothed(a, cells.widths(1)), smoothed(b, cells.widths(1))).sum();
}

/// Fades what lies within a label, such as the muscles in a ventricle, wherever the two pictures differ. The
/// flow then follows the label's outline, and not its contents.
void evenOutLabels(Field& source, const Field& target, std::span<const Label> labels, const Cells& cells) {
    constexpr float kMostFaded = 0.6F, kSlightDifference = 0.02F;
    const Field even = smoothedWithin(source, labels, cells.widths(3)),
                difference = smoothed(squaredDifference(source, target), cells.widths(4));
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const float share = kMostFaded * difference.values[i] / (difference.values[i] + kSlightDifference);
        source.values[i] += share * (even.values[i] - source.values[i]);
    }
}

Match matchOf(Field from, Field to, std::span<const Label> labels, const Site& site, Detail detail,
              const std::stop_token& stop) {
    const Cells& cells = site.cells;
    const Field mask = maskOf(labels, from.box);
    const RunningValues greys = valuesNear(smoothed(mask, cells.widths(3)), {&from, &to});
    const bool isBlank = !(greys.deviation() > 1e-6 * std::abs(greys.mean));
    for (Field* picture : {&from, &to}) {
        for (float& value : picture->values)
            value =
                isBlank
                    ? 0
                    : static_cast<float>(std::clamp((value - greys.mean) / greys.deviation(), -20.0, 20.0));
    }
    Field even = from;
    evenOutLabels(even, to, labels, cells);

    Match match{{}, findFlow(even, to, cells, detail, stop)};
    match.misfit = smoothed(squaredDifference(pulled(from, match.flow), to), cells.widths(5));
    if (isBlank) std::ranges::fill(match.misfit.values, 1.0F);
    const Field found = pulled(mask, match.flow);
    const double total = std::max(found.sum(), 1.0);
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<float>& steps = match.flow[axis].values;
        match.drift[axis] = -std::inner_product(steps.begin(), steps.end(), found.values.begin(), 0.0) *
                            site.scale(axis) / total;
    }
    return match;
}

}  // namespace

Site Site::around(const Box& labels, const Geometry& grid, std::int64_t mostCells) {
    constexpr double kLeastMargin = 20, kMarginShare = 0.2;
    const Spacing spacing = grid.spacing();
    const double finest = std::ranges::min(spacing);
    double margin = kLeastMargin * finest;
    for (int axis = 0; axis < 3; ++axis)
        margin = std::max(margin, kMarginShare * static_cast<double>(labels.size()[axis]) * spacing[axis]);
    Index3 voxels;
    for (int axis = 0; axis < 3; ++axis) voxels[axis] = std::llround(std::ceil(margin / spacing[axis]));

    Site site{nearestPart(grid.box(), labels.grown(voxels))};
    for (double edge = finest; site.cells.size.count() == 0 || site.cells.size.count() > mostCells;) {
        for (int axis = 0; axis < 3; ++axis) {
            const auto length = static_cast<double>(site.box.size()[axis]);
            site.cells.size[axis] = std::max(1LL, std::llround(length * std::min(1.0, spacing[axis] / edge)));
            site.cells.edge[axis] = site.scale(axis) * spacing[axis] / edge;
        }
        edge *= 1.1;
    }
    return site;
}

std::optional<int> Site::thickAxis() const {
    constexpr double kThick = 2.5;
    const auto axis = static_cast<int>(std::ranges::max_element(cells.edge) - cells.edge.begin());
    return cells.edge[axis] >= kThick && cells.size[axis] > 1 ? std::optional(axis) : std::nullopt;
}

Match Match::find(const Template& source, const Image& target, const Site& site, const Index3& shift,
                  Detail detail, const std::stop_token& stop) {
    Field from = pictureIn(*source.image, site, shift);
    const Field to = pictureIn(target, site, {});
    if (source.otherGreys) scaleLike(to, from);
    const std::vector<Label> labels = labelsIn(source.labels, site, shift);
    Match match = matchOf(from, to, labels, site, detail, stop);
    // A structure that shrinks much looks like one that fades, until both have been tried.
    if (const Field mapped = inGreysOf(to, from, labels);
        source.otherGreys ||
        differenceOf(mapped, to, site.cells) < kMostLeftByGreys * differenceOf(from, to, site.cells)) {
        Match other = matchOf(mapped, to, labels, site, detail, stop);
        if (differenceOf(pulled(mapped, other.flow), to, site.cells) <
            differenceOf(pulled(from, match.flow), to, site.cells))
            match = std::move(other);
    }
    match.shift = shift;
    return match;
}

}  // namespace limn
