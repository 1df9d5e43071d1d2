#include "core/io/case_images.h"

#include <format>

#include "core/io/dicom/tags.h"
#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/labels/placement.h"
#include "core/io/open_volume.h"
#include "core/io/resample.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// Fewer slices than this are a localiser or a screenshot.
constexpr std::int64_t kLeastSlices = 4;

bool holdsDose(const Study& study, const std::string& name) {
    const std::string low = lowered(name);
    return study.modality == "RTDOSE" || low == "dose" || low == "rtdose";
}

/// The best first.
std::vector<std::string> namesFor(const Study& study) {
    std::vector<std::string> names{study.imageName};
    if (study.channelCount() > 1 && study.channelCount() <= kMostFramesAsImages)
        names.push_back(std::format("Channel {}", study.time.channelOf(study.frame - 1) + 1));
    if (study.modality == "CT" || study.modality == "PT")
        names.emplace_back(study.modality == "PT" ? "PET" : "CT");
    if (study.modality == "RTDOSE") {
        const std::string which =
            isFolder(study.path) ? std::format("series {}", study.series) : studyName(study.path);
        names.insert(names.end(),
                     {"Dose", "Dose " + (study.description.empty() ? which : study.description)});
    }
    names.push_back(study.description);
    if (const std::optional<ChannelName> parts = ChannelName::of(study.name)) names.push_back(parts->channel);
    if (lowered(study.name) == "image") names.push_back(study.path.parent_path().filename().string());
    names.push_back(study.name);
    std::erase(names, "");
    if (names.empty()) names.emplace_back("image");
    return names;
}

std::vector<ImageSource> channelFilesBeside(const fs::path& file) {
    const std::optional<ChannelName> own = ChannelName::of(studyName(file));
    // In "case_0000" and "case_0001", the numbers are likelier to be the cases'.
    if (!own || !own->isNumber() || own->stem.find_first_of("0123456789") == std::string::npos) return {};
    std::vector<ImageSource> found;
    for (const fs::path& other : entriesOf(file.parent_path()).files) {
        const std::optional<ChannelName> parts = ChannelName::of(studyName(other));
        if (isStudyFile(other) && parts && parts->isNumber() && parts->stem == own->stem &&
            parts->channel != own->channel)
            found.push_back({other});
    }
    return found.size() < kMostFramesAsImages ? found : std::vector<ImageSource>();
}

std::string frameOfReferenceOf(const Study& study) {
    return study.isDicom() ? study.source->dicom->frameOfReference() : std::string();
}

/// Another patient's image may be an atlas, but their dose can only be a mistake.
void checkBelonging(const Study& read, const Study& study, Warnings& warnings) {
    if (!read.isDicom() || !study.isDicom() || frameOfReferenceOf(read) == frameOfReferenceOf(study)) return;
    const std::string &ours = study.source->dicom->attributes.at(dicom::kPatientId.tag),
                      &theirs = read.source->dicom->attributes.at(dicom::kPatientId.tag);
    const bool isAnothers = !ours.empty() && !theirs.empty() && ours != theirs;
    if (isAnothers && read.modality == "RTDOSE")
        throw InputError(read.path, "The dose is another patient's, in another frame of reference",
                         "Open it with the study that it was planned on");
    warnings.push_back(
        std::format("It has another {}frame of reference than the study. Check that the two line up.",
                    isAnothers ? "patient and " : ""));
}

/// Sets `ownVoxels` if it resamples along straight lines.
Image placed(const Study& read, const ImageSource& source, const Study& study,
             std::shared_ptr<const Image>& ownVoxels, Warnings& warnings, const Progress& progress) {
    const Geometry &own = read.geometry(), &grid = gridOnFile(study);
    const Transform& transform = source.transform;
    const bool asItLies = transform.isIdentity();
    if (asItLies && (grid.matches(own) || study.geometry().matches(own))) return *read.image;
    // Two images that both start at the origin may well differ in their spacing.
    const bool lost = hasLostPosition(own, grid) && own.origin() != grid.origin();
    if (asItLies && (!read.orientationKnown || !study.orientationKnown || lost)) {
        if (own.size() == grid.size()) {
            warnings.emplace_back(
                "It or the study has no position in the patient, so voxels were matched by index. Check that "
                "it is not mirrored.");
            return *read.image;
        }
        if (read.orientationKnown != study.orientationKnown || !read.spacingKnown) {
            throw InputError(read.path,
                             "It or the study has no position in the patient, and its size of " +
                                 sizeText(own.size()) + " is not the study's " + sizeText(grid.size()),
                             "Save both with their geometry");
        }
    }
    Resampled result = resampled(*read.image, grid, transform, progress);
    if (result.covered == 0) throw NoOverlap(source);
    const double share = static_cast<double>(result.covered) / static_cast<double>(grid.size().count());
    if (share < 0.9)
        warnings.push_back(
            std::format("It covers {:.2g}% of the case. Elsewhere it shows its least value.", 100 * share));
    if (!transform.warp)
        ownVoxels =
            carriedAlong(read.image->withGeometry(transform.affine.inverse()(own)), grid, study.geometry());
    return std::move(result.image);
}

/// A file with as many frames as the case has time points follows it in time, unless it calls them channels.
TimeAxis timeBeside(const VolumeHeader& header, int timePoints) {
    const TimeAxis own =
        timeAxisOf(header, header.time ? std::nullopt : std::optional(FramesAre::TimePoints));
    return own.points == timePoints ? own : TimeAxis();
}

}  // namespace

const Geometry& gridOnFile(const Study& study) {
    return study.source ? study.source->geometry : study.geometry();
}

