// What DICOM files say beyond the plain case: order in time, tiles, character sets and odd encodings.

#include <doctest/doctest.h>

#include "core/io/dicom/dicom_file.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/open_study.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

using namespace dicom;
using namespace std::string_literals;

struct Disc {
    Study open(const DataSetWriter& data, const StudyChoice& choice = {}) const {
        writeFile(file, dicomBytes(data));
        return openStudy(file, choice);
    }
    ImportedLabels import(const DataSetWriter& data, const Study& study) const {
        writeFile(scratch / "labels.dcm", dicomBytes(data));
        return importLabels(scratch / "labels.dcm", study);
    }
    Study series(const std::vector<double>& heights) const {
        writeCtSeries(folder, heights);
        return openStudy(folder);
    }

    ScratchFolder scratch;
    std::filesystem::path folder = scratch / "disc", file = folder / "a.dcm";
};

TEST_CASE_FIXTURE(Disc, "time points go by their tags, whatever the instance numbers") {
    for (const Attribute& tag : {kTemporalPosition, kTriggerTime, kAcquisitionNumber, kAcquisitionTime,
                                 kFrameReferenceTime, kEchoNumbers}) {
        for (int i = 0; i < 6; ++i) {
            const int time = i / 2;
            writeFile(folder / std::to_string(i),
                      dicomBytes(ctSlice({0, 0, i % 2 * 1.0}, i)
                                     .put(kInstanceNumber, std::to_string(i * 5 % 7))
                                     .put(tag, std::to_string(101000 + time))));
        }
        for (int frame = 1; frame <= 3; ++frame) {
            const Study study = openStudy(folder, {.frame = frame});
            CHECK((study.image->valueAt({}) == 2 * frame - 2 &&
                   study.image->valueAt({0, 0, 1}) == 2 * frame - 1));
        }
    }
}

TEST_CASE_FIXTURE(Disc,
                  "a gated SPECT has a frame for each time slot, unless stored work lies on all its images") {
    std::vector<std::int16_t> pixels;
    for (std::int16_t frame = 0; frame < 6; ++frame)
        pixels.insert(pixels.end(), kDicomSliceSize.count(), frame);
    const DataSetWriter gated = ctSlice({}, 0)
                                    .put(kNumberOfFrames, "6")
                                    .put(kSpacingBetweenSlices, "4")
                                    .put(kPixelData, rawBytes(pixels))
                                    .put(kSliceVector, rawBytes<std::uint16_t>({1, 2, 3, 1, 2, 3}))
                                    .put(kTimeSlotVector, rawBytes<std::uint16_t>({2, 2, 2, 1, 1, 1}));
    const Study study = open(gated);
    CHECK((study.frameCount == 2 && study.image->size().z == 3 && study.image->valueAt({0, 0, 1}) == 4));
    const Study stored = open(gated, {.storedSize = Size3{7, 5, 6}});
    CHECK((stored.image->valueAt({0, 0, 5}) == 5 && mentions(stored.warnings, "as they are stored")));
}

TEST_CASE_FIXTURE(Disc, "tiles become slices, each in its place") {
    const auto valueAt = [](const Study& study, const WorldPoint& at) {
        return study.image->valueAt(study.geometry().voxelAt(at).value());
    };
    SUBCASE("a Siemens mosaic, in either direction") {
        for (const int sense : {1, -1}) {
            const Study study = open(mosaic(sense));
            CHECK(study.image->size() == Size3{3, 2, 3});
            CHECK(valueAt(study, {3, 3, 0}) == 0);
            CHECK(valueAt(study, {5, 3, 5.0 * sense}) == 4);
            CHECK(valueAt(study, {7, 6, 10.0 * sense}) == 20);
        }
    }
    SUBCASE("one that has only its protocol, unless that numbers them backwards") {
        const std::string protocol = "\nsSliceArray.lSize = 3\nsSliceArray.asSlice[0].sNormal.dTra = 1\n";
        DataSetWriter data = mosaic(1).put(kSiemensImageHeader, "");
        CHECK(valueAt(open(data.put(kSiemensSeriesHeader, protocol)), {7, 6, 10}) == 20);
        data.put(kSiemensSeriesHeader, protocol + "sSliceArray.ucImageNumbTra = 0x1\n");
        CHECK(mentions(refusal([&] { open(data); }), "mosaic"));
    }
    SUBCASE("United Imaging's grid") {
        const auto at = [](double z) { return DataSetWriter().putDecimals(kImagePosition, {1, 1, z}); };
        const Study study =
            open(mosaic(1).put(kImageType, "M\\VFRAME").putItems(kUnitedImagingSlices, {at(9), at(7)}));
        CHECK((study.image->size() == Size3{3, 4, 2} && valueAt(study, {1, 4, 7}) == 9));
    }
}

