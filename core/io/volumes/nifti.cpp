#include <format>
#include "core/base/byte_size.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/io/volumes/nifti_placement.h"
#include "core/io/volumes/raw_reader.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

enum class Number : std::uint8_t { Byte, Short, Int, Long, Float, Double };

/// A number in the header, or the first of an array.
struct Field {
    std::size_t offset;
    Number number;
};

/// The two versions hold the same fields, in other places and widths.
struct Version {
    std::int32_t size;
    std::string_view magic;
    std::size_t magicOffset, descriptionOffset;
    Field dim, intent, datatype, bitpix, pixdim, voxOffset, scale, units, codes, quaternion, sform;
};

using enum Number;
// clang-format off
constexpr Version kNifti1{348, {"n+1\0", 4}, 344, 148,
    {40, Short}, {68, Short}, {70, Short}, {72, Short}, {76, Float}, {108, Float}, {112, Float}, {123, Byte},
    {252, Short}, {256, Float}, {280, Float}};
constexpr Version kNifti2{540, {"n+2\0\r\n\x1A\n", 8}, 4, 240,
    {16, Long}, {504, Int}, {12, Short}, {14, Short}, {104, Double}, {168, Long}, {176, Double}, {500, Int},
    {344, Int}, {352, Double}, {400, Double}};
// clang-format on
constexpr std::size_t kDescriptionLength = 80;
constexpr std::int32_t kCommentExtension = 6, kCaretExtension = 30;
/// The temporal part of xyzt_units. Higher values are frequencies.
constexpr std::int64_t kTimeBits = 0x38, kSeconds = 8, kMicroseconds = 24;
constexpr int kLabelIntent = 1002, kFirstCiftiIntent = 3000, kLastCiftiIntent = 3099;

struct Datatype {
    int code;
    StoredType stored;
    int channels = 1;
};

constexpr Datatype kDatatypes[] = {
    {2, {ScalarType::UInt8}},    {4, {ScalarType::Int16}},      {8, {ScalarType::Int32}},
    {16, {ScalarType::Float32}}, {64, {ScalarType::Float64}},   {256, {ScalarType::Int8}},
    {512, {ScalarType::UInt16}}, {768, {ScalarType::UInt32}},   {1024, kStoredInt64},
    {1280, kStoredUInt64},       {128, {ScalarType::UInt8}, 3}, {2304, {ScalarType::UInt8}, 4}};

template <typename Visit>
auto visitNumber(Number number, const Visit& visit) {
    if (number == Byte) return visit(std::uint8_t{});
    if (number == Short) return visit(std::int16_t{});
    if (number == Int) return visit(std::int32_t{});
    if (number == Long) return visit(std::int64_t{});
    return number == Float ? visit(float{}) : visit(double{});
}

struct Header {
    std::string bytes;
    bool bigEndian = false;

    double get(const Field& field, std::size_t i = 0) const {
        return visitNumber(field.number, [&]<typename T>(T) {
            return static_cast<double>(numberAt<T>(bytes, field.offset + i * sizeof(T), bigEndian));
        });
    }
    /// -1 for what is no count.
    std::int64_t whole(const Field& field, std::size_t i = 0) const {
        const double value = get(field, i);
        return std::abs(value) < 0x1p53 ? static_cast<std::int64_t>(value) : -1;
    }
    template <typename Value>
    void set(const Field& field, std::size_t i, Value value) {
        visitNumber(field.number, [&]<typename T>(T) {
            bytes.replace(field.offset + i * sizeof(T), sizeof(T), bytesOfNumber(static_cast<T>(value)));
        });
    }
};

bool isHeaderSize(std::int32_t size) {
    return size == kNifti1.size || size == kNifti2.size;
}

