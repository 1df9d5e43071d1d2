#include "core/io/dicom/codecs.h"

#include <charls/charls.h>
#include <gdcmDataElement.h>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTrace.h>
#include <gdcmTransferSyntax.h>
#include <zlib-ng.h>

#include <mutex>
#include <utility>

#include "core/base/checked.h"
#include "core/io/byte_stream.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace {

constexpr std::string_view kRunLength = "1.2.840.10008.1.2.5", kDeflatedFrames = "1.2.840.10008.1.2.8.1";
constexpr std::string_view kJpegStart = "\xFF\xD8", kJpeg2000Start = "\xFF\x4F\xFF\x51";

/// What a compressed picture says of itself. GDCM trusts it to agree with the DICOM header.
struct Picture {
    std::int64_t columns = 0, rows = 0;
    int samples = 0, bits = 0;
};

Picture describeJpeg(std::string_view packed) {
    const auto byte = [&](std::size_t at) { return numberAt<std::uint8_t>(packed, at); };
    const auto half = [&](std::size_t at) { return numberAt<std::uint16_t>(packed, at, true); };
    for (std::size_t at = 2; at + 10 <= packed.size() && byte(at) == 0xFF;) {
        const int marker = byte(at + 1);
        const bool startsFrame = marker >= 0xC0 && marker <= 0xC3;
        if (startsFrame) return {half(at + 7), half(at + 5), byte(at + 9), byte(at + 4)};
        at += marker == 0xFF ? 1 : 2 + half(at + 2);
    }
    return {};
}

Picture describeJpeg2000(std::string_view packed) {
    const std::size_t at = packed.find(kJpeg2000Start);
    if (at == packed.npos || at + 45 > packed.size()) return {};
    const auto word = [&](std::size_t offset) -> std::int64_t {
        return numberAt<std::uint32_t>(packed, at + offset, true);
    };
    const int samples = numberAt<std::uint16_t>(packed, at + 40, true);
    // Each sample needs the first one's depth, and a value in every pixel.
    const std::string expected = {packed[at + 42], 1, 1};
    for (std::size_t i = 0; std::cmp_less(i, samples); ++i) {
        if (packed.substr(std::min(at + 42 + 3 * i, packed.size()), 3) != expected) return {};
    }
    if (word(16) != 0 || word(20) != 0) return {};
    return {word(8), word(12), samples, (packed[at + 42] & 0x7F) + 1};
}

/// Each byte of each sample is a plane, the most significant first, packed as in PackBits. GDCM's decoder
/// can crash on a frame with one wrong bit in its header.
std::optional<std::vector<std::byte>> decodeRunLength(const PixelFormat& format, std::string_view packed) {
    constexpr std::int64_t kHeader = 64, kBestRatio = 64;
    const std::int64_t width = bytesOf(format.type()), planes = width * format.samples;
    const std::int64_t pixels = format.columns * format.rows;
    if (std::ssize(packed) < std::max(kHeader, planes * pixels / kBestRatio) || planes >= kHeader / 4 ||
        numberAt<std::uint32_t>(packed, 0) != planes) {
        return std::nullopt;
    }
    std::vector<std::byte> values(planes * pixels);
    for (std::int64_t plane = 0; plane < planes; ++plane) {
        std::byte* out = &values[plane - plane % width + (width - 1 - plane % width)];
        std::size_t at = numberAt<std::uint32_t>(packed, 4 + 4 * plane);
        for (std::int64_t done = 0; done < pixels;) {
            if (at + 1 >= packed.size()) return std::nullopt;
            const int code = numberAt<std::uint8_t>(packed, at++);
            if (code == 128) continue;
            const bool literal = code < 128;
            const std::size_t count = std::min<std::int64_t>(literal ? code + 1 : 257 - code, pixels - done);
            if (literal && at + count > packed.size()) return std::nullopt;
            for (std::size_t i = 0; i < count; ++i)
                out[done++ * planes] = static_cast<std::byte>(packed[literal ? at + i : at]);
            at += literal ? count : 1;
        }
    }
    return values;
}

