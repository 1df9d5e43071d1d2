#include "core/io/open_study.h"

#include <format>

#include "core/io/dicom/series_reader.h"
#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/open_volume.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/platform/host_memory.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// The share of opening that looking through a DICOM folder takes.
constexpr double kSearchShare = 0.2;

std::unique_ptr<VolumeReader> openVolumeFile(const fs::path& file, Reading reading,
                                             const std::stop_token& stop) {
    const std::string start = ByteStream(file).readUpTo(4), name = lowered(file.filename().string());
    if (start.empty()) throw InputError(file, "The file is empty", "Copy or download it again");
    if (name.ends_with(".img") || name.ends_with(".img.gz")) return openNifti(file, stop);
    if (start == "NRRD" || name.ends_with(".nrrd") || name.ends_with(".nhdr")) return openNrrd(file, stop);
    if (name.ends_with(".mha") || name.ends_with(".mhd")) return openMetaImage(file, stop);
    if (start.starts_with("II*") || start.starts_with("II+") ||
        start.starts_with(std::string_view("MM\0", 3)))
        return openTiff({file}, reading, stop);
    if (startsLikeNifti(start.starts_with("\x1F\x8B") ? ByteStream(file, 0, Compression::Gzip).readUpTo(4)
                                                      : start)) {
        return openNifti(file, stop);
    }
    throw InputError(file, "This is not a NIfTI, NRRD, MetaImage, TIFF or DICOM file",
                     "Check that it is the right file, and whole");
}

/// Null for DICOM.
std::unique_ptr<VolumeReader> openUnlessDicom(const fs::path& path, const Progress& progress,
                                              Reading reading = Reading::ByMeaning) {
    if (!isFolder(path))
        return dicom::isDicomFile(path) ? nullptr : openVolumeFile(path, reading, progress.stop);
    if (const std::vector<fs::path> slices = tiffSlicesIn(path); !slices.empty())
        return openTiff(slices, reading, progress.stop);

    std::vector<fs::path> studies = findStudies(path, {progress.stop});
    const auto namesLabels = [](const fs::path& file) { return NameWords(studyName(file)).nameLabels(); };
    if (!std::ranges::all_of(studies, namesLabels)) std::erase_if(studies, namesLabels);
    if (studies.size() == 1 && studies[0] != path) return openUnlessDicom(studies[0], progress, reading);
    // Folders of DICOM are searched together, and their series offered.
    if (studies.size() > 1 &&
        (!std::ranges::all_of(studies, isFolder) || openUnlessDicom(studies[0], progress))) {
        throw InputError(path, std::format("The folder holds {} studies", studies.size()),
                         "Choose one of them");
    }
    return nullptr;
}

std::vector<SeriesSummary> summariesOf(const dicom::Stacks& stacks, Thumbnails thumbnails,
                                       const Progress& progress) {
    std::vector<SeriesSummary> summaries;
    for (const dicom::Stack& stack : stacks.all) {
        progress.report(static_cast<double>(summaries.size()) / static_cast<double>(stacks.all.size()));
        summaries.push_back(dicom::summaryOf(stack, thumbnails));
        summaries.back().number = static_cast<int>(summaries.size());
    }
    return summaries;
}

void checkChoice(const fs::path& path, const std::string& what, std::optional<int> choice, int count) {
    if (!choice || (*choice >= 1 && *choice <= count)) return;
    throw InputError(path, std::format("There is no {} {}", what, *choice),
                     count == 1 ? std::format("It has just one, so leave --{} out", what)
                                : std::format("Give --{} a number from 1 to {}", what, count));
}

