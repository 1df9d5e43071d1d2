#include "core/registration/level.h"

#include <algorithm>
#include <cmath>

#include "core/volume/field.h"

namespace limn {
namespace {

std::span<const float> floatsOf(const Image& level) {
    return {reinterpret_cast<const float*>(level.bytes().data()),
            static_cast<std::size_t>(level.size().count())};
}

Size3 cellsOf(const Geometry& grid, const Box& part, double edge) {
    Size3 size;
    for (int axis = 0; axis < 3; ++axis)
        size[axis] = std::max(1LL, std::llround(static_cast<double>(part.size()[axis]) *
                                                std::min(1.0, grid.spacing()[axis] / edge)));
    return size;
}

/// Each cell's slope along the grid's axes, per cell. It is not finite where a neighbour is not.
std::vector<WorldVector> slopesOf(std::span<const float> values, const Size3& size) {
    std::vector<WorldVector> slopes(values.size());
    forEachVoxel(Box::of(size), [&](const Index3& at) {
        for (int axis = 0; axis < 3; ++axis) {
            Index3 before = at, after = at;
            before[axis] = std::max<std::int64_t>(at[axis] - 1, 0);
            after[axis] = std::min(at[axis] + 1, size[axis] - 1);
            slopes[size.offsetOf(at)][axis] = values[size.offsetOf(after)] - values[size.offsetOf(before)];
        }
    });
    return slopes;
}

/// Strong slopes get a length of about 1, and faint ones hardly any.
void saturate(std::vector<WorldVector>& slopes) {
    double sum = 0;
    for (const WorldVector& slope : slopes) sum += slope.dot(slope);
    const double usual = sum / static_cast<double>(slopes.size()) + 1e-12;
    for (WorldVector& slope : slopes) slope = slope * (1 / std::sqrt(slope.dot(slope) + usual));
}

/// The correlation of the two fields' products of components, which ignores the slopes' signs.
double edgeLikeness(const std::vector<WorldVector>& ours, const std::vector<WorldVector>& theirs) {
    const auto count = static_cast<double>(ours.size());
    double both = 0, first = 0, second = 0;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            double a = 0, b = 0, aa = 0, bb = 0, ab = 0;
            for (std::size_t cell = 0; cell < ours.size(); ++cell) {
                const double x = ours[cell][i] * ours[cell][j], y = theirs[cell][i] * theirs[cell][j];
                std::tie(a, b, aa, bb, ab) = std::tuple(a + x, b + y, aa + x * x, bb + y * y, ab + x * y);
            }
            both += ab - a * b / count;
            first += aa - a * a / count;
            second += bb - b * b / count;
        }
    }
    return first > 0 && second > 0 ? both / std::sqrt(first * second) : 0;
}

struct Sameness {
    /// As Likeness has them.
    double edges = 0, overlap = 0;
    std::size_t cells = 0;
};

Sameness samenessOf(const Image& moving, const Image& fixed, const Affine& transform) {
    const Geometry &grid = fixed.geometry(), &own = moving.geometry();
    std::vector<float> found;
    forEachVoxel(grid.box(), [&, values = floatsOf(moving)](const Index3& at) {
        const WorldPoint point = transform(grid.centreOf(at));
        double value = own.voxelAt(point) ? 0 : NAN;
        forEachNeighbour(own.box(), own.toGrid(point), [&](const Index3& voxel, double weight) {
            value += weight * values[own.size().offsetOf(voxel)];
        });
        found.push_back(static_cast<float>(value));
    });
    const std::vector<WorldVector> fixedSlopes = slopesOf(floatsOf(fixed), grid.size()),
                                   movingSlopes = slopesOf(found, grid.size());
    std::vector<WorldVector> ours, theirs;
    for (std::size_t cell = 0; cell < found.size(); ++cell) {
        if (!std::isfinite(movingSlopes[cell].length())) continue;
        ours.push_back(fixedSlopes[cell]);
        theirs.push_back(movingSlopes[cell]);
    }
    if (ours.empty()) return {};
    saturate(ours);
    saturate(theirs);
    const auto covered =
        static_cast<double>(std::ranges::count_if(found, [](float value) { return std::isfinite(value); }));
    const double smaller =
        std::min(static_cast<double>(grid.size().count()),
                 static_cast<double>(own.size().count()) * own.voxelVolume() / grid.voxelVolume());
    return {edgeLikeness(ours, theirs), covered / smaller, ours.size()};
}

}  // namespace

