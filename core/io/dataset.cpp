#include "core/io/dataset.h"

#include <format>
#include <nlohmann/json.hpp>

#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/io/import_labels.h"
#include "core/io/labels/label_canvas.h"
#include "core/io/open_study.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

constexpr double kCheckingShare = 0.4;

struct Case {
    std::string name;
    fs::path study;
    /// Empty for a test case.
    fs::path labels;
};

/// What checking has learnt of the cases.
struct Survey {
    LabelSet labels;
    int channels = 0;
    std::set<std::string> modalities;
    bool anySheared = false;
    /// The cases whose labels hold no voxel.
    std::vector<std::string> empty;
    Warnings warnings;
};

/// A folder that takes its name on commit(), and is otherwise removed.
class StagedFolder {
public:
    explicit StagedFolder(const fs::path& destination)
        : destination_(fs::absolute(destination).lexically_normal()) {
        if (!destination_.has_filename()) destination_ = destination_.parent_path();
        std::error_code error;
        if (fs::exists(destination_, error) &&
            !(isFolder(destination_) && fs::is_empty(destination_, error))) {
            throw InputError(destination, "This exists, and is no empty folder",
                             "Choose another name, or remove it");
        }
        path_ = temporaryNameBeside(destination_);
    }
    ~StagedFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;

    std::string name() const { return destination_.filename().string(); }

    /// Creates an inner folder.
    fs::path folder(const fs::path& inner) const {
        std::error_code error;
        fs::create_directories(path_ / inner, error);
        check(error);
        return path_ / inner;
    }

    void commit() const {
        std::error_code error;
        fs::rename(path_, destination_, error);
        check(error);
    }

private:
    void check(std::error_code error) const {
        if (error)
            throw OutputError(destination_, "The folder cannot be written (" + error.message() + ")",
                              "Choose another place");
    }

    fs::path destination_, path_;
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
        return Case{given.name, given.study,
                    findLabels(request.folder, "final", given.name).value_or(given.suppliedLabels)};
    });
    if (std::ranges::all_of(cases, [](const Case& one) { return one.labels.empty(); })) {
        throw InputError(request.folder, "No study here has labels",
                         "Save each study's labels as labels/final/<its name>.nii.gz");
    }
    return cases;
}

/// Each frame of the study is a channel.
std::vector<Study> channelsOf(const Case& one, const DatasetRequest& request, const Progress& progress) {
    const bool chooses = request.series && listSeries(one.study, Thumbnails::No, {progress.stop}).size() > 1;
    StudyChoice choice{chooses ? request.series : std::nullopt, 1};
    std::vector<Study> channels{openStudy(one.study, choice, progress)};
    while (++*choice.frame <= channels[0].frameCount)
        channels.push_back(openStudy(one.study, choice, {progress.stop}));
    return channels;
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
    if (survey.channels == 0) survey.channels = study.frameCount;
    if (survey.channels != study.frameCount) {
        throw InputError(std::format("It has {}, and the first case has {}",
                                     counted(study.frameCount, "channel"), survey.channels),
                         "Give every case the same channels");
    }
    survey.modalities.insert(study.modality);
    survey.anySheared = survey.anySheared || shearDegrees(study.geometry()) > 0;
    survey.warnings.insert(survey.warnings.end(), study.warnings.begin(), study.warnings.end());
    if (one.labels.empty()) return;

    const ImportedLabels labels = importLabels(one.labels, study, {progress.stop});
    if (labels.resampled)
        throw InputError("The labels' grid does not match the image's",
                         "Open both in Limn, check the labels, and save them again");
    if (labels.voxels.allZero()) survey.empty.push_back(one.name);
    std::vector<std::string> undeclared;
    for (const auto& [id, extent] : labels.voxels.census()) {
        if (!request.labels.empty() && !request.labels.contains(id)) undeclared.push_back(std::to_string(id));
        if (request.labels.empty() && (labels.names.contains(id) || !survey.labels.contains(id)))
            survey.labels.put(labels.names.describe(id));
    }
    if (!undeclared.empty())
        throw InputError("It holds ids that are not declared: " + someOf(undeclared),
                         "Add them to the label set, or remove them");
    survey.warnings.insert(survey.warnings.end(), labels.warnings.begin(), labels.warnings.end());
}

