#include <doctest/doctest.h>

#include <format>

#include "core/io/byte_stream.h"
#include "core/io/open_study.h"
#include "core/io/study_folder.h"
#include "tests/io/files.h"
#include "tests/io/tiff_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using doctest::Approx;
using Pages = std::vector<std::vector<int>>;

/// The number of the page that each slice of each frame came from.
Pages pagesOf(const fs::path& path, const std::optional<Size3>& storedSize = {}) {
    Pages frames;
    for (int frame = 1, count = 1; frame <= count; ++frame) {
        const Study study = openStudy(path, {{}, frame, storedSize});
        count = study.frameCount;
        frames.emplace_back();
        for (std::int64_t z = 0; z < study.image->size().z; ++z)
            frames.back().push_back(static_cast<int>(study.image->valueAt({0, 0, z}) / 1000));
    }
    return frames;
}

std::string ome(const std::string& blocks) {
    return "<ome:OME UUID='u0'><ome:Image><ome:Pixels DimensionOrder='XYZCT' SizeZ='2' SizeC='2' SizeT='1'>" +
           blocks + "</ome:Pixels></ome:Image></ome:OME>";
}

TEST_CASE("TIFF") {
    const ScratchFolder folder;
    const fs::path file = folder / "a.TIF";
    SUBCASE("an ImageJ hyperstack in micrometres") {
        TiffPages{6, 0, "ImageJ=1.53\nimages=6\nchannels=2\nslices=3\nunit=\\u00B5m\nspacing=4\n"}.write(
            file);
        const Study study = openStudy(file, {.frame = 2});
        CHECK(study.image->valueAt({19, 17, 2}) == 5359);
        CHECK(study.geometry().matches(Geometry::aligned({20, 18, 3}, {0.0005, 0.0005, 0.004})));
        CHECK((study.spacingKnown && !study.orientationKnown));
    }
    SUBCASE("tiled OME-TIFF") {
        TiffPages{
            6, 0,
            R"(<OME><Pixels DimensionOrder="XYZCT" PhysicalSizeZ="50" PhysicalSizeZUnit="nm" SizeC="2" SizeZ="3">)",
            true}
            .write(file);
        const Study study = openStudy(file, {.frame = 2});
        CHECK(study.image->valueAt({19, 17, 1}) == 4359);
        CHECK(study.geometry().spacing()[2] * 1e6 == Approx(50));
        CHECK(!study.spacingKnown);
    }
    SUBCASE("a folder of slices goes by their numbers") {
        for (const int number : {8, 9, 10, 12})
            TiffPages{1, number}.write(folder / ("s" + std::to_string(number) + ".tif"));
        const Study study = openStudy(folder.path());
        CHECK(study.image->valueAt({0, 0, 2}) == 10000);
        CHECK(mentions(study.warnings, "skip after s10.tif"));
        CHECK(findStudies(folder.path()) == std::vector{folder.path()});
    }
    SUBCASE("a cut-off stack is refused") {
        TiffPages{4}.write(file);
        writeFile(file, readFile(file).substr(0, fs::file_size(file) / 2));
        CHECK(mentions(refusal([&] { openStudy(file); }), "cut off"));
    }
}

