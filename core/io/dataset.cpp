#include "core/io/dataset.h"

#include <format>

#include "core/io/case_images.h"
#include "core/io/dataset_json.h"
#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/io/import_labels.h"
#include "core/io/labels/name_matching.h"
#include "core/io/open_volume.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr double kCheckingShare = 0.4;
/// In degrees. ITK refuses axes whose cosine is above 0.0001.
constexpr double kShearForItk = 0.003;

struct Case : DatasetCase {
    bool isLabelled() const { return labels || !labelFile.empty(); }

    fs::path labelFile;
};

/// What checking has learnt of the cases.
struct Survey {
    LabelSet labels;
    int channels = 0;
    /// Of the first case's images. Empty if they are just the frames of its study.
    std::vector<std::string> channelNames;
    std::set<std::string> modalities;
    bool anySheared = false;
    /// The cases whose labels hold no voxel.
    std::vector<std::string> empty;
    /// By each case's name.
    std::map<std::string, std::map<Label, Label>> changedIds;
    RegionCoder coder;
    Warnings warnings;
};

/// A folder that takes its name on commit(), and is otherwise removed.
class StagedFolder {
public:
    explicit StagedFolder(const fs::path& destination)
        : destination_((fs::absolute(destination) / "").lexically_normal().parent_path()),
          part_(destination_) {
        std::error_code error;
        if (fs::exists(destination_, error) &&
            !(isFolder(destination_) && fs::is_empty(destination_, error))) {
            throw InputError(destination, "This exists, and is no empty folder",
                             "Choose another name, or remove it");
        }
    }

    std::string name() const { return destination_.filename().string(); }

    /// Creates an inner folder.
    fs::path folder(const fs::path& inner) const {
        std::error_code error;
        const auto held = PartPath::holdTermination();
        fs::create_directories(part_.path() / inner, error);
        check(error);
        return part_.path() / inner;
    }

    void commit() const {
        std::error_code error;
        const auto held = PartPath::holdTermination();
        fs::rename(part_.path(), destination_, error);
        check(error);
    }

private:
    void check(std::error_code error) const {
        if (error)
            throw OutputError(destination_, "The folder cannot be written (" + error.message() + ")",
                              "Choose another place");
    }

    fs::path destination_;
    PartPath part_;
};

std::vector<Case> casesOf(const DatasetRequest& request, const std::stop_token& stop) {
    if (!isFolder(request.folder))
        throw InputError(request.folder, "There is no such folder", "Choose the folder of the studies");
    std::vector<DatasetCase> listed = request.cases;
    if (listed.empty()) {
        for (const fs::path& study : findStudies(request.folder, {stop}))
            listed.push_back({studyName(study), study});
    }
    std::vector<Case> cases(listed.size());
    std::ranges::transform(listed, cases.begin(), [&](const DatasetCase& given) {
        return Case{given, findLabels(request.folder, "final", given.name).value_or(given.suppliedLabels)};
    });
    if (std::ranges::all_of(cases, [](const Case& one) { return !one.isLabelled(); })) {
        throw InputError(request.folder, "No study here has labels",
                         "Save each study's labels as labels/final/<its name>.nii.gz");
    }
    return cases;
}

/// The series to read, of a study that has several. Without a choice it is the largest, provided that the
/// others line up with it.
std::optional<int> seriesOf(const Case& one, const DatasetRequest& request, const std::stop_token& stop) {
    const std::vector<SeriesSummary> all = listSeries(one.study, Thumbnails::No, {stop});
    if (all.size() == 1) return std::nullopt;
    if (request.series || one.series) return request.series ? request.series : one.series;
    const SeriesSummary& largest =
        *std::ranges::max_element(all, {}, [](const auto& series) { return series.size.count(); });
    const bool lineUp = !largest.frameOfReference.empty() &&
                        std::ranges::count(all, largest.frameOfReference, &SeriesSummary::frameOfReference) ==
                            std::ssize(all);
    return lineUp ? std::optional(largest.number) : std::nullopt;
}

