#include "core/io/dicom/stacks.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/io/dicom/modality_lut.h"
#include "core/io/dicom/tiles.h"
#include "core/io/folder_entries.h"
#include "core/io/text.h"

namespace limn::dicom {
namespace fs = std::filesystem;
namespace {

bool areAlike(const ImagePlane& a, const ImagePlane& b) {
    constexpr double kTolerance = 1e-3;
    const auto close = [](double p, double q) { return std::abs(p - q) <= kTolerance * p; };
    return a.placed == b.placed && (a.across - b.across).length() < kTolerance &&
           (a.down - b.down).length() < kTolerance && close(a.width, b.width) && close(a.height, b.height);
}

SliceTime timeOf(const DataSet& data) {
    return {.reference = data.number(kFrameReferenceTime, 0),
            .acquisition = data.number(kAcquisitionNumber, 0),
            .acquisitionDate = data.number(kAcquisitionDate, 0),
            .acquisitionTime = data.number(kAcquisitionTime, 0),
            .echo = data.number(kEchoNumbers, 0)};
}

/// So that the file's fault goes to the stack that it belongs to.
ImagePlane planeOfDamaged(const DicomFile& file) try {
    return planesOf(file, std::max(1, static_cast<int>(file.data().items(kPerFrameGroups).size()))).front();
} catch (const InputError&) {
    return {};
}

/// Returns what SuvFactor::add() does.
double noteFile(Stack& stack, const DataSet& data) {
    stack.hasLut = stack.hasLut || hasModalityLut(data);
    if (data.text(kLossyCompression) == "01") {
        for (const Attribute& attribute : kLossiness)
            stack.inherited.try_emplace(attribute.tag, data.text(attribute));
    }
    stack.isRelativeDose = stack.isRelativeDose || data.text(kDoseUnits) == "RELATIVE";
    return stack.suv.add(data);
}

class Sorter {
public:
    explicit Sorter(Reading reading) : reading_(reading) {}

    void add(const DicomFile& file) {
        const DataSet& data = file.data();
        Slice slice{.file = file.path(),
                    .instanceNumber = data.number(kInstanceNumber, 0),
                    .time = timeOf(data),
                    .classUid = std::string(data.text(kClassUid)),
                    .instanceUid = std::string(data.text(kInstanceUid))};
        std::optional<InputError> fault;
        std::vector<ImagePlane> planes;
        std::optional<Tiles> tiles;
        try {
            planes = planesOf(file, DicomPixels(file).frames(), reading_);
            if (planes.size() == 1 && reading_ == Reading::ByMeaning) tiles = Tiles::of(file, planes[0]);
        } catch (const InputError& error) {
            fault = error;
            planes = {planeOfDamaged(file)};
            if (isVolumeClass(slice.classUid)) spoil(std::string(data.text(kSeriesUid)), error);
        }
        PixelFormat format = pixelFormatOf(file);
        slice.isMultiFrame = planes.size() > 1;
        if (tiles) {
            planes = tiles->planes;
            std::tie(format.columns, format.rows) = std::tie(tiles->size.x, tiles->size.y);
        }

        // Careless anonymisers give all images one UID, so a repeat must agree in more than that.
        const WorldPoint at = planes[0].position;
        const bool repeated =
            !fault && !slice.instanceUid.empty() &&
            !seen_.emplace(data.text(kSeriesUid), slice.instanceUid, slice.instanceNumber, at.x, at.y, at.z)
                 .second;
        if (repeated) {
            ++stackFor(file, format, planes[0]).repeatedFiles;
            return;
        }
        double gain = 1;
        for (int number = 0; ImagePlane& plane : planes) {
            Stack& stack = stackFor(file, format, plane);
            if (fault) stack.fault = fault;
            if (number == 0) gain = noteFile(stack, data);
            plane.rescale = {gain * plane.rescale.slope, gain * plane.rescale.intercept};
            slice.frame = tiles ? 0 : number;
            if (tiles) slice.tile = tiles->boxOf(number);
            slice.time.position = plane.temporalPosition;
            slice.time.trigger = plane.triggerTime;
            slice.plane = std::move(plane);
            stack.slices.push_back(slice);
            ++number;
        }
    }

    /// A series with a damaged slice is refused, as its volume would lack that.
    void spoil(const std::string& series, const InputError& error) { spoilt_.try_emplace(series, error); }