Warnings warningsAbout(const Study& study, const StudyChoice& choice) {
    Warnings warnings;
    if (study.frameCount > study.timePoints() && !choice.frame) warnings.push_back(firstFrameWarning(study));
    if (!study.orientationKnown)
        warnings.emplace_back("The file gives no orientation, so left, right, up and down are unknown.");
    if (!study.spacingKnown)
        warnings.emplace_back(
            "The file does not give the spacing along every axis. Where it is missing, 1 mm is assumed.");
    if (study.image->size().z == 1) warnings.emplace_back("There is only one slice.");
    if (const double shear = shearDegrees(study.geometry()); shear > 0) {
        warnings.push_back(
            std::format("The grid is sheared by {:.1f}°, as by a tilted gantry. Limn keeps the shear; some "
                        "programs drop it.",
                        shear));
    }
    if (study.nonFiniteVoxels > 0)
        warnings.push_back("NaN or infinity is in " + counted(study.nonFiniteVoxels, "voxel") + ".");
    return warnings;
}

OpenVolume openAs(Reading reading, const fs::path& path, const StudyChoice& choice,
                  const Progress& progress) {
    OpenVolume volume{openUnlessDicom(path, progress, reading), choice.series.value_or(1)};
    std::optional<dicom::Stacks> stacks;
    if (!volume.reader) {
        stacks = dicom::findStacks(path, progress, reading);
        volume.seriesCount = static_cast<int>(stacks->all.size());
    }
    if (volume.seriesCount > 1 && !choice.series) {
        std::string list;
        for (const SeriesSummary& series : summariesOf(*stacks, Thumbnails::No, {progress.stop}))
            list += "\n  " + series.line();
        throw SeriesChoiceNeeded(path, std::format("There are {} series", volume.seriesCount),
                                 "Choose one with --series:" + list);
    }
    checkChoice(path, "series", choice.series, volume.seriesCount);
    if (stacks) volume.reader = dicom::openStack(std::move(*stacks), volume.series - 1);
    checkChoice(path, "frame", choice.frame, volume.reader->header().frames);
    return volume;
}

void readVoxels(VolumeReader& reader, const StudyChoice& choice, Study& study, Warnings& warnings,
                const Progress& progress) {
    const VolumeHeader& header = reader.header();
    const std::int64_t bytes = header.sliceBytes() * header.geometry().size().z * study.time.points;
    if (choice.inTime && study.time.points > 1 && bytes > hostMemory().usable / 2) {
        const std::string cause =
            std::format("Its {} time points take {}, which is more than half of this machine's memory",
                        study.time.points, formatBytes(bytes));
        if (choice.framesAre) throw InputError(study.path, cause, "Crop it, or use a larger machine");
        warnings.push_back(cause + ". They are read one at a time, and share one set of labels.");
        study.time = {};
    }
    if (choice.inTime && study.time.points > 1) {
        study.inTime = std::make_shared<const ImagesInTime>(
            readImages(reader, study.time, study.time.channelOf(study.frame - 1), progress));
        study.showTimePoint(study.timePoint());
    } else {
        study.image = std::make_shared<Image>(readImage(reader, study.frame - 1, progress));
    }
}

}  // namespace

std::string SeriesSummary::line() const {
    std::vector<std::string> parts{modality, description, sizeText(size),
                                   frameCount > 1 ? counted(frameCount, "frame") : ""};
    std::erase(parts, "");
    return std::to_string(number) + ": " + joined(parts, ", ");
}

std::string firstFrameWarning(const Study& study) {
    if (study.inTime)
        return std::format("There are {} channels, and this is the first.", study.channelCount());
    return std::format("There are {} frames (time points or channels), and this is the first.",
                       study.frameCount);
}

TimeAxis timeAxisOf(const VolumeHeader& header, std::optional<FramesAre> framesAre) {
    if (framesAre == FramesAre::Channels) return {};
    if (header.time && header.time->points > 1) return *header.time;
    const bool likely = !header.time && !header.holdsColours && header.frames > kMostFramesAsImages;
    return {framesAre == FramesAre::TimePoints || likely ? header.frames : 1};
}

