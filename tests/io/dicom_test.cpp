#include <doctest/doctest.h>
#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmImageWriter.h>

#include "core/io/dicom/dicom_file.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"
#include "core/io/study_folder.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using namespace dicom;

std::vector<double> firstPixels(const Study& study) {
    std::vector<double> values(study.image->size().z);
    for (std::int64_t z = 0; z < std::ssize(values); ++z) values[z] = study.image->valueAt({0, 0, z});
    return values;
}

void transcode(const fs::path& file, gdcm::TransferSyntax::TSType syntax) {
    gdcm::ImageReader reader;
    reader.SetFileName(file.c_str());
    REQUIRE(reader.Read());
    gdcm::ImageChangeTransferSyntax change;
    change.SetTransferSyntax(syntax);
    change.SetInput(reader.GetImage());
    REQUIRE(change.Change());
    gdcm::ImageWriter writer;
    writer.SetFileName(file.c_str());
    writer.SetFile(reader.GetFile());
    writer.SetImage(change.GetOutput());
    REQUIRE(writer.Write());
}

TEST_CASE("a DICOM series as it comes off a disc") {
    const ScratchFolder folder;
    writeCtSeries(folder / "A/B", {2, 4, 6});
    writeCtSeries(folder / "copy", {4});
    writeFile(folder / "A/README", "Not for diagnosis");
    writeFile(folder / "DICOMDIR", dicomBytes(DataSetWriter().put({0x00041130, "CS"}, "DISC")));
    fs::create_directory_symlink(folder.path(), folder / "A/loop");
    for (const fs::path& path : {folder.path(), folder / "DICOMDIR", folder / "A/B/1.2.3_2"}) {
        const Study study = openStudy(path);
        CHECK(firstPixels(study) == std::vector<double>{200, 400, 600});
        CHECK(study.geometry().centreOf({1, 1, 1}) == WorldPoint{2, 3, 4});
        CHECK(study.modality == "CT");
    }
    CHECK(mentions(openStudy(folder.path()).warnings, "repeats of others: 1 file"));
    CHECK(findStudies(folder.path()).size() == 1);
}

TEST_CASE("several series need a choice, and have thumbnails") {
    const ScratchFolder folder;
    writeCtSeries(folder.path(), {0, 1}, "1.5");
    writeCtSeries(folder.path(), {5, 6, 7}, "1.6");
    writeFile(folder / "scout",
              dicomBytes(ctSlice({}, 9, "1.5").putDecimals(kImageOrientation, {1, 0, 0, 0, 0, -1})));
    CHECK_THROWS_AS(openStudy(folder.path()), SeriesChoiceNeeded);
    const std::vector<SeriesSummary> list = listSeries(folder.path(), Thumbnails::Yes);
    REQUIRE(list.size() == 3);
    CHECK(list[1].line() == "2: CT, Series 1.6, 7×5×3");
    const Thumbnail& picture = list[1].thumbnail;
    CHECK((picture.width == 119 && picture.height == 128 && picture.pixels.front() == 0 &&
           picture.pixels.back() == 255));
    CHECK(firstPixels(openStudy(folder.path(), {.series = 2}))[0] == 500);
}

