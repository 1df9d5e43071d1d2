#include <doctest/doctest.h>

#include <atomic>
#include <random>

#include <numeric>
#include "core/cases/list_dataset.h"
#include "core/io/arrays/array_formats.h"
#include "core/io/arrays/chunk_codecs.h"
#include "core/io/arrays/hdf5_handle.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/json.h"
#include "core/io/open_volume.h"
#include "core/io/study_folder.h"
#include "core/session/layout/folder_layout.h"
#include "core/session/output_guard.h"
#include "core/session/record_book.h"
#include "core/session/study_stamp.h"
#include "core/volume/stack.h"
#include "tests/io/files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stack_of.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;

std::string withCrc32c(const std::string& bytes) {
    return bytes + bytesOfNumber(crc32cOf(std::as_bytes(std::span(bytes))));
}

/// 2×2×4 bytes in one shard of two chunks. The first holds 1 to 8, and the second is absent.
fs::path writeShardedArray(const fs::path& folder, bool checksum) {
    fs::create_directories(folder / "c/0/0");
    writeFile(folder / "zarr.json",
              std::string(
                  R"({"zarr_format":3,"node_type":"array","shape":[2,2,4],"data_type":"uint8","fill_value":9,
        "chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,2,4]}},"chunk_key_encoding":{"name":"default"},
        "codecs":[{"name":"sharding_indexed","configuration":{"chunk_shape":[2,2,2],
        "codecs":[{"name":"transpose","configuration":{"order":[0,1,2]}},{"name":"bytes"}],
        "index_codecs":[{"name":"bytes"})") +
                  (checksum ? R"(,{"name":"crc32c"})" : "") + "]}}]}");
    const std::string index = rawBytes<std::int64_t>({0, 8, -1, -1});
    writeFile(folder / "c/0/0/0", "\1\2\3\4\5\6\7\10" + (checksum ? withCrc32c(index) : index));
    return folder;
}

std::string npyBytes(const std::string& header, const std::string& values) {
    return std::string("\x93NUMPY\1\0", 8) + bytesOfNumber(static_cast<std::uint16_t>(header.size())) +
           header + values;
}

std::vector<std::byte> voxelsOfSource(const VoxelSource& source, const Box& box) {
    std::vector<std::byte> voxels(box.count() * bytesOf(source.layout().type));
    source.read(box, voxels);
    return voxels;
}

Pyramid pyramidAt(const fs::path& path) {
    return openVolume(path, {}, {}).reader->pyramid(0);
}

/// In any of the array formats.
void writeImageAsArray(const fs::path& file, const Study& study) {
    writeArrayFile(file, file.extension() == ".h5" ? ".h5" : ".ome.zarr", outgoingImage({&study, 1}), {});
}

std::string withOneFault(std::string bytes, std::mt19937& random) {
    constexpr std::string_view kPieces[] = {"0",    "-",  "7",  "99999999999", "e300",
                                            "null", "\"", "[]", ",1",          "\xFF"};
    const std::size_t at = random() % bytes.size();
    const std::string_view piece = kPieces[random() % std::size(kPieces)];
    const std::size_t digit = std::min(bytes.find_first_of("0123456789", at), bytes.size());
    switch (random() % 5) {
        case 0:
            return bytes.erase(at, 1 + random() % 8);
        case 1:
            return bytes.replace(digit, 1, piece);
        case 2:
            return bytes.insert(digit, piece);
        case 3:
            return bytes.replace(at, piece.size(), piece);
        default:
            bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
            return bytes;
    }
}

/// A stack of slices whose voxels count up, and which counts the voxels that are read.
class CountedSlices : public VoxelSource {
public:
    explicit CountedSlices(const Size3& size)
        : VoxelSource({size, ScalarType::UInt16, {size.x, size.y, 1}}) {}

    void read(const Box& box, std::span<std::byte> out) const override {
        slicesRead += box.size().z;
        forEachVoxel(box, [&](const Index3& at) {
            valuesOf<std::uint16_t>(out)[box.offsetOf(at)] =
                static_cast<std::uint16_t>(layout().size.offsetOf(at) % 1000);
        });
    }

    mutable std::atomic<std::int64_t> slicesRead = 0;
};

TEST_CASE("CRC-32C gives its published check value") {
    CHECK(crc32cOf(std::as_bytes(std::span(std::string_view("123456789")))) == 0xE3069283);
}

TEST_CASE("an image comes back from OME-Zarr and HDF5 where it was") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({70, 9, 5}));
    for (const char* name : {"a.ome.zarr", "a.h5"}) {
        CAPTURE(std::string_view(name));
        writeImageAsArray(folder.path() / name, study);
        const Study read = openStudy(folder.path() / name);
        CHECK(read.name == "a");
        CHECK(read.orientationKnown);
        CHECK(read.geometry().matches(study.geometry(), 1e-6));
        CHECK(std::ranges::equal(read.image->bytes(), study.image->bytes()));
    }
    CHECK(openStudy(folder.path() / "a.h5/raw").name == "a_raw");
    CHECK(openStudy(folder.path() / "a.ome.zarr/.zattrs").name == "a");
    CHECK(mentions(refusal([&] { openStudy(folder.path() / "a.h5/other"); }), "no such data set"));
}

TEST_CASE("labels and strokes come back from OME-Zarr and HDF5") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({70, 9, 5}));
    const LabelLayers labels(randomLabels(study.image->size(), {255, 300}, 1));
    LabelSet names;
    names.put({300, "Zellkern ü", {1, 2, 3}});
    for (const char* name : {"l.ome.zarr", "l.h5"}) {
        CAPTURE(std::string_view(name));
        exportLabels(folder.path() / name, study, labels, names);
        const ImportedLabels read = importLabels(folder.path() / name, study);
        CHECK((read.voxels == labels));
        CHECK((read.names.describe(300) == names.describe(300)));
    }
    const LabelLayers strokes(randomLabels(study.image->size(), {255, kBackgroundStroke}, 2));
    exportScribbles(folder.path() / "l.ome.zarr", study, strokes, {});
    CHECK((importScribbles(folder.path() / "l.ome.zarr", study, std::nullopt).voxels == strokes));
}

