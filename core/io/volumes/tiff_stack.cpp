#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/io/volumes/tiff_file.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

struct Page {
    std::size_t file;
    std::uint64_t place;
};

/// What the pages mean, from an ImageJ or OME description.
struct Arrangement {
    /// The dimensions Z, C and T, the fastest first, and their sizes.
    std::string order = "CZT";
    std::int64_t slices = 1, channels = 1, times = 1;
    /// In millimetres; 0 where unknown.
    Spacing spacing{};
    bool isImageJ = false;

    double pages() const {
        return static_cast<double>(slices) * static_cast<double>(channels) * static_cast<double>(times);
    }

    std::int64_t pageOf(std::int64_t z, std::int64_t frame) const {
        std::int64_t page = 0, stride = 1;
        for (const char axis : order) {
            page += stride * (axis == 'Z' ? z : (axis == 'C' ? frame % channels : frame / channels));
            stride *= axis == 'Z' ? slices : (axis == 'C' ? channels : times);
        }
        return page;
    }
};

/// The text between `before` and the next `after`.
std::string_view between(std::string_view text, const std::string& before, char after) {
    const std::size_t start = text.find(before);
    if (start == text.npos) return {};
    text.remove_prefix(start + before.size());
    return text.substr(0, text.find(after));
}

std::int64_t countOf(std::string_view text) {
    return std::max<std::int64_t>(parseWhole(text).value_or(1), 1);
}

Arrangement arrangementOf(const TiffFile& first) {
    const std::string description = first.description();
    const auto [width, height] = first.pixelSize();
    const double fileUnit = first.unitLength().value_or(0);
    Arrangement stack{.spacing = {width * fileUnit, height * fileUnit, 0}};

    if (description.starts_with("ImageJ=")) {
        const auto value = [&](const std::string& key) {
            return between(description, '\n' + key + '=', '\n');
        };
        const double unit = millimetresPer(value("unit")).value_or(fileUnit);
        stack.isImageJ = true;
        stack.channels = countOf(value("channels"));
        stack.times = countOf(value("frames"));
        stack.slices = countOf(value(stack.pages() > 1 ? "slices" : "images"));
        // ImageJ leaves out a spacing of 1.
        stack.spacing = {
            width * unit, height * millimetresPer(value("yunit")).value_or(unit),
            parseNumber(value("spacing")).value_or(1) * millimetresPer(value("zunit")).value_or(unit)};
    } else if (const std::string_view pixels = between(description, "Pixels ", '>'); !pixels.empty()) {
        const auto value = [&](const std::string& key) { return between(pixels, key + "=\"", '"'); };
        const auto count = [&](const std::string& key) {
            // "SizeZ" also ends "PhysicalSizeZ".
            return countOf(between(' ' + singleLine(pixels), ' ' + key + "=\"", '"'));
        };
        stack.slices = count("SizeZ");
        stack.channels = std::max<std::int64_t>(count("SizeC") / std::max(first.format().samples, 1), 1);
        stack.times = count("SizeT");
        const std::string_view order = value("DimensionOrder");
        if (order.size() == 5 && std::ranges::is_permutation(order.substr(2), stack.order))
            stack.order = order.substr(2);
        for (int axis = 0; axis < 3; ++axis) {
            const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
            const std::string_view unit = value(key + "Unit");
            stack.spacing[axis] =
                parseNumber(value(key)).value_or(0) * millimetresPer(unit.empty() ? "um" : unit).value_or(0);
        }
    }
    return stack;
}

class TiffReader : public VolumeReader {
public:
    TiffReader(VolumeHeader volume, std::vector<Page> pages, Arrangement stack, int samples)
        : VolumeReader(std::move(volume)),
          pages_(std::move(pages)),
          stack_(std::move(stack)),
          samples_(samples) {}

    void read(std::optional<int> frame, const SliceSink& sink, const Progress& progress) override {
        std::optional<TiffFile> file;
        std::vector<std::byte> slice(header().sliceBytes());
        const std::int64_t count = stack_.slices * (frame ? 1 : header().frames);
        for (std::int64_t i = 0; i < count; ++i) {
            progress.report(static_cast<double>(i) / static_cast<double>(count));
            const int held = frame.value_or(static_cast<int>(i / stack_.slices));
            const Page& page = pages_[stack_.pageOf(i % stack_.slices, held / samples_)];
            const fs::path& path = header().source.files[page.file];
            if (!file || file->path() != path) file.emplace(path);
            file->goTo(page.place);
            file->readSample(held % samples_, slice);
            sink(held, i % stack_.slices, slice);
        }
    }

private:
    std::vector<Page> pages_;
    Arrangement stack_;
    int samples_;
};

