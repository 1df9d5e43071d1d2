#include <doctest/doctest.h>

#include <atomic>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/cases/case_controller.h"
#include "core/io/import_labels.h"
#include "core/session/checksum.h"
#include "tests/session/study_files.h"
#include "tests/support/event_queue.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tiny_network.h"

namespace {

std::atomic<bool> foldersRefuseToFlush = false;

}  // namespace

/// Takes the place of the C library's, to act as a network share does.
extern "C" int fsync(int descriptor) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
    if (!foldersRefuseToFlush ||
        !std::filesystem::is_directory("/proc/self/fd/" + std::to_string(descriptor)))
        return 0;
    errno = EIO;
    return -1;
}

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using Json = nlohmann::json;

constexpr Index3 kAside{8, 10, 6};

/// The controller, with a listener that keeps all that it is told.
struct Cases {
    CaseController::Listeners listeners() {
        const auto keep = [this](const std::string& text) { told += text + '\n'; };
        return {[](Session*) {},
                [keep](const Opening& opening) { std::ranges::for_each(opening.warnings, keep); },
                [keep](const std::function<void()>&) { keep("Unsaved"); },
                [keep](const OpenRequest&) { keep("Which series?"); },
                [] {},
                keep,
                keep,
                [keep](const SaveTrouble& trouble) { keep(trouble.message); },
                {},
                {},
                [keep](const OpenRequest&, const std::vector<Reader>&) { keep("Which reader?"); }};
    }
    void settle() {
        events.runUntil([&] { return !tasks.busy() && (!cases.session() || document().isSettled()); });
    }
    void open(const fs::path& path) {
        cases.open({path});
        settle();
    }
    Document& document() const { return cases.session()->document(); }
    bool wasTold(std::string_view words) const { return told.find(words) != std::string::npos; }
    Names imageNames() const {
        Names names;
        for (const CaseImage& image : cases.session()->images()) names.push_back(image.name());
        return names;
    }
    Names caseNames() {
        Names names;
        for (const CaseFiles& files : cases.walker().list()->layout().cases) names.push_back(files.name);
        return names;
    }
    void write(const Names& names) const {
        for (const std::string& name : names) writeStudy(folder / (name + ".nii.gz"));
    }
    void writeAside(const fs::path& file) const {
        writeStudy(file, Study::of(ballImage(caseStudy().geometry(), kAside), ""));
    }
    /// A scribbled label that is found in the second image, with a painted margin round it.
    void labelWithMargin() {
        LabelSet labels = document().labelSet();
        labels.put({.id = 1, .name = "Tumour", .evidence = imageNames().at(1)});
        labels.put({.id = 2, .name = "Margin", .layer = 1});
        document().setLabelSet("Labels", labels);
        document().paint(Mask(Box{{1, 2, 0}, {16, 18, 12}}), {Ink::Kind::Paint, 2});
        document().paint(Mask(cube(kAside, 2)), {Ink::Kind::Scribble, 1});
        settle();
    }

    ScratchFolder scratch;
    fs::path folder = scratch / "cases";
    std::string told;
    EventQueue events;
    Compute compute;
    CaseRefiner refiner{compute, tinyNetwork()};
    Worker worker;
    Tasks tasks{events.post(), {.failed = listeners().warned}};
    CaseController cases{{refiner, worker, events.post(), scratch / "journals"}, tasks, listeners()};
};

