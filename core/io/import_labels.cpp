#include "core/io/import_labels.h"

#include <format>
#include "core/io/declared_labels.h"
#include "core/io/dicom/segmentation.h"
#include "core/io/dicom/stacks.h"
#include "core/io/folder_entries.h"
#include "core/io/labels/background_field.h"
#include "core/io/labels/caret_table.h"
#include "core/io/labels/carried_field.h"
#include "core/io/labels/label_values.h"
#include "core/io/labels/made_by.h"
#include "core/io/labels/placement.h"
#include "core/io/labels/scores.h"
#include "core/io/labels/slicer_segments.h"
#include "core/io/open_volume.h"
#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// Nothing unless the file is a DICOM SEG or an RTSTRUCT.
std::optional<ImportedLabels> readDicomLabels(const fs::path& path, const Study& study,
                                              const Progress& progress) {
    if (!dicom::isDicomFile(path)) return std::nullopt;
    const dicom::DicomFile file(path);
    if (!dicom::holdsLabels(file)) return std::nullopt;
    ImportedLabels imported = file.data().has(dicom::kSegments)
                                  ? dicom::readSeg(file, study, progress)
                                  : dicom::readStructureSet(file, study, progress);
    imported.warnings = aboutFile(path, std::move(imported.warnings));
    return imported;
}

/// A volume file on its way onto a study.
class Incoming {
public:
    Incoming(const fs::path& file, const Study& study, const Progress& progress)
        : file_(file),
          study_(study),
          progress_(progress),
          reader_(openVolume(file, {}, {progress.stop}).reader),
          warnings_(header().warnings) {}

    const VolumeHeader& header() const { return reader_->header(); }
    bool hasSeveralFrames() const { return header().frames > 1 && !describesSegments(header().fields); }

    bool hasTimePoints() const {
        const int points = study_.time.points;
        return points > 1 && !header().holdsColours &&
               (describesSegments(header().fields) ? timeAxisOf(header()).points : header().frames) == points;
    }

    LabelValues readStrokes() {
        return header().fields.contains(kStrokeLayersField) && header().frames <= kMaxLayers
                   ? readLabelValues(*reader_, std::nullopt, progress_)
                   : readValues();
    }

    LabelValues readValues() {
        if (const int points = timeAxisOf(header()).points;
            describesSegments(header().fields) && points > 1 && !hasTimePoints())
            throw otherFrames(points);
        if (!hasSeveralFrames() || hasTimePoints()) return readLabelValues(*reader_, std::nullopt, progress_);
        if (std::optional<LabelValues> greys = readGreys()) return std::move(*greys);
        if (header().frames != study_.frameCount) {
            if (header().time && header().time->points > 1) throw otherFrames(header().frames);
            throw InputError(file_, "This is not a label map: it has " + counted(header().frames, "frame"),
                             "If they are class scores, open the file as a prediction (--prior)");
        }
        warnings_.push_back("The labels have as many frames as the study. Frame " +
                            std::to_string(study_.frame) + " is used.");
        return readLabelValues(*reader_, study_.frame - 1, progress_);
    }

    /// The highest value is no label's id, and may only be that of background strokes.
    ImportedLabels asLabels(LabelValues values, Label background = kNoLabel) {
        if (values.frames.empty() || (std::round(values.most) > kMaxLabel && background != kBackgroundStroke))
            values.refuse(file_);
        const bool segments = describesSegments(header().fields);
        ImportedLabels imported = gathered(std::move(values.frames));
        if (!header().labelTable.empty()) {
            const std::optional<LabelSet> names = parseCaretTable(header().labelTable);
            if (!names)
                warnings_.emplace_back(
                    "The label table in its header is damaged, so the labels have no names.");
            imported.names = names.value_or(LabelSet());
        }
        imported.grid = header().geometry();
        if (imported.names.empty()) imported.suspicion = whyAnImage(imported.voxels[0]);
        if (!imported.suspicion.empty()) warnings_.push_back(imported.suspicion + '.');
        // nnU-Net leaves its data set's description beside what it predicts.
        if (background == kNoLabel && !header().fields.contains(kMadeByField) &&
            isThere(file_.parent_path() / "dataset.json"))
            DeclaredLabels::of(file_.parent_path()).decode(imported);
        // Slicer saves segments that are all empty as one voxel, anywhere.
        const bool isBlank = segments && censusOf(imported.frames()).empty();
        if (isBlank) imported.rewrite([&](const LabelLayers&) { return LabelLayers(study_.image->size()); });
        const Geometry position =
            isBlank ? study_.geometry() : positionOf(file_, header(), study_, warnings_);
        imported.warnings.insert(imported.warnings.begin(), warnings_.begin(), warnings_.end());
        placeOnStudy(file_, position, study_, imported, progress_.stop);
        imported.warnings = aboutFile(file_, std::move(imported.warnings));
        return imported;
    }

    ImportedPrior asScores() {
        const Geometry position = positionOf(file_, header(), study_, warnings_);
        if (!isWholeMapping(position, study_.geometry()))
            warnings_.emplace_back(
                "The scores lie on another grid than the study, and were resampled by nearest neighbour.");
        reportTurn(position, study_.geometry(), warnings_);
        ClassScores scores = readScores(file_, *reader_, position, study_.geometry(), warnings_, progress_);
        return {std::move(scores), {}, aboutFile(file_, warnings_)};
    }

