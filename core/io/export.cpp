#include "core/io/export.h"

#include <format>
#include <utility>
#include "core/io/arrays/array_formats.h"
#include "core/io/dicom/segmentation.h"
#include "core/io/folder_entries.h"
#include "core/io/label_table.h"
#include "core/io/label_volume_file.h"
#include "core/io/labels/background_field.h"
#include "core/io/labels/carried_field.h"
#include "core/io/labels/slicer_segments.h"
#include "core/io/labels/surfaces.h"
#include "core/io/open_volume.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"
#include "core/volume/room.h"
#include "core/volume/stack.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr FileKind kKinds[] = {{"NIfTI", ".nii.gz"},
                               {"NIfTI, uncompressed", ".nii"},
                               {"NRRD", ".nrrd"},
                               {"MetaImage", ".mha"},
                               {"OME-Zarr", ".ome.zarr"},
                               {"Slicer segmentation", ".seg.nrrd"},
                               {"OME-TIFF", ".ome.tif"},
                               {"OME-TIFF, with the long extension", ".ome.tiff"},
                               {"TIFF for Fiji", ".tif"},
                               {"TIFF for Fiji, with the long extension", ".tiff"},
                               {"HDF5", ".h5"},
                               {"HDF5, with the long extension", ".hdf5"},
                               {"MRC", ".mrc"},
                               {"FreeSurfer", ".mgz"},
                               {"DICOM SEG", ".dcm"},
                               {"DICOM structure set", ".rtstruct.dcm"},
                               {"STL surfaces", ".stl"},
                               {"OBJ surfaces, with colours", ".obj"},
                               {"glTF surfaces, with colours", ".glb"},
                               {"glTF surfaces, as text", ".gltf"},
                               {"Measurements", ".csv"},
                               {"ITK-SNAP label descriptions", ".label"},
                               {"ITK-SNAP label descriptions, as text", ".txt"},
                               {"Slicer colour table", ".ctbl"},
                               {"Slicer colour table, as CSV", ".colours.csv"}};
constexpr std::size_t kVolumeKinds = 5, kNiftiKinds = 2;

using SurfaceWriter = void (*)(const fs::path&, std::span<const LabelSurface>, const std::stop_token&);

/// Null for a format that holds no surfaces.
SurfaceWriter surfaceWriterOf(std::string_view extension) {
    if (extension == ".stl") return writeStl;
    if (extension == ".obj") return writeObj;
    if (extension == ".glb") return writeGlb;
    return extension == ".gltf" ? writeGltf : nullptr;
}

/// The longest of the kinds' extensions that ends the name.
std::string_view checkedExtension(const fs::path& file, const Study& study, std::span<const FileKind> kinds) {
    const std::string name = lowered(file.filename().string());
    std::string_view extension;
    std::vector<std::string> all;
    for (const FileKind& kind : kinds) {
        if (name.ends_with(kind.extension) && kind.extension.size() > extension.size())
            extension = kind.extension;
        all.emplace_back(kind.extension);
    }
    if (extension.empty())
        throw InputError(file, "The extension names no format that this can be written in",
                         "End the name with one of " + joined(all, " "));
    if (extension == ".rtstruct.dcm") study.asDicom();
    if (extension == ".dcm" && !study.isDicom()) {
        throw InputError(file, "DICOM SEG must refer to a DICOM series with positions, and the study is none",
                         "Export as .seg.nrrd or NIfTI");
    }
    if (std::error_code absent; file.has_parent_path() && !fs::is_directory(file.parent_path(), absent) &&
                                !(extension == ".ome.zarr" && isZarrLabelsFolder(file.parent_path())))
        throw InputError(file, "The folder does not exist", "Create it, or choose another");
    return extension;
}

template <typename T>
void copySlice(const LabelLayers& labels, int layers, std::int64_t z, std::span<T> out) {
    std::ranges::fill(out, T{});
    const Box slice{{0, 0, z}, {labels.size().x, labels.size().y, z + 1}};
    for (int layer = 0; layer < layers; ++layer) {
        const LabelVolume& volume = labels[layer];
        for (const std::int64_t number : volume.heldBricks(slice)) {
            const Brick& brick = *volume.brick(number);
            const Box box = volume.brickBox(number);
            const std::int64_t length = box.size().x;
            forEachRow(box.intersected(slice), [&](const Index3& row) {
                const std::int64_t first = Brick::kSize.offsetOf(row - box.low);
                T* to = &out[slice.offsetOf(row) * layers + layer];
                if (layers == 1) return brick.copy(first, length, to);
                for (std::int64_t x = 0; x < length; ++x)
                    to[x * layers] = static_cast<T>(brick.at(first + x));
            });
        }
    }
}

