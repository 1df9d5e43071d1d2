#include "core/volume/transform.h"

#include <algorithm>
#include <numbers>

namespace limn {

Affine Affine::turn(int axis, double degrees, const WorldPoint& centre) {
    const double angle = degrees * std::numbers::pi / 180;
    const int first = (axis + 1) % 3, second = (axis + 2) % 3;
    Affine made;
    made.rows[first][first] = made.rows[second][second] = std::cos(angle);
    made.rows[first][second] = -std::sin(angle);
    made.rows[second][first] = std::sin(angle);
    made.shift = centre - made(centre);
    return made;
}

Geometry Affine::operator()(const Geometry& grid) const {
    Geometry::Steps steps = grid.steps();
    for (WorldVector& step : steps) step = (*this)(step);
    return {grid.size(), (*this)(grid.origin()), steps};
}

Affine Affine::after(const Affine& first) const {
    Affine both{.shift = (*this)(first.shift) + shift};
    for (int row = 0; row < 3; ++row)
        both.rows[row] =
            first.rows[0] * rows[row].x + first.rows[1] * rows[row].y + first.rows[2] * rows[row].z;
    return both;
}

Affine Affine::inverse() const {
    Affine back;
    for (int column = 0; column < 3; ++column) {
        const WorldVector own = rows[(column + 1) % 3].cross(rows[(column + 2) % 3]) * (1 / determinant());
        for (int row = 0; row < 3; ++row) back.rows[row][column] = own[row];
    }
    back.shift = back(shift) * -1;
    return back;
}

Warp Warp::covering(const Geometry& other, std::int64_t mostPoints) {
    const Spacing spacing = other.spacing();
    Size3 size = other.size();
    Geometry::Steps steps = other.steps();
    for (double edge = std::ranges::min(spacing); size.count() > mostPoints;) {
        edge *= 1.1;
        for (int axis = 0; axis < 3; ++axis) {
            const auto gaps = static_cast<double>(other.size()[axis] - 1);
            const double fewer = std::ceil(gaps * std::min(1.0, spacing[axis] / edge));
            size[axis] = static_cast<std::int64_t>(fewer) + 1;
            if (fewer > 0) steps[axis] = other.steps()[axis] * (gaps / fewer);
        }
    }
    return {{size, other.origin(), steps}, std::vector<std::array<float, 3>>(size.count())};
}

WorldVector Warp::at(const WorldPoint& point) const {
    WorldVector sum;
    forEachNeighbour(grid.box(), grid.toGrid(point), [&](const Index3& voxel, double weight) {
        const auto [x, y, z] = steps[grid.size().offsetOf(voxel)];
        sum = sum + WorldVector{x, y, z} * weight;
    });
    return sum;
}

double Warp::leastGrowth() const {
    const auto stepAt = [&](const Index3& voxel) {
        const auto [x, y, z] = steps[grid.size().offsetOf(voxel)];
        return WorldVector{x, y, z};
    };
    const double before = Affine{grid.steps()}.determinant();
    double least = 1;
    forEachVoxel(grid.box(), [&](const Index3& voxel) {
        Affine edges{grid.steps()};
        for (int axis = 0; axis < 3; ++axis) {
            Index3 next = voxel;
            if (++next[axis] < grid.size()[axis])
                edges.rows[axis] = edges.rows[axis] + stepAt(next) - stepAt(voxel);
        }
        least = std::min(least, edges.determinant() / before);
    });
    return least;
}

bool Transform::operator==(const Transform& other) const {
    return affine == other.affine &&
           (warp == other.warp ||
            (warp && other.warp && warp->grid.matches(other.warp->grid) && warp->steps == other.warp->steps));
}

}  // namespace limn
