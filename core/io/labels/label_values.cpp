#include "core/io/labels/label_values.h"

#include <limits>

#include "core/io/labels/label_canvas.h"
#include "core/io/text.h"

namespace limn {
namespace {

/// With room for single precision, in which 1.1 is a little more.
constexpr double kWholeWithin = 0.1001, kHighestId = 65535;

bool areIds(const LabelValues& seen) {
    return !seen.anyFraction && !seen.anyNonFinite && seen.least >= -kWholeWithin &&
           seen.most <= kHighestId + kWholeWithin;
}

template <typename T>
void convertRow(std::span<const T> stored, const Rescale& rescale, std::span<Label> ids, LabelValues& seen) {
    if constexpr (std::is_integral_v<T>) {
        if (rescale == Rescale{}) {
            T least = stored[0], most = stored[0];
            for (std::size_t i = 0; i < stored.size(); ++i) {
                least = std::min(least, stored[i]);
                most = std::max(most, stored[i]);
                ids[i] = static_cast<Label>(static_cast<std::make_unsigned_t<T>>(stored[i]));
            }
            seen.least = std::min<double>(seen.least, least);
            seen.most = std::max<double>(seen.most, most);
            return;
        }
    }
    for (std::size_t i = 0; i < stored.size(); ++i) {
        const double value = rescale(stored[i]);
        if (!std::isfinite(value)) {
            seen.anyNonFinite = true;
            continue;
        }
        const double within = std::clamp(value, 0.0, kHighestId), halfUp = within + 0.5;
        ids[i] = static_cast<Label>(halfUp);
        seen.anyFraction = seen.anyFraction || std::abs(within - ids[i]) > kWholeWithin;
        seen.least = std::min(seen.least, value);
        seen.most = std::max(seen.most, value);
    }
}

}  // namespace

void LabelValues::refuse(const std::filesystem::path& file) const {
    const std::string range =
        least <= most ? "run from " + rounded(least) + " to " + rounded(most) : "are not numbers";
    const char* more = anyNonFinite && least <= most ? ", with NaN or infinity among them"
                                                     : (anyFraction ? ", with fractions among them" : "");
    throw InputError(file, "This is not a label map: its values " + range + more,
                     "Choose a file of whole numbers from 0 to " + std::to_string(kMaxLabel));
}

LabelValues readLabelValues(VolumeReader& reader, std::optional<int> frame, const Progress& progress) {
    const VolumeHeader& header = reader.header();
    const Size3& size = header.geometry().size();
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    LabelValues values{.least = kInfinity, .most = -kInfinity};
    std::vector<LabelCanvas> canvases(frame ? 1 : header.frames, LabelCanvas(size));
    std::vector<Label> ids(size.x);
    const auto take = [&](int held, std::int64_t z, std::span<const std::byte> slice) {
        visitScalarType(header.type, [&]<typename T>(T) {
            for (std::int64_t y = 0; y < size.y; ++y) {
                convertRow(valuesOf<T>(slice).subspan(y * size.x, size.x), header.rescale, std::span(ids),
                           values);
                if (areIds(values)) canvases[frame ? 0 : held].setRow(y, z, ids);
            }
        });
    };
    reader.read(frame, take, progress);
    if (!areIds(values)) return values;
    for (LabelCanvas& canvas : canvases) values.frames.push_back(canvas.finish());
    return values;
}

std::string whyAnImage(const LabelVolume& values) {
    constexpr std::size_t kFewestGreys = 32;
    const std::size_t ids = values.census().size();
    if (ids < kFewestGreys) return {};
    // However many objects there are, few of their voxels lie next to another object's.
    std::int64_t filled = 0, changes = 0;
    for (std::int64_t number = 0; number < values.brickCount(); ++number) {
        if (!values.brick(number)) continue;
        const auto& voxels = values.brick(number)->voxels;
        for (std::size_t i = 1; i < voxels.size(); ++i) {
            filled += voxels[i] != kNoLabel ? 1 : 0;
            changes +=
                voxels[i] != kNoLabel && voxels[i - 1] != kNoLabel && voxels[i] != voxels[i - 1] ? 1 : 0;
        }
    }
    if (changes * 5 < filled * 2) return {};
    return "This looks like an image, not labels: it has " + std::to_string(ids) +
           " values, which change from voxel to voxel";
}

}  // namespace limn