/// Each frame of the study, and then each further image. They have an imageName if there are any of those.
std::vector<Study> channelsOf(const Case& one, const DatasetRequest& request, const Progress& progress) {
    StudyChoice choice{seriesOf(one, request, progress.stop), 1, one.storedSize};
    std::vector<Study> channels{openStudy(one.study, choice, progress)};
    channels[0].imageName = one.imageName;
    while (++*choice.frame <= channels[0].frameCount)
        channels.push_back(openStudy(one.study, choice, {progress.stop}));

    std::vector<ImageSource> sources;
    if (channels[0].seriesCount > 1 && !request.series) sources = companionsOf(channels[0], {progress.stop});
    sources.insert(sources.end(), one.images.begin(), one.images.end());
    std::vector<CaseImage> images;
    std::ranges::transform(channels, std::back_inserter(images), firstImageOf);
    for (const ImageSource& source : sources) {
        const auto isThis = [&](const CaseImage& held) { return isSameImage(held.source, source); };
        if (std::ranges::any_of(images, isThis) || (request.series && source.path == channels[0].path))
            continue;
        Study channel = channels[0];
        channel.warnings.clear();
        images.push_back(readCaseImage(source, channels[0], images, channel.warnings, {progress.stop}));
        channel.image = images.back().voxels;
        channel.nonFiniteVoxels = countNonFinite(*channel.image);
        channels.push_back(std::move(channel));
    }
    const bool named = std::ssize(channels) > channels[0].frameCount || !one.imageName.empty();
    for (std::size_t i = 0; i < channels.size(); ++i) {
        channels[i].imageName = named ? images[i].name() : "";
        if (one.labels) channels[i] = channels[i].withSpacing(one.labels->second.spacing());
    }
    return channels;
}

std::vector<std::string> namesOf(const std::vector<Study>& channels) {
    std::vector<std::string> names;
    for (const Study& channel : channels) {
        if (!channel.imageName.empty()) names.push_back(channel.imageName);
    }
    return names;
}

/// In the order of the first case's. Throws InputError if they are others.
std::vector<Study> inOrder(std::vector<Study> channels, const Survey& survey, const DatasetRequest& request) {
    if (survey.channels != std::ssize(channels)) {
        throw InputError(std::format("It has {}, and the first case has {}",
                                     counted(std::ssize(channels), "channel"), survey.channels),
                         "Give every case the same channels");
    }
    if (channels.size() == 1 || split(request.channel, ",").size() == channels.size()) return channels;
    for (auto place = channels.begin(); const std::string& name : survey.channelNames) {
        const auto found = std::find_if(place, channels.end(), [&](const Study& channel) {
            return lowered(channel.imageName) == lowered(name);
        });
        if (found == channels.end()) {
            throw InputError(
                std::format("It has no image called {}, as the first case has ({})", name,
                            joined(survey.channelNames, ", ")),
                "Name the images alike, or name every channel with --channel to take them in their order");
        }
        std::iter_swap(place++, found);
    }
    return channels;
}

/// With the ids that `known` has for their names.
ImportedLabels labelsOf(const Case& one, const Study& study, const DatasetRequest& request,
                        const LabelSet& known, const std::stop_token& stop) {
    if (one.labels) return {objectsAsOne(one.labels->first, request.labels)};
    ImportedLabels read = importLabels(one.labelFile, study, {stop});
    if (!request.regions.empty() && read.names.empty())
        read.voxels = expandRegions(read.voxels[0], request.regions, request.labels);
    if (one.hasFolderIds) return read;
    const auto before = std::ssize(read.warnings);
    if (request.labels.objects()) {
        read.voxels = objectsAsOne(repacked(read.voxels, request.labels), request.labels);
        return read;
    }
    matchByName(read, known, request.labels.empty() ? OtherName::GetsAnotherId : OtherName::KeepsItsId);
    for (std::string& warning : std::span(read.warnings).subspan(before)) warning.insert(0, one.name + ": ");
    return read;
}

std::string gridText(const Geometry& grid) {
    const Spacing spacing = grid.spacing();
    const WorldPoint& origin = grid.origin();
    return std::format("{} voxels of {:.4g}×{:.4g}×{:.4g} mm from {:.5g}, {:.5g}, {:.5g}",
                       sizeText(grid.size()), spacing[0], spacing[1], spacing[2], origin.x + 0.0,
                       origin.y + 0.0, origin.z + 0.0);
}

