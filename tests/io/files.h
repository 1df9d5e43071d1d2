#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/io/study.h"
#include "core/volume/label_volume.h"

// Small studies and files, for the tests of reading and writing.

namespace limn::test {

void writeFile(const std::filesystem::path& file, std::string_view bytes);
std::string readFile(const std::filesystem::path& file);
/// Overwrites bytes of a file.
void patch(const std::filesystem::path& file, std::size_t offset, std::string_view bytes);

template <typename T>
std::string rawBytes(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Each voxel holds its offset, as a 16-bit integer.
Study countingStudy(const Geometry& geometry);

template <typename T>
Study studyOf(const Geometry& geometry, const std::vector<T>& values) {
    return Study::of(std::make_shared<Image>(Image::copyOf<T>(geometry, values)), "generated");
}

/// Half of the voxels get one of the ids.
LabelVolume randomLabels(const Size3& size, const std::vector<Label>& ids, unsigned seed);

/// Turned about all three axes, with unequal spacing, away from the origin.
Geometry obliqueGrid(const Size3& size);

/// The same voxel centres, in each of the 48 orders and senses of the axes.
std::vector<Geometry> allOrientations(const Geometry& grid);

/// The message of the InputError that `work` throws; empty if it throws nothing.
std::string refusal(const std::function<void()>& work);

inline bool mentions(const std::string& text, std::string_view words) {
    return text.find(words) != std::string::npos;
}
bool mentions(const Warnings& warnings, std::string_view words);

}  // namespace limn::test
