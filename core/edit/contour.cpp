#include "core/edit/contour.h"

#include <utility>

#include "core/edit/slice_plane.h"

namespace limn {

bool Contour::liesOn(const WorldVector& normal, const WorldPoint& at, double tolerance) const {
    constexpr double kParallel = 1e-6;
    return !points_.empty() && normal.normalised().cross(normal_).length() < kParallel &&
           std::abs((at - points_.front()).dot(normal_)) <= tolerance;
}

std::vector<WorldPoint> Contour::outline() const {
    std::vector<WorldPoint> all;
    for (std::size_t number = 0; number < points_.size(); ++number) {
        all.push_back(points_[number]);
        all.insert(all.end(), sides_[number].begin(), sides_[number].end());
    }
    return all;
}

std::optional<std::size_t> Contour::pointNear(const WorldPoint& at, double grip) const {
    std::optional<std::size_t> found;
    for (std::size_t number = 0; number < points_.size(); ++number) {
        if (const double distance = (points_[number] - at).length(); distance <= grip)
            std::tie(found, grip) = std::tuple(number, distance);
    }
    return found;
}

std::optional<std::size_t> Contour::sideNear(const WorldPoint& at, double grip) const {
    std::optional<std::size_t> found;
    double nearest = grip * grip;
    for (std::size_t number = 0; number < points_.size(); ++number) {
        std::vector<WorldPoint> way = sides_[number];
        way.push_back(points_[(number + 1) % points_.size()]);
        for (WorldPoint from = points_[number]; const WorldPoint& to : way) {
            if (const double distance = squaredDistanceToLine(at, std::exchange(from, to), to);
                distance <= nearest)
                std::tie(found, nearest) = std::tuple(number, distance);
        }
    }
    return found;
}

void Contour::insert(std::size_t number, const WorldPoint& at, const Route& route) {
    points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(number), at);
    sides_.emplace(sides_.begin() + static_cast<std::ptrdiff_t>(number));
    move(number, at, route);
}

void Contour::move(std::size_t number, const WorldPoint& to, const Route& route) {
    points_.at(number) = to;
    reroute(number + points_.size() - 1, route);
    reroute(number, route);
}

void Contour::remove(std::size_t number, const Route& route) {
    points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(number));
    sides_.erase(sides_.begin() + static_cast<std::ptrdiff_t>(number));
    if (!points_.empty()) reroute(number + points_.size() - 1, route);
}

void Contour::reroute(std::size_t side, const Route& route) {
    side %= points_.size();
    sides_[side] =
        route ? route(points_[side], points_[(side + 1) % points_.size()]) : std::vector<WorldPoint>();
}

}  // namespace limn
