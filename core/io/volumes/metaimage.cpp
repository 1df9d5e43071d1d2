#include <format>

#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/io/volumes/text_header.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

struct TypeName {
    std::string_view name;
    StoredType stored;
};

constexpr TypeName kTypes[] = {{"MET_UCHAR", {ScalarType::UInt8}},   {"MET_CHAR", {ScalarType::Int8}},
                               {"MET_USHORT", {ScalarType::UInt16}}, {"MET_SHORT", {ScalarType::Int16}},
                               {"MET_UINT", {ScalarType::UInt32}},   {"MET_INT", {ScalarType::Int32}},
                               {"MET_FLOAT", {ScalarType::Float32}}, {"MET_DOUBLE", {ScalarType::Float64}},
                               {"MET_ULONG", {ScalarType::UInt32}},  {"MET_LONG", {ScalarType::Int32}},
                               {"MET_ULONG_LONG", kStoredUInt64},    {"MET_LONG_LONG", kStoredInt64}};

bool flag(const TextHeader& header, std::string_view key, bool fallback) {
    const std::string value = lowered(header.text(key));
    const bool yes = value == "true" || value == "t" || value == "1";
    if (header.has(key) && !yes && value != "false" && value != "f" && value != "0") header.reject(key);
    return header.has(key) ? yes : fallback;
}

VolumeHeader placeMetaImage(const fs::path& file, const TextHeader& header,
                            const std::vector<std::int64_t>& sizes) {
    const std::size_t rank = sizes.size();
    const int axes = rank == 2 ? 2 : 3;
    const auto spacings = header.numbers(header.anyOf({"ElementSpacing", "ElementSize"}), rank);
    const auto offset = header.numbers(header.anyOf({"Offset", "Position", "Origin"}), rank);
    const auto matrix =
        header.numbers(header.anyOf({"TransformMatrix", "Rotation", "Orientation"}), rank * rank);
    const double unit = millimetresPer(header.text("DistanceUnits")).value_or(1);

    Spacing spacing{};
    WorldPoint origin;
    for (int axis = 0; axis < axes; ++axis) {
        if (!spacings.empty()) spacing[axis] = spacings[axis] * unit;
        if (!offset.empty()) origin[axis] = offset[axis] * unit;
    }
    bool spacingKnown = true;
    Geometry::Steps steps = alignedSteps(spacing, spacingKnown);
    for (int axis = 0; axis < axes; ++axis) {
        if (spacing[axis] < 0) steps[axis] = steps[axis] * -1;
        const double length = steps[axis][axis];
        for (int i = 0; i < axes && !matrix.empty(); ++i) steps[axis][i] = matrix[axis * rank + i] * length;
    }
    VolumeHeader volume{
        {{file}, geometryOfFile(file, {sizes[0], sizes[1], axes == 3 ? sizes[2] : 1}, origin, steps)}};
    volume.orientationKnown = axes == 3 && !matrix.empty();
    volume.spacingKnown = spacingKnown;
    return volume;
}

std::string vectorText(const WorldVector& v) {
    return std::format("{} {} {}", v.x + 0.0, v.y + 0.0, v.z + 0.0);
}

}  // namespace

std::unique_ptr<VolumeReader> openMetaImage(const fs::path& file, const std::stop_token& stop) {
    HeaderLines lines(file);
    TextHeader header(file);
    HeaderFields fields;
    while (!header.has("ElementDataFile")) {
        const std::optional<std::string> line = lines.next();
        if (!line) header.reject("ElementDataFile");
        const std::size_t equals = line->find('=');
        if (equals == line->npos) continue;
        const std::string key(trimmed(line->substr(0, equals)));
        header.set(key, fields[key] = trimmed(line->substr(equals + 1)));
    }

    const std::vector<std::int64_t> sizes = header.sizes("NDims", "DimSize");
    VolumeHeader volume = placeMetaImage(file, header, sizes);
    volume.fields = std::move(fields);
    if (header.text("Modality") == "MET_MOD_CT") volume.modality = "CT";
    if (header.text("Modality") == "MET_MOD_MR") volume.modality = "MR";

    RawLayout layout;
    std::string_view typeName = header.text("ElementType");
    if (typeName.ends_with("_ARRAY")) typeName = typeName.substr(0, typeName.rfind('_'));
    const TypeName* type = std::ranges::find(kTypes, typeName, &TypeName::name);
    if (type == std::end(kTypes)) header.reject("ElementType");
    layout.stored = type->stored;
    layout.isText = !flag(header, "BinaryData", true);
    layout.bigEndian = flag(header, header.anyOf({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"}), false);
    if (flag(header, "CompressedData", false) && !layout.isText) layout.compression = Compression::Zlib;

    std::vector<std::int64_t> counts{header.whole("ElementNumberOfChannels", 1)};
    layout.interleaved = checkedFrames(file, counts);
    for (std::size_t axis = 3; axis < sizes.size(); ++axis) counts.push_back(sizes[axis]);
    volume.frames = checkedFrames(file, counts);

    if (volume.frames == layout.interleaved) volume.time.emplace();

    const bool local = lowered(header.text("ElementDataFile")) == "local";
    const std::int64_t headerSize = header.whole("HeaderSize", 0);
    layout.offset = headerSize > 0 ? headerSize : (local ? lines.offset() : 0);
    layout.skip = std::min<std::int64_t>(headerSize, 0);
    layout.files = local ? std::vector{file} : dataFilesOf(file, header.text("ElementDataFile"), lines);
    if (layout.compression != Compression::None && layout.files.size() == 1) {
        requireBytes(layout.files[0], layout.offset, Compression::None,
                     header.whole("CompressedDataSize", 0));
    }
    return makeRawReader(std::move(volume), std::move(layout), stop);
}

void writeMetaImage(AtomicFile& out, const OutgoingVolume& volume, const Progress& progress) {
    // The header states the compressed size, so the data come first.
    std::vector<std::byte> data;
    const auto keep = [&](std::span<const std::byte> bytes) {
        data.insert(data.end(), bytes.begin(), bytes.end());
    };
    encodeVoxels({}, volume, Compression::Zlib, keep, progress);

    const Geometry& geometry = volume.study.geometry();
    const Geometry::Steps axes{geometry.steps()[0].normalised(), geometry.steps()[1].normalised(),
                               geometry.steps()[2].normalised()};
    const Spacing spacing = geometry.spacing();
    std::string header = std::format(
        "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"
        "CompressedData = True\nCompressedDataSize = {}\nOffset = {}\nElementSpacing = {}\n",
        data.size(), vectorText(geometry.origin() - WorldPoint{}),
        vectorText({spacing[0], spacing[1], spacing[2]}));
    if (volume.study.orientationKnown || axes != Geometry::aligned(geometry.size()).steps()) {
        header += std::format("TransformMatrix = {} {} {}\n", vectorText(axes[0]), vectorText(axes[1]),
                              vectorText(axes[2]));
    }
    for (const auto& [key, value] : volume.fields) header += std::format("{} = {}\n", key, value);
    const auto typeOf = [](const TypeName& type) { return type.stored.type; };
    header += std::format("DimSize = {} {} {}\nElementType = {}\nElementDataFile = LOCAL\n",
                          geometry.size().x, geometry.size().y, geometry.size().z,
                          std::ranges::find(kTypes, volume.type, typeOf)->name);
    out.write(header);
    out.write(data);
}

}  // namespace limn