TEST_CASE("sparse labels of a huge stack are written and found by their parts") {
    const ScratchFolder folder;
    const Size3 size{4096, 4096, 2048};
    const auto slices = std::make_shared<CountedSlices>(size);
    const Study study = Study::of(
        std::make_shared<Image>(Geometry::aligned(size, {1, 1, 4}), std::make_shared<Stack>(Pyramid{slices})),
        "huge");
    const Index3 dot{3001, 2900, 1500};
    constexpr std::uint32_t kId = 4000000000;
    OutgoingVolume volume{.study = study, .type = ScalarType::UInt32, .isLabels = true};
    volume.usedParts = [&](int) { return std::vector{Box::ofVoxel(dot), Box::of({32, 32, 32})}; };
    volume.fillBox = [&](int, const Box& box, std::span<std::byte> out) {
        std::ranges::fill(out, std::byte{0});
        if (box.contains(dot)) valuesOf<std::uint32_t>(out)[box.offsetOf(dot)] = kId;
    };
    for (const char* extension : {".h5", ".ome.zarr"}) {
        const fs::path file = (folder.path() / "l").concat(extension);
        writeArrayFile(file, extension, volume, {});
        for (const auto& level : pyramidAt(file)) {
            const std::vector<Box> parts = level->storedParts({});
            REQUIRE(parts.size() == 1);
            const std::vector<std::byte> voxels = voxelsOfSource(*level, parts[0]);
            Index3 shrunk;
            for (int axis = 0; axis < 3; ++axis)
                shrunk[axis] = dot[axis] / std::lround(level->layout().shrink[axis]);
            REQUIRE(parts[0].contains(shrunk));
            CHECK(valuesOf<std::uint32_t>(std::span(voxels))[parts[0].offsetOf(shrunk)] == kId);
        }
    }
    const Pyramid levels = pyramidAt(folder.path() / "l.ome.zarr");
    CHECK((levels.at(2)->layout().shrink == Spacing{4, 4, 1}));
    CHECK((levels.at(3)->layout().shrink == Spacing{8, 8, 2}));
}

