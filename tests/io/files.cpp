#include "tests/io/files.h"

#include <fstream>
#include <numeric>
#include <random>

namespace limn::test {
namespace fs = std::filesystem;

void writeFile(const fs::path& file, std::string_view bytes) {
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
}

std::string readFile(const fs::path& file) {
    std::string bytes(fs::file_size(file), '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

void patch(const fs::path& file, std::size_t offset, std::string_view bytes) {
    writeFile(file, readFile(file).replace(offset, bytes.size(), bytes));
}

Study countingStudy(const Geometry& geometry) {
    std::vector<std::int16_t> values(geometry.size().count());
    std::iota(values.begin(), values.end(), 0);
    return studyOf(geometry, values);
}

LabelVolume randomLabels(const Size3& size, const std::vector<Label>& ids, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Label> voxels(size.count());
    for (Label& voxel : voxels) voxel = random() % 2 == 0 ? kNoLabel : ids[random() % ids.size()];
    return {size, voxels};
}

Geometry obliqueGrid(const Size3& size) {
    const WorldVector x = WorldVector{9, 3, -2}.normalised(), z = x.cross({-3, 8, 1}).normalised();
    return {size, {-31.5, 12.25, 140}, {x * 0.7, z.cross(x) * 1.1, z * 2.5}};
}

std::vector<Geometry> allOrientations(const Geometry& grid) {
    std::vector<Geometry> all;
    std::array order{0, 1, 2};
    do {
        forEachVoxel(Box::of({2, 2, 2}), [&](const Index3& flip) {
            Size3 size;
            Index3 first;
            Geometry::Steps steps;
            for (int axis = 0; axis < 3; ++axis) {
                size[axis] = grid.size()[order[axis]];
                first[order[axis]] = flip[axis] * (size[axis] - 1);
                steps[axis] = grid.steps()[order[axis]] * (flip[axis] ? -1 : 1);
            }
            all.emplace_back(size, grid.centreOf(first), steps);
        });
    } while (std::ranges::next_permutation(order).found);
    return all;
}

std::string refusal(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

bool mentions(const Warnings& warnings, std::string_view words) {
    return std::ranges::any_of(warnings,
                               [&](const std::string& warning) { return mentions(warning, words); });
}

}  // namespace limn::test