/// The extension, apart from any .gz, in lower case.
std::string innerExtension(const fs::path& file) {
    const fs::path name = lowered(file.filename().string());
    return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

fs::path partnerOf(const fs::path& file, const std::string& extension) {
    const std::string name = studyName(file) + extension;
    for (const char* suffix : {"", ".gz"}) {
        if (const auto found = findInAnyCase(file.parent_path() / (name + suffix))) return *found;
    }
    throw InputError(file, "The other file of the pair, " + name + ", is missing", "Put both in one folder");
}

Compression compressionOf(const fs::path& file) {
    // Bare voxels can start with any bytes.
    const bool gzip =
        lowered(file.extension().string()) != ".img" && ByteStream(file).readUpTo(2) == "\x1F\x8B";
    return gzip ? Compression::Gzip : Compression::None;
}

NiftiPlacement readPlacement(const Header& header, const Version& version, bool isAnalyze) {
    NiftiPlacement placement;
    for (std::size_t i = 0; i < 4; ++i) placement.pixdim[i] = header.get(version.pixdim, i);
    if (isAnalyze) return placement;
    placement.qformCode = static_cast<int>(header.whole(version.codes, 0));
    placement.sformCode = static_cast<int>(header.whole(version.codes, 1));
    placement.units = static_cast<int>(header.whole(version.units) & 7);
    for (std::size_t i = 0; i < 3; ++i) {
        placement.quaternion[i] = header.get(version.quaternion, i);
        placement.offset[i] = header.get(version.quaternion, 3 + i);
    }
    for (std::size_t i = 0; i < 12; ++i) placement.sform[i / 4][i % 4] = header.get(version.sform, i);
    return placement;
}

void writePlacement(Header& header, const Version& version, const NiftiPlacement& placement) {
    for (std::size_t i = 0; i < 8; ++i) header.set(version.pixdim, i, i < 4 ? placement.pixdim[i] : 1);
    header.set(version.codes, 0, placement.qformCode);
    header.set(version.codes, 1, placement.sformCode);
    header.set(version.units, 0, placement.units);
    for (std::size_t i = 0; i < 3; ++i) {
        header.set(version.quaternion, i, placement.quaternion[i]);
        header.set(version.quaternion, 3 + i, placement.offset[i]);
    }
    for (std::size_t i = 0; i < 12; ++i) header.set(version.sform, i, placement.sform[i / 4][i % 4]);
}

void readField(std::string_view text, VolumeHeader& volume) {
    if (const auto field = split(trimmed(text), "="); field.size() == 2)
        volume.fields.emplace(field[0], field[1]);
}

/// Those that follow the header, up to `end`. Writers give the label table all kinds of codes.
void readExtensions(const fs::path& file, const Header& header, std::int64_t start, std::int64_t end,
                    VolumeHeader& volume) {
    if (end <= start + 4) return;
    const std::string bytes = ByteStream(file, 0, compressionOf(file)).readUpTo(std::min(end, 16 * kMiB));
    if (std::ssize(bytes) <= start || bytes[start] == 0) return;
    for (std::size_t at = start + 4; at + 8 <= bytes.size();) {
        const std::size_t size = numberAt<std::uint32_t>(bytes, at, header.bigEndian);
        if (size < 8) break;
        const std::string_view content = trimmed(std::string_view(bytes).substr(at + 8, size - 8));
        if (content.find("<LabelTable") != content.npos && volume.labelTable.empty())
            volume.labelTable = content;
        if (content.starts_with("Limn_")) readField(content, volume);
        at += size;
    }
}

void addExtension(Header& header, const Version& version, std::int32_t code, const std::string& content) {
    const std::size_t start = header.bytes.size(), length = (content.size() + 8) / 16 * 16 + 16;
    header.bytes[version.size] = 1;
    header.bytes += bytesOfNumber(std::array{static_cast<std::int32_t>(length), code}) + content;
    header.bytes.resize(start + length);
}

/// The fourth axis is time if it has a unit of that.
std::optional<TimeAxis> timeOfNifti(const Header& header, const Version& version, std::int64_t count,
                                    int colours) {
    const std::int64_t unit = header.whole(version.units) & kTimeBits;
    if (count == 1 || unit > kMicroseconds) return TimeAxis();
    if (unit == 0) return std::nullopt;
    TimeAxis time{static_cast<int>(count), colours};
    time.setStep(header.get(version.pixdim, 4) / std::pow(1000, unit / kSeconds - 1));
    return time;
}

}  // namespace

bool startsLikeNifti(std::string_view start) {
    return start.size() >= 4 && (isHeaderSize(numberAt<std::int32_t>(start, 0)) ||
                                 isHeaderSize(numberAt<std::int32_t>(start, 0, true)));
}