TEST_CASE("the slices' positions") {
    const ScratchFolder folder;
    SUBCASE("a missing slice is interpolated, and the others stay") {
        writeCtSeries(folder.path(), {0, 5, 15, 20});
        const Study study = openStudy(folder.path());
        CHECK(firstPixels(study) == std::vector<double>{0, 500, 1000, 1500, 2000});
        CHECK(mentions(study.warnings, "missing (gaps of 10 mm after slice 2)"));
    }
    SUBCASE("uneven slices are interpolated from where they lie") {
        writeCtSeries(folder.path(), {1, 3, 6, 9});
        const Study study = openStudy(folder.path());
        CHECK(firstPixels(study) == std::vector<double>{100, 300, 500, 700, 900});
        CHECK(study.geometry().centreOf({0, 0, 2}).z == 5);
        CHECK(mentions(study.warnings, "unevenly"));
    }
    SUBCASE("rounded positions are even") {
        writeCtSeries(folder.path(), {0, 0.62, 1.25, 1.88, 2.5});
        CHECK(openStudy(folder.path()).warnings.empty());
    }
    SUBCASE("a tilted gantry shears the grid") {
        for (int i = 0; i < 3; ++i)
            writeFile(folder / std::to_string(i), dicomBytes(ctSlice({0, 1.0 * i, 4.0 * i}, i)));
        CHECK(openStudy(folder.path()).geometry().steps()[2] == WorldVector{0, 1, 4});
        writeFile(folder / "1", dicomBytes(ctSlice({20, 1, 4}, 1)));
        CHECK(mentions(refusal([&] { openStudy(folder.path()); }), "20 mm to the side"));
    }
    SUBCASE("repeated positions are frames, by instance number") {
        for (int i = 0; i < 4; ++i) {
            writeFile(folder / std::to_string(9 - i),
                      dicomBytes(ctSlice({0, 0, i % 2 * 1.0}, i).put(kInstanceNumber, std::to_string(i))));
        }
        CHECK(firstPixels(openStudy(folder.path(), {.frame = 2})) == std::vector<double>{2, 3});
        fs::remove(folder / "8");
        fs::remove(folder / "6");
        CHECK(mentions(refusal([&] { openStudy(folder.path()); }), "one position"));
    }
    SUBCASE("an enhanced image has positions and rescales for each frame") {
        writeFile(folder / "all.dcm", dicomBytes(enhancedCt({4.5, 1.5, 3})));
        const Study study = openStudy(folder / "all.dcm");
        CHECK(firstPixels(study) == std::vector{1.5, 3.0, 4.5});
        CHECK(study.geometry().spacing() == Spacing{2, 3, 1.5});
    }
}

TEST_CASE("stored pixels") {
    const ScratchFolder folder;
    const fs::path file = folder / "a.dcm";
    SUBCASE("unused bits go, the sign stays, and MONOCHROME1 changes no value") {
        writeFile(file, dicomBytes(ctSlice({}, 0x3FFE)
                                       .putShort(kBitsStored, 12)
                                       .putShort(kHighBit, 11)
                                       .put(kPhotometric, "MONOCHROME1")
                                       .putDecimals(kRescaleSlope, {2})
                                       .putDecimals(kRescaleIntercept, {-1000})));
        CHECK(openStudy(file).image->valueAt({}) == -1004);
        CHECK(openStudy(file).inverted);
    }
    SUBCASE("every lossless transfer syntax") {
        using Syntax = gdcm::TransferSyntax;
        std::vector<std::int16_t> pixels(std::size_t{64} * 48);
        for (std::size_t i = 0; i < pixels.size(); ++i)
            pixels[i] = static_cast<std::int16_t>(i / 3 % 700 - 300);
        for (const auto syntax :
             {Syntax::ImplicitVRLittleEndian, Syntax::DeflatedExplicitVRLittleEndian, Syntax::RLELossless,
              Syntax::JPEGLosslessProcess14_1, Syntax::JPEGLSLossless, Syntax::JPEG2000Lossless}) {
            CAPTURE(syntax);
            writeFile(file, dicomBytes(ctSlice({}, 0)
                                           .putShort(kColumns, 64)
                                           .putShort(kRows, 48)
                                           .put({kPixelData.tag, "OW"}, rawBytes(pixels))));
            transcode(file, syntax);
            CHECK(std::ranges::equal(openStudy(file).image->bytes(), std::as_bytes(std::span(pixels))));
            if (syntax == Syntax::DeflatedExplicitVRLittleEndian) continue;
            const std::size_t rows = readFile(file).find(DataSetWriter::bytesOfTag(kRows.tag));
            patch(file, rows + 8, "\xFF\x7F");
            CHECK(mentions(refusal([&] { openStudy(file); }), "header"));
        }
    }
    SUBCASE("a mosaic that does not say where its slices lie is refused") {
        writeFile(file, dicomBytes(ctSlice({}, 0).put(kImageType, "ORIGINAL\\MOSAIC")));
        CHECK(mentions(refusal([&] { openStudy(file); }), "mosaic"));
    }
}