std::shared_ptr<const Image> carriedAlong(const Image& image, const Geometry& from, const Geometry& to) {
    const Geometry& own = image.geometry();
    const auto moved = [&](const WorldPoint& point) { return to.toWorld(from.toGrid(point)); };
    Geometry::Steps steps = own.steps();
    for (WorldVector& step : steps) step = moved(own.origin() + step) - moved(own.origin());
    return std::make_shared<const Image>(image.withGeometry({own.size(), moved(own.origin()), steps}));
}

CaseImage firstImageOf(const Study& study) {
    return {{study.path, namesFor(study).front(), study.series, study.frame},
            study.image,
            study.modality,
            study.inverted,
            study.suvFactor,
            nullptr,
            study.inTime,
            holdsDose(study, namesFor(study).front())};
}

std::vector<ImageSource> companionsWithin(const Study& study, const Progress& progress) {
    if (study.path.empty()) return {};
    std::vector<ImageSource> found;
    for (int channel = 0; channel < study.channelCount() && study.channelCount() <= kMostFramesAsImages;
         ++channel) {
        const int frame = study.time.frameOf(study.inTime ? 0 : study.timePoint(), channel) + 1;
        if (channel != study.time.channelOf(study.frame - 1))
            found.push_back({study.path, {}, study.series, frame});
    }
    if (study.seriesCount > 1 && !frameOfReferenceOf(study).empty()) {
        for (const SeriesSummary& series : listSeries(study.path, Thumbnails::No, progress)) {
            if (series.number != study.series && series.frameOfReference == frameOfReferenceOf(study) &&
                series.size.z >= kLeastSlices && series.frameCount == 1)
                found.push_back({study.path, {}, series.number});
        }
    }
    return found;
}

std::vector<ImageSource> companionsOf(const Study& study, const Progress& progress) {
    const std::vector<ImageSource> found = companionsWithin(study, progress);
    return found.empty() && !study.path.empty() && !isFolder(study.path) ? channelFilesBeside(study.path)
                                                                         : found;
}

std::vector<ImageSource> imagesIn(const fs::path& path, std::optional<int> series, int timePoints,
                                  const Progress& progress) {
    const OpenVolume volume = openVolume(path, {series}, progress);
    const TimeAxis time = timeBeside(volume.reader->header(), timePoints);
    const int channels = volume.reader->header().frames / time.points;
    std::vector<ImageSource> found(channels <= kMostFramesAsImages ? channels : 1);
    for (int channel = 0; ImageSource& source : found)
        source = {fs::absolute(path).lexically_normal(), {}, series, time.frameOf(0, channel++) + 1};
    return found;
}

bool isSameImage(const ImageSource& a, const ImageSource& b) {
    std::error_code absent;
    return a.series.value_or(1) == b.series.value_or(1) && a.frame == b.frame &&
           (a.path == b.path || fs::equivalent(a.path, b.path, absent));
}

CaseImage readCaseImage(ImageSource source, const Study& study, std::span<const CaseImage> others,
                        Warnings& warnings, const Progress& progress) {
    const bool isOwnFile = source.path == study.path && source.series.value_or(1) == study.series;
    StudyChoice choice{source.series, source.frame,
                       isOwnFile ? std::optional(study.image->size()) : std::nullopt};
    choice.inTime =
        study.inTime &&
        timeBeside(openVolume(source.path, choice, {progress.stop}).reader->header(), study.time.points)
                .points > 1;
    choice.framesAre = FramesAre{choice.inTime || (isOwnFile && study.time.points > 1)};
    Study read = openStudy(source.path, choice, progress.part(0, 0.7));
    read.imageName = source.name;
    Warnings own;
    if (read.channelCount() > kMostFramesAsImages)
        own.push_back(
            std::format("There are {} frames, and only number {} is added.", read.frameCount, read.frame));
    std::shared_ptr<const Image> ownVoxels;
    auto frames = std::make_shared<ImagesInTime>();
    for (int point = 0, count = read.timePoints(); point < count; ++point) {
        Warnings repeats;
        read.showTimePoint(point);
        frames->push_back(std::make_shared<const Image>(
            placed(read, source, study, ownVoxels, point == 0 ? own : repeats,
                   progress.part(0.7 + 0.3 * point / count, 0.7 + 0.3 * (point + 1) / count))
                .withGeometry(study.geometry())));
    }

    // The last warning is shown first.
    if (source.transform.isIdentity()) checkBelonging(read, study, own);
    if (read.modality == "RTDOSE" && source.name.empty() && std::ranges::any_of(others, &CaseImage::isDose))
        own.emplace_back("The case has several doses. Check which plan each belongs to.");

    const auto isFree = [&](const std::string& name) {
        return name != firstImageOf(study).name() &&
               std::ranges::none_of(
                   others, [&](const CaseImage& other) { return other.voxels && other.name() == name; });
    };
    const std::vector<std::string> names = namesFor(read);
    const auto free = std::ranges::find_if(names, isFree);
    source.name = free != names.end() && source.name.empty() ? *free : names.front();
    for (int number = 2; !isFree(source.name); ++number)
        source.name = std::format("{} {}", names.front(), number);

    // What the study has been warned of needs no repeating.
    for (const std::string& warning : read.warnings) {
        if (std::ranges::count(study.warnings, warning) == 0) warnings.push_back(warning);
    }
    for (const std::string& warning : own) warnings.push_back(source.name + ": " + warning);
    const bool isDose = holdsDose(read, source.name);
    if (read.inTime ||
        (!isDose && read.modality != "PT" && read.modality != "NM" && channelKeyOf(source.name) != "pet"))
        ownVoxels.reset();
    return {std::move(source),
            frames->at(read.inTime ? study.timePoint() : 0),
            read.modality,
            read.inverted,
            read.suvFactor,
            std::move(ownVoxels),
            read.inTime ? frames : nullptr,
            isDose};
}

}  // namespace limn
