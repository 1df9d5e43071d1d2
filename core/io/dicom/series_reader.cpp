#include "core/io/dicom/series_reader.h"

#include "core/base/parallel.h"
#include "core/io/dicom/frame_times.h"
#include "core/io/dicom/modality_lut.h"
#include "core/io/dicom/slice_grid.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace {

using Bytes = std::vector<std::byte>;

struct OpenFile {
    explicit OpenFile(const std::filesystem::path& path) : file(path), pixels(file) {}

    /// One sample of each pixel. The file may have changed since it was first looked at.
    Bytes read(const Slice& slice, const PixelFormat& format, int sample) const {
        const Box whole = Box::of({pixels.format().columns, pixels.format().rows, 1}),
                  part = slice.tile.value_or(whole);
        PixelFormat own = pixels.format();
        std::tie(own.columns, own.rows) = std::pair(part.size().x, part.size().y);
        if (own != format || !whole.encloses(part) || slice.frame >= pixels.frames())
            throwDamaged(slice.file);
        Bytes all = pixels.read(slice.frame);
        if (format.samples == 1 && !slice.tile) return all;
        const std::int64_t width = bytesOf(format.type());
        Bytes one(part.count() * width);
        forEachRow(part, [&](const Index3& row) {
            pickChannel(all, width, whole.offsetOf(row) * format.samples + sample, format.samples,
                        std::span(one).subspan(part.offsetOf(row) * width, format.columns * width));
        });
        return one;
    }

    DicomFile file;
    DicomPixels pixels;
};

class StackReader : public VolumeReader {
public:
    StackReader(VolumeHeader volume, Stack stack, SliceGrid grid, bool rescalesEach)
        : VolumeReader(std::move(volume)),
          stack_(std::move(stack)),
          grid_(std::move(grid)),
          rescalesEach_(rescalesEach) {}

    void read(std::optional<int> frame, const SliceSink& sink, const Progress& progress) override {
        const int count = frame ? 1 : header().frames;
        for (int i = 0; i < count; ++i) {
            readFrame(frame.value_or(i), sink,
                      progress.part(static_cast<double>(i) / count, (i + 1.0) / count));
        }
    }

private:
    void readFrame(int frame, const SliceSink& sink, const Progress& progress) {
        std::map<std::size_t, Bytes> decoded;
        for (std::int64_t z = 0; z < std::ssize(grid_.blends); ++z) {
            progress.report(static_cast<double>(z) / static_cast<double>(grid_.blends.size()));
            const auto [lower, weight] = grid_.blends[z];
            decoded.erase(decoded.begin(), decoded.lower_bound(lower));
            if (!decoded.contains(lower)) decodeFrom(lower, frame, decoded);
            if (weight > 0 && !decoded.contains(lower + 1)) decodeFrom(lower + 1, frame, decoded);
            if (weight > 0) {
                sink(frame, z, blended(decoded[lower], decoded[lower + 1], weight));
            } else {
                sink(frame, z, decoded[lower]);
            }
        }
    }

    /// Decodes a few positions side by side.
    void decodeFrom(std::size_t first, int frame, std::map<std::size_t, Bytes>& decoded) {
        constexpr int kMostAtOnce = 8;
        const std::size_t count =
            std::min<std::size_t>(std::min(threadCount(), kMostAtOnce), grid_.positions.size() - first);
        const int samples = stack_.format.samples;
        const auto sliceAt = [&](std::size_t i) -> const Slice& {
            return stack_.slices[grid_.positions[first + i][frame / samples]];
        };
        std::vector<std::shared_ptr<const OpenFile>> files;
        for (std::size_t i = 0; i < count; ++i) {
            if (!last_ || last_->file.path() != sliceAt(i).file)
                last_ = std::make_shared<OpenFile>(sliceAt(i).file);
            files.push_back(last_);
            decoded[first + i];
        }
        parallelEach(std::ssize(files), [&](std::int64_t i) {
            Bytes values = files[i]->read(sliceAt(i), stack_.format, frame % samples);
            if (rescalesEach_) {
                Bytes real(header().sliceBytes());
                const bool byTable = hasModalityLut(files[i]->file.data());
                toRealValues(values, stack_.format.type(), byTable ? Rescale{} : sliceAt(i).plane.rescale,
                             valuesOf<float>(std::span(real)));
                if (byTable) applyModalityLut(files[i]->file, valuesOf<float>(std::span(real)));
                values = std::move(real);
            }
            decoded.at(first + i) = std::move(values);
        });
    }

    Bytes blended(std::span<const std::byte> lower, std::span<const std::byte> upper, double weight) const {
        Bytes mixed(lower.size());
        visitScalarType(header().type, [&]<typename T>(T) {
            std::ranges::transform(
                valuesOf<T>(lower), valuesOf<T>(upper), valuesOf<T>(std::span(mixed)).begin(),
                [&](double a, double b) {
                    const double value = std::lerp(a, b, weight);
                    return static_cast<T>(std::is_integral_v<T> ? std::floor(value + 0.5) : value);
                });
        });
        return mixed;
    }

    Stack stack_;
    SliceGrid grid_;
    /// Whether the slices' rescales differ or are tables, so that real values are handed on.
    bool rescalesEach_;
    std::shared_ptr<const OpenFile> last_;
};

