#include "core/io/dicom/dicom_file.h"

#include <format>

#include "core/base/byte_size.h"
#include "core/base/checked.h"
#include "core/io/byte_stream.h"
#include "core/io/dicom/codecs.h"
#include "core/io/text.h"
#include "core/io/volumes/volume_reader.h"

namespace limn::dicom {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kPreamble = 132;
constexpr std::int64_t kFirstRead = 16 * kKiB, kMostHeader = kGiB, kMostDeflatedHeader = 128 * kMiB,
                       kMostInflated = kGiB;
constexpr std::string_view kDeflated = "1.2.840.10008.1.2.1.99", kBigEndian = "1.2.840.10008.1.2.2";
constexpr Tag kFirstAfterMeta = 0x00030000;

bool hasPreamble(std::string_view start) {
    return start.size() >= kPreamble && start.substr(kPreamble - 4, 4) == "DICM";
}

/// From plane after plane to a pixel's samples side by side.
std::vector<std::byte> interleaved(std::span<const std::byte> planes, const PixelFormat& format) {
    std::vector<std::byte> mixed(planes.size());
    const std::int64_t width = bytesOf(format.type()), pixels = format.columns * format.rows;
    for (std::int64_t i = 0; i < format.values(); ++i) {
        std::memcpy(&mixed[(i % pixels * format.samples + i / pixels) * width], &planes[i * width], width);
    }
    return mixed;
}

}  // namespace

bool isVolumeClass(std::string_view uid) {
    constexpr std::string_view kStorage = "1.2.840.10008.5.1.4.1.1.";
    constexpr std::string_view kEnds[] = {"2", "2.1", "4", "4.1", "20", "128", "130"};
    return uid.starts_with(kStorage) && std::ranges::count(kEnds, uid.substr(kStorage.size())) > 0;
}

bool isDicomFile(const fs::path& file) {
    try {
        const std::string start = ByteStream(file).readUpTo(kPreamble);
        if (start.size() < kPreamble || hasPreamble(start)) return hasPreamble(start);
        // Older files begin at once with one of their first few elements, which is short.
        const auto group = numberAt<std::uint16_t>(start, 0), element = numberAt<std::uint16_t>(start, 2);
        const std::uint32_t length =
            hasExplicitVr(start) ? numberAt<std::uint16_t>(start, 6) : numberAt<std::uint32_t>(start, 4);
        return (group == 2 || group == 8) && element <= 0x20 && length > 0 && length < kPreamble - 12 &&
               (numberAt<std::uint16_t>(start, 8 + length) == group ||
                numberAt<std::uint16_t>(start, 8 + length) == 8);
    } catch (const InputError&) {
        return false;
    }
}

DicomFile::DicomFile(fs::path file) : file_(std::move(file)) {
    readMeta();
    const bool deflated = transferSyntax_ == kDeflated;
    ByteStream in(file_, start_, deflated ? Compression::BareDeflate : Compression::None);
    for (bool all = false; !all && !data_.stop();) {
        if (const std::int64_t limit = deflated ? kMostDeflatedHeader : kMostHeader;
            std::ssize(bytes_) >= limit) {
            throw InputError(file_, std::format("The DICOM header is past the limit of {} MiB", limit / kMiB),
                             "Check the file");
        }
        const std::size_t more = std::max<std::size_t>(kFirstRead, bytes_.size());
        const std::string piece = in.readUpTo(more);
        bytes_ += piece;
        all = piece.size() < more;
        data_ = DataSet(file_, bytes_, {hasExplicitVr(bytes_), isBigEndian()}, kFloatPixelData.tag);
    }
    size_ = deflated ? inflatedSize() : sizeOfFile(file_) - start_;
    // A file may also be cut between two elements.
    const bool lacksImage = !pixels() && isVolumeClass(classUid_);
    if (!bytes_.empty() && !data_.endedEarly() && !lacksImage) return;
    throw DamagedFile(cutOff(file_), std::string(lacksImage ? data_.text(kSeriesUid) : ""));
}

/// As far as the header tells.
std::int64_t DicomFile::inflatedSize() const {
    if (!pixels()) return std::ssize(bytes_);
    const std::int64_t size = static_cast<std::int64_t>(pixels()->valueStart) + pixels()->length;
    if (size > kMostInflated)
        throw InputError(file_, "The deflated file is past the limit of 1 GiB once inflated",
                         "Export it uncompressed");
    return size;
}

