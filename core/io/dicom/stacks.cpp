#include "core/io/dicom/stacks.h"

#include <algorithm>
#include <set>
#include <tuple>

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

class Sorter {
public:
    void add(const DicomFile& file) {
        const DataSet& data = file.data();
        Slice slice{.file = file.path(),
                    .instanceNumber = data.number(kInstanceNumber, 0),
                    .classUid = std::string(data.text(kClassUid)),
                    .instanceUid = std::string(data.text(kInstanceUid))};
        std::optional<InputError> fault;
        std::vector<ImagePlane> planes;
        try {
            planes = planesOf(file, DicomPixels(file).frames());
        } catch (const InputError& error) {
            fault = error;
            planes = planesOf(file, std::max(1, static_cast<int>(data.items(kPerFrameGroups).size())));
        }
        if (data.text(kImageType).find("MOSAIC") != std::string_view::npos) {
            fault = InputError(file.path(), "This is a Siemens mosaic, with its slices tiled in one image",
                               "Convert the series with dcm2niix");
        }

        // Careless anonymisers give all images one UID, so a repeat must agree in more than that.
        const WorldPoint at = planes[0].position;
        const bool repeated =
            !fault && !slice.instanceUid.empty() &&
            !seen_.emplace(data.text(kSeriesUid), slice.instanceUid, slice.instanceNumber, at.x, at.y, at.z)
                 .second;
        if (repeated) {
            ++stackFor(file, planes[0]).repeatedFiles;
            return;
        }
        slice.isMultiFrame = planes.size() > 1;
        for (ImagePlane& plane : planes) {
            Stack& stack = stackFor(file, plane);
            if (fault) stack.fault = fault;
            if (slice.frame == 0) stack.suv.add(data);
            slice.plane = std::move(plane);
            stack.slices.push_back(slice);
            ++slice.frame;
        }
    }

    std::vector<Stack> take() {
        std::erase_if(stacks_, [](const Stack& stack) { return stack.slices.empty(); });
        std::ranges::stable_sort(stacks_, {}, [](const Stack& stack) {
            return std::tuple<bool, std::string_view, double, std::string_view>(
                stack.slices.size() == 1, stack.studyUid, stack.seriesNumber, stack.seriesUid);
        });
        return std::move(stacks_);
    }

private:
    Stack& stackFor(const DicomFile& file, const ImagePlane& plane) {
        const DataSet& data = file.data();
        const PixelFormat format = pixelFormatOf(file);
        const std::string_view series = data.text(kSeriesUid);
        const auto found = std::ranges::find_if(stacks_, [&](const Stack& stack) {
            return stack.seriesUid == series && stack.format == format && !stack.slices.empty() &&
                   areAlike(stack.slices[0].plane, plane);
        });
        if (found != stacks_.end()) return *found;

        Stack& stack = stacks_.emplace_back();
        stack.seriesUid = series;
        stack.studyUid = data.text(kStudyUid);
        stack.description = singleLine(data.text(kSeriesDescription));
        stack.modality = singleLine(data.text(kModality));
        stack.seriesNumber = data.number(kSeriesNumber, 0);
        stack.format = format;
        stack.inverted = data.text(kPhotometric) == "MONOCHROME1";
        for (const Attribute& attribute : kInherited) stack.inherited[attribute.tag] = data.text(attribute);
        return stack;
    }

    std::vector<Stack> stacks_;
    std::set<std::tuple<std::string, std::string, double, double, double, double>> seen_;
};

bool isImage(const DicomFile& file) {
    return file.data().has(kRows) && !holdsLabels(file);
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
    return file.data().has(kSegments) || file.data().has(kRoiContours) ||
           file.data().text(kModality) == "RTSTRUCT";
}

Stacks findStacks(const fs::path& path, const Progress& progress) {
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
    Sorter sorter;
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
            damaged.push_back(files[i].filename().string());
            if (!firstFault) firstFault = error;
        }
    }

    found.all = sorter.take();
    if (series) {
        std::erase_if(found.all, [&](const Stack& stack) { return stack.slices[0].file != path; });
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