std::optional<std::vector<std::byte>> inflated(const PixelFormat& format, std::string_view packed) {
    constexpr std::int64_t kBestRatio = 1032;
    const std::int64_t length = format.values() * bytesOf(format.type());
    if (length > std::min<std::int64_t>(std::ssize(packed) * kBestRatio, UINT32_MAX - 1)) return std::nullopt;
    std::vector<std::byte> values(length + 1);  // an odd length may be padded
    zng_stream state{};
    if (zng_inflateInit2(&state, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    state.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
    state.avail_in = packed.size();
    state.next_out = reinterpret_cast<std::uint8_t*>(values.data());
    state.avail_out = values.size();
    const bool whole = zng_inflate(&state, Z_FINISH) == Z_STREAM_END && state.avail_out <= 1;
    zng_inflateEnd(&state);
    values.pop_back();
    return whole ? std::optional(std::move(values)) : std::nullopt;
}

/// GDCM's copy of CharLS is too old for some depths, such as 7 bits.
std::optional<std::vector<std::byte>> decodeJpegLs(const PixelFormat& format, std::string_view packed) try {
    const charls::jpegls_decoder decoder(packed.data(), packed.size());
    const charls::frame_info& picture = decoder.frame_info();
    const std::int64_t width = picture.bits_per_sample <= 8 ? 1 : 2, stride = bytesOf(format.type());
    if (picture.width != format.columns || picture.height != format.rows ||
        picture.component_count != format.samples || width > stride || stride > 2)
        return std::nullopt;
    auto decoded = decoder.decode<std::vector<std::byte>>();
    const bool planar = format.samples > 1 && decoder.interleave_mode() == charls::interleave_mode::none;
    if (width == stride && !planar) return decoded;
    std::vector<std::byte> values(format.values() * stride);
    for (std::int64_t i = 0, pixels = format.columns * format.rows; i < format.values(); ++i)
        std::memcpy(&values[(planar ? i % pixels * format.samples + i / pixels : i) * stride],
                    &decoded[i * width], width);
    return values;
} catch (const charls::jpegls_error&) {
    return std::nullopt;
}

std::optional<std::vector<std::byte>> decodeWith(gdcm::ImageCodec& codec, const Picture& picture,
                                                 const DicomFile& file, const PixelFormat& format,
                                                 std::string_view packed) {
    const int bits = picture.bits <= 8 ? 8 : 16, wanted = std::max(format.bitsAllocated, 8);
    if (picture.columns != format.columns || picture.rows != format.rows ||
        picture.samples != format.samples || picture.bits < 1 || picture.bits > bits || bits > wanted ||
        wanted > 16) {
        return std::nullopt;
    }
    const std::array<unsigned, 3> size{static_cast<unsigned>(format.columns),
                                       static_cast<unsigned>(format.rows), 1};
    const std::string photometric(file.data().text(kPhotometric));
    using Photometric = gdcm::PhotometricInterpretation;
    codec.SetNumberOfDimensions(2);
    codec.SetDimensions(size.data());
    codec.SetPhotometricInterpretation(format.samples == 1 ? Photometric::MONOCHROME2
                                                           : Photometric::GetPIType(photometric.c_str()));
    const auto layout = [&](int allocated) {
        return gdcm::PixelFormat(format.samples, allocated, picture.bits, picture.bits - 1, format.isSigned);
    };
    // This picks the JPEG decoder by the allocated bits, and the wrong one complains on standard error.
    codec.SetPixelFormat(layout(picture.bits == 12 ? 12 : bits));
    codec.ImageCodec::SetPixelFormat(layout(bits));

    gdcm::Fragment fragment;
    const std::string even = std::string(packed).append(packed.size() % 2, '\0');
    fragment.SetByteValue(even.data(), static_cast<std::uint32_t>(even.size()));
    const auto fragments = gdcm::SequenceOfFragments::New();
    fragments->AddFragment(fragment);
    gdcm::DataElement in(gdcm::Tag(kPixelData.tag)), out;
    in.SetValue(*fragments);
    const gdcm::ByteValue* decoded = codec.Decode(in, out) ? out.GetByteValue() : nullptr;
    const std::int64_t width = bits / 8, stride = wanted / 8;
    if (!decoded || decoded->GetLength() < format.values() * width) return std::nullopt;

    std::vector<std::byte> values(format.values() * stride);
    if (width == stride) {
        std::memcpy(values.data(), decoded->GetPointer(), values.size());
    } else {
        for (std::int64_t i = 0; i < format.values(); ++i)
            values[i * stride] = static_cast<std::byte>(decoded->GetPointer()[i]);
    }
    return values;
}

std::optional<std::vector<std::byte>> decode(const DicomFile& file, const PixelFormat& format,
                                             std::string_view packed) {
    const bool deflated = file.transferSyntax() == kDeflatedFrames;
    if (deflated || file.transferSyntax() == kRunLength) {
        const auto unpack = deflated ? inflated : decodeRunLength;
        // Writers disagree on whether single bits are packed into bytes first.
        auto values = unpack(format, packed);
        if (values || format.bitsAllocated != 1) return values;
        values = unpack({divideRoundingUp(format.values(), 8), 1, 1, 8}, packed);
        return values ? std::optional(unpackedBits(*values, 0, format.values())) : std::nullopt;
    }

    static std::once_flag silenced;
    std::call_once(silenced, [] {
        gdcm::Trace::WarningOff();
        gdcm::Trace::ErrorOff();
    });
    const gdcm::TransferSyntax syntax = gdcm::TransferSyntax::GetTSType(file.transferSyntax().c_str());
    if (gdcm::JPEGCodec codec; codec.CanDecode(syntax))
        return decodeWith(codec, describeJpeg(packed), file, format, packed);
    if (syntax == gdcm::TransferSyntax::JPEGLSLossless || syntax == gdcm::TransferSyntax::JPEGLSNearLossless)
        return decodeJpegLs(format, packed);
    if (gdcm::JPEG2000Codec codec; codec.CanDecode(syntax)) {
        codec.SetNumberOfThreadsForDecompression(0);  // slices are already decoded side by side
        return decodeWith(codec, describeJpeg2000(packed), file, format, packed);
    }
    throw InputError(file.path(),
                     "Its compression (" + singleLine(file.transferSyntax()) + ") cannot be read",
                     "Export the series uncompressed");
}

}  // namespace

bool startsCompressedFrame(std::string_view fragment) {
    return fragment.starts_with(kJpegStart) || fragment.starts_with(kJpeg2000Start) ||
           fragment.ends_with("jP  ");
}

std::vector<std::byte> unpackedBits(std::span<const std::byte> bytes, std::int64_t first,
                                    std::int64_t count) {
    std::vector<std::byte> values(count);
    for (std::int64_t bit = first; std::byte& value : values) {
        value = bytes[bit / 8] >> bit % 8 & std::byte{1};
        ++bit;
    }
    return values;
}

std::vector<std::byte> decodeFrame(const DicomFile& file, const PixelFormat& format,
                                   std::string_view packed) {
    try {
        if (auto values = decode(file, format, packed)) return std::move(*values);
    } catch (const gdcm::Exception&) {
        throwDamaged(file.path());
    }
    throw InputError(file.path(), "The compressed pixels are damaged, or do not match the header",
                     "Copy or export the file again");
}

}  // namespace limn::dicom