TEST_CASE_FIXTURE(Disc, "names are read in the declared character set, and written as UTF-8") {
    for (const auto& [declared, bytes, text] : std::vector<std::array<std::string, 3>>{
             {"ISO_IR 100", "Ri\xF1\xF3n", "Riñón"},
             {"ISO_IR 101", "W\xB1troba", "Wątroba"},
             {"ISO_IR 144", "\xBF\xD5\xE7\xD5\xDD\xEC", "Печень"},
             {"GB18030", "\xB8\xCE\xD4\xE0", "肝脏"},
             {"ISO_IR 192", "肝臓", "肝臓"},
             {"\\ISO 2022 IR 87", "a \x1B$B4NB!\x1B(B b", "a 肝臓 b"},
             {"\\ISO 2022 IR 149", "\x1B$)C\xB0\xA3", "간"},
             {"ISO 2022 IR 100\\ISO 2022 IR 126", "\xE9\x1B-F\xE1", "éα"}}) {
        CAPTURE(declared);
        const Study study = open(ctSlice({}, 0)
                                     .put(kCharacterSet, declared)
                                     .put(kSeriesDescription, bytes)
                                     .put(kPatientName, bytes));
        const ImportedLabels read =
            import(structureSet({{1, 1, 7, 10, 0}})
                       .put(kCharacterSet, declared)
                       .putItem(kStructureSetRois, DataSetWriter().put(kRoiNumber, "4").put(kRoiName, bytes)),
                   study);
        CHECK((study.description == text && read.names.describe(4).name == text));
        exportLabels(scratch / "seg.dcm", study, read.voxels, read.names);
        const DicomFile written(scratch / "seg.dcm");
        CHECK((written.data().text(kPatientName) == text &&
               written.data().firstItem(kSegments).text(kSegmentLabel) == text));
        CHECK(written.data()
                  .firstItem(kPerFrameGroups)
                  .firstItem(kDerivationImages)
                  .firstItem(kSourceImages)
                  .text(kLocationsPreserved) == "YES");
    }
}

TEST_CASE_FIXTURE(Disc, "odd encodings") {
    SUBCASE("decimal commas") {
        const Study study = open(ctSlice({}, 4)
                                     .put(kPixelSpacing, "0,75\\0,5")
                                     .put(kImagePosition, "1,5\\0\\0")
                                     .put(kRescaleSlope, "0,5"));
        CHECK((study.geometry().centreOf({1, 1, 0}) == WorldPoint{2, 0.75, 0} &&
               study.image->valueAt({}) == 2));
        CHECK(mentions(refusal([&] { open(ctSlice({}, 0).put(kRescaleSlope, "x")); }), "no number"));
    }
    SUBCASE("a header with no preamble, and one element before the data set") {
        writeFile(file, DataSetWriter().put(kTransferSyntax, kExplicitLittleEndian).bytes() +
                            ctSlice({}, 8).bytes());
        CHECK(openStudy(file).image->valueAt({}) == 8);
    }
    SUBCASE("bytes that a big-endian file declares as words") {
        writeFile(
            file,
            std::string(128, 0) + "DICM" +
                DataSetWriter().put(kTransferSyntax, "1.2.840.10008.1.2.2").bytes() +
                "\0\x28\0\x10US\0\2\0\1\0\x28\0\x11US\0\2\0\4\0\x28\1\0US\0\2\0\x08\x7F\xE0\0\x10OW\0\0\0\0\0\4\2\1\4\3"s);
        CHECK(std::ranges::equal(openStudy(file).image->bytes(),
                                 std::as_bytes(std::span(std::string_view("\1\2\3\4")))));
    }
    SUBCASE("single bits that are packed, and then run-length coded or deflated") {
        const std::string runs = "\1\0\0\0\x40"s + std::string(59, 0) + "\xFC\x02"s,
                          deflated = "\1\5\0\xFA\xFF\2\2\2\2\2"s;
        for (const auto& [syntax, frame] :
             {std::pair("1.2.840.10008.1.2.5", runs), std::pair("1.2.840.10008.1.2.8.1", deflated)}) {
            writeFile(file, encapsulated(ctSlice({}, 0)
                                             .putShort(kBitsAllocated, 1)
                                             .putShort(kBitsStored, 1)
                                             .putShort(kPixelRepresentation, 0),
                                         syntax, frame));
            const Study study = openStudy(file);
            CHECK((study.image->valueAt({1, 0, 0}) == 1 && study.image->valueAt({2, 0, 0}) == 0 &&
                   study.image->valueAt({5, 4, 0}) == 1));
        }
    }
    SUBCASE("JPEG-LS of 7 bits") {
        std::vector<std::uint8_t> pixels(kDicomSliceSize.count(), 99);
        writeFile(file, encapsulated(ctSlice({}, 0)
                                         .putShort(kBitsAllocated, 8)
                                         .putShort(kBitsStored, 7)
                                         .putShort(kPixelRepresentation, 0),
                                     "1.2.840.10008.1.2.4.80", jpegLs(pixels, 7)));
        CHECK(openStudy(file).image->valueAt({6, 4, 0}) == 99);
    }
}