std::vector<Page> pagesOf(const std::vector<fs::path>& files, const TiffPageFormat& format,
                          const std::stop_token& stop) {
    std::vector<Page> pages;
    for (std::size_t number = 0; number < files.size(); ++number) {
        TiffFile file(files[number]);
        do {
            throwIfStopped(stop);
            file.checkPage();
            if (file.format() != format || (files.size() > 1 && pages.size() > number)) {
                throw InputError(files[number],
                                 "The slices of the stack differ in size or type, or in number per file",
                                 "Keep only the slices of one stack together");
            }
            pages.push_back({number, file.page()});
        } while (file.nextPage());
    }
    return pages;
}

/// The names of slice files after which the numbering skips.
std::vector<std::string> gapsInNumbering(const std::vector<fs::path>& files) {
    std::vector<std::int64_t> steps;
    std::optional<std::int64_t> previous;
    for (const fs::path& file : files) {
        const std::string name = file.stem().string();
        const std::size_t last = name.find_last_of("0123456789");
        if (last == name.npos) return {};
        const std::size_t first = name.find_last_not_of("0123456789", last) + 1;
        const std::int64_t number = parseWhole(name.substr(first, last + 1 - first)).value_or(0);
        if (previous) steps.push_back(number - *previous);
        previous = number;
    }
    std::vector<std::string> names;
    const std::int64_t usual = steps.empty() ? 0 : std::ranges::min(steps);
    for (std::size_t i = 0; i < steps.size() && usual > 0; ++i) {
        if (steps[i] != usual) names.push_back(files[i].filename().string());
    }
    return names;
}

}  // namespace

std::unique_ptr<VolumeReader> openTiff(const std::vector<fs::path>& files, const std::stop_token& stop) {
    const TiffFile first(files[0]);
    const TiffPageFormat format = first.format();
    std::vector<Page> pages = pagesOf(files, format, stop);
    Arrangement stack = arrangementOf(first);

    // Above 4 GiB, ImageJ describes only the first page, and the others follow it.
    const bool contiguous = stack.isImageJ && pages.size() == 1 && stack.pages() > 1;
    if (contiguous && (stack.channels > 1 || format.samples > 1 || format.bits < 8)) {
        throw InputError(files[0], "This stack has several channels but describes one page",
                         "Save it as OME-TIFF");
    }
    const bool mismatched = !contiguous && stack.pages() != static_cast<double>(pages.size());
    Warnings warnings;
    if (mismatched && stack.pages() > 1 && files.size() == 1) {
        warnings.push_back("The description lists " + rounded(stack.pages()) + " pages, but the file has " +
                           std::to_string(pages.size()) + ". They were stacked in their order.");
    }
    // Writers that are not told the axes call the slices channels or time points.
    constexpr std::int64_t kMostColours = 4;
    const bool misnamed =
        stack.slices == 1 && (stack.channels == 1 || (stack.times == 1 && stack.channels > kMostColours));
    if (mismatched || (misnamed && !contiguous))
        stack = {.slices = std::ssize(pages), .spacing = stack.spacing};
    if (const std::vector<std::string> gaps = gapsInNumbering(files); !gaps.empty()) {
        warnings.push_back("The files' numbers skip after " + someOf(gaps) +
                           ", so slices may be missing there.");
    }

    bool spacingKnown = true;
    const Geometry::Steps steps = alignedSteps(stack.spacing, spacingKnown);
    VolumeHeader volume{
        {files, geometryOfFile(files[0], {format.width, format.height, stack.slices}, {}, steps)}};
    volume.type = first.storedType().type;
    volume.frames =
        checkedFrames(files[0], std::array<std::int64_t, 3>{format.samples, stack.channels, stack.times});
    volume.orientationKnown = false;
    volume.spacingKnown = spacingKnown;
    volume.inverted = first.zeroIsWhite();
    volume.warnings = std::move(warnings);
    if (contiguous) return makeRawReader(std::move(volume), first.rawLayout(), stop);
    return std::make_unique<TiffReader>(std::move(volume), std::move(pages), std::move(stack),
                                        format.samples);
}

bool isSingleSliceTiff(const fs::path& file) {
    try {
        TiffFile tiff(file);
        const Arrangement stack = arrangementOf(tiff);
        return !(stack.isImageJ && stack.pages() > 1) && !tiff.nextPage();
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace limn
