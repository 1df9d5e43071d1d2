#pragma once

#include <functional>

#include "core/edit/ink.h"

namespace limn {

/// A closed outline on one plane, through points that can still be moved.
class Contour {
public:
    /// The way from one point to the next, without either. Null stands for straight lines.
    using Route = std::function<std::vector<WorldPoint>(const WorldPoint&, const WorldPoint&)>;

    explicit Contour(const WorldVector& normal) : normal_(normal.normalised()) {}

    const WorldVector& normal() const { return normal_; }
    const std::vector<WorldPoint>& points() const { return points_; }
    /// Whether its plane is that one, to within so many millimetres.
    bool liesOn(const WorldVector& normal, const WorldPoint& at, double tolerance) const;
    /// The points, with the ways between them. That from the last back to the first comes last.
    std::vector<WorldPoint> outline() const;

    /// Each gives the nearest, if it lies within `grip` millimetres. A side has the number of its first
    /// point.
    std::optional<std::size_t> pointNear(const WorldPoint& at, double grip) const;
    std::optional<std::size_t> sideNear(const WorldPoint& at, double grip) const;

    /// The point gets that number.
    void insert(std::size_t number, const WorldPoint& at, const Route& route = {});
    void move(std::size_t number, const WorldPoint& to, const Route& route = {});
    void remove(std::size_t number, const Route& route = {});

    /// What it will be filled with.
    Ink ink;

private:
    void reroute(std::size_t side, const Route& route);

    WorldVector normal_;
    std::vector<WorldPoint> points_;
    std::vector<std::vector<WorldPoint>> sides_;
};

}  // namespace limn