    std::vector<Stack> take() {
        std::set<std::string> withSound;
        for (const Stack& stack : stacks_) {
            if (!stack.fault) withSound.insert(stack.seriesUid);
        }
        std::erase_if(stacks_, [&](const Stack& stack) {
            return stack.slices.empty() ||
                   (stack.fault && spoilt_.contains(stack.seriesUid) && withSound.contains(stack.seriesUid));
        });
        for (Stack& stack : stacks_) {
            if (const auto found = spoilt_.find(stack.seriesUid); found != spoilt_.end())
                stack.fault = found->second;
        }
        std::ranges::stable_sort(stacks_, {}, [](const Stack& stack) {
            return std::tuple<bool, std::string_view, double, std::string_view>(
                stack.slices.size() == 1, stack.studyUid, stack.seriesNumber, stack.seriesUid);
        });
        return std::move(stacks_);
    }

private:
    Stack& stackFor(const DicomFile& file, const PixelFormat& format, const ImagePlane& plane) {
        constexpr std::size_t kMostStacks = 10000;
        const DataSet& data = file.data();
        const std::string_view series = data.text(kSeriesUid);
        // The doses of several plans or beams may share a series.
        const bool isWhole = data.text(kModality) == "RTDOSE" && data.number(kNumberOfFrames, 1) > 1;
        const auto found = std::ranges::find_if(stacks_, [&](const Stack& stack) {
            return stack.seriesUid == series && stack.format == format && !stack.slices.empty() &&
                   areAlike(stack.slices[0].plane, plane) &&
                   (!isWhole || stack.slices[0].file == file.path());
        });
        if (found != stacks_.end()) return *found;

        if (stacks_.size() == kMostStacks)
            throw InputError(file.path(), "There are more than 10,000 series, which is past the limit",
                             "Open a part of the folder");
        Stack& stack = stacks_.emplace_back();
        stack.reading = reading_;
        stack.seriesUid = series;
        stack.studyUid = data.text(kStudyUid);
        stack.description = singleLine(data.words(kSeriesDescription));
        stack.modality = singleLine(data.text(kModality));
        stack.seriesNumber = data.number(kSeriesNumber, 0);
        stack.format = format;
        stack.inverted = data.text(kPhotometric) == "MONOCHROME1";
        for (const Attribute& attribute : kInherited) stack.inherited[attribute.tag] = data.words(attribute);
        return stack;
    }

    Reading reading_;
    std::vector<Stack> stacks_;
    std::map<std::string, InputError> spoilt_;
    std::set<std::tuple<std::string, std::string, double, double, double, double>> seen_;
};

bool isImage(const DicomFile& file) {
    // Makers' private objects and spectra have rows, but no pixels.
    const std::string_view kind = file.data().text(kClassUid);
    const bool needsPixels = file.data().has(kRows) && (kind.empty() || kind.starts_with("1.2.840.10008.")) &&
                             !kind.ends_with(".1.1.4.2");
    return (file.pixels() || needsPixels) && !holdsLabels(file);
}

/// The series of a file that was chosen by name. Nothing for a DICOMDIR.
std::optional<std::string> seriesOfChosen(const fs::path& path) {
    const DicomFile file(path);
    if (isImage(file)) return std::string(file.data().text(kSeriesUid));
    if (holdsLabels(file)) {
        throw InputError(path, "This is a segmentation, not a study",
                         "Open the images that it belongs to, and import it as labels (convert --image)");
    }
    if (!lowered(path.filename().string()).starts_with("dicomdir")) {
        throw InputError(path, "This DICOM file holds no image, or is cut off",
                         "Open the folder of the images");
    }
    return std::nullopt;
}

}  // namespace

bool holdsLabels(const DicomFile& file) {
    // A dose grid may have isodose lines too.
    return file.data().has(kSegments) || (file.data().has(kRoiContours) && !file.data().has(kRows)) ||
           file.data().text(kModality) == "RTSTRUCT";
}

Stacks findStacks(const fs::path& path, const Progress& progress, Reading reading) {
    const bool isFile = !isFolder(path);
    const std::optional<std::string> series = isFile ? seriesOfChosen(path) : std::nullopt;
    std::vector<fs::path> files;
    if (!series) {
        files = filesWithin(isFile ? fs::absolute(path).parent_path() : path, progress.stop);
    } else if (series->empty()) {
        files = {path};
    } else {
        files = entriesOf(fs::absolute(path).parent_path()).files;
        std::erase_if(files, [&](const fs::path& file) { return file.filename() == path.filename(); });
        files.insert(files.begin(), path);  // of repeated files, the first is kept
    }

    Stacks found;
    Sorter sorter(reading);
    std::vector<std::string> damaged;
    std::optional<InputError> firstFault;
    for (std::size_t i = 0; i < files.size(); ++i) {
        progress.report(static_cast<double>(i) / static_cast<double>(files.size()));
        if (!isDicomFile(files[i])) {
            if (lowered(files[i].extension().string()) == ".dcm")
                damaged.push_back(files[i].filename().string());
            continue;
        }
        try {
            const DicomFile file(files[i]);
            if (!holdsLabels(file)) found.files.push_back(files[i]);
            if (isImage(file) && (!series || *series == file.data().text(kSeriesUid))) sorter.add(file);
        } catch (const InputError& error) {
            if (const auto* known = dynamic_cast<const DamagedFile*>(&error); known && !known->series.empty())
                sorter.spoil(known->series, error);
            damaged.push_back(files[i].filename().string());
            if (!firstFault) firstFault = error;
        }
    }

    found.all = sorter.take();
    if (series) {
        std::erase_if(found.all,
                      [&](const Stack& stack) { return stack.slices[0].file != path && !stack.fault; });
    }
    if (found.all.empty()) {
        throw firstFault.value_or(
            InputError(path, "There is no volume or DICOM image here", "Choose a study's file or folder"));
    }
    if (!damaged.empty()) {
        found.warnings.push_back("Left out as damaged, cut off or unreadable: " + someOf(damaged) + ".");
    }
    return found;
}

}  // namespace limn::dicom
