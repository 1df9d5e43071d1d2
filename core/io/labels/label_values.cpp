#include "core/io/labels/label_values.h"

#include <set>
#include "core/io/labels/label_canvas.h"
#include "core/io/text.h"
#include "core/platform/host_memory.h"
#include "core/volume/blocks.h"
#include "core/volume/voxel_source.h"

namespace limn {
namespace {

/// With room for single precision, in which 1.1 is a little more.
constexpr double kWholeWithin = 0.1001, kHighestId = kBackgroundStroke;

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

/// Takes a volume's voxels in boxes.
class IdGatherer {
public:
    IdGatherer(const VolumeHeader& header, int frames)
        : header_(header), canvases_(frames, LabelCanvas(header.geometry().size())) {}

    void take(int frame, const Box& box, std::span<const std::byte> stored) {
        ids_.resize(box.size().x);
        visitScalarType(header_.type, [&]<typename T>(T) {
            forEachRow(box, [&](const Index3& first) {
                const std::span row = valuesOf<T>(stored).subspan(box.offsetOf(first), ids_.size());
                if (header_.rescale.intercept == 0 && holdsOnlyZeros(std::as_bytes(row))) return noteZero();
                convertRow(row, header_.rescale, std::span(ids_), values_);
                if (areIds(values_)) canvases_[frame].setRow(first, ids_);
            });
        });
    }
    void noteZero() {
        values_.least = std::min(values_.least, 0.0);
        values_.most = std::max(values_.most, 0.0);
    }
    /// Call it when the boxes so far have filled their bricks.
    void pack(int frame) {
        constexpr std::int64_t kManyPieces = 1 << 21, kPieceBytes = 112;
        const LabelCanvas::Packed more = canvases_[frame].pack();
        bricks_ += more.bricks;
        pieces_ += more.pieces;
        if (pieces_ > std::max(kManyPieces, bricks_ * Brick::kSize.count() / 4))
            throw InputError(
                header_.source.files.at(0),
                "This is not a label map: it has millions of values, which change from voxel to voxel",
                "Choose the file of the labels");
        if (bricks_ * std::int64_t{sizeof(Brick)} + pieces_ * kPieceBytes <= room_) return;
        throw InputError(header_.source.files.at(0),
                         "Its labels take more than three quarters of this machine's memory",
                         "Open the labels of a part of the stack, or use a larger machine");
    }

    LabelValues finish() {
        for (LabelCanvas& canvas : canvases_) {
            if (areIds(values_)) values_.frames.push_back(canvas.finish());
        }
        return std::move(values_);
    }

private:
    const VolumeHeader& header_;
    LabelValues values_{.least = HUGE_VAL, .most = -HUGE_VAL};
    std::vector<LabelCanvas> canvases_;
    std::vector<Label> ids_;
    std::int64_t bricks_ = 0, pieces_ = 0, room_ = hostMemory().usable / 4 * 3;
};

/// Passes over what is not stored.
void gatherParts(const VoxelSource& source, int frame, IdGatherer& gatherer, const Progress& progress) {
    const VoxelSource::Layout& layout = source.layout();
    const Size3 block = blockSizeOf(layout);
    std::set<std::array<std::int64_t, 3>> places;
    for (const Box& part : source.storedParts(progress.stop))
        forEachVoxel(cellsTouching(part, block),
                     [&](const Index3& at) { places.insert({at.z, at.y, at.x}); });
    if (std::ssize(places) < cellsTouching(Box::of(layout.size), block).count()) gatherer.noteZero();
    std::vector<std::byte> stored;
    for (double done = 0; const auto& [z, y, x] : places) {
        progress.report(done++ / static_cast<double>(places.size()));
        const Box box = boxOfCell({x, y, z}, block).intersected(Box::of(layout.size));
        stored.resize(box.count() * bytesOf(layout.type));
        source.read(box, stored);
        gatherer.take(frame, box, stored);
        gatherer.pack(frame);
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
    constexpr std::int64_t kFewVoxels = 1 << 28;
    const int first = frame.value_or(0), count = frame ? 1 : header.frames;
    IdGatherer gatherer(header, count);
    if (size.count() > kFewVoxels && header.rescale.intercept == 0 && !reader.pyramid(first).empty()) {
        for (int i = 0; i < count; ++i)
            gatherParts(*reader.pyramid(first + i)[0], i, gatherer,
                        progress.part(1.0 * i / count, (i + 1.0) / count));
        return gatherer.finish();
    }
    const auto take = [&](int held, std::int64_t z, std::span<const std::byte> slice) {
        gatherer.take(held - first, {{0, 0, z}, {size.x, size.y, z + 1}}, slice);
        if ((z + 1) % Brick::kEdge == 0 || z + 1 == size.z) gatherer.pack(held - first);
    };
    reader.read(frame, take, progress);
    return gatherer.finish();
}

std::string whyAnImage(const LabelVolume& values) {
    constexpr std::size_t kFewestGreys = 32;
    const std::size_t ids = values.census().size();
    if (ids < kFewestGreys) return {};
    // However many objects there are, few of their voxels lie next to another object's.
    std::int64_t filled = 0, changes = 0;
    for (const std::int64_t number : values.heldBricks()) {
        const auto& voxels = values.brick(number)->codes;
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
