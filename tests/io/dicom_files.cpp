#include "tests/io/dicom_files.h"

#include <numeric>

#include "tests/io/files.h"

namespace limn::test {
using namespace dicom;
namespace {

constexpr std::string_view kCtClass = "1.2.840.10008.5.1.4.1.1.2";

std::string countingPixels(int first) {
    std::vector<std::int16_t> pixels(kDicomSliceSize.count());
    std::iota(pixels.begin(), pixels.end(), first);
    return rawBytes(pixels);
}

}  // namespace

DataSetWriter ctSlice(const WorldPoint& position, int first, const std::string& series) {
    return DataSetWriter()
        .put(kClassUid, kCtClass)
        .put(kInstanceUid, series + '.' + std::to_string(100000 + first))
        .put(kStudyUid, "1.2.9")
        .put(kSeriesUid, series)
        .put(kFrameOfReferenceUid, "1.2.8")
        .put(kCharacterSet, "ISO_IR 100")
        .put(kPatientName, "M\xFCller")
        .put(kModality, "CT")
        .put(kSeriesDescription, "Series " + series)
        .putDecimals(kImagePosition, {position.x, position.y, position.z})
        .putDecimals(kImageOrientation, {1, 0, 0, 0, 1, 0})
        .putDecimals(kPixelSpacing, {3, 2})
        .put(kPhotometric, "MONOCHROME2")
        .putShort(kSamplesPerPixel, 1)
        .putShort(kColumns, kDicomSliceSize.x)
        .putShort(kRows, kDicomSliceSize.y)
        .putShort(kBitsAllocated, 16)
        .putShort(kBitsStored, 16)
        .putShort(kHighBit, 15)
        .putShort(kPixelRepresentation, 1)
        .put({kPixelData.tag, "OW"}, countingPixels(first));
}

std::string dicomBytes(const DataSetWriter& data) {
    DataSetWriter meta;
    meta.put(kTransferSyntax, kExplicitLittleEndian);
    if (mentions(data.bytes(), kCtClass)) meta.put(kMediaClassUid, kCtClass);
    meta.put(kFileMetaLength, rawBytes(std::vector{static_cast<std::uint32_t>(meta.bytes().size())}));
    return std::string(128, '\0') + "DICM" + meta.bytes() + data.bytes();
}

void writeCtSeries(const std::filesystem::path& folder, const std::vector<double>& heights,
                   const std::string& series) {
    for (std::size_t number = heights.size(); const double height : heights) {
        writeFile(folder / (series + "_" + std::to_string(number--)),
                  dicomBytes(ctSlice({0, 0, height}, static_cast<int>(100 * height), series)));
    }
}

DataSetWriter enhancedCt(const std::vector<double>& heights) {
    std::vector<DataSetWriter> groups;
    std::string pixels;
    for (const double height : heights) {
        groups.emplace_back()
            .putItem(kPlanePosition, DataSetWriter().putDecimals(kImagePosition, {0, 0, height}))
            .putItem(kPixelValueTransformation, DataSetWriter().putDecimals(kRescaleIntercept, {height}));
        pixels += countingPixels(0);
    }
    return ctSlice({}, 0)
        .put(kImagePosition, "")
        .put(kPixelSpacing, "")
        .putItem(kSharedGroups,
                 DataSetWriter().putItem(kPixelMeasures, DataSetWriter().putDecimals(kPixelSpacing, {3, 2})))
        .putItems(kPerFrameGroups, groups)
        .put(kNumberOfFrames, std::to_string(heights.size()))
        .put(kPixelData, pixels);
}

DataSetWriter structureSet(const std::vector<std::array<double, 5>>& rectangles) {
    std::vector<DataSetWriter> contours;
    contours.reserve(rectangles.size());
    for (const auto& [left, top, right, bottom, z] : rectangles) {
        contours.emplace_back()
            .put(kContourType, "CLOSED_PLANAR")
            .putDecimals(kContourData, {left, top, z, right, top, z, right, bottom, z, left, bottom, z});
    }
    return DataSetWriter()
        .put(kModality, "RTSTRUCT")
        .putItem(kStructureSetRois, DataSetWriter().put(kRoiNumber, "4").put(kRoiName, "Ring"))
        .putItem(kRoiContours, DataSetWriter()
                                   .put(kReferencedRoiNumber, "4")
                                   .put(kRoiColour, "10\\20\\30")
                                   .putItems(kContours, contours));
}

}  // namespace limn::test
