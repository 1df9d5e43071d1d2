// The libFuzzer targets. The program's name, such as fuzz_nrrd, picks the format. Any outcome but a result or
// an InputError is a fault.

#include <optional>

#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/label_table.h"
#include "core/io/open_study.h"
#include "tests/io/dicom_files.h"
#include "tests/io/files.h"
#include "tests/io/tiff_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;

class Target {
public:
    /// Puts valid files into the corpus to start from.
    Target(std::string format, const std::optional<fs::path>& corpus) : format_(std::move(format)) {
        writeCtSeries(folder_ / "study", {0, 2, 6});
        study_ = openStudy(folder_ / "study");
        file_ = folder_ / (format_ == "metaimage" ? "input/file.mha" : "input/file");
        if (corpus) writeSeeds(*corpus);
    }

    void read(std::string_view bytes) const {
        if (format_ == "table") {
            refusal([&] {
                const LabelSet labels = parseLabelTable(bytes, "table");
                formatLabelTable(labels, LabelTableFormat::Slicer);
            });
            return;
        }
        writeFile(file_, bytes);
        if (format_ != "seg" && format_ != "rtstruct") {
            refusal([&] { openStudy(file_, {.series = 1}); });
            refusal([&] { listSeries(file_, Thumbnails::Yes); });
        }
        refusal([&] { importPrior(file_, study_); });
    }

private:
    void writeSeeds(const fs::path& corpus) const {
        const auto labels = [&](const char* name) {
            exportLabels(corpus / name, study_, randomLabels(study_.image->size(), {1, 3}, 1), {});
        };
        if (format_ == "nifti") {
            labels("seed.nii");
            labels("seed.nii.gz");
        } else if (format_ == "nrrd") {
            labels("seed.seg.nrrd");
            writeFile(corpus / "seed.nrrd",
                      "NRRD0004\ntype: float\ndimension: 4\nspace: RAS\nencoding: text\nsizes: 2 2 1 1\nline "
                      "skip: 0\n"
                      "space directions: none (2,0,0) (0,3,0) (0,0,2)\nspace units: \"mm\"\nkinds: list\n"
                      "Segment0_ID:=a\nSegment1_ID:=b\n\n0 1 1 1");
        } else if (format_ == "metaimage") {
            labels("seed.mha");
            writeFile(corpus / "seed",
                      "NDims = 3\nDimSize = 2 2 1\nElementNumberOfChannels = 2\nHeaderSize = -1\n"
                      "ElementType = MET_CHAR\nElementDataFile = LOCAL\n01234567");
        } else if (format_ == "tiff") {
            TiffPages{4, 0, "ImageJ=1\nimages=4\nchannels=2\nslices=2\nunit=nm\nspacing=4\n"}.write(
                corpus / "seed.tif");
            TiffPages{2, 0, R"(<Pixels DimensionOrder="XYZCT" PhysicalSizeZ="5" SizeZ="2">)", true}.write(
                corpus / "seed.ome.tif");
        } else if (format_ == "dicom") {
            writeFile(corpus / "seed", dicomBytes(enhancedCt({0, 2, 5})));
        } else if (format_ == "seg") {
            labels("seed.dcm");
        } else if (format_ == "rtstruct") {
            writeFile(corpus / "seed", dicomBytes(structureSet({{1, 1, 7, 10, 2}, {3, 5, 5, 7, 6}})));
        } else {
            labels("seed.label");
            labels("seed.ctbl");
        }
    }

    ScratchFolder folder_;
    std::string format_;
    Study study_;
    fs::path file_;
};

std::optional<Target> target;

}  // namespace
}  // namespace limn::test

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const std::string program = (*arguments)[0];
    const std::filesystem::path last = (*arguments)[*count - 1];
    limn::test::target.emplace(program.substr(program.rfind('_') + 1),
                               is_directory(last) ? std::optional(last) : std::nullopt);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    limn::test::target->read({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