std::int64_t countNonFinite(const Image& image) {
    return image.visit([]<typename T>(std::span<const T> values) -> std::int64_t {
        if constexpr (std::is_integral_v<T>) return 0;
        return std::ranges::count_if(values, [](T value) { return !std::isfinite(value); });
    });
}

Warnings aboutFile(const fs::path& file, Warnings warnings) {
    const fs::path name = (file.has_filename() ? file : file.parent_path()).filename();
    for (std::string& warning : warnings) warning.insert(0, name.string() + ": ");
    return warnings;
}

OpenVolume openVolume(const fs::path& path, const StudyChoice& choice, const Progress& progress) {
    const auto fitsStoredWork = [&](Reading reading) -> std::optional<OpenVolume> {
        try {
            OpenVolume volume = openAs(reading, path, choice, progress);
            if (volume.reader->header().geometry().size() == choice.storedSize) return volume;
        } catch (const InputError&) {
            return std::nullopt;  // the usual reading will say what is wrong
        }
        return std::nullopt;
    };
    for (const Reading reading : {Reading::ByMeaning, Reading::AsStored}) {
        if (std::optional<OpenVolume> volume = choice.storedSize ? fitsStoredWork(reading) : std::nullopt) {
            volume->reading = reading;
            return std::move(*volume);
        }
    }
    return openAs(Reading::ByMeaning, path, choice, progress);
}

std::vector<SeriesSummary> listSeries(const fs::path& study, Thumbnails thumbnails,
                                      const Progress& progress) {
    if (const std::unique_ptr<VolumeReader> reader = openUnlessDicom(study, progress)) {
        const VolumeHeader& header = reader->header();
        return {{1, studyName(study), header.modality, header.geometry().size(), header.frames}};
    }
    return summariesOf(dicom::findStacks(study, progress.part(0, 0.8)), thumbnails, progress.part(0.8, 1));
}

Study openStudy(const fs::path& path, const StudyChoice& choice, const Progress& progress) try {
    const OpenVolume volume = openVolume(path, choice, progress.part(0, kSearchShare));
    const VolumeHeader& header = volume.reader->header();
    Study study{.path = fs::absolute(path).lexically_normal(),
                .name = studyName(path),
                .modality = header.modality,
                .description = header.description,
                .suvFactor = header.suvFactor,
                .inverted = header.inverted,
                .series = volume.series,
                .seriesCount = volume.seriesCount,
                .frame = choice.frame.value_or(1),
                .frameCount = header.frames,
                .time = timeAxisOf(header, choice.framesAre),
                .orientationKnown = header.orientationKnown,
                .spacingKnown = header.spacingKnown};
    if (!study.path.has_filename()) study.path = study.path.parent_path();
    // Once labels are saved beside a folder's only volume, the folder no longer says which is the study.
    if (isFolder(path) && !header.source.dicom && hasVolumeExtension(header.source.files[0]) &&
        tiffSlicesIn(header.source.files[0].parent_path()).empty()) {
        study.path = fs::absolute(header.source.files[0]).lexically_normal();
    }
    auto source = std::make_shared<StudySource>(header.source);
    for (fs::path& file : source->files) file = fs::absolute(file);
    study.source = std::move(source);
    Warnings warnings = header.warnings;
    readVoxels(*volume.reader, choice, study, warnings, progress.part(kSearchShare, 1));
    study.nonFiniteVoxels = countNonFinite(*study.image);

    if (volume.reading == Reading::AsStored)
        warnings.emplace_back(
            "Its images are stacked as they are stored, and not by their meaning, because the work on it "
            "lies on that grid.");
    std::ranges::move(warningsAbout(study, choice), std::back_inserter(warnings));
    study.warnings = aboutFile(study.path, std::move(warnings));
    return study;
} catch (const std::bad_alloc&) {
    throw InputError(path, "There is not enough memory to hold it",
                     "Close other programs, crop it, or use a larger machine");
}

}  // namespace limn