/// Throws InputError if the case is unfit.
void check(const Case& one, const DatasetRequest& request, Survey& survey, const Progress& progress) {
    const std::vector<Study> channels = channelsOf(one, request, progress);
    const Study& study = channels[0];
    for (const Study& channel : channels) {
        if (channel.nonFiniteVoxels > 0)
            throw InputError(
                "NaN or infinity is in " + counted(channel.nonFiniteVoxels, "voxel") + " of the image",
                "Replace those values");
    }
    if (survey.channels == 0) {
        survey.channels = static_cast<int>(channels.size());
        survey.channelNames = namesOf(channels);
    }
    inOrder(channels, survey, request);
    for (const Study& further : std::span(channels).subspan(study.frameCount)) {
        for (const std::string& warning : further.warnings)
            survey.warnings.push_back(one.name + ", " + warning);
    }
    survey.modalities.insert(study.modality);
    survey.anySheared = survey.anySheared || shearDegrees(study.geometry(), kShearForItk) > 0;
    survey.warnings.insert(survey.warnings.end(), study.warnings.begin(), study.warnings.end());
    if (!one.isLabelled()) return;

    const ImportedLabels labels = labelsOf(one, study, request, survey.labels, progress.stop);
    if (labels.resampled) {
        throw InputError("The labels' grid" + (labels.grid ? " (" + gridText(*labels.grid) + ")" : "") +
                             " does not match the image's (" + gridText(study.geometry()) + ")",
                         "Open both in Limn, check the labels, and save them again");
    }
    if (!labels.suspicion.empty())
        throw InputError(one.labelFile, labels.suspicion, "Put its labels there instead");
    survey.changedIds[one.name] = labels.changedIds;
    if (labels.voxels.allZero()) survey.empty.push_back(one.name);
    std::vector<std::string> undeclared;
    for (const auto& [id, extent] : labels.voxels.census()) {
        if (!request.labels.empty() && !request.labels.contains(id)) undeclared.push_back(std::to_string(id));
        if (request.labels.empty() && survey.labels.describe(id).name == LabelInfo::standard(id).name)
            survey.labels.put(labels.names.describe(id));
    }
    if (!undeclared.empty())
        throw InputError("It holds ids that are not declared: " + someOf(undeclared),
                         "Add them to the label set, or remove them");
    survey.warnings.insert(survey.warnings.end(), labels.warnings.begin(), labels.warnings.end());
    if (request.format == DatasetFormat::NnUnet) {
        survey.coder.add(labels.voxels);
    } else if (const Flattened flat(labels.voxels); flat.overlapping > 0) {
        survey.warnings.push_back(one.name + ": " + flat.explanation(survey.labels) +
                                  " nnU-Net's layout keeps them whole.");
    }
}

Survey checkAll(const std::vector<Case>& cases, const DatasetRequest& request, const Progress& progress) {
    Survey survey{request.labels.empty() ? request.knownLabels : request.labels};
    if (const LabelInfo* kind = request.labels.objects())
        survey.warnings.push_back(
            "The objects of " + kind->name +
            " are written as one label, as the layout has classes. labels/final/ keeps each one's id.");
    std::vector<std::string> failures;
    std::set<std::string> names;
    const auto count = static_cast<double>(cases.size());
    for (double done = 0; const Case& one : cases) {
        try {
            if (!names.insert(one.name).second)
                throw InputError("Another study has the same name", "Rename one of them");
            check(one, request, survey, progress.part(done / count, (done + 1) / count));
        } catch (const InputError& error) {
            failures.push_back("\n  " + one.name + ": " + error.what());
        }
        ++done;
    }
    if (!failures.empty()) {
        std::string list = joined(failures, "");
        list.pop_back();  // the error ends with a full stop of its own
        throw InputError(request.folder,
                         std::format("{} of {} failed the check, so nothing was written", failures.size(),
                                     counted(std::ssize(cases), "case")),
                         "Correct or remove these:" + list);
    }
    if (survey.labels.empty())
        throw InputError(request.folder, "All the labels are empty", "Label something first");
    return survey;
}

using Encode = std::function<LabelVolume(const LabelLayers&)>;

void write(const Case& one, const DatasetRequest& request, const Survey& survey, const Encode& encode,
           const StagedFolder& out, const Progress& progress) {
    const std::vector<Study> channels =
        inOrder(channelsOf(one, request, progress.part(0, 0.4)), survey, request);
    const fs::path images = out.folder(one.isLabelled() ? "imagesTr" : "imagesTs");
    if (request.format == DatasetFormat::NnUnet) {
        for (int number = 0; const Study& channel : channels)
            exportImage(images / std::format("{}_{:04}.nii.gz", one.name, number++), channel,
                        {progress.stop});
    } else {
        AtomicFile file(images / (one.name + ".nii.gz"));
        writeNifti(file, outgoingImage(channels), Compression::Gzip, progress.part(0.4, 0.9));
        file.commit();
    }
    if (!one.isLabelled()) return;
    exportLabels(out.folder("labelsTr") / (one.name + ".nii.gz"), channels[0],
                 encode(renumbered(labelsOf(one, channels[0], request, {}, progress.stop).voxels,
                                   survey.changedIds.at(one.name))),
                 {}, progress.part(0.9, 1));
}