TEST_CASE("a TIFF's axes are read by their meaning") {
    const ScratchFolder folder;
    const fs::path file = folder / "a.tif";
    const auto described = [&](int count, const std::string& description) {
        TiffPages{count, 0, description}.write(file);
        return pagesOf(file);
    };
    SUBCASE("tifffile's") {
        CHECK(described(6, R"({"shape": [2, 3, 18, 20], "axes": "TZYX"})") == Pages{{0, 1, 2}, {3, 4, 5}});
        CHECK(described(6, R"({"shape": [3, 2, 18, 20], "axes": "ZCYX"})") == Pages{{0, 2, 4}, {1, 3, 5}});
        CHECK(pagesOf(file, Size3{20, 18, 6}) == Pages{{0, 1, 2, 3, 4, 5}});
        CHECK(described(6, R"({"shape": [3, 2, 18, 20]})") == Pages{{0, 2, 4}, {1, 3, 5}});
        CHECK(mentions(openStudy(file).warnings, "does not name its axes"));
    }
    SUBCASE("ImageJ's, with signed values") {
        CHECK(described(4, "ImageJ=1\nchannels=2\nslices=2\norder=zct\n") == Pages{{0, 1}, {2, 3}});
        CHECK(described(3, "ImageJ=1\nframes=3\ncf=0\nc0=-32768\nc1=1\n").size() == 1);
        CHECK((openStudy(file).image->valueAt({}) == -32768 &&
               mentions(openStudy(file).warnings, "3 pages time points")));
    }
    SUBCASE("OME's list of pages") {
        CHECK(described(4, ome("<ome:TiffData/>")) == Pages{{0, 1}, {2, 3}});
        CHECK(described(5, ome("<TiffData IFD='4'/><TiffData IFD='2' FirstZ='1'/><TiffData IFD='0' "
                               "FirstC='1' PlaneCount='2'/>")) == Pages{{4, 2}, {0, 1}});
    }
    SUBCASE("OME's list of files") {
        const std::string both =
            ome("<TiffData PlaneCount='2'><UUID FileName='old.tif'>u0</UUID></TiffData>"
                "<TiffData FirstC='1' PlaneCount='2'><UUID FileName='b.tif'>u1</UUID></TiffData>");
        CHECK(described(2, both) == Pages{{0, 1}});
        CHECK(mentions(openStudy(file).warnings, "b.tif, which is missing"));
        TiffPages{2, 7}.write(folder / "b.tif");
        CHECK(pagesOf(file) == Pages{{0, 1}, {7, 8}});
    }
}

TEST_CASE("a file for each slice and channel") {
    for (const char* pattern : {"cells_z{0:02}_ch{1}", "c{1}-s{0}", "{2}_Z{0}", "{3:03}_c{1}_z{0}"}) {
        CAPTURE(pattern);
        const ScratchFolder folder;
        fs::path last;
        for (int page = 0; page < 6; ++page) {
            const int z = page / 2, channel = page % 2;
            const char* stain = channel == 0 ? "DAPI" : "GFP";
            last = folder / (std::vformat(pattern, std::make_format_args(z, channel, stain, page)) + ".tif");
            TiffPages{1, page}.write(last);
        }
        CHECK(pagesOf(folder.path()) == Pages{{0, 2, 4}, {1, 3, 5}});
        fs::remove(last);
        Warnings said;
        said.push_back(refusal([&] { said = openStudy(folder.path()).warnings; }));
        CHECK((mentions(said, "have other slices") || mentions(said, "several patterns")));
    }
}

TEST_CASE("nnU-Net's spacing file") {
    const ScratchFolder folder;
    TiffPages{2}.write(folder / "cell_0000.tif");
    writeFile(folder / "cell.json", "\xEF\xBB\xBF{\"spacing\": [3, 2, 1.0]}");
    CHECK(openStudy(folder / "cell_0000.tif").geometry().spacing() == Spacing{1, 2, 3});
    writeFile(folder / "cell.json", R"({"spacing": "3 mm"})");
    CHECK(mentions(openStudy(folder / "cell_0000.tif").warnings, "cell.json is not used"));
}

TEST_CASE("whichever bit of a deflated strip flips, the voxels are right or the file is refused") {
    const ScratchFolder folder;
    const fs::path file = folder / "a.tif";
    for (const auto packing : {TiffPages::Packing::Deflate, TiffPages::Packing::PredictedDeflate}) {
        TiffPages{.packing = packing}.write(file);
        const std::string whole = readFile(file);
        const Study right = openStudy(file);
        REQUIRE(right.image->valueAt({19, 17, 0}) == 359);
        // The strips lie between the header and the directory.
        for (std::size_t at = 8; at < numberAt<std::uint32_t>(whole, 4); ++at) {
            std::string bytes = whole;
            bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 8));
            writeFile(file, bytes);
            refusal(
                [&] { REQUIRE(std::ranges::equal(openStudy(file).image->bytes(), right.image->bytes())); });
        }
    }
}

}  // namespace
}  // namespace limn::test