TEST_CASE("a stack of slices that the budget cannot hold is read once while it is written as cubes") {
    const ScratchFolder folder;
    const Size3 size{200, 130, 70};
    const auto slices = std::make_shared<CountedSlices>(size);
    const Study study = Study::of(
        std::make_shared<Image>(Geometry::aligned(size), std::make_shared<Stack>(Pyramid{slices})), "slices");
    const std::int64_t budget = ChunkCache::shared().ramBudget();
    ChunkCache::shared().setRamBudget(1 << 20);
    CHECK_NOTHROW(exportImage(folder.path() / "a.ome.zarr", study));
    ChunkCache::shared().setRamBudget(budget);
    CHECK(slices->slicesRead == size.z);
    const Pyramid written = pyramidAt(folder.path() / "a.ome.zarr");
    CHECK((written[0]->layout().chunk == Size3{64, 64, 64}));
    CHECK((voxelsOfSource(*written[0], Box::of(size)) == voxelsOfSource(*slices, Box::of(size))));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a Zarr chunk that is damaged or gone is named, and never zeros") {
    const ScratchFolder folder;
    const fs::path store = folder.path() / "a.ome.zarr";
    const Study study = countingStudy(Geometry::aligned({130, 64, 64}));
    exportImage(store, study);
    const auto source = pyramidAt(store)[0];
    const auto readAll = [&] { voxelsOfSource(*source, study.geometry().box()); };
    patch(store / "0/0/0/1", 100, "damage");
    CHECK(mentions(refusal(readAll), "0/0/0/1: This chunk is damaged"));
    fs::remove(store / "0/0/0/1");
    CHECK(refusal(readAll).empty());
    CHECK(source->storedParts({}).size() == 2);
    fs::create_symlink("nowhere", store / "0/0/0/1");
    CHECK(mentions(refusal(readAll), "0/0/0/1"));
    fs::rename(store, folder.path() / "moved");
    CHECK(mentions(refusal(readAll), "gone away"));
    CHECK(mentions(refusal([&] { source->storedParts({}); }), "gone away"));
}

TEST_CASE("an HDF5 chunk that is damaged or cut off is named") {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "a.h5";
    const Study study = countingStudy(Geometry::aligned({64, 64, 64}));
    writeImageAsArray(file, study);
    patch(file, fs::file_size(file) / 2, "damage");
    const auto source = pyramidAt(file)[0];
    const auto readAll = [&] { voxelsOfSource(*source, study.geometry().box()); };
    CHECK(mentions(refusal(readAll), "chunk at z 0, y 0, x 0"));
    fs::resize_file(file, 3000);
    CHECK(mentions(refusal(readAll), "cut off"));
}

TEST_CASE("a shard gives its chunks and the fill value, and its index is checked") {
    const ScratchFolder folder;
    const fs::path store = writeShardedArray(folder.path() / "s.zarr", true);
    const std::vector<std::uint8_t> expected{1, 2, 9, 9, 3, 4, 9, 9, 5, 6, 9, 9, 7, 8, 9, 9};
    CHECK(std::ranges::equal(openStudy(store).image->bytes(), std::as_bytes(std::span(expected))));
    CHECK((pyramidAt(store)[0]->storedParts({}) == std::vector{Box::of({4, 2, 2})}));
    patch(store / "c/0/0/0", 16, "\7");
    CHECK(mentions(refusal([&] { openStudy(store); }), "index of this shard"));
}

TEST_CASE("arrays beyond the limits are refused") {
    const ScratchFolder folder;
    const auto refusalOf = [&](const std::string& shape, const std::string& chunks) {
        writeFile(folder.path() / ".zarray",
                  R"({"zarr_format":2,"dtype":"<u2","order":"C","compressor":null,"fill_value":0,"shape":)" +
                      shape + R"(,"chunks":)" + chunks + "}");
        return refusal([&] { openStudy(folder.path()); });
    };
    CHECK(refusalOf("[2,2,2]", "[2,2,2]").empty());
    CHECK(mentions(refusalOf("[1,1,1,1,1,1,1,1,1]", "[1,1,1,1,1,1,1,1,1]"), "2 to 8 axes"));
    CHECK(mentions(refusalOf("[2,2,2]", "[1024,1024,1024]"), "GiB each"));
    CHECK(mentions(refusalOf("[2,2,200000]", "[2,2,2]"), "too large"));
    CHECK(mentions(refusalOf(std::string(99, '[') + std::string(99, ']'), "[1]"), "nested"));
    fs::remove(folder.path() / ".zarray");
    writeFile(folder.path() / ".zgroup", R"({"zarr_format":2})");
    fs::create_directory_symlink(".", folder.path() / "loop");
    CHECK(mentions(refusal([&] { openStudy(folder.path()); }), "nested more than 16"));
}