Survey checkAll(const std::vector<Case>& cases, const DatasetRequest& request, const Progress& progress) {
    Survey survey{request.labels};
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

/// The labels in the order of their new values, from 1, with names that differ. nnU-Net needs "ignore" last.
std::vector<LabelInfo> consecutive(const LabelSet& labels) {
    std::vector<LabelInfo> ordered(labels.begin(), labels.end());
    std::ranges::sort(ordered, {},
                      [](const LabelInfo& label) { return std::pair(label.name == "ignore", label.id); });
    std::set<std::string> taken{"", "background"};
    for (LabelInfo& label : ordered) {
        label.name = singleLine(label.name);
        while (!taken.insert(label.name).second) label.name += std::format("_{}", label.id);
    }
    return ordered;
}

Json describe(const DatasetRequest& request, const std::string& folderName, const Survey& survey,
              const std::vector<Case>& cases, const std::vector<LabelInfo>& labels,
              const std::string& channel) {
    const bool nnUnet = request.format == DatasetFormat::NnUnet;
    Json channels, values = nnUnet ? Json{{"background", 0}} : Json{{"0", "background"}}, original;
    for (int i = 0; i < survey.channels; ++i) {
        channels[std::to_string(i)] =
            survey.channels == 1 || channel == "CT" ? channel : std::format("{}_{}", channel, i);
    }
    for (std::size_t value = 1; const LabelInfo& label : labels) {
        if (nnUnet) values[label.name] = value;
        if (!nnUnet) values[std::to_string(value)] = label.name;
        original[std::to_string(value++)] = label.id;
    }
    Json training = Json::array(), test = Json::array();
    for (const Case& one : cases) {
        const std::string file = one.name + ".nii.gz";
        if (one.labels.empty()) test.push_back("./imagesTs/" + file);
        if (!one.labels.empty())
            training.push_back({{"image", "./imagesTr/" + file}, {"label", "./labelsTr/" + file}});
    }

    Json json{{"name", folderName.substr(folderName.find('_') + 1)}};
    if (nnUnet) {
        json.update({{"channel_names", channels},
                     {"labels", values},
                     {"numTraining", training.size()},
                     {"file_ending", ".nii.gz"}});
        // nnU-Net's usual reader is ITK's, which refuses shear.
        if (survey.anySheared) json["overwrite_image_reader_writer"] = "NibabelIO";
    } else {
        json.update({{"description", ""},
                     {"reference", ""},
                     {"licence", ""},
                     {"release", ""},
                     {"tensorImageSize", survey.channels > 1 ? "4D" : "3D"},
                     {"modality", channels},
                     {"labels", values},
                     {"numTraining", training.size()},
                     {"numTest", test.size()},
                     {"training", training},
                     {"test", test}});
    }
    json["original_label_ids"] = original;
    return json;
}

void write(const Case& one, const DatasetRequest& request, const std::map<Label, Label>& values,
           const StagedFolder& out, const Progress& progress) {
    const std::vector<Study> channels = channelsOf(one, request, progress.part(0, 0.4));
    const fs::path images = out.folder(one.labels.empty() ? "imagesTs" : "imagesTr");
    if (request.format == DatasetFormat::NnUnet) {
        for (const Study& channel : channels) {
            exportImage(images / std::format("{}_{:04}.nii.gz", one.name, channel.frame - 1), channel,
                        {progress.stop});
        }
    } else {
        AtomicFile file(images / (one.name + ".nii.gz"));
        writeNifti(file, outgoingImage(channels), Compression::Gzip, progress.part(0.4, 0.9));
        file.commit();
    }
    if (one.labels.empty()) return;
    const LabelVolume labels =
        renumbered(importLabels(one.labels, channels[0], {progress.stop}).voxels, values);
    exportLabels(out.folder("labelsTr") / (one.name + ".nii.gz"), channels[0], labels, {},
                 progress.part(0.9, 1));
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
    const Survey survey = checkAll(cases, request, progress.part(0, kCheckingShare));
    DatasetSummary summary{.warnings = survey.warnings};

    const std::vector<LabelInfo> labels = consecutive(survey.labels);
    std::map<Label, Label> values;
    std::vector<std::string> changes, unlabelled;
    for (Label value = 1; const LabelInfo& label : labels) {
        if (label.id != value) changes.push_back(std::format("{} → {}", label.id, value));
        values[label.id] = value++;
    }
    for (double done = 0; const Case& one : cases) {
        const auto share = [&](double number) {
            return std::lerp(kCheckingShare, 1.0, number / static_cast<double>(cases.size()));
        };
        write(one, request, values, out, progress.part(share(done), share(done + 1)));
        ++(one.labels.empty() ? summary.testCases : summary.trainingCases);
        if (one.labels.empty()) unlabelled.push_back(one.name);
        ++done;
    }

    const bool nnUnet = request.format == DatasetFormat::NnUnet;
    if (!nnUnet) out.folder("imagesTs");
    std::string channel = request.channel.empty() && survey.modalities.size() == 1
                              ? *survey.modalities.begin()
                              : request.channel;
    if (channel.empty()) {
        channel = "image";
        summary.warnings.emplace_back(
            "The studies do not state one modality, so dataset.json calls the channel \"image\". For CT, "
            "name it CT (--channel CT): nnU-Net normalises that differently.");
    }
    const Json json = describe(request, out.name(), survey, cases, labels, channel);
    writeFileAtomically(out.folder({}) / "dataset.json",
                        json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
    out.commit();

    if (!changes.empty()) {
        summary.warnings.push_back("Ids were made consecutive: " + joined(changes, ", ") +
                                   ". dataset.json records this as original_label_ids.");
    }
    if (!survey.empty.empty()) {
        summary.warnings.push_back(
            "Exported for training, although their labels are empty: " + joined(survey.empty, ", ") + ".");
    }
    if (!unlabelled.empty())
        summary.warnings.push_back("Written to imagesTs, as they have no labels: " + someOf(unlabelled) +
                                   ".");
    if (!isNumberedName(out.name(), nnUnet ? "Dataset" : "Task", nnUnet ? 3 : 2)) {
        summary.warnings.push_back(out.name() + ": nnU-Net finds the folder only under a name like " +
                                   (nnUnet ? "Dataset101_Liver." : "Task11_Liver."));
    }
    return summary;
}

}  // namespace limn
