#include "tests/io/dicom_files.h"

#include <charls/charls.h>
#include <zlib-ng.h>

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

std::string encapsulated(DataSetWriter data, std::string_view syntax, std::string frame) {
    const auto item = [](Tag tag, const std::string& value) {
        return DataSetWriter::bytesOfTag(tag) +
               rawBytes(std::vector{static_cast<std::uint32_t>(value.size())}) + value;
    };
    frame.append(frame.size() % 2, '\0');
    const std::string start = data.put(kPixelData, "").bytes();
    return std::string(128, '\0') + "DICM" + DataSetWriter().put(kTransferSyntax, syntax).bytes() +
           start.substr(0, start.size() - 4) + "\xFF\xFF\xFF\xFF" + item(kItem, "") + item(kItem, frame) +
           item(kSequenceEnd, "");
}

std::string deflatedDicom(const std::string& start, int mebibytes) {
    // Each piece ends on a whole byte, so they can be joined.
    const auto piece = [](const std::string& bytes) {
        std::string packed(bytes.size() + 100, '\0');
        zng_stream state{};
        zng_deflateInit2(&state, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
        state.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
        state.avail_in = bytes.size();
        state.next_out = reinterpret_cast<std::uint8_t*>(packed.data());
        state.avail_out = packed.size();
        zng_deflate(&state, Z_SYNC_FLUSH);
        packed.resize(state.total_out);
        zng_deflateEnd(&state);
        return packed;
    };
    DataSetWriter meta = DataSetWriter().put(kTransferSyntax, "1.2.840.10008.1.2.1.99");
    meta.put(kFileMetaLength, rawBytes(std::vector{static_cast<std::uint32_t>(meta.bytes().size())}));
    std::string file = std::string(128, '\0') + "DICM" + meta.bytes() + piece(start);
    for (const std::string zeros = piece(std::string(1 << 20, '\0')); mebibytes > 0; --mebibytes)
        file += zeros;
    return file;
}

std::string jpegLs(const std::vector<std::uint8_t>& pixels, int bits) {
    return rawBytes(charls::jpegls_encoder::encode(pixels, {kDicomSliceSize.x, kDicomSliceSize.y, bits, 1}));
}

DataSetWriter mosaic(int sense) {
    const auto field = [](std::string name, const std::vector<std::string>& values) {
        name.resize(76);
        name += rawBytes<std::uint32_t>({static_cast<std::uint32_t>(values.size()), 77});
        for (const std::string& value : values)
            name += rawBytes<std::uint32_t>({4, 4, 77, 4}) + (value + "   ").substr(0, 4);
        return name;
    };
    std::vector<std::int16_t> pixels(24);
    std::iota(pixels.begin(), pixels.end(), 0);
    return ctSlice({}, 0)
        .put(kImageType, "ORIGINAL\\MOSAIC")
        .putShort(kColumns, 6)
        .putShort(kRows, 4)
        .put(kSpacingBetweenSlices, "5")
        .put(kPixelData, rawBytes(pixels))
        .put(kSiemensImageHeader, "SV10" + field("NumberOfImagesInMosaic", {"3"}) +
                                      field("SliceNormalVector", {"0", "0", std::to_string(sense)}));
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