TEST_CASE_FIXTURE(Cases, "a blind reader gets nobody's labels, proposal or undo steps, and writes apart") {
    write({"a", "b"});
    writeLabels(folder / "labels/final/a.nii.gz", cubeOf(1));
    writeLabels(folder / "labels/original/b.nii.gz", cubeOf(1));
    const std::uint32_t own = checksumOfFile(folder / "labels/final/a.nii.gz");
    const auto openAs = [&](const Reader& reader, std::size_t index) {
        cases.openAs(folder, reader);
        settle();
        cases.walker().openCase(index);
        settle();
    };
    openAs({"first", true}, 0);
    CHECK(document().shown().allZero());
    CHECK_THROWS_AS(cases.requireSight(), InputError);
    document().paint(Mask(cube({9, 9, 2}, 2)), {Ink::Kind::Paint, 1});
    document().setChecked({1, 2, 2}, true);
    cases.walker().finishCase();
    settle();
    CHECK((cases.walker().openIndex() == 1U && document().shown().allZero()));
    document().paint(Mask(cube({9, 9, 2}, 2)), {Ink::Kind::Paint, 1});
    document().undo();
    CHECK(voxelsOf(importLabels(folder / "labels/readers/first/a.nii.gz", caseStudy()).voxels, 1) == 8);
    CHECK(checksumOfFile(folder / "labels/final/a.nii.gz") == own);

    openAs({"second", true}, 1);
    CHECK((document().shown().allZero() && !document().redoName() &&
           cases.walker().list()->count(CaseState::Done) == 0));
    openAs({"SECOND", false}, 1);
    CHECK(document().shown() == cubeOf(1));
    openAs({"first", true}, 0);
    CHECK(document().work().checked == CheckedSlices{{1, 2, 2}});
    CHECK(readersOf(folder) == std::vector<Reader>{{"first", true}, {"second", false}});
    CHECK(OutputGuard().objectionTo(folder / "labels/readers/first/a.nii.gz", Output::Labels));
    for (const char* name : {"", "../x", "a/b", ".hidden", "two\nlines"})
        CHECK_THROWS_AS(storeReader(folder, {name}), InputError);

    cases.close();
    open(folder);
    CHECK((wasTold("Which reader?") && !cases.session()));
}

TEST_CASE_FIXTURE(Cases, "the usual layouts are recognised") {
    Names expected{"p1", "p2"}, images{"ct", "pet"};
    SUBCASE("a folder for each patient") {
        write({"p1/pet", "p1/ct", "p2/ct", "p2/pet"});
    }
    SUBCASE("with the patient in each name") {
        write({"p1/p1_t2", "p1/p1_FLAIR", "p2/p2_t2", "p2/p2_FLAIR"});
        images = {"FLAIR", "t2"};
    }
    SUBCASE("with every image called the same") {
        write({"p1/image", "p2/image"});
        writeLabels(folder / "p1/truth.nii.gz", cubeOf(1));
        images = {"p1"};
    }
    SUBCASE("with a folder for each of those") {
        write({"p1/ct/image", "p1/pet/image", "p2/ct/image", "p2/pet/image"});
    }
    SUBCASE("loose files") {
        write({"p1_ct", "p1_pet", "p2_ct", "p2_pet"});
    }
    SUBCASE("one patient") {
        write({"ct", "pet"});
        expected = {"cases"};
    }
    SUBCASE("nnU-Net") {
        write({"imagesTr/p1_0000", "imagesTr/p1_0001", "imagesTs/p2_0000", "imagesTs/p2_0001"});
        std::ofstream(folder / "dataset.json") << R"({"channel_names": {"0": "ct", "1": "pet"}})";
    }
    SUBCASE("but numbered cases are no channels") {
        write({"case_0000", "case_0001"});
        expected = {"case_0000", "case_0001"};
        images = {"0000"};
    }
    open(folder);
    REQUIRE(cases.session());
    CHECK(caseNames() == expected);
    CHECK(cases.session()->study().name == expected[0]);
    CHECK(imageNames() == images);
    CHECK(told == "");
}

TEST_CASE_FIXTURE(Cases, "the newest request wins, and one that fails leaves the open case") {
    write({"a", "b"});
    cases.open({folder / "a.nii.gz"});
    open(folder / "b.nii.gz");
    open(folder / "absent.nii.gz");
    CHECK((cases.session()->study().name == "b" && wasTold("absent.nii.gz")));

    document().paint(Mask(cube(kAside, 2)), {Ink::Kind::Paint, 1});
    open(folder / "a.nii.gz");
    CHECK((cases.session()->study().name == "b" && wasTold("Unsaved")));
}