Thumbnail thumbnailOf(const Slice& slice, const Stack& stack) {
    const PixelFormat& format = stack.format;
    const Bytes stored = OpenFile(slice.file).read(slice, format, 0);
    std::vector<float> values(format.columns * format.rows);
    toRealValues(stored, format.type(), {}, values);

    const bool measured = slice.plane.width > 0;
    const double width = static_cast<double>(format.columns) *
                         (measured ? std::clamp(slice.plane.width / slice.plane.height, 0.01, 100.0) : 1);
    const auto height = static_cast<double>(format.rows);
    const auto edge = [&](double length) {
        return std::max(1, static_cast<int>(Thumbnail::kEdge * length / std::max(width, height)));
    };
    Thumbnail thumbnail{edge(width), edge(height)};
    std::vector<float> sampled;
    forEachVoxel(Box::of({thumbnail.width, thumbnail.height, 1}), [&](const Index3& at) {
        const float value = values[at.y * format.rows / thumbnail.height * format.columns +
                                   at.x * format.columns / thumbnail.width];
        sampled.push_back(std::isfinite(value) ? value : 0);
    });
    std::vector<float> sorted = sampled;
    std::ranges::sort(sorted);
    const double black = sorted[sorted.size() / 100], white = sorted[sorted.size() * 99 / 100];
    for (const float value : sampled) {
        const double grey = white > black ? std::clamp((value - black) / (white - black), 0.0, 1.0) : 0;
        thumbnail.pixels.push_back(static_cast<std::uint8_t>(255 * (stack.inverted ? 1 - grey : grey)));
    }
    return thumbnail;
}

}  // namespace

std::unique_ptr<VolumeReader> openStack(Stacks stacks, std::size_t number) {
    Stack& stack = stacks.all.at(number);
    if (stack.fault) throw InputError(*stack.fault);
    SliceGrid grid = arrangeSlices(stack);
    const Slice& first = stack.slices[0];
    // Compressed pixels show only when decoded whether they are as large as the header claims.
    OpenFile(first.file).read(first, stack.format, 0);

    const bool rescalesEach = stack.hasLut || std::ranges::any_of(stack.slices, [&](const Slice& slice) {
                                  return slice.plane.rescale != first.plane.rescale;
                              });
    VolumeHeader header{
        .source = {std::move(stacks.files), grid.geometry},
        .type = rescalesEach ? ScalarType::Float32 : stack.format.type(),
        .rescale = rescalesEach ? Rescale{} : first.plane.rescale,
        .frames = checkedFrames(first.file, std::array<std::int64_t, 2>{grid.frames, stack.format.samples}),
        .time = timeOfFrames(stack, std::span(grid.positions[0]).first(grid.frames)),
        .orientationKnown = first.plane.placed,
        .spacingKnown = grid.spacingKnown,
        .inverted = stack.inverted,
        .holdsColours = stack.format.samples == 3,
        .modality = stack.modality,
        .description = stack.description,
        .warnings = std::move(stacks.warnings)};
    header.suvFactor = stack.suv.value(header.warnings);
    if (stack.isRelativeDose) header.warnings.emplace_back("The dose is relative, and not in Gy.");
    header.warnings.insert(header.warnings.end(), grid.warnings.begin(), grid.warnings.end());
    if (stack.repeatedFiles > 0) {
        header.warnings.push_back("Left out as repeats of others: " + counted(stack.repeatedFiles, "file") +
                                  ".");
    }
    DicomReference& reference =
        (first.plane.placed ? header.source.dicom : header.source.unplacedDicom).emplace();
    reference = {stack.seriesUid, stack.inherited, {}, first.tile.has_value()};
    for (int frame = 0; frame < header.frames; ++frame) {
        std::vector<DicomSliceReference>& own = reference.frames.emplace_back();
        for (const std::vector<std::size_t>& slices : grid.positions) {
            const Slice& slice = stack.slices[slices[frame / stack.format.samples]];
            own.push_back({slice.classUid, slice.instanceUid, slice.isMultiFrame ? slice.frame + 1 : 0,
                           first.plane.placed ? slice.plane.position
                                              : grid.geometry.centreOf({0, 0, std::ssize(own)})});
        }
    }
    return std::make_unique<StackReader>(std::move(header), std::move(stack), std::move(grid), rescalesEach);
}

SeriesSummary summaryOf(const Stack& stack, Thumbnails thumbnails) {
    SeriesSummary summary{.description = stack.description,
                          .modality = stack.modality,
                          .size = {stack.format.columns, stack.format.rows, std::ssize(stack.slices)},
                          .frameOfReference = stack.inherited.at(kFrameOfReferenceUid.tag)};
    try {
        const SliceGrid grid = arrangeSlices(stack);
        summary.size = grid.geometry.size();
        summary.frameCount = grid.frames * stack.format.samples;
        if (thumbnails == Thumbnails::Yes) {
            summary.thumbnail =
                thumbnailOf(stack.slices[grid.positions[grid.positions.size() / 2][0]], stack);
        }
    } catch (const InputError&) {
        summary.thumbnail = {};  // opening the series will say what is wrong
    }
    return summary;
}

}  // namespace limn::dicom
