#include "tests/widgets/window/phantom.h"

#include <fstream>
#include <random>

#include "core/io/export.h"

namespace limn::test {

Phantom::Phantom(const Geometry::Steps& steps, double unitMillimetres) : unit(unitMillimetres) {
    const WorldPoint middle = WorldPoint{} + WorldVector{-20, 35, 110} * unit;
    centre = middle + WorldVector{9, -6, 4} * unit;
    Size3 size;
    WorldPoint origin = middle;
    Geometry::Steps scaled;
    for (int axis = 0; axis < 3; ++axis) {
        size[axis] = std::llround(64 / steps[axis].length()) + axis;
        scaled[axis] = steps[axis] * unit;
        origin = origin - scaled[axis] * (static_cast<double>(size[axis] - 1) / 2);
    }
    const Geometry grid(size, origin, scaled);
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 6);
    std::vector<float> values;
    forEachVoxel(grid.box(), [&](const Index3& voxel) {
        values.push_back((inBall(grid.centreOf(voxel)) ? kBallValue : 0) + noise(random));
    });
    study = Study::of(std::make_shared<const Image>(Image::copyOf<float>(grid, values)), "phantom");
}

LabelVolume Phantom::ball(Label label) const {
    std::vector<Label> voxels;
    forEachVoxel(geometry().box(), [&](const Index3& voxel) {
        voxels.push_back(inBall(geometry().centreOf(voxel)) ? label : kNoLabel);
    });
    return {geometry().size(), voxels};
}

std::filesystem::path Phantom::write(const std::filesystem::path& file) const {
    std::filesystem::create_directories(file.parent_path());
    exportImage(file, study);
    return file;
}

std::filesystem::path writeFrames(const std::filesystem::path& file, const Size3& size,
                                  const std::vector<std::vector<float>>& frames) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream out(file, std::ios::binary);
    out << "NRRD0004\ntype: float\ndimension: 4\nsizes: " << size.x << ' ' << size.y << ' ' << size.z << ' '
        << frames.size() << "\nkinds: domain domain domain list\nendian: little\nencoding: raw\n\n";
    for (const std::vector<float>& frame : frames) {
        out.write(reinterpret_cast<const char*>(frame.data()),
                  static_cast<std::streamsize>(frame.size() * sizeof(float)));
    }
    return file;
}

}  // namespace limn::test
