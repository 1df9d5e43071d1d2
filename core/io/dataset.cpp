#include "core/io/dataset.h"

#include <format>

#include "core/io/dataset_channels.h"
#include "core/io/dataset_json.h"
#include "core/io/declared_labels.h"
#include "core/io/encoding.h"
#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/io/import_labels.h"
#include "core/io/labels/name_matching.h"
#include "core/io/open_volume.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"
#include "core/volume/value_sample.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr double kCheckingShare = 0.4;
constexpr auto kSplitsFile = "splits_final.json";
/// In degrees. ITK refuses axes whose cosine is above 0.0001.
constexpr double kShearForItk = 0.003;

/// What checking has learnt of the cases.
struct Survey {
    LabelSet labels;
    std::optional<ChannelOrder> channels;
    std::set<std::string> modalities;
    bool anySheared = false;
    /// The cases whose labels hold no voxel.
    std::vector<std::string> empty;
    /// By each case's name.
    std::map<std::string, std::map<Label, Label>> changedIds;
    RegionCoder coder;
    Warnings warnings;
};

bool holdsOnlyDataSet(const fs::path& folder) {
    const std::set<fs::path> own{"dataset.json", kSplitsFile, "imagesTr", "imagesTs", "labelsTr"};
    return !DeclaredLabels::of(folder).originalIds.empty() &&
           std::ranges::all_of(fs::directory_iterator(folder),
                               [&](const auto& entry) { return own.contains(entry.path().filename()); });
}

