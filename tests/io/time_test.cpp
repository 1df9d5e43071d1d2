// Which frames are time points, and labels in time on their way out and in.

#include <doctest/doctest.h>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/label_files.h"
#include "core/io/open_study.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

/// Four frames 40 ms apart. Pixels start at 1000 times the frame, plus 100 times the echo, plus the slice.
void writeCine(const std::filesystem::path& folder, int slices, int echoes = 1) {
    for (int number = 0; number < 4 * slices * echoes; ++number) {
        const int frame = 3 - number % 4, echo = number / 4 % echoes, slice = number / 4 / echoes;
        writeFile(folder / std::to_string(number),
                  dicomBytes(ctSlice({0, 0, 5.0 * slice}, 1000 * frame + 100 * echo + slice)
                                 .put(dicom::kInstanceUid, "1.2.3." + std::to_string(number + 1))
                                 .put(dicom::kSliceThickness, "5")
                                 .put(dicom::kEchoNumbers, std::to_string(echo + 1))
                                 .put(dicom::kTriggerTime, std::to_string(40 * frame))));
    }
}

LabelsInTime movingLabels(const Size3& size, bool overlapping) {
    LabelsInTime frames(4, {LabelLayers(size)});
    for (const int frame : {0, 1, 3}) {
        frames[frame].voxels = withBox(LabelVolume(size), {{frame, 1, 0}, {frame + 2, 3, 1}}, 300);
        if (overlapping)
            frames[frame].voxels.set(1, withBox(LabelVolume(size), {{1, 2, 0}, {2, 5, size.z}}, 2));
    }
    frames[1].carried = true;
    return frames;
}

TEST_CASE("trigger times make time points, and echoes their channels") {
    const ScratchFolder folder;
    writeCine(folder / "echoes", 3, 2);
    const Study study = openStudy(folder / "echoes", {.frame = 4, .inTime = true});
    CHECK((study.time.points == 4 && study.channelCount() == 2 && study.timePoint() == 1));
    CHECK(study.time.seconds.back() == doctest::Approx(0.12));
    CHECK(study.inTime->at(3)->valueAt({0, 0, 2}) - study.inTime->at(0)->valueAt({}) ==
          3002 * study.image->rescale().slope);
    CHECK(openStudy(folder / "echoes", {.framesAre = FramesAre::Channels, .inTime = true}).inTime == nullptr);
}

TEST_CASE("labels in time come back from each format that has time, for one slice too") {
    for (const int slices : {1, 3}) {
        const ScratchFolder folder;
        writeCine(folder / "cine", slices);
        const Study study = openStudy(folder / "cine", {.frame = 4, .inTime = true});
        LabelSet names;
        names.put({300, "Left ventricle"});
        for (const std::string name : {"a.nii.gz", "a.nrrd", "a.ome.tif", "a.seg.nrrd", "a.dcm"}) {
            CAPTURE(name);
            LabelsInTime frames = movingLabels(study.image->size(), name == "a.seg.nrrd");
            exportLabelsInTime(folder / name, study, frames, names);
            CHECK(keepsLabelsWhole(name, frames));
            const ImportedLabels read = importLabels(folder / name, study);
            CHECK((read.inTime == frames && read.voxels == frames[3].voxels));
            CHECK((name == "a.nrrd" || read.names.describe(300).name == "Left ventricle"));
            CHECK(importPrior(folder / name, study).inTime == frames);
            CHECK(contentOf(folder / name) == FileContent::Labels);
        }
        const LabelsInTime frames = movingLabels(study.image->size(), false);
        CHECK(mentions(exportLabelsInTime(folder / "a.rtstruct.dcm", study, frames, names), "frame 4 alone"));
        CHECK_FALSE(keepsLabelsWhole("a.rtstruct.dcm", frames));
        CHECK_THROWS_AS(exportLabelsInTime(folder / "a.mha", study, frames, names), InputError);
    }
}

TEST_CASE("with a study's time points, fractions are still scores, and a first blank frame is no label") {
    const ScratchFolder folder;
    const Geometry grid = Geometry::aligned({16, 16, 8});
    const auto writeFrames = [&](const char* name, const ImagesInTime& images) {
        exportImageInTime(folder / name, Study::of(std::make_shared<const ImagesInTime>(images),
                                                   {static_cast<int>(images.size())}, {}));
    };
    const auto flat = [&](float value) {
        return std::make_shared<const Image>(
            Image::copyOf<float>(grid, std::vector(grid.size().count(), value)));
    };
    writeFrames("pet.nii", {flat(0), std::make_shared<const Image>(ballImage(grid)->scaledBy(1.5))});
    writeFrames("scores.nii", {flat(0.25), flat(0.75)});
    writeFrames("three.nii", {flat(0), flat(1), flat(0)});
    const Study study = openStudy(folder / "pet.nii", {.inTime = true});
    CHECK((study.timePoints() == 2 && contentOf(folder / "pet.nii") == FileContent::Image));
    CHECK(std::holds_alternative<ClassScores>(importPrior(folder / "scores.nii", study).content));
    CHECK_THROWS_WITH_AS(importLabels(folder / "three.nii", study), doctest::Contains("3 time points"),
                         InputError);
}

}  // namespace
}  // namespace limn::test