void DicomFile::readMeta() {
    const std::string head = ByteStream(file_).readUpTo(kFirstRead);
    start_ = hasPreamble(head) ? kPreamble : 0;
    std::string_view rest = std::string_view(head).substr(start_);
    if (!rest.starts_with(std::string_view("\2\0", 2))) return;
    // Deflated bytes may look like anything, so the group's length is used where it ends in the right place.
    if (rest.starts_with(DataSetWriter::headOf(kFileMetaLength, 4)) && rest.size() >= 12) {
        const std::string_view stated = rest.substr(0, std::size_t{12} + numberAt<std::uint32_t>(rest, 8));
        if (DataSet(file_, stated, {}, kFirstAfterMeta).text(kTransferSyntax) == kDeflated) rest = stated;
    }
    const DataSet meta(file_, rest, {}, kFirstAfterMeta);
    transferSyntax_ = meta.text(kTransferSyntax);
    classUid_ = meta.text(kMediaClassUid);
    if (!meta.stop() && transferSyntax_ != kDeflated) throwCutOff(file_);
    start_ += static_cast<std::int64_t>(meta.stop() ? meta.stop()->start : rest.size());
}

bool DicomFile::isBigEndian() const {
    return transferSyntax_ == kBigEndian;
}

std::optional<DataSet::Stop> DicomFile::pixels() const {
    return data_.stop() && data_.stop()->tag <= kPixelData.tag ? data_.stop() : std::nullopt;
}

std::string DicomFile::read(std::int64_t offset, std::int64_t count) const {
    if (offset + count > size_) throwCutOff(file_);
    if (offset + count <= std::ssize(bytes_)) return bytes_.substr(offset, count);
    if (transferSyntax_ == kDeflated) {
        const std::scoped_lock lock(inflating_);
        if (inflated_.empty()) {
            requireBytes(file_, start_, Compression::BareDeflate, size_);
            inflated_ = ByteStream(file_, start_, Compression::BareDeflate).readUpTo(size_);
        }
        if (offset + count > std::ssize(inflated_)) throwCutOff(file_);
        return inflated_.substr(offset, count);
    }
    std::string part = ByteStream(file_, start_ + offset).readUpTo(count);
    if (std::ssize(part) < count) throwCutOff(file_);
    return part;
}

ScalarType PixelFormat::type() const {
    using enum ScalarType;
    if (bitsAllocated <= 8) return isSigned ? Int8 : UInt8;
    if (bitsAllocated == 16) return isSigned ? Int16 : UInt16;
    if (bitsAllocated == 32) return isFloat ? Float32 : (isSigned ? Int32 : UInt32);
    return Float64;
}

PixelFormat pixelFormatOf(const DicomFile& file) {
    const DataSet& data = file.data();
    return {data.unsignedShort(kColumns, 0),
            data.unsignedShort(kRows, 0),
            data.unsignedShort(kSamplesPerPixel, 1),
            data.unsignedShort(kBitsAllocated, 0),
            data.unsignedShort(kPixelRepresentation, 0) == 1,
            file.pixels() && file.pixels()->tag != kPixelData.tag};
}

DicomPixels::DicomPixels(const DicomFile& file) : file_(file), format_(pixelFormatOf(file)) {
    const std::optional<DataSet::Stop> pixels = file.pixels();
    if (!pixels) throwCutOff(file.path());
    const int bits = format_.bitsAllocated;
    const bool usable =
        format_.isFloat ? bits == 32 || bits == 64 : bits == 1 || bits == 8 || bits == 16 || bits == 32;
    if (!usable || (format_.samples != 1 && format_.samples != 3)) {
        throw InputError(file.path(),
                         "Pixels of " + counted(format_.samples, "sample") + " of " + counted(bits, "bit") +
                             " cannot be read",
                         "Convert the series to NIfTI first");
    }
    checkVolumeSize(file.path(), {format_.columns, format_.rows, 1});
    constexpr double kMostFrames = 1 << 20;
    const double frames = std::max(file.data().number(kNumberOfFrames, 1), 1.0);
    if (frames > kMostFrames) {
        throw InputError(file.path(), "The header claims " + rounded(frames) + " frames, which is too many",
                         "Check the file");
    }
    frames_ = static_cast<int>(frames);

    const auto offset = static_cast<std::int64_t>(pixels->valueStart);
    if (pixels->length == kUndefinedLength) {
        findFragments(offset);
        return;
    }
    if (file.data().text(kPhotometric).ends_with("_422")) {
        throw InputError(file.path(), "Colour pixels with shared chroma cannot be read",
                         "Convert the series to RGB first");
    }
    const std::int64_t needed = divideRoundingUp(format_.values() * frames_ * bits, 8);
    if (needed > pixels->length || offset + needed > file.size()) throwCutOff(file.path());
}