/// In the smallest type that holds the ids.
OutgoingVolume outgoingLabels(const Study& study, const LabelsInTime& frames, HeaderFields fields,
                              int layers = 1) {
    const std::int64_t depth = study.image->size().z;
    std::vector<bool> zeroSlices(depth * frames.size(), true);
    Label largest = kNoLabel;
    for (std::int64_t point = 0; point < std::ssize(frames); ++point) {
        const auto first = zeroSlices.begin() + point * depth;
        for (const auto& [id, extent] : frames[point].voxels.census()) {
            std::fill(first + extent.box.low.z, first + extent.box.high.z, false);
            largest = std::max(largest, id);
        }
    }
    const ScalarType type = typeOfIds(largest);
    const auto fill = [frames, layers, type, depth](std::int64_t slice, std::span<std::byte> out) {
        visitIdType(type, [&]<typename T>(T) {
            copySlice(frames[slice / depth].voxels, layers, slice % depth, valuesOf<T>(out));
        });
    };
    OutgoingVolume volume{.study = study,
                          .type = type,
                          .fill = fill,
                          .frames = static_cast<int>(frames.size()),
                          .isLabels = true,
                          .fields = std::move(fields),
                          .zeroSlices = std::move(zeroSlices),
                          .layers = layers,
                          .inTime = frames.size() > 1};
    volume.fillBox = [frames, type](int frame, const Box& box, std::span<std::byte> out) {
        const std::vector<Label> ids = frames[frame].voxels[0].read(box);
        visitIdType(type, [&]<typename T>(T) {
            std::ranges::transform(ids, valuesOf<T>(out).begin(),
                                   [](Label id) { return static_cast<T>(id); });
        });
    };
    volume.usedParts = [frames](int frame) {
        const LabelVolume& labels = frames[frame].voxels[0];
        std::vector<Box> parts;
        for (const std::int64_t number : labels.heldBricks()) parts.push_back(labels.brickBox(number));
        return parts;
    };
    return volume;
}

/// The names, the objects, and standard names for other ids that occur, each with the layer that it lies in.
LabelSet completed(const LabelSet& names, const Study& study, const LabelsInTime& frames) {
    LabelSet all = withObjectsListed(names, frames[0].voxels);
    for (const FrameLabels& frame : frames) {
        if (frame.voxels.size() != study.image->size())
            throw std::invalid_argument("the labels have another size than the study");
        for (const auto& entry : objectsOf(frame.voxels, names)) {
            if (!all.contains(entry.first)) all.put(names.describe(entry.first));
        }
        noteLayers(all, frame.voxels);
    }
    return all;
}

/// Each frame's labels in the layers that `names` gives them. Those that overlap there get another.
LabelsInTime inCommonLayers(LabelsInTime frames, LabelSet& names) {
    for (bool moved = frames.size() > 1; std::exchange(moved, false);) {
        for (FrameLabels& frame : frames) {
            frame.voxels = repacked(frame.voxels, names);
            for (const auto& [id, layer] : frame.voxels.layerOfEach()) {
                LabelInfo label = names.describe(id);
                if (label.layer == layer) continue;
                label.layer = names.freeLayer();
                names.put(std::move(label));
                moved = true;
            }
        }
    }
    return frames;
}

Warnings writeFlattened(const fs::path& file, std::string_view extension, const Study& study,
                        LabelsInTime frames, const LabelSet& names, const LabelSet& all, HeaderFields fields,
                        const Progress& progress) {
    std::string loss;
    for (FrameLabels& frame : frames) {
        const Flattened flat(frame.voxels);
        if (loss.empty()) loss = flat.explanation(all);
        frame.voxels = flat.labels;
    }
    OutgoingVolume volume = outgoingLabels(study, frames, std::move(fields));
    volume.names = names.objects() ? names : all;
    Warnings warnings = writeLabelVolume(file, extension, std::move(volume), progress);
    if (!loss.empty()) warnings.push_back(loss + " A .seg.nrrd file keeps them whole.");
    return warnings;
}

}  // namespace

