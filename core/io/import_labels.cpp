#include "core/io/import_labels.h"

#include "core/io/dicom/segmentation.h"
#include "core/io/dicom/stacks.h"
#include "core/io/labels/background_field.h"
#include "core/io/labels/label_values.h"
#include "core/io/labels/placement.h"
#include "core/io/labels/slicer_segments.h"
#include "core/io/open_volume.h"
#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// Scale factors leave probabilities this far outside [0, 1].
constexpr float kOvershoot = 1e-4F;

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
          warnings_(header().warnings),
          position_(positionOf(file, header(), study, warnings_)) {}

    const VolumeHeader& header() const { return reader_->header(); }
    bool hasSeveralFrames() const { return header().frames > 1 && !describesSegments(header().fields); }

    LabelValues readStrokes() {
        return header().fields.contains(kStrokeLayersField) && header().frames <= kMaxLayers
                   ? readLabelValues(*reader_, std::nullopt, progress_)
                   : readValues();
    }

    LabelValues readValues() {
        if (!hasSeveralFrames()) return readLabelValues(*reader_, std::nullopt, progress_);
        if (header().frames != study_.frameCount) {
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
        ImportedLabels imported{LabelLayers(values.frames[0].size())};
        if (describesSegments(header().fields)) {
            imported = mergeSegments(header().fields, std::move(values.frames));
        } else {
            for (int layer = 0; LabelVolume& frame : values.frames)
                imported.voxels.set(layer++, std::move(frame));
        }
        imported.warnings.insert(imported.warnings.begin(), warnings_.begin(), warnings_.end());
        placeOnStudy(file_, position_, study_, imported, progress_.stop);
        imported.warnings = aboutFile(file_, std::move(imported.warnings));
        return imported;
    }

    ImportedPrior asScores() {
        const int frames = header().frames;
        if (frames > ClassScores::kMaxClasses) {
            throw InputError(file_,
                             "It has " + std::to_string(frames) + " classes, and Limn takes " +
                                 std::to_string(ClassScores::kMaxClasses),
                             "Save the prediction as a label map");
        }
        const Geometry& grid = study_.geometry();
        ClassScores scores(grid.size(), std::max(frames, 2));
        std::vector<float> slice(grid.size().x * grid.size().y);
        const auto add = [&](int frame, std::int64_t z) {
            for (float& score : slice) {
                if (score > -kOvershoot && score < 1 + kOvershoot) score = std::clamp(score, 0.0F, 1.0F);
            }
            scores.add(frames == 1 ? 1 : frame, z * std::ssize(slice), slice);
            if (frames > 1) return;
            for (float& score : slice) score = std::isnan(score) ? 1 : 1 - score;
            scores.add(0, z * std::ssize(slice), slice);
        };

        if (grid.matches(position_)) {
            const auto take = [&](int frame, std::int64_t z, std::span<const std::byte> stored) {
                toRealValues(stored, header().type, header().rescale, slice);
                add(frame, z);
            };
            reader_->read(std::nullopt, take, progress_);
        } else {
            if (!isWholeMapping(position_, grid)) {
                warnings_.emplace_back(
                    "The scores lie on another grid than the study, and were resampled by nearest "
                    "neighbour.");
            }
            for (int frame = 0; frame < frames; ++frame) {
                const Image image =
                    readImage(*reader_, frame,
                              progress_.part(static_cast<double>(frame) / frames, (frame + 1.0) / frames));
                for (std::int64_t z = 0; z < grid.size().z; ++z) {
                    sample(image, z, frames > 1 && frame == 0 ? 1 : 0, slice);
                    add(frame, z);
                }
            }
        }
        return {std::move(scores), {}, aboutFile(file_, warnings_)};
    }

private:
    void sample(const Image& image, std::int64_t z, float outside, std::span<float> slice) const {
        throwIfStopped(progress_.stop);
        const Geometry& grid = study_.geometry();
        const Box box{{0, 0, z}, {grid.size().x, grid.size().y, z + 1}};
        forEachVoxel(box, [&](const Index3& at) {
            const std::optional<Index3> nearest = position_.voxelAt(grid.centreOf(at));
            slice[box.offsetOf(at)] = nearest ? static_cast<float>(image.valueAt(*nearest)) : outside;
        });
    }

    const fs::path& file_;
    const Study& study_;
    const Progress& progress_;
    std::unique_ptr<VolumeReader> reader_;
    Warnings warnings_;
    Geometry position_;
};

std::optional<Label> recordedBackground(const VolumeHeader& header) {
    const auto field = header.fields.find(kBackgroundField);
    const auto value = field == header.fields.end() ? std::nullopt : parseWhole(field->second);
    return value > 0 && value <= kBackgroundStroke ? std::optional(static_cast<Label>(*value)) : std::nullopt;
}

ImportedPrior asPrior(ImportedLabels labels) {
    return {std::move(labels.voxels), std::move(labels.names), std::move(labels.warnings)};
}

}  // namespace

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
        if (recorded && recorded != background) {
            scribbles->warnings.push_back(aboutFile(
                file, {"It was saved with " + std::to_string(*recorded) + " for background strokes, but " +
                       std::to_string(*background) + " was asked for."})[0]);
        }
    }
    scribbles->voxels =
        renumbered(scribbles->voxels, {{background.value_or(kUsualBackground), kBackgroundStroke}});
    scribbles->names.remove(background.value_or(kUsualBackground));
    return std::move(*scribbles);
}

ImportedPrior importPrior(const fs::path& file, const Study& study, const Progress& progress) {
    if (auto labels = readDicomLabels(file, study, progress)) return asPrior(std::move(*labels));
    Incoming incoming(file, study, progress);
    if (incoming.hasSeveralFrames()) return incoming.asScores();
    LabelValues values = incoming.readValues();
    const bool areFractions = values.frames.empty() && incoming.header().frames == 1 &&
                              values.least <= values.most && values.least > -kOvershoot &&
                              values.most < 1 + kOvershoot;
    return areFractions ? incoming.asScores() : asPrior(incoming.asLabels(std::move(values)));
}

}  // namespace limn