TEST_CASE("array readers answer damage with a result or an error for the user") {
    const ScratchFolder folder;
    const Study study = countingStudy(obliqueGrid({300, 2, 2}));
    const fs::path ome = folder.path() / "l.ome.zarr", npy = folder.path() / "a.npy";
    const fs::path sharded = writeShardedArray(folder.path() / "s.zarr", false);
    exportLabels(ome, study, LabelLayers(randomLabels(study.image->size(), {1}, 1)), {});
    writeFile(npy, npyBytes("{'descr': '>f2', 'fortran_order': True, 'shape': (2, 2, 3), }\n",
                            std::string(24, '\1')));
    const std::vector<std::pair<fs::path, fs::path>> targets{
        {ome, ome / ".zattrs"},           {ome, ome / "0/.zarray"},       {ome, ome / "1/.zarray"},
        {sharded, sharded / "zarr.json"}, {sharded, sharded / "c/0/0/0"}, {npy, npy}};
    std::mt19937 random(1);
    for (const auto& [path, file] : targets) {
        const auto readSome = [&opened = path] {
            for (const auto& level : pyramidAt(opened)) {
                level->storedParts({});
                voxelsOfSource(*level, Box::of(level->layout().size).intersected(Box::of({8, 2, 2})));
            }
        };
        const std::string whole = readFile(file);
        REQUIRE(refusal(readSome).empty());
        int refused = 0;
        for (int round = 0; round < 400; ++round) {
            writeFile(file, withOneFault(whole, random));
            refused += refusal(readSome).empty() ? 0 : 1;
        }
        CHECK(refused > 0);
        writeFile(file, whole);
    }
}

TEST_CASE("a cancelled OME-Zarr leaves the older one whole, and no other folder is replaced") {
    const ScratchFolder folder;
    const fs::path store = folder.path() / "a.ome.zarr";
    exportImage(store, countingStudy(Geometry::aligned({4, 4, 4})));
    const Study larger = countingStudy(Geometry::aligned({64, 64, 130}));
    std::stop_source stop;
    const Progress stopsHalfway{stop.get_token(), [&](double fraction) {
                                    if (fraction > 0.3) stop.request_stop();
                                }};
    CHECK_THROWS_AS(exportImage(store, larger, stopsHalfway), Cancelled);
    CHECK(openStudy(store).image->size().z == 4);
    exportImage(store, larger);
    CHECK(openStudy(store).image->size().z == 130);
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);

    fs::create_directories(folder.path() / "notes.ome.zarr/thesis");
    CHECK_THROWS_AS(exportImage(folder.path() / "notes.ome.zarr", larger), OutputError);
    CHECK(fs::exists(folder.path() / "notes.ome.zarr/thesis"));
}

TEST_CASE("labels replace only labels among arrays") {
    const ScratchFolder folder;
    const fs::path image = folder.path() / "a.ome.zarr", inside = image / "labels/l.ome.zarr",
                   h5 = folder.path() / "b.h5";
    const Study study = countingStudy(Geometry::aligned({9, 9, 9}));
    exportImage(image, study);
    writeImageAsArray(h5, study);
    const OutputGuard guard;
    CHECK(guard.objectionTo(image, Output::Labels) == "This would replace a scan");
    CHECK(guard.objectionTo(h5, Output::Labels) == "This would replace a scan");
    CHECK(!guard.objectionTo(image, Output::Image));
    CHECK(OutputGuard{{h5 / "raw"}}.objectionTo(h5, Output::Image));

    fs::create_directory(image / "labels");
    exportLabels(inside, study, LabelLayers(randomLabels({9, 9, 9}, {1}, 1)), {});
    CHECK(!OutputGuard{{image}}.objectionTo(inside, Output::Labels));
    CHECK(guard.objectionTo(image, Output::Image) == "This would replace 2 arrays");
    CHECK(openStudy(image).seriesCount == 1);

    const auto stamp = StudyStamp::of({h5 / "raw"}, {});
    fs::resize_file(h5, 100);
    CHECK((stamp != StudyStamp::of({h5 / "raw"}, {})));
    CHECK(!StudyStamp::of({image}, {}));
}

TEST_CASE("in a work list a Zarr folder is one study, and by-products are none") {
    const ScratchFolder folder;
    const Study study = countingStudy(Geometry::aligned({9, 9, 9}));
    for (const char* name : {"a.ome.zarr", "b.h5"}) writeImageAsArray(folder.path() / name, study);
    exportImage(folder.path() / "c.nii.gz", study);
    exportLabels(folder.path() / "a_seg.ome.zarr", study, LabelLayers(randomLabels({9, 9, 9}, {1}, 1)), {});
    writeFile(folder.path() / "c.npz", "class scores");
    writeFile(folder.path() / "d.npy",
              npyBytes("{'descr': '|O', 'fortran_order': False, 'shape': (), }", ""));
    fs::create_directory(folder.path() / "snapshots");
    for (const char* name : {"1.png", "2.png", "snapshots/a.png", "snapshots/b.png"})
        writeFile(folder.path() / name, "picture");
    const FolderLayout layout = FolderLayout::read(folder.path());
    REQUIRE(layout.cases.size() == 3);
    CHECK(layout.cases[0].name == "a");
    CHECK(layout.cases[0].supplied.size() == 1);
    CHECK(layout.passedOver().empty());
    CHECK(mentions(refusal([&] { openStudy(folder.path() / "d.npy"); }), "pickle"));
}