TEST_CASE_FIXTURE(Disc, "no slice is dropped or invented") {
    writeCtSeries(folder, {0, 1, 2});
    SUBCASE("a slice whose header is damaged") {
        for (const Attribute& lost : {kRows, kColumns, kBitsAllocated, kPixelData}) {
            std::string bytes = dicomBytes(ctSlice({0, 0, 3}, 300));
            bytes[bytes.find(DataSetWriter::bytesOfTag(lost.tag)) + 2] += 7;
            writeFile(file, bytes);
            CHECK(mentions(refusal([&] { openStudy(folder); }), "a.dcm: "));
        }
    }
    SUBCASE("a cut-off slice of any class") {
        const std::string bytes =
            dicomBytes(ctSlice({0, 0, 3}, 300).put(kClassUid, "1.2.840.10008.5.1.4.1.1.7"));
        writeFile(file, bytes.substr(0, bytes.size() - 8));
        CHECK(mentions(refusal([&] { openStudy(folder); }), "a.dcm: The file is cut off"));
    }
    SUBCASE("a slice far from the rest") {
        writeFile(file, dicomBytes(ctSlice({0, 0, 4000}, 9)));
        CHECK(mentions(refusal([&] { openStudy(folder); }),
                       "a.dcm: This slice lies 3998 mm from the one before"));
    }
    SUBCASE("a maker's private object is no slice") {
        writeFile(file, dicomBytes(DataSetWriter()
                                       .put(kClassUid, "1.3.46.1")
                                       .put(kSeriesUid, "1.2.3")
                                       .putShort(kRows, 5)
                                       .putShort(kColumns, 7)));
        CHECK(openStudy(folder).warnings.empty());
    }
}

TEST_CASE_FIXTURE(Disc, "contours") {
    const Study study = series({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    DataSetWriter thick = structureSet({{1, 1, 3, 4, 3}, {1, 1, 3, 4, 6}, {1, 1, 3, 4, 9}});
    SUBCASE("from thicker slices fill the thinner ones") {
        const ImportedLabels read = import(thick, study);
        CHECK(read.voxels.census()[4] == LabelExtent{9, {{1, 1, 2}, {2, 2, 11}}});
        CHECK(mentions(read.warnings, "3 mm apart"));
    }
    SUBCASE("but not if they say that they were drawn on these") {
        thick.putItem(
            kReferencedFramesOfReference,
            DataSetWriter().putItem(
                kReferencedStudies,
                DataSetWriter().putItem(kReferencedRtSeries, DataSetWriter().put(kSeriesUid, "1.2.3"))));
        CHECK(import(thick, study).voxels.census()[4].voxels == 3);
    }
    SUBCASE("an interpolated keyhole keeps its hole, and has no seam") {
        const std::vector<double> keyhole{-0.7, -1.05, 0, 13,  -1, 0, 13, 13, 0, -1, 13,   0, -0.7, -1.05, 0,
                                          4.7,  7.05,  0, 4.7, 10, 0, 9,  10, 0, 9,  7.05, 0, 4.7,  7.05,  0};
        thick.putItem(kRoiContours, DataSetWriter()
                                        .put(kReferencedRoiNumber, "4")
                                        .putItem(kContours, DataSetWriter()
                                                                .put(kContourType, "INTERPOLATED_PLANAR")
                                                                .putDecimals(kContourData, keyhole)));
        CHECK(import(thick, study).voxels.census()[4].voxels == kDicomSliceSize.count() - 2);
    }
}

TEST_CASE_FIXTURE(Disc, "a segmentation of a radiograph, typed as fractional but of zeros and ones") {
    const Study study = open(ctSlice({}, 0).put(kImagePosition, "").put(kPixelSpacing, ""));
    const auto segmentation = [](std::uint8_t value) {
        std::vector<std::uint8_t> pixels(kDicomSliceSize.count());
        pixels[9] = value;
        const DataSetWriter frame =
            DataSetWriter()
                .putItem(kSegmentIdentification, DataSetWriter().putShort(kReferencedSegmentNumber, 1))
                .putItem(kDerivationImages,
                         DataSetWriter().putItem(
                             kSourceImages, DataSetWriter().put(kReferencedInstanceUid, "1.2.3.100000")));
        return ctSlice({}, 0)
            .put(kImagePosition, "")
            .put(kSegmentationType, "FRACTIONAL")
            .putShort(kBitsAllocated, 8)
            .putShort(kBitsStored, 8)
            .putItem(kSegments, DataSetWriter().putShort(kSegmentNumber, 1))
            .putItem(kPerFrameGroups, frame)
            .put(kPixelData, rawBytes(pixels));
    };
    CHECK(import(segmentation(1), study).voxels.census()[1] == LabelExtent{1, Box::ofVoxel({2, 1, 0})});
    CHECK(mentions(import(segmentation(90), study).warnings, "no voxel of Label 1"));
}

}  // namespace
}  // namespace limn::test