void DicomPixels::findFragments(std::int64_t offset) {
    std::vector<Fragment> all;
    for (;;) {
        const std::string head = file_.read(offset, 8);
        if (head.starts_with(DataSetWriter::bytesOfTag(kSequenceEnd))) break;
        if (!head.starts_with(DataSetWriter::bytesOfTag(kItem))) throwDamaged(file_.path());
        all.push_back({offset + 8, numberAt<std::uint32_t>(head, 4)});
        offset += 8 + all.back().length;
    }
    // The first item is a table of offsets, which is often empty.
    const std::int64_t count = std::ssize(all) - 1;
    for (std::int64_t i = 1; i <= count; ++i) {
        const bool startsFrame = i == 1 || count == frames_ ||
                                 (frames_ > 1 && startsCompressedFrame(file_.read(all[i].offset, 8)));
        if (startsFrame) fragments_.emplace_back();
        fragments_.back().push_back(all[i]);
    }
    if (std::ssize(fragments_) < frames_) throwCutOff(file_.path());
}

std::vector<std::byte> DicomPixels::read(int frame) const {
    std::vector<std::byte> values;
    if (fragments_.empty()) {
        values = readNative(frame);
    } else {
        std::string packed;
        for (const Fragment& fragment : fragments_.at(frame))
            packed += file_.read(fragment.offset, fragment.length);
        values = decodeFrame(file_, format_, packed);
    }
    dropUnusedBits(values);
    return values;
}

std::vector<std::byte> DicomPixels::readNative(int frame) const {
    const auto start = static_cast<std::int64_t>(file_.pixels()->valueStart);
    const std::int64_t bits = format_.values() * format_.bitsAllocated, firstBit = bits * frame;
    const std::int64_t first = firstBit / 8, count = divideRoundingUp(firstBit % 8 + bits, 8);
    std::string stored;
    if (file_.isBigEndian() && format_.bitsAllocated <= 8 && file_.read(start - 8, 2) == "OW") {
        // Bytes that are declared as words lie swapped in pairs.
        stored = file_.read(start + first - first % 2, (first % 2 + count + 1) / 2 * 2);
        swapBytes(std::as_writable_bytes(std::span(stored)), 2);
        stored = stored.substr(first % 2, count);
    } else {
        stored = file_.read(start + first, count);
    }
    const auto bytes = std::as_bytes(std::span(stored));
    if (format_.bitsAllocated == 1)
        return unpackedBits(bytes, firstBit % 8, bits);  // frames need not start on a byte
    const bool planar = format_.samples > 1 && file_.data().unsignedShort(kPlanarConfiguration, 0) == 1;
    std::vector<std::byte> values =
        planar ? interleaved(bytes, format_) : std::vector(bytes.begin(), bytes.end());
    if (file_.isBigEndian()) swapBytes(values, bytesOf(format_.type()));
    return values;
}

void DicomPixels::dropUnusedBits(std::span<std::byte> values) const {
    const int allocated = format_.bitsAllocated, stored = file_.data().unsignedShort(kBitsStored, allocated);
    if (format_.isFloat || stored < 1 || stored >= allocated) return;
    const int high = fragments_.empty() ? file_.data().unsignedShort(kHighBit, stored - 1) : stored - 1;
    const int above = allocated - 1 - std::clamp(high, stored - 1, allocated - 1),
              unused = allocated - stored;
    visitScalarType(format_.type(), [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            for (T& value : valuesOf<T>(values))
                value = static_cast<T>(static_cast<T>(value << above) >> unused);
        }
    });
}

}  // namespace limn::dicom