TEST_CASE_FIXTURE(Cases, "an image is added in one undo step, and never written over") {
    write({"ct"});
    writeAside(folder / "pet.nii.gz");
    writeStudy(folder / "far.nii.gz",
               Study::of(ballImage(caseStudy().geometry().cropped(cube({90, 0, 0}, 9))), ""));
    open(folder / "ct.nii.gz");
    for (const char* name : {"pet.nii.gz", "pet.nii.gz", "far.nii.gz"}) {
        cases.addImages(folder / name, {},
                        {[] {},
                         [&](const ImageSource& image, std::optional<double> off) {
                             if (!off) told += image.path.filename().string() + " does not overlap the case";
                         }});
        settle();
    }
    CHECK(imageNames() == Names{"ct", "pet"});
    CHECK((wasTold("in the case already") && wasTold("does not overlap the case")));
    labelWithMargin();

    const auto exportTo = [&](const char* name) {
        cases.exportLabels(folder / name, document().settled().value(), {});
        settle();
    };
    CHECK(OutputGuard{filesOf(cases.session()->study(), cases.session()->images())}.objectionTo(
        folder / "pet.nii.gz", Output::Image));
    exportTo("flat.nii.gz");
    CHECK((wasTold("Labels overlap in") && document().hasUnsavedWork()));
    exportTo("whole.seg.nrrd");
    CHECK_FALSE(document().hasUnsavedWork());
}

TEST_CASE_FIXTURE(Cases, "a case with images and layers reopens as it was left, wherever its folder is") {
    write({"p1/ct", "p2/ct", "p2/pet"});
    writeAside(folder / "p1/pet.nii.gz");
    open(folder);
    labelWithMargin();
    const SettledWork left = document().settled().value();
    REQUIRE_FALSE(left.result.uncertainty.volume().allZero());
    cases.walker().finishCase();
    settle();
    CHECK(cases.session()->study().name == "p2");
    CHECK(document().labelSet() == left.work.labelSet);
    CHECK(importLabels(folder / "labels/final/p1.seg.nrrd", caseStudy()).voxels == left.shown());

    fs::rename(folder, scratch / "moved");
    const LoadedStudy again = WorkList(FolderLayout::read(scratch / "moved")).load(0);
    CHECK((again.result == left.result && again.work.scribbles == left.work.scribbles &&
           again.warnings.empty()));
    CHECK(again.work.images.at(0).voxels->valueAt(kAside) >= 100);

    fs::remove(scratch / "moved/p1/pet.nii.gz");
    const LoadedStudy lacking = WorkList(FolderLayout::read(scratch / "moved")).load(0);
    CHECK((lacking.result == left.result && lacking.warnings.size() == 2));
}

