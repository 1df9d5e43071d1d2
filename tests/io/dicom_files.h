#pragma once

#include "core/io/dicom/data_set.h"
#include "core/volume/geometry.h"

namespace limn::test {

inline constexpr Size3 kDicomSliceSize{7, 5, 1};

/// An axial CT image of 2 by 3 mm pixels, which hold `first`, `first` + 1 and so on.
dicom::DataSetWriter ctSlice(const WorldPoint& position, int first, const std::string& series = "1.2.3");

/// A whole file.
std::string dicomBytes(const dicom::DataSetWriter& data);

/// A whole file whose pixels are one compressed frame.
std::string encapsulated(dicom::DataSetWriter data, std::string_view syntax, std::string frame);
/// A whole deflated file of these bytes, and then so many MiB of zeros.
std::string deflatedDicom(const std::string& start, int mebibytes);
/// Of kDicomSliceSize.
std::string jpegLs(const std::vector<std::uint8_t>& pixels, int bits);

/// Three slices of 3×2 pixels, 5 mm apart upwards or downwards, in a Siemens mosaic whose pixels count from
/// 0.
dicom::DataSetWriter mosaic(int sense);

/// A slice at each height, whose first pixel is 100 times the height. The files' names run the other way.
void writeCtSeries(const std::filesystem::path& folder, const std::vector<double>& heights,
                   const std::string& series = "1.2.3");

/// A multi-frame image of the slices at these heights, each with its height as intercept.
dicom::DataSetWriter enhancedCt(const std::vector<double>& heights);

/// One structure, number 4, of axial rectangles: left, top, right, bottom and height.
dicom::DataSetWriter structureSet(const std::vector<std::array<double, 5>>& rectangles);

}  // namespace limn::test
