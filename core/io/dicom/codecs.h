#pragma once

#include "core/io/dicom/dicom_file.h"

namespace limn::dicom {

/// Whether a fragment is the first of a JPEG, JPEG-LS or JPEG 2000 picture.
bool startsCompressedFrame(std::string_view fragment);

/// A byte for each of `count` bits, the low bit first.
std::vector<std::byte> unpackedBits(std::span<const std::byte> bytes, std::int64_t first, std::int64_t count);

/// Gives format.values() values of format.type(). Throws InputError.
std::vector<std::byte> decodeFrame(const DicomFile& file, const PixelFormat& format, std::string_view packed);

}  // namespace limn::dicom