TEST_CASE_FIXTURE(Cases, "a data set's names survive as people write them, and what is no id is named") {
    write({"imagesTr/a_0000"});
    writeLabels(folder / "labelsTr/a.nii.gz", cubeOf(2));
    std::ofstream(folder / "dataset.json")
        << "\xEF\xBB\xBF"
           R"({"Channel_Names": {"0": "CT"}, "Labels": {"background": 0, "liver": 1.0, "lesion": "2.0"}})";
    exportList({folder, scratch / "Dataset001_Same"}, OnlyDone::No);
    const Json description = Json::parse(std::ifstream(scratch / "Dataset001_Same/dataset.json"));
    CHECK(description["labels"] == Json{{"background", 0}, {"liver", 1}, {"lesion", 2}});
    CHECK(description["channel_names"] == Json{{"0", "CT"}});

    std::ofstream(folder / "dataset.json") << R"({"labels": {"liver": "#N/A"}})";
    open(folder);
    CHECK(wasTold(R"(liver has the id "#N/A")"));
}

TEST_CASE_FIXTURE(Cases,
                  "labels from elsewhere take the folder's ids by their names, and Limn's own keep theirs") {
    write({"a", "b"});
    const auto name = [&](const char* first, const char* second) {
        LabelSet labels;
        labels.put({1, first});
        labels.put({2, second});
        return labels;
    };
    fs::create_directories(folder / "labels/original");
    exportLabels(folder / "labels/original/b.seg.nrrd", caseStudy(), cubeOf(1), name("Spleen", "Liver"));
    open(folder);
    document().setLabelSet("Name", name("Liver", "Spleen"));
    document().paint(Mask(cube({2, 3, 4}, 3)), {Ink::Kind::Paint, 1});
    cases.walker().finishCase();
    settle();
    CHECK((document().shown() == cubeOf(2) && wasTold("matched by name")));

    document().setLabelSet("Swap the names", name("Spleen", "Liver"));
    cases.walker().finishCase();
    settle();
    exportList({folder, scratch / "Dataset001_Own"}, OnlyDone::Yes);
    CHECK(importLabels(scratch / "Dataset001_Own/labelsTr/a.nii.gz", caseStudy()).voxels == cubeOf(1));
}

TEST_CASE_FIXTURE(Cases, "a case is saved where folders cannot be flushed") {
    write({"a"});
    open(folder);
    foldersRefuseToFlush = true;
    document().paint(Mask(cube(kAside, 2)), {Ink::Kind::Paint, 1});
    events.runUntil([&] { return cases.session()->journal().status() != Journal::Status{false}; });
    CHECK(cases.session()->journal().status().safe);
    cases.walker().finishCase();
    settle();
    foldersRefuseToFlush = false;
    CHECK(wasTold("Saved a to labels/final"));
}

TEST_CASE_FIXTURE(Cases, "a done case that is being edited does not go to training as it was") {
    write({"a", "b"});
    for (const char* name : {"a.nii.gz", "b.nii.gz"}) writeLabels(folder / "labels/final" / name, cubeOf(1));
    open(folder);
    document().paint(Mask(cube(kAside, 2)), {Ink::Kind::Paint, 1});
    cases.exportDataset({folder, scratch / "Dataset001_Done"}, OnlyDone::Yes);
    settle();
    CHECK((wasTold("in progress: a.") && !fs::exists(scratch / "Dataset001_Done/labelsTr/a.nii.gz")));
}

TEST_CASE_FIXTURE(Cases, "a data set has every channel by name, and its regions open as they were drawn") {
    write({"p1/ct", "p2/ct", "p2/pet"});
    writeAside(folder / "p1/pet.nii.gz");
    open(folder);
    labelWithMargin();
    const LabelLayers drawn = document().shown();
    cases.walker().finishCase();
    settle();
    const fs::path out = scratch / "Dataset001_Both";
    cases.exportDataset({folder, out}, OnlyDone::Yes);
    settle();

    const Json description = Json::parse(std::ifstream(out / "dataset.json"));
    CHECK(description["channel_names"] == Json{{"0", "CT"}, {"1", "pet"}});
    CHECK(description["labels"]["Margin"].size() == 2);
    CHECK(description["regions_class_order"] == Json{2, 1});
    CHECK(openStudy(out / "imagesTr/p1_0001.nii.gz").image->valueAt(kAside) >= 100);
    CHECK(fs::exists(out / "imagesTs/p2_0001.nii.gz"));
    open(out);
    CHECK(imageNames() == Names{"CT", "pet"});
    CHECK(document().shown().census() == drawn.census());

    fs::rename(folder / "p2/pet.nii.gz", folder / "p2/t2.nii.gz");
    cases.exportDataset({folder, scratch / "Dataset002_Mixed"}, OnlyDone::Yes);
    settle();
    CHECK((wasTold("p2: It has no image for the channel pet") && !fs::exists(scratch / "Dataset002_Mixed")));
}

}  // namespace
}  // namespace limn::test