/// A folder that takes its name on commit(), and is otherwise removed.
class StagedFolder {
public:
    StagedFolder(const fs::path& destination, bool replaces)
        : destination_((fs::absolute(destination) / "").lexically_normal().parent_path()),
          part_(destination_),
          replaces_(replaces && holdsOnlyDataSet(destination_)) {
        std::error_code error;
        if (!replaces_ && fs::exists(destination_, error) &&
            !(isFolder(destination_) && fs::is_empty(destination_, error))) {
            throw InputError(destination, "This exists, and is no empty folder",
                             "Choose another name. If it is a data set that Limn has written, and nothing "
                             "more, you can add --overwrite");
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
        const PartPath older(destination_);
        const auto held = PartPath::holdTermination();
        if (replaces_) fs::rename(destination_, older.path(), error);
        check(error);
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
    bool replaces_;
};

/// Masks get the ids that `known` has for them. Other files' labels keep their own.
ImportedLabels labelsOf(const DatasetCase& one, const Study& study, const DatasetRequest& request,
                        const LabelSet& known, const std::stop_token& stop) {
    ImportedLabels read =
        one.labels ? ImportedLabels{.voxels = one.labels->first[0].voxels, .inTime = one.labels->first}
                   : importLabelFiles(one.labelFiles, study, known, {stop});
    if (!study.inTime) read.inTime.clear();
    if (study.inTime && read.inTime.empty())
        throw InputError("The study has time points, and its labels have none",
                         "Open the case, and mark it as done again");
    const bool holdsRegions = !one.labels && !request.regions.empty() && read.names.empty();
    read.rewrite([&](LabelLayers voxels) {
        if (holdsRegions) voxels = expandRegions(voxels[0], request.regions, request.labels);
        return request.labels.objects() ? objectsAsOne(repacked(voxels, request.labels), request.labels)
                                        : voxels;
    });
    return read;
}

/// With the ids that `known` has for their names.
ImportedLabels matchedLabelsOf(const DatasetCase& one, const Study& study, const DatasetRequest& request,
                               const LabelSet& known, const std::stop_token& stop) {
    ImportedLabels read = labelsOf(one, study, request, known, stop);
    if (one.labels || one.hasFolderIds || request.labels.objects()) return read;
    const auto before = std::ssize(read.warnings);
    matchByName(read, known, request.labels.empty() ? OtherName::GetsAnotherId : OtherName::KeepsItsId);
    for (std::string& warning : std::span(read.warnings).subspan(before)) warning.insert(0, one.name + ": ");
    return read;
}

/// The time points that are written: those that are drawn, or all if there are no labels.
std::vector<int> pointsOf(const Study& study, const LabelsInTime& frames) {
    std::vector<int> points;
    for (int point = 0; point < study.timePoints(); ++point) {
        if (frames.size() <= 1 || frames[point].isDrawn()) points.push_back(point);
    }
    return points;
}

/// The labels that some of those time points have, and others lack. Objects come and go.
std::string missingLabels(const LabelsInTime& frames, std::span<const int> points, const LabelSet& names) {
    if (frames.size() <= 1) return {};
    std::map<Label, std::size_t> counts;
    for (const int point : points) {
        for (const auto& entry : frames[point].voxels.census()) ++counts[entry.first];
    }
    std::vector<std::string> missing;
    for (const auto& [id, count] : counts) {
        if (count < points.size() && !names.isObject(id))
            missing.push_back(singleLine(names.describe(id).name));
    }
    return missing.empty() ? "" : someOf(missing);
}

void requireFinite(Study channel, std::span<const int> points) {
    for (const int point : points) {
        channel.showTimePoint(point);
        if (const std::int64_t count = countNonFinite(*channel.image); count > 0)
            throw InputError("NaN or infinity is in " + counted(count, "voxel") + " of the image",
                             "Replace those values");
    }
}

std::string gridText(const Geometry& grid) {
    const Spacing spacing = grid.spacing();
    const WorldPoint& origin = grid.origin();
    return std::format("{} voxels of {:.4g}×{:.4g}×{:.4g} mm from {:.5g}, {:.5g}, {:.5g}",
                       sizeText(grid.size()), spacing[0], spacing[1], spacing[2], origin.x + 0.0,
                       origin.y + 0.0, origin.z + 0.0);
}

/// Throws InputError if the case is unfit.
void check(const DatasetCase& one, const DatasetRequest& request, Survey& survey, const Progress& progress) {
    const std::vector<Study> channels = channelsOf(one, request, progress);
    const Study& study = channels[0];
    const ImportedLabels labels = one.isLabelled()
                                      ? matchedLabelsOf(one, study, request, survey.labels, progress.stop)
                                      : ImportedLabels();
    const LabelsInTime frames = labels.frames();
    const std::vector<int> points = pointsOf(study, frames);
    for (const Study& channel : channels) requireFinite(channel, points);
    if (!survey.channels) survey.channels.emplace(channels, request);
    survey.channels->arranged(channels);
    for (const Study& further : std::span(channels).subspan(study.channelCount())) {
        for (const std::string& warning : further.warnings)
            survey.warnings.push_back(one.name + ", " + warning);
    }
    // Only DICOM states a modality, and nnU-Net normalises a CT rightly only under that name.
    const bool isUnnamedCt =
        study.modality.empty() && channels.size() == 1 && lookLikeHounsfield(finiteSamples(*study.image));
    survey.modalities.insert(isUnnamedCt ? "CT" : study.modality);
    survey.anySheared = survey.anySheared || shearDegrees(study.geometry(), kShearForItk) > 0;
    survey.warnings.insert(survey.warnings.end(), study.warnings.begin(), study.warnings.end());
    if (!one.isLabelled()) return;

    if (labels.resampled) {
        throw InputError("The labels' grid" + (labels.grid ? " (" + gridText(*labels.grid) + ")" : "") +
                             " does not match the image's (" + gridText(study.geometry()) + ")",
                         "Open both in Limn, check the labels, and save them again");
    }
    if (!labels.suspicion.empty())
        throw InputError(one.labelFiles.at(0).path, labels.suspicion, "Put its labels there instead");
    survey.changedIds[one.name] = labels.changedIds;
    if (!study.inTime && labels.voxels.allZero()) survey.empty.push_back(one.name);
    if (const auto carried = std::ranges::count(frames, true, &FrameLabels::carried);
        study.inTime && (carried > 0 || points.empty()))
        survey.warnings.push_back(
            std::format("{}: {} of its {} frames are drawn or accepted, and only those are exported.",
                        one.name, points.size(), frames.size()));
    if (const std::string gaps = missingLabels(frames, points, labels.names); !gaps.empty())
        survey.warnings.push_back(
            one.name + ": These are missing from a frame that is exported, and count as background there: " +
            gaps + ".");
    std::vector<std::string> undeclared;
    for (const auto& [id, extent] : censusOf(frames)) {
        if (!request.labels.empty() && !request.labels.contains(id))
            undeclared.push_back(std::to_string(id) + (labels.names.contains(id)
                                                           ? " (" + labels.names.describe(id).name + ")"
                                                           : ""));
        if (request.labels.empty() && survey.labels.describe(id).name == LabelInfo::standard(id).name)
            survey.labels.put(labels.names.describe(id));
    }
    if (!undeclared.empty())
        throw InputError("It holds ids that are not declared: " + someOf(undeclared),
                         "Add them to the label set, or remove them");
    survey.warnings.insert(survey.warnings.end(), labels.warnings.begin(), labels.warnings.end());
    std::string loss;
    for (const int point : points) {
        if (request.format == DatasetFormat::NnUnet) {
            survey.coder.add(frames[point].voxels);
        } else if (loss.empty()) {
            loss = Flattened(frames[point].voxels).explanation(survey.labels);
        }
    }
    if (!loss.empty())
        survey.warnings.push_back(one.name + ": " + loss + " nnU-Net's layout keeps them whole.");
}

Survey checkAll(const std::vector<DatasetCase>& cases, const DatasetRequest& request,
                const Progress& progress) {
    Survey survey{request.labels.empty() ? request.knownLabels : request.labels};
    if (const LabelInfo* kind = request.labels.objects())
        survey.warnings.push_back(
            "The objects of " + kind->name +
            " are written as one label, as the layout has classes. labels/final/ keeps each one's id.");
    std::vector<std::string> failures;
    std::set<std::string> names;
    const auto count = static_cast<double>(cases.size());
    for (double done = 0; const DatasetCase& one : cases) {
        try {
            if (!names.insert(toUtf8(one.name)).second)
                throw InputError("Another study has the same name", "Rename one of them");
            check(one, request, survey, progress.part(done / count, (done + 1) / count));
        } catch (const InputError& error) {
            failures.push_back("\n  " + one.name + ": " + error.what());
        } catch (const std::bad_alloc&) {
            failures.push_back("\n  " + one.name + ": There is not enough memory for it.");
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

/// Returns the names that it has written the case under.
std::vector<std::string> write(const DatasetCase& one, const DatasetRequest& request, const Survey& survey,
                               const Encode& encode, const StagedFolder& out, const Progress& progress) {
    const std::vector<Study> read = channelsOf(one, request, progress.part(0, 0.4));
    std::vector<Study> channels = survey.channels->arranged(read);
    const LabelsInTime frames = one.isLabelled()
                                    ? labelsOf(one, read[0], request, survey.labels, progress.stop).frames()
                                    : LabelsInTime();
    const fs::path images = out.folder(one.isLabelled() ? "imagesTr" : "imagesTs");
    std::vector<std::string> names;
    for (const int point : pointsOf(read[0], frames)) {
        progress.report(0.4 + 0.6 * point / read[0].timePoints());
        // dataset.json can hold no other names than UTF-8.
        const std::string& name = names.emplace_back(
            toUtf8(one.name) + (read[0].inTime ? std::format("_frame{:02}", point + 1) : ""));
        for (Study& channel : channels) channel.showTimePoint(point);
        if (request.format == DatasetFormat::NnUnet) {
            for (int number = 0; const Study& channel : channels)
                exportImage(images / std::format("{}_{:04}.nii.gz", name, number++), channel,
                            {progress.stop});
        } else {
            AtomicFile file(images / (name + ".nii.gz"));
            writeNifti(file, outgoingImage(channels), Compression::Gzip, {progress.stop});
            file.commit();
        }
        if (!one.isLabelled()) continue;
        exportLabels(out.folder("labelsTr") / (name + ".nii.gz"), channels[0],
                     encode(renumbered(frames[point].voxels, survey.changedIds.at(one.name))), {},
                     {progress.stop}, MadeBy::Unstated);
    }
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
    const StagedFolder out(request.out, request.replacesDataSet);
    const std::vector<DatasetCase>& cases = request.cases;
    if (std::ranges::none_of(cases, &DatasetCase::isLabelled))
        throw InputError(request.folder, "No study here has labels",
                         "Save each study's labels as labels/final/<its name>.nii.gz");
    Survey survey = checkAll(cases, request, progress.part(0, kCheckingShare));
    DatasetSummary summary{.warnings = survey.warnings};
    DatasetFacts facts{request.format, out.name(),
                       survey.channels->names(survey.modalities, summary.warnings),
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
    std::set<std::string> written;
    std::vector<std::vector<std::string>> patients;
    for (double done = 0; const DatasetCase& one : cases) {
        const auto share = [&](double number) {
            return std::lerp(kCheckingShare, 1.0, number / static_cast<double>(cases.size()));
        };
        const std::vector<std::string> names =
            write(one, request, survey, encode, out, progress.part(share(done), share(done + 1)));
        for (const std::string& name : names) {
            if (!written.insert(name).second)
                throw InputError(request.folder, "A study and another's frame are both called " + name,
                                 "Rename one of them");
            (one.isLabelled() ? facts.training : facts.test).push_back(name);
        }
        if (one.isLabelled() && !names.empty()) patients.push_back(names);
        ++done;
    }

    if (patients.empty())
        throw InputError(request.folder, "No frame is drawn or accepted",
                         "Check the carried frames, and accept them");
    summary.trainingCases = static_cast<int>(facts.training.size());
    summary.testCases = static_cast<int>(facts.test.size());
    if (patients.size() > 1 && patients.size() < facts.training.size()) {
        writeFileAtomically(out.folder({}) / kSplitsFile, splitsJson(patients));
        summary.warnings.push_back(std::format(
            "Each frame is a case. Validate with the folds of {}, which keep a patient's frames together.",
            kSplitsFile));
    }
    const bool nnUnet = request.format == DatasetFormat::NnUnet;
    if (!nnUnet) out.folder("imagesTs");
    writeFileAtomically(out.folder({}) / "dataset.json", datasetJson(facts));
    out.commit();

    if (!changes.empty()) {
        summary.warnings.push_back("Ids were made consecutive: " + someOf(changes) +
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