std::vector<std::string> channelNames(const DatasetRequest& request, const Survey& survey,
                                      Warnings& warnings) {
    const auto fits = [&](const auto& names) { return std::ssize(names) == survey.channels; };
    std::vector<std::string> names;
    if (const auto given = split(request.channel, ","); survey.channels > 1 && fits(given)) {
        for (const std::string_view name : given) names.emplace_back(trimmed(name));
        return names;
    }
    if (request.channel.empty() && fits(request.declaredChannels)) return request.declaredChannels;
    if (request.channel.empty() && fits(survey.channelNames)) {
        for (const std::string& name : survey.channelNames)
            names.push_back(lowered(name) == "ct" ? "CT" : name);
        return names;
    }
    std::string channel = request.channel.empty() && survey.modalities.size() == 1
                              ? *survey.modalities.begin()
                              : request.channel;
    if (channel.empty()) {
        channel = "image";
        warnings.emplace_back(
            "The studies do not state one modality, so dataset.json calls the channel \"image\". For CT, "
            "name it CT (--channel CT): nnU-Net normalises that differently.");
    }
    for (int i = 0; i < survey.channels; ++i)
        names.push_back(survey.channels == 1 || channel == "CT" ? channel : std::format("{}_{}", channel, i));
    return names;
}

/// Whether the name is the word, that many digits, an underscore and more.
bool isNumberedName(std::string_view name, std::string_view word, std::size_t digits) {
    const std::size_t underscore = word.size() + digits;
    return name.starts_with(word) && name.find_first_not_of("0123456789", word.size()) == underscore &&
           name[underscore] == '_' && name.size() > underscore + 1;
}

}  // namespace

DatasetSummary exportDataset(const DatasetRequest& request, const Progress& progress) {
    const StagedFolder out(request.out);
    const std::vector<Case> cases = casesOf(request, progress.stop);
    Survey survey = checkAll(cases, request, progress.part(0, kCheckingShare));
    DatasetSummary summary{.warnings = survey.warnings};
    DatasetFacts facts{request.format, out.name(), channelNames(request, survey, summary.warnings),
                       consecutive(survey.labels), survey.anySheared};

    std::map<Label, Label> values;
    std::vector<Label> ids;
    std::vector<std::string> changes;
    for (Label value = 1; const LabelInfo& label : facts.labels) {
        if (label.id != value) changes.push_back(std::format("{} → {}", label.id, value));
        values[label.id] = value++;
        ids.push_back(label.id);
    }
    if (survey.coder.anyOverlap()) {
        survey.coder.assign(ids, facts.labels.back().name == "ignore" ? ids.back() : kNoLabel);
        facts.regions = &survey.coder;
        summary.warnings.emplace_back(
            "Labels overlap, so dataset.json declares them as regions, which keeps each whole.");
    }
    const Encode encode = [&](const LabelLayers& labels) {
        return facts.regions ? survey.coder.encode(labels) : renumbered(Flattened(labels).labels, values);
    };
    for (double done = 0; const Case& one : cases) {
        const auto share = [&](double number) {
            return std::lerp(kCheckingShare, 1.0, number / static_cast<double>(cases.size()));
        };
        write(one, request, survey, encode, out, progress.part(share(done), share(done + 1)));
        ++(one.isLabelled() ? summary.trainingCases : summary.testCases);
        (one.isLabelled() ? facts.training : facts.test).push_back(one.name);
        ++done;
    }

    const bool nnUnet = request.format == DatasetFormat::NnUnet;
    if (!nnUnet) out.folder("imagesTs");
    writeFileAtomically(out.folder({}) / "dataset.json", datasetJson(facts));
    out.commit();

    if (!changes.empty()) {
        summary.warnings.push_back("Ids were made consecutive: " + joined(changes, ", ") +
                                   ". dataset.json records this as original_label_ids.");
    }
    if (!survey.empty.empty()) {
        summary.warnings.push_back(
            "Exported for training, although their labels are empty: " + joined(survey.empty, ", ") + ".");
    }
    if (!facts.test.empty())
        summary.warnings.push_back("Written to imagesTs, as they have no labels: " + someOf(facts.test) +
                                   ".");
    if (!isNumberedName(out.name(), nnUnet ? "Dataset" : "Task", nnUnet ? 3 : 2)) {
        summary.warnings.push_back(out.name() + ": nnU-Net finds the folder only under a name like " +
                                   (nnUnet ? "Dataset101_Liver." : "Task11_Liver."));
    }
    return summary;
}

}  // namespace limn
