#include "core/io/dicom/tiles.h"

#include "core/base/checked.h"
#include "core/io/byte_stream.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace {

constexpr double kMostTiles = 4096;

/// The numbers of a field in Siemens' private header. GDCM's reader of that header asserts on damage.
std::vector<double> csaNumbers(std::string_view header, const std::string& name) {
    constexpr std::size_t kFieldHead = 84, kCountAt = 76, kItemHead = 16;
    std::size_t at = header.find(name + '\0');
    if (at == header.npos || at + kFieldHead > header.size()) return {};
    std::uint32_t items = numberAt<std::uint32_t>(header, at + kCountAt);
    std::vector<double> numbers;
    for (at += kFieldHead; items > 0 && at + kItemHead <= header.size(); --items) {
        const std::size_t length = numberAt<std::uint32_t>(header, at + 4);
        if (const auto number = parseNumber(header.substr(at + kItemHead, length)))
            numbers.push_back(*number);
        at += kItemHead + (length + 3) / 4 * 4;
    }
    return numbers;
}

/// From a line such as "sSliceArray.lSize = 36". The protocol leaves zeros out.
double protocolNumber(std::string_view protocol, const std::string& key) {
    const std::size_t at = protocol.find('\n' + key);
    if (at == protocol.npos) return 0;
    const std::string_view line = protocol.substr(at + 1, protocol.find('\n', at + 1) - at - 1);
    return parseNumber(line.substr(line.find('=') + 1)).value_or(0);
}

[[noreturn]] void refuse(const DicomFile& file) {
    throw InputError(
        file.path(),
        "This is a mosaic of slices, and the private fields that place them are missing or damaged",
        "Export it again without removing private fields, or convert it with dcm2niix");
}

/// With no planes yet.
Tiles gridOf(const DicomFile& file, double count, bool square) {
    if (!(count >= 1 && count <= kMostTiles)) refuse(file);
    const PixelFormat format = pixelFormatOf(file);
    const auto across = static_cast<std::int64_t>(std::ceil(std::sqrt(count)));
    const std::int64_t down = square ? across : divideRoundingUp(std::llround(count), across);
    if (format.columns % across != 0 || format.rows % down != 0) refuse(file);
    return {{format.columns / across, format.rows / down, 1}, across};
}

/// Above 0 if a mosaic's slices follow each other along the normal, and below 0 if against it; 0 if that is
/// unknown.
double senseOf(const DicomFile& file, const WorldVector& normal) {
    if (const auto own = csaNumbers(file.data().bytes(kSiemensImageHeader), "SliceNormalVector");
        own.size() == 3)
        return normal.dot({own[0], own[1], own[2]});
    // The protocol alone will do where it leaves no doubt. Other readers disagree on slices that it numbers
    // backwards.
    const std::string_view protocol = file.data().bytes(kSiemensSeriesHeader);
    const auto along = [&](const char* axis) {
        return protocolNumber(protocol, std::string("sSliceArray.asSlice[0].sNormal.") + axis);
    };
    const bool backwards = protocol.find("\nsSliceArray.ucImageNumb") != protocol.npos;
    return backwards ? 0 : std::max(normal.dot({along("dSag"), along("dCor"), along("dTra")}), 0.0);
}

Tiles siemensTiles(const DicomFile& file, ImagePlane plane) {
    const DataSet& data = file.data();
    const std::vector<double> listed = csaNumbers(data.bytes(kSiemensImageHeader), "NumberOfImagesInMosaic");
    double count = listed.empty() ? data.unsignedShort(kSiemensMosaicCount, 0) : listed[0];
    if (count == 0) count = protocolNumber(data.bytes(kSiemensSeriesHeader), "sSliceArray.lSize");
    Tiles tiles = gridOf(file, count, true);

    // The position is that of the whole mosaic's corner, were it centred on the first slice.
    const WorldVector half = plane.across * (plane.width * static_cast<double>(tiles.size.x) / 2) +
                             plane.down * (plane.height * static_cast<double>(tiles.size.y) / 2);
    plane.position = plane.position + half * static_cast<double>(tiles.across - 1);
    const double sense = senseOf(file, plane.normal());
    const double step = plane.spacing > 0 ? plane.spacing : plane.thickness;
    if (!plane.placed || plane.width == 0 || step == 0 || (count > 1 && !(std::abs(sense) > 0))) refuse(file);
    while (std::ssize(tiles.planes) < std::llround(count)) {
        tiles.planes.push_back(plane);
        plane.position = plane.position + plane.normal() * std::copysign(step, sense);
    }
    return tiles;
}

Tiles unitedImagingTiles(const DicomFile& file, const ImagePlane& whole) {
    const std::vector<DataSet> slices = file.data().items(kUnitedImagingSlices);
    Tiles tiles = gridOf(file, static_cast<double>(slices.size()), false);
    for (const DataSet& slice : slices) {
        const std::vector<double> at = slice.numbers(kImagePosition);
        if (at.size() != 3 || !file.data().has(kImageOrientation)) refuse(file);
        tiles.planes.push_back(whole);
        tiles.planes.back().position = {at[0], at[1], at[2]};
        tiles.planes.back().placed = true;
    }
    return tiles;
}

}  // namespace

std::optional<Tiles> Tiles::of(const DicomFile& file, const ImagePlane& whole) {
    const std::vector<std::string_view> type = split(file.data().text(kImageType), "\\ ");
    const bool siemens = std::ranges::count(type, "MOSAIC") > 0;
    if (!siemens && std::ranges::count(type, "VFRAME") == 0) return std::nullopt;
    Tiles tiles = siemens ? siemensTiles(file, whole) : unitedImagingTiles(file, whole);
    for (const ImagePlane& plane : tiles.planes) {
        if (!((plane.position - WorldPoint{}).length() < 1e12)) refuse(file);
    }
    return tiles;
}

}  // namespace limn::dicom