std::unique_ptr<VolumeReader> openNifti(const fs::path& given, const std::stop_token& stop) {
    const fs::path file = innerExtension(given) == ".img" ? partnerOf(given, ".hdr") : given;
    Header header{ByteStream(file, 0, compressionOf(file)).readUpTo(kNifti2.size)};
    if (!startsLikeNifti(header.bytes)) {
        throw InputError(file, "This is no NIfTI header", "Check that it is the right file");
    }
    header.bigEndian = !isHeaderSize(numberAt<std::int32_t>(header.bytes, 0));
    const Version& version = header.whole({0, Int}) == kNifti1.size ? kNifti1 : kNifti2;
    if (std::ssize(header.bytes) < version.size) throwCutOff(file);
    const std::string magic = header.bytes.substr(version.magicOffset, 2);
    const bool isSingle = magic == "n+", isAnalyze = !isSingle && magic != "ni";

    const std::int64_t intent = isAnalyze ? 0 : header.whole(version.intent),
                       rank = header.whole(version.dim);
    if (intent >= kFirstCiftiIntent && intent <= kLastCiftiIntent) {
        throw InputError(file, "This is CIFTI data on a surface or a matrix, not a volume",
                         "Open the anatomical volume instead");
    }
    if (rank < 1 || rank > 7)
        throw InputError(file, "The number of dimensions is not 1 to 7", "Correct the header");
    const std::int64_t code = header.whole(version.datatype);
    const Datatype* datatype = std::ranges::find(kDatatypes, code, &Datatype::code);
    if (datatype == std::end(kDatatypes)) {
        throw InputError(file, "Voxels of NIfTI data type " + std::to_string(code) + " cannot be read",
                         "Save them as integers or real numbers");
    }

    std::array<std::int64_t, 8> counts{1, 1, 1, 1, 1, 1, 1, datatype->channels};
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        counts[axis] = header.whole(version.dim, axis + 1);
        if (axis >= 3 && counts[axis] == 0) counts[axis] = 1;
    }
    VolumeHeader volume =
        placeNifti(file, {counts[0], counts[1], counts[2]}, readPlacement(header, version, isAnalyze));
    volume.frames = checkedFrames(file, std::span(counts).subspan(3));
    const double slope = header.get(version.scale, 0), intercept = header.get(version.scale, 1);
    if (std::isfinite(slope) && slope != 0)
        volume.rescale = {slope, std::isfinite(intercept) ? intercept : 0};
    readField(header.bytes.substr(version.descriptionOffset, kDescriptionLength), volume);
    if (!isAnalyze) volume.time = timeOfNifti(header, version, counts[3], datatype->channels);

    const fs::path data = isSingle ? file : partnerOf(file, ".img");
    const std::int64_t skip =
        std::max<std::int64_t>(header.whole(version.voxOffset), isSingle ? version.size + 4 : 0);
    if (!isAnalyze) readExtensions(file, header, version.size, isSingle ? skip : INT64_MAX, volume);
    volume.holdsColours = datatype->channels > 1;
    return makeRawReader(std::move(volume),
                         {.files = {data},
                          .skip = skip,
                          .compression = compressionOf(data),
                          .bigEndian = header.bigEndian,
                          .stored = datatype->stored,
                          .interleaved = datatype->channels},
                         stop);
}

void writeNifti(AtomicFile& out, const OutgoingVolume& volume, Compression compression,
                const Progress& progress) {
    const Size3& size = volume.study.image->size();
    const std::array<std::int64_t, 8> dim{
        volume.frames > 1 ? 4 : 3, size.x, size.y, size.z, volume.frames, 1, 1, 1};
    // Far more programs read the first version.
    const Version& version = std::ranges::max(dim) <= INT16_MAX ? kNifti1 : kNifti2;

    Header header{std::string(version.size + 4, '\0')};
    header.set({0, Int}, 0, version.size);
    header.bytes.replace(version.magicOffset, version.magic.size(), version.magic);
    for (std::size_t i = 0; i < dim.size(); ++i) header.set(version.dim, i, dim[i]);
    const auto typeOf = [](const Datatype& datatype) { return datatype.stored.type; };
    header.set(version.datatype, 0, std::ranges::find(kDatatypes, volume.type, typeOf)->code);
    header.set(version.bitpix, 0, 8 * bytesOf(volume.type));
    header.set(version.intent, 0, volume.isLabels ? kLabelIntent : 0);
    if (!volume.labelTable.empty()) addExtension(header, version, kCaretExtension, volume.labelTable);
    for (const auto& [key, value] : volume.fields) {
        const std::string field = std::format("{}={}", key, value);
        if (key == volume.fields.rbegin()->first && field.size() < kDescriptionLength) {
            field.copy(&header.bytes[version.descriptionOffset], field.size());
        } else {
            addExtension(header, version, kCommentExtension, field);
        }
    }
    header.set(version.voxOffset, 0, header.bytes.size());
    header.set(version.scale, 0, 1);
    writePlacement(header, version, niftiPlacementOf(volume.study));
    if (volume.inTime) {
        header.set(version.units, 0, header.whole(version.units) | kSeconds);
        header.set(version.pixdim, 4, volume.secondsPerFrame().value_or(1));
    }
    encodeVoxels(header.bytes, volume, compression, [&](auto bytes) { out.write(bytes); }, progress);
}

}  // namespace limn
