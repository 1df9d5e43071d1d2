#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "core/base/progress.h"
#include "core/io/labels/made_by.h"
#include "core/io/study.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

// Everything here writes atomically. Ask an OutputGuard first what a file would replace. The extension picks
// the format, in any case. Calls throw OutputError, Cancelled, and InputError for a name or a format that
// does not suit.

namespace limn {

/// For file dialogs.
struct FileKind {
    std::string_view description;
    /// With the dot.
    std::string_view extension;
};

/// All that labels are written as, the usual one first. DICOM SEG (.dcm) needs Study::isDicom().
std::span<const FileKind> labelExportKinds();
/// All that exportScribbles and exportImage write.
std::span<const FileKind> volumeExportKinds();

/// Writes a label volume on exactly the study's grid (.nii.gz, .nii, .nrrd, .seg.nrrd, .mha, .ome.tif), DICOM
/// SEG (.dcm), a structure set (.rtstruct.dcm), the surfaces of the visible labels (.stl, .obj, .glb, .gltf),
/// or a label table for ITK-SNAP (.label, .txt) or Slicer (.ctbl, .colours.csv). Ids missing from `names` get
/// standard names. Where the format holds one label a voxel, the layers are Flattened, with a warning if any
/// overlap.
Warnings exportLabels(const std::filesystem::path& file, const Study& study, const LabelLayers& labels,
                      const LabelSet& names, const Progress& progress = {}, MadeBy maker = MadeBy::Person);
/// The same for one frame, or for each of the study's time points. Volumes and DICOM SEG hold them all. Other
/// formats get the study's own frame, with a warning.
Warnings exportLabelsInTime(const std::filesystem::path& file, const Study& study, const LabelsInTime& frames,
                            const LabelSet& names, const Progress& progress = {},
                            MadeBy maker = MadeBy::Person);
/// Whether the file that it writes can give every voxel of every frame back.
bool keepsLabelsWhole(const std::filesystem::path& file, const LabelsInTime& frames);
/// Whether the name asks for a table of measurements, which is the one kind that exportLabels() does not
/// write.
bool namesMeasurements(const std::filesystem::path& file);

/// Writes a .dcm file as RTSTRUCT, whose contours enclose exactly the labels' voxels. The study is taken
/// Study::asDicom().
Warnings exportStructureSet(const std::filesystem::path& file, const Study& study, const LabelLayers& labels,
                            const LabelSet& names, const Progress& progress = {},
                            MadeBy maker = MadeBy::Person);
/// Whether exportLabels would write that file with one label a voxel.
bool flattensLabels(const std::filesystem::path& file);

/// Background strokes are written as 255 or, if that is a label, as the next free value. The file records
/// which, for importScribbles. Strokes in several layers need .nrrd.
Warnings exportScribbles(const std::filesystem::path& file, const Study& study, const LabelLayers& scribbles,
                         const LabelSet& names, const Progress& progress = {});

/// Writes the study's real-world values at their true positions. For any other image, pass Study::of it.
void exportImage(const std::filesystem::path& file, const Study& study, const Progress& progress = {});
/// The same at each of its time points, as NIfTI or NRRD.
void exportImageInTime(const std::filesystem::path& file, const Study& study, const Progress& progress = {});
/// The same with all the channels and time points of its file. Only OME-Zarr takes channels.
void exportAllFrames(const std::filesystem::path& file, const Study& study, const Progress& progress = {});
void checkImageExport(const std::filesystem::path& file, const Study& study);

/// Fills a slice with one class's probabilities. Several threads call it at once.
using ScoreSlices = std::function<void(int classNumber, std::int64_t slice, std::span<float> out)>;
/// Writes NIfTI with a channel for each class, as importPrior reads it.
void exportScores(const std::filesystem::path& file, const Study& study, int classes,
                  const ScoreSlices& scores, const Progress& progress = {});
void checkScoreExport(const std::filesystem::path& file, const Study& study);

/// Takes only a name that ends in .csv, so that no volume can be replaced.
void writeTable(const std::filesystem::path& file, const std::string& text);
void checkTableName(const std::filesystem::path& file);

/// Throws the InputError that exportLabels would for this name, so that no work is done in vain.
void checkLabelExport(const std::filesystem::path& file, const Study& study);

}  // namespace limn
