#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "core/base/error.h"
#include "core/io/dicom/data_set.h"
#include "core/volume/scalar_type.h"

namespace limn::dicom {

/// CT, MR, PET or nuclear medicine images, classic or enhanced.
bool isVolumeClass(std::string_view uid);

/// By its first bytes. False also for a file that cannot be read.
bool isDicomFile(const std::filesystem::path& file);

/// A file that is cut off or damaged before its pixels.
class DamagedFile : public InputError {
public:
    DamagedFile(const InputError& cause, std::string seriesUid)
        : InputError(cause), series(std::move(seriesUid)) {}

    /// Empty if it is not known to be an image of some series.
    std::string series;
};

/// A file's attributes, up to its pixels. Throws InputError.
class DicomFile {
public:
    explicit DicomFile(std::filesystem::path file);
    DicomFile(const DicomFile&) = delete;
    DicomFile& operator=(const DicomFile&) = delete;

    const std::filesystem::path& path() const { return file_; }
    const DataSet& data() const { return data_; }
    const std::string& transferSyntax() const { return transferSyntax_; }
    bool isBigEndian() const;

    /// The element of the pixels, if there is one.
    std::optional<DataSet::Stop> pixels() const;
    /// The data set's length, and a part of it. Any thread may read.
    std::int64_t size() const { return size_; }
    std::string read(std::int64_t offset, std::int64_t count) const;

private:
    void readMeta();
    std::int64_t inflatedSize() const;

    std::filesystem::path file_;
    std::string transferSyntax_, classUid_;
    std::int64_t start_ = 0, size_ = 0;
    /// The start of the data set.
    std::string bytes_;
    /// All of a deflated one, once its pixels have been asked for.
    mutable std::string inflated_;
    mutable std::mutex inflating_;
    DataSet data_;
};

struct PixelFormat {
    std::int64_t columns = 0, rows = 0;
    int samples = 1;
    int bitsAllocated = 16;
    bool isSigned = false, isFloat = false;

    /// Of decoded values, in which a bit takes a byte.
    ScalarType type() const;
    std::int64_t values() const { return columns * rows * samples; }

    bool operator==(const PixelFormat&) const = default;
};

PixelFormat pixelFormatOf(const DicomFile& file);

/// The frames of a file that has pixels. Calls throw InputError.
class DicomPixels {
public:
    /// Checks that the file holds all the frames that it claims. The file must outlive this.
    explicit DicomPixels(const DicomFile& file);

    const PixelFormat& format() const { return format_; }
    int frames() const { return frames_; }

    /// Stored values of format().type(), with a pixel's samples side by side. Any thread may call it.
    std::vector<std::byte> read(int frame) const;

private:
    struct Fragment {
        std::int64_t offset, length;
    };

    void findFragments(std::int64_t offset);
    std::vector<std::byte> readNative(int frame) const;
    void dropUnusedBits(std::span<std::byte> values) const;

    const DicomFile& file_;
    PixelFormat format_;
    int frames_ = 1;
    /// Of each frame, if compressed.
    std::vector<std::vector<Fragment>> fragments_;
};

}  // namespace limn::dicom