Image levelOf(const Image& image, const Box& part, double edge, const std::stop_token& stop) {
    const Geometry& grid = image.geometry();
    const Size3 size = cellsOf(grid, part, edge);
    const auto read = [&](const Box& box, std::span<float> out) {
        image.read({box.low + part.low, box.high + part.low}, out);
        std::ranges::replace_if(out, [](float value) { return !std::isfinite(value); }, 0.0F);
    };
    std::vector<float> values = Regridding(part.size(), size).apply(read, Box::of(size), stop).values,
                       sorted = values;
    const auto valueAt = [&](std::size_t rank) {
        std::ranges::nth_element(sorted, sorted.begin() + static_cast<std::ptrdiff_t>(rank));
        return double{sorted[rank]};
    };
    const std::size_t rare = values.size() / 1000;
    const double low = valueAt(rare), high = valueAt(values.size() - 1 - rare);
    const bool isBlank = high - low <= 1e-6 * std::abs(high);
    for (float& value : values)
        value = isBlank ? 0 : static_cast<float>(std::clamp((value - low) / (high - low), 0.0, 1.0));

    Geometry::Steps steps = grid.steps();
    GridPoint first = GridPoint::of(part.low);
    for (int axis = 0; axis < 3; ++axis) {
        const double scale = static_cast<double>(part.size()[axis]) / static_cast<double>(size[axis]);
        steps[axis] = steps[axis] * scale;
        first[axis] += (scale - 1) / 2;
    }
    return Image::copyOf<float>({size, grid.toWorld(first), steps}, values);
}

double edgeFor(const Geometry& grid, const Box& part, double cells) {
    double edge = std::ranges::min(grid.spacing());
    while (static_cast<double>(cellsOf(grid, part, edge).count()) > cells) edge *= 1.05;
    return edge;
}

WorldPoint centreOfMass(const Image& level) {
    WorldVector sum;
    double mass = 0;
    const float* value = floatsOf(level).data();
    forEachVoxel(level.geometry().box(), [&](const Index3& at) {
        sum = sum + (level.geometry().centreOf(at) - level.geometry().origin()) * *value;
        mass += *value++;
    });
    return level.geometry().origin() + sum * (mass > 0 ? 1 / mass : 0);
}

Likeness likenessOf(const Image& moving, const Image& fixed, const Affine& place) {
    constexpr double kCellsAway = 5, kLeastEdges = 0.05, kLeastOverlap = 0.1, kMostElsewhere = 0.45,
                     kClearLead = 0.2;
    const Sameness here = samenessOf(moving, fixed, place);
    const Geometry& grid = fixed.geometry();
    const double away = kCellsAway * std::ranges::min(grid.spacing());
    double sum = 0, count = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (static_cast<double>(grid.size()[axis]) * grid.spacing()[axis] < 2 * away) continue;
        for (const double step : {-away, away}) {
            sum += samenessOf(moving, fixed, place.after({.shift = grid.steps()[axis].normalised() * step}))
                       .edges;
            ++count;
        }
    }
    const double elsewhere = count > 0 ? sum / count : 0, byChance = 4 / std::sqrt(here.cells + 1);
    const bool standsOut = elsewhere < kMostElsewhere * here.edges || here.edges - elsewhere > kClearLead;
    return {here.edges, here.overlap,
            standsOut && here.edges > std::max(kLeastEdges, byChance) && here.overlap > kLeastOverlap};
}

}  // namespace limn
