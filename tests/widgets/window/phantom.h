#pragma once

#include <filesystem>

#include "core/io/study.h"
#include "core/volume/label_volume.h"

namespace limn::test {

/// A bright ball to the patient's left, front and top of a grid's middle, in a dark, noisy cube.
struct Phantom {
    static constexpr float kBallValue = 200;

    /// A cube about 64 `unit` millimetres wide, with these steps in such units.
    explicit Phantom(const Geometry::Steps& steps = {{{1.5, 0, 0}, {0, 1.5, 0}, {0, 0, 1.5}}},
                     double unit = 1);

    /// From the ball's centre, in units.
    WorldPoint at(double left, double back, double up) const {
        return centre + WorldVector{left, back, up} * unit;
    }
    bool inBall(const WorldPoint& point) const { return (point - centre).length() < 14 * unit; }
    LabelVolume ball(Label label) const;
    const Geometry& geometry() const { return study.geometry(); }
    /// Returns `file`.
    std::filesystem::path write(const std::filesystem::path& file) const;

    double unit;
    WorldPoint centre;
    Study study;
};

/// Writes frames of one size as a 4D NRRD with no spacing or orientation. Returns `file`.
std::filesystem::path writeFrames(const std::filesystem::path& file, const Size3& size,
                                  const std::vector<std::vector<float>>& frames);

}  // namespace limn::test