std::span<const FileKind> labelExportKinds() {
    return kKinds;
}

std::span<const FileKind> volumeExportKinds() {
    return labelExportKinds().first(kVolumeKinds);
}

Warnings exportLabels(const fs::path& file, const Study& study, const LabelLayers& labels,
                      const LabelSet& names, const Progress& progress, MadeBy maker) {
    return exportLabelsInTime(file, study, {{labels}}, names, progress, maker);
}

Warnings exportLabelsInTime(const fs::path& file, const Study& study, const LabelsInTime& frames,
                            const LabelSet& names, const Progress& progress, MadeBy maker) {
    const std::string_view extension = checkedExtension(file, study, labelExportKinds());
    if (extension == ".csv")
        throw InputError(file, "A table of measurements holds no labels",
                         "End the name with .nii.gz or .seg.nrrd");
    if (frames.size() > 1 && (extension == ".rtstruct.dcm" || surfaceWriterOf(extension))) {
        Warnings warnings =
            exportLabels(file, study, frames.at(study.timePoint()).voxels, names, progress, maker);
        warnings.push_back(aboutFile(
            file,
            {std::format("This format has no time, so it holds frame {} alone.", study.timePoint() + 1)})[0]);
        return warnings;
    }
    if (extension == ".rtstruct.dcm")
        return exportStructureSet(file, study, frames[0].voxels, names, progress, maker);
    HeaderFields fields;
    if (maker != MadeBy::Unstated) fields[kMadeByField] = maker == MadeBy::Model ? kByModel : kByPerson;
    noteCarried(frames, fields);
    LabelSet all = completed(names, study, frames);
    Warnings warnings;
    if (extension == ".dcm") {
        const LabelsInTime layered = inCommonLayers(frames, all);
        warnings = dicom::writeSeg(file, study, layered, all, maker, progress);
    } else if (const SurfaceWriter write = surfaceWriterOf(extension)) {
        const std::vector<LabelSurface> surfaces =
            surfacesOf(study.geometry(), frames[0].voxels, all, progress);
        if (surfaces.empty() && write != writeStl)
            throw InputError(file, "No label that is on show has a voxel", "Draw or show one first");
        write(file, surfaces, progress.stop);
        if (!study.spacingKnown)
            warnings.emplace_back("The study's spacing is unknown, so sizes assume 1 mm.");
    } else if (extension == ".label" || extension == ".txt" || extension == ".ctbl") {
        writeFileAtomically(file, formatLabelTable(all, extension == ".ctbl" ? LabelTableFormat::Slicer
                                                                             : LabelTableFormat::ItkSnap));
    } else if (extension == ".colours.csv") {
        writeFileAtomically(file, formatLabelTable(all, LabelTableFormat::SlicerCsv));
    } else if (extension == ".seg.nrrd") {
        if (all.size() >= kAboveObjects)
            throw InputError(file,
                             "There are too many labels for a Slicer segmentation, whose header lists each",
                             "Export them as .nrrd, NIfTI or OME-Zarr");
        // Slicer takes a study of unknown orientation for LPS, and needs the space named.
        Study inPatient = study;
        inPatient.orientationKnown = true;
        const LabelsInTime layered = inCommonLayers(frames, all);
        fields.merge(segmentFields(censusOf(layered), all));
        writeVolume(file, extension, outgoingLabels(inPatient, layered, std::move(fields), all.layerCount()),
                    progress);
    } else {
        warnings = writeFlattened(file, extension, study, frames, names, all, std::move(fields), progress);
    }
    return aboutFile(file, std::move(warnings));
}

bool keepsLabelsWhole(const fs::path& file, const LabelsInTime& frames) {
    const std::string name = lowered(file.filename().string());
    if (name.ends_with(".dcm")) return frames.size() == 1 || !name.ends_with(".rtstruct.dcm");
    return flattensLabels(file) ? !anyOverlap(frames) : hasVolumeExtension(file);
}

Warnings exportStructureSet(const fs::path& file, const Study& study, const LabelLayers& labels,
                            const LabelSet& names, const Progress& progress, MadeBy maker) {
    constexpr FileKind kDicom[] = {{"DICOM", ".dcm"}};
    const Study series = study.asDicom();
    checkedExtension(file, series, kDicom);
    return aboutFile(file, dicom::writeStructureSet(file, series, labels, completed(names, study, {{labels}}),
                                                    maker, progress));
}