    /// Nothing unless the file is a picture in colours. Then its greys, if it has nothing else.
    std::optional<LabelValues> readGreys() {
        if (!header().holdsColours || header().type != ScalarType::UInt8 || header().frames > 4 ||
            describesSegments(header().fields))
            return std::nullopt;
        LabelValues values = readLabelValues(*reader_, std::nullopt, progress_);
        if (values.frames.size() < 3) return std::nullopt;
        if (values.frames[0] == values.frames[1] && values.frames[0] == values.frames[2]) {
            values.frames.resize(1);
            return values;
        }
        if (values.most <= 1) return std::nullopt;  // a mask in each channel
        throw InputError(file_, "The file holds RGB colours, and no label ids",
                         "Save it with one number a voxel, as a 16-bit image");
    }

private:
    InputError otherFrames(int count) const {
        return {
            file_,
            std::format("It has {}, and the study has {}", counted(count, "time point"), study_.time.points),
            "Choose the labels of this study. If they are class scores, open them as a prediction (--prior)"};
    }

    ImportedLabels inLayers(std::span<LabelVolume> volumes) const {
        if (describesSegments(header().fields))
            return mergeSegments(header().fields, {volumes.begin(), volumes.end()});
        ImportedLabels imported{LabelLayers(volumes[0].size())};
        for (int layer = 0; LabelVolume& volume : volumes) imported.voxels.set(layer++, std::move(volume));
        return imported;
    }

    ImportedLabels gathered(std::vector<LabelVolume> volumes) const {
        if (!hasTimePoints() || header().fields.contains(kStrokeLayersField)) return inLayers(volumes);
        const std::size_t layers = volumes.size() / study_.time.points;
        ImportedLabels imported;
        LabelsInTime frames;
        for (std::size_t first = 0; first < volumes.size(); first += layers) {
            imported = inLayers(std::span(volumes).subspan(first, layers));
            frames.push_back({imported.voxels});
        }
        markCarried(header().fields, frames);
        imported.voxels = frames[study_.timePoint()].voxels;
        imported.inTime = std::move(frames);
        return imported;
    }

    const fs::path& file_;
    const Study& study_;
    const Progress& progress_;
    std::unique_ptr<VolumeReader> reader_;
    Warnings warnings_;
};

std::optional<Label> recordedBackground(const VolumeHeader& header) {
    const auto field = header.fields.find(kBackgroundField);
    const auto value = field == header.fields.end() ? std::nullopt : parseWhole(field->second);
    return value > 0 && value <= kBackgroundStroke ? std::optional(static_cast<Label>(*value)) : std::nullopt;
}

}  // namespace

ImportedPrior ImportedPrior::of(ImportedLabels labels) {
    return {std::move(labels.voxels), std::move(labels.names), std::move(labels.warnings),
            std::move(labels.suspicion), std::move(labels.inTime)};
}

ImportedLabels importLabels(const fs::path& file, const Study& study, const Progress& progress) {
    if (auto labels = readDicomLabels(file, study, progress)) return std::move(*labels);
    Incoming incoming(file, study, progress);
    return incoming.asLabels(incoming.readValues());
}

ImportedLabels importScribbles(const fs::path& file, const Study& study, std::optional<Label> background,
                               const Progress& progress) {
    if (background == kNoLabel)
        throw InputError("The value 0 means unmarked, and cannot be a background stroke",
                         "Give --background another value");
    std::optional<ImportedLabels> scribbles = readDicomLabels(file, study, progress);
    if (!scribbles) {
        Incoming incoming(file, study, progress);
        const std::optional<Label> recorded = recordedBackground(incoming.header());
        if (!background) background = recorded;
        scribbles = incoming.asLabels(incoming.readStrokes(), background.value_or(kUsualBackground));
        // Each of its specks would be a stroke to follow.
        if (const std::string why = whyAnImage(scribbles->voxels[0]); !why.empty())
            throw InputError(file, why, "Choose the file of the strokes");
        if (recorded && recorded != background) {
            scribbles->warnings.push_back(aboutFile(
                file, {"It was saved with " + std::to_string(*recorded) + " for background strokes, but " +
                       std::to_string(*background) + " was asked for."})[0]);
        }
    }
    scribbles->rewrite([&](const LabelLayers& strokes) {
        return renumbered(strokes, {{background.value_or(kUsualBackground), kBackgroundStroke}});
    });
    scribbles->names.remove(background.value_or(kUsualBackground));
    return std::move(*scribbles);
}

ImportedPrior importPrior(const fs::path& file, const Study& study, const Progress& progress) {
    if (auto labels = readDicomLabels(file, study, progress)) return ImportedPrior::of(std::move(*labels));
    Incoming incoming(file, study, progress);
    if (std::optional<LabelValues> greys = incoming.readGreys())
        return ImportedPrior::of(incoming.asLabels(std::move(*greys)));
    if (incoming.hasSeveralFrames() && !incoming.hasTimePoints()) return incoming.asScores();
    LabelValues values = incoming.readValues();
    if (incoming.hasSeveralFrames() && values.frames.empty()) return incoming.asScores();
    const bool areFractions = values.frames.empty() && incoming.header().frames == 1 &&
                              values.least <= values.most && values.least > -kOvershoot &&
                              values.most < 1 + kOvershoot;
    return areFractions ? incoming.asScores() : ImportedPrior::of(incoming.asLabels(std::move(values)));
}

}  // namespace limn