TEST_CASE("in a work list, labels within an image's own file are supplied with it") {
    const ScratchFolder folder;
    const Study study = countingStudy(Geometry::aligned({9, 9, 9}));
    const auto labelsOf = [](unsigned seed) { return LabelLayers(randomLabels({9, 9, 9}, {1, 2}, seed)); };
    const auto writeBoth = [&](const fs::path& file, unsigned seed) {
        writeImageAsArray(file, study);
        exportLabels(folder / "own.h5", study, labelsOf(seed), {});
        const Hdf5Handle from(H5Fopen((folder / "own.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)),
            to(H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
        REQUIRE(H5Ocopy(*from, "label", *to, "label", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    };
    const fs::path list = folder / "list";
    fs::create_directory(list);
    for (const char* name : {"a.ome.zarr", "c.ome.zarr"}) writeImageAsArray(list / name, study);
    exportLabels(list / "a.ome.zarr/labels/cells.ome.zarr", study, labelsOf(1), {});
    writeBoth(list / "b.h5", 2);
    exportLabels(list / "c.ome.zarr/labels/cells.ome.zarr", study, labelsOf(3), {}, {}, MadeBy::Model);

    ListReader reader(list);
    REQUIRE(reader.size() == 3);
    CHECK(reader.layout().passedOver().empty());
    for (const unsigned index : {0, 1}) {
        CHECK(reader.recordOf(index).state() == CaseState::Supplied);
        CHECK((reader.readLabelled(index).work.labels == labelsOf(index + 1)));
    }
    CHECK((reader.recordOf(2).state() == CaseState::New && reader.recordOf(2).proposed));
    const DatasetSummary summary = exportList({list, folder / "Dataset001_Own"}, OnlyDone::Yes);
    CHECK((summary.trainingCases == 2 && summary.testCases == 1));

    const std::vector<LabelFile> supplied = reader.layout().cases[1].supplied;
    const std::uint32_t before = checksumOf(supplied);
    writeBoth(list / "b.h5", 4);
    CHECK(checksumOf(supplied) != before);
}

TEST_CASE("labels that go into an image are entered in its consolidated metadata") {
    const ScratchFolder folder;
    const Study study = countingStudy(Geometry::aligned({9, 9, 9}));
    const fs::path store = folder / "plate.zarr";
    fs::create_directory(store);
    writeFile(store / ".zgroup", R"({"zarr_format": 2})");
    writeImageAsArray(store / "well.ome.zarr", study);
    writeFile(store / ".zmetadata",
              R"({"zarr_consolidated_format": 1, "metadata": {".zgroup": {"zarr_format": 2},
        "well.ome.zarr/labels/a.ome.zarr/7/.zarray": {}, "well.ome.zarr/labels/a.ome.zarr2/.zgroup": {}}})");
    exportLabels(store / "well.ome.zarr/labels/a.ome.zarr", study, randomLabels({9, 9, 9}, {300}, 1), {});

    const nlohmann::json listed = parseJson(readFile(store / ".zmetadata")).at("metadata");
    for (const std::string name : {".zgroup", ".zattrs", "a.ome.zarr/.zattrs", "a.ome.zarr/0/.zarray"}) {
        const std::string key = "well.ome.zarr/labels/" + name;
        CHECK(listed.at(key) == parseJson(readFile(store / key)));
    }
    CHECK((listed.contains(".zgroup") && listed.contains("well.ome.zarr/labels/a.ome.zarr2/.zgroup")));
    CHECK(!listed.contains("well.ome.zarr/labels/a.ome.zarr/7/.zarray"));
    CHECK(!fs::exists(store / "well.ome.zarr/.zmetadata"));
}

Study unoriented(const Size3& size, double step, const WorldPoint& origin = {}) {
    Study study = countingStudy({size, origin, Geometry::aligned(size, {step, step, 0.002}).steps()});
    study.orientationKnown = false;
    return study;
}

TEST_CASE("labels without an orientation lie where they say, or are refused") {
    const ScratchFolder folder;
    const Study study = unoriented({16, 12, 4}, 0.001);
    const auto place = [&](const char* name, const Study& own, const Study& onto) {
        LabelVolume dot(own.image->size());
        dot.write(Box::ofVoxel({2, 1, 1}), std::array{Label{70000}});
        exportLabels(folder / name, own, dot, {});
        return importLabels(folder / name, onto).voxels.census()[70000].box;
    };
    for (const char* name : {"a.ome.zarr", "a.h5"}) {
        CHECK(place(name, unoriented({6, 6, 4}, 0.001, {0.005, 0.003, 0}), study) == Box::ofVoxel({7, 4, 1}));
        CHECK(place(name, unoriented({8, 6, 4}, 0.002), study) == Box{{4, 2, 1}, {6, 4, 2}});
        CHECK(mentions(refusal([&] { place(name, unoriented({8, 6, 4}, 0.001), study); }),
                       "does not say where"));
        CHECK(place(name, unoriented({16, 12, 4}, 0.001, {0.004, 0, 0}),
                    unoriented({16, 12, 4}, 0.001, {0.001, 0, 0})) == Box::ofVoxel({5, 1, 1}));
        CHECK(place(name, unoriented({16, 12, 4}, 0.002), study) == Box::ofVoxel({2, 1, 1}));
        CHECK(mentions(importLabels(folder / name, study).warnings, "matched by index"));
    }
}

TEST_CASE("labels replace no other data in a Zarr folder, and an image does not go among labels") {
    const ScratchFolder folder;
    const Study study = unoriented({16, 12, 4}, 0.001);
    exportLabels(folder / "l.ome.zarr", study, randomLabels(study.image->size(), {1}, 1), {});
    CHECK(!OutputGuard().objectionTo(folder / "l.ome.zarr", Output::Labels));
    writeFile(folder / "l.ome.zarr/notes.txt", "mine");
    CHECK(OutputGuard().objectionTo(folder / "l.ome.zarr", Output::Labels));
    exportImage(folder / "i.ome.zarr", study);
    CHECK(mentions(refusal([&] { exportImage(folder / "i.ome.zarr/labels/j.ome.zarr", study); }),
                   "no place for an image"));
}

TEST_CASE("a stack is written slice by slice with few readings, in any budget") {
    const ScratchFolder folder;
    const Study whole = countingStudy(Geometry::aligned({30, 20, 37}));
    for (const std::int64_t budget : {kKiB, 24 * kKiB, kMiB}) {
        const StackPlan plan;
        {
            const RamBudget limit(budget);
            exportImage(folder / "a.nii", Study::of(stackOf(*whole.image, plan), "a"));
        }
        CHECK(std::ranges::equal(openStudy(folder / "a.nii").image->bytes(), whole.image->bytes()));
        if (budget == kMiB) CHECK(plan.disk->reads == 3);
    }
}

TEST_CASE("channels and time points both go into OME-Zarr") {
    const ScratchFolder folder;
    std::vector<std::uint8_t> values(48);
    std::iota(values.begin(), values.end(), 0);
    writeFile(folder / "a.nrrd",
              "NRRD0004\ntype: uchar\ndimension: 5\nsizes: 2 2 2 3 2\n"
              "kinds: domain domain domain time list\nencoding: raw\n\n" +
                  rawBytes(values));
    const Study given = openStudy(folder / "a.nrrd");
    REQUIRE(given.time.points == 3);
    exportAllFrames(folder / "a.ome.zarr", given);
    const TimeAxis time = openStudy(folder / "a.ome.zarr").time;
    REQUIRE(time.points == 3);
    for (int frame = 0; frame < 6; ++frame) {
        const Study one = openStudy(folder / "a.ome.zarr", {.frame = time.frameOf(frame % 3, frame / 3) + 1});
        CHECK(one.image->valueAt({}) == 8 * frame);
    }
}

TEST_CASE("an image of millions of 32-bit values is refused as labels") {
    const ScratchFolder folder;
    std::vector<std::uint32_t> values(Size3{256, 256, 34}.count());
    std::iota(values.begin(), values.end(), 1);
    const Study study = studyOf(Geometry::aligned({256, 256, 34}), values);
    exportImage(folder / "a.nii", study);
    CHECK(mentions(refusal([&] { importLabels(folder / "a.nii", study); }), "millions of values"));
}

}  // namespace
}  // namespace limn::test