bool namesMeasurements(const fs::path& file) {
    const std::string name = lowered(file.filename().string());
    return name.ends_with(".csv") && !name.ends_with(".colours.csv");
}

bool flattensLabels(const fs::path& file) {
    return isStudyFile(file);
}

Warnings exportScribbles(const fs::path& file, const Study& study, const LabelLayers& scribbles,
                         const LabelSet& names, const Progress& progress) {
    const std::string_view extension = checkedExtension(file, study, volumeExportKinds());
    const LabelSet all = completed(names, study, {{scribbles}});
    Label background = kUsualBackground;
    while (all.contains(background)) ++background;
    HeaderFields fields{{kBackgroundField, std::to_string(background)}};
    if (scribbles.count() > 1) {
        if (extension != ".nrrd")
            throw InputError(file, "The strokes lie in several layers, and this format holds one",
                             "Export them as .nrrd");
        fields[kStrokeLayersField] = std::to_string(scribbles.count());
    }
    const LabelLayers stored = renumbered(scribbles, {{kBackgroundStroke, background}});
    writeVolume(file, extension, outgoingLabels(study, {{stored}}, fields, scribbles.count()), progress);
    if (background == kUsualBackground) return {};
    return aboutFile(
        file, {"As 255 is a label, background strokes were written as " + std::to_string(background) + "."});
}

void exportImage(const fs::path& file, const Study& study, const Progress& progress) {
    writeVolume(file, checkedExtension(file, study, volumeExportKinds()), outgoingImage({&study, 1}),
                progress);
}

void exportImageInTime(const fs::path& file, const Study& study, const Progress& progress) {
    std::vector frames(study.timePoints(), study);
    for (int point = 0; Study& frame : frames) frame.showTimePoint(point++);
    OutgoingVolume volume = outgoingImage(frames);
    volume.inTime = frames.size() > 1;
    writeVolume(file, checkedExtension(file, study, volumeExportKinds()), volume, progress);
}

void exportAllFrames(const fs::path& file, const Study& study, const Progress& progress) {
    const std::string_view extension = checkedExtension(file, study, volumeExportKinds());
    const OpenVolume source =
        openVolume(study.path, {study.series, {}, study.image->size()}, {progress.stop});
    if (!study.image->stack())
        requireRoom("Each frame", study.image->size(), bytesOf(study.image->type()) * study.frameCount,
                    "Write one frame at a time");
    std::vector frames(study.frameCount, study);
    const int channels = study.channelCount();
    for (int number = 0; number < study.frameCount; ++number) {
        const int frame = study.time.frameOf(number / channels, number % channels);
        if (frame == study.frame - 1) continue;
        Pyramid levels = source.reader->pyramid(frame);
        frames[number].image = std::make_shared<const Image>(
            levels.empty() ? readImage(*source.reader, frame, {progress.stop}).withGeometry(study.geometry())
                           : Image(study.geometry(), std::make_shared<const Stack>(std::move(levels)),
                                   source.reader->header().rescale));
    }
    OutgoingVolume volume = outgoingImage(frames);
    volume.inTime = study.time.points > 1;
    volume.channels = channels;
    writeVolume(file, extension, volume, progress);
}

void checkImageExport(const fs::path& file, const Study& study) {
    checkedExtension(file, study, volumeExportKinds());
}

void exportScores(const fs::path& file, const Study& study, int classes, const ScoreSlices& scores,
                  const Progress& progress) {
    const auto fill = [&, slices = study.image->size().z](std::int64_t slice, std::span<std::byte> out) {
        scores(static_cast<int>(slice / slices), slice % slices, valuesOf<float>(out));
    };
    writeVolume(file, checkedExtension(file, study, labelExportKinds().first(kNiftiKinds)),
                {study, ScalarType::Float32, fill, classes}, progress);
}

void checkScoreExport(const fs::path& file, const Study& study) {
    checkedExtension(file, study, labelExportKinds().first(kNiftiKinds));
}

void writeTable(const fs::path& file, const std::string& text) {
    checkTableName(file);
    writeFileAtomically(file, text);
}

void checkTableName(const fs::path& file) {
    constexpr FileKind kTable[] = {{"Table", ".csv"}};
    checkedExtension(file, Study(), kTable);
}

void checkLabelExport(const fs::path& file, const Study& study) {
    checkedExtension(file, study, labelExportKinds());
}

}  // namespace limn