TEST_CASE("a slice cut off anywhere is named") {
    const ScratchFolder folder;
    writeCtSeries(folder.path(), {0, 1, 2});
    const std::string whole = dicomBytes(ctSlice({0, 0, 3}, 300));
    for (std::size_t length = 0; length < whole.size(); length += 2) {
        CAPTURE(length);
        writeFile(folder / "last.dcm", whole.substr(0, length));
        Warnings said;
        said.push_back(refusal([&] { said = openStudy(folder.path()).warnings; }));
        CHECK(mentions(said, "last.dcm"));
    }
}

TEST_CASE("DICOM SEG") {
    const ScratchFolder folder;
    const fs::path file = folder / "labels.dcm";
    LabelSet names;
    names.put({300, "Lésion \\ one\ntwo", {200, 30, 90}});

    SUBCASE("brings back voxels, ids, names and colours, and refers to its source") {
        writeCtSeries(folder.path(), {0, 2, 4});
        const Study study = openStudy(folder.path());
        const LabelVolume labels = randomLabels(study.image->size(), {2, 300}, 1);
        CHECK(mentions(exportLabels(file, study, labels, names), "2 → 1, 300 → 2"));
        const ImportedLabels read = importLabels(file, openStudy(folder.path()));
        CHECK((read.voxels == labels && read.warnings.empty()));
        CHECK(read.names.describe(300) == LabelInfo{300, "Lésion   one two", {200, 30, 90}});
        const DicomFile written(file);
        CHECK(written.data().firstItem(kReferencedSeries).text(kSeriesUid) == "1.2.3");
        CHECK(written.data().text(kPatientName) == "Müller");

        CHECK(mentions(refusal([&] { openStudy(file); }), "segmentation"));
        CHECK(mentions(refusal([&] { exportLabels(file, study, LabelVolume(labels.size()), {}); }), "empty"));
        for (const Geometry& grid : allOrientations(study.geometry())) {
            const ImportedLabels turned = importLabels(file, countingStudy(grid));
            bool inPlace = turned.warnings.empty();
            forEachVoxel(grid.box(), [&](const Index3& at) {
                inPlace = inPlace &&
                          turned.voxels.at(at) == labels.at(*study.geometry().voxelAt(grid.centreOf(at)));
            });
            CHECK(inPlace);
        }
    }
    SUBCASE("maps back to the source's slices across a gap") {
        writeCtSeries(folder.path(), {0, 2, 6});
        const Study study = openStudy(folder.path());
        const LabelVolume labels(study.image->size(), std::vector<Label>(study.image->size().count(), 1));
        CHECK(mentions(exportLabels(file, study, labels, {}), "own 3 slices"));
        const DicomFile written(file);
        std::vector<double> heights;
        for (const DataSet& frame : written.data().items(kPerFrameGroups))
            heights.push_back(frame.firstItem(kPlanePosition).numbers(kImagePosition)[2]);
        CHECK(heights == std::vector<double>{0, 2, 6});
        CHECK(importLabels(file, study).voxels == labels);
    }
    SUBCASE("needs a DICOM study") {
        const Study study = countingStudy(Geometry::aligned({2, 2, 2}));
        CHECK(mentions(refusal([&] { checkLabelExport(file, study); }), "DICOM series"));
    }
}

TEST_CASE("RTSTRUCT contours are filled, with their holes, on their own slices") {
    const ScratchFolder folder;
    writeCtSeries(folder.path(), {0, 2, 4, 6});
    const Study study = openStudy(folder.path());
    const fs::path file = folder / "structures.dcm";
    writeFile(file, dicomBytes(structureSet({{1, 1, 7, 10, 2}, {3, 5, 5, 7, 2}, {1, 1, 3, 4, 6}})));
    const ImportedLabels read = importLabels(file, study);
    CHECK(read.voxels.census() == Census{{4, {9, {{1, 1, 1}, {4, 4, 4}}}}});
    CHECK((read.voxels.at({2, 2, 1}) == 0 && read.voxels.at({1, 1, 2}) == 0 && read.warnings.empty()));
    CHECK(read.names.describe(4) == LabelInfo{4, "Ring", {10, 20, 30}});

    writeFile(file, dicomBytes(structureSet({{1, 1, 7, 10, 200}})));
    CHECK(mentions(refusal([&] { importLabels(file, study); }), "wholly outside"));
}

}  // namespace
}  // namespace limn::test
