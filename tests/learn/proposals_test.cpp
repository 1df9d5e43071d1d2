#include <doctest/doctest.h>

#include <fstream>
#include <thread>

#include "core/io/import_labels.h"
#include "core/platform/private_folder.h"
#include "core/proposals/learning_controller.h"
#include "core/proposals/list_training_set.h"
#include "core/proposals/model_images.h"
#include "core/proposals/public_names.h"
#include "tests/session/study_files.h"
#include "tests/support/event_queue.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tiny_network.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using doctest::Contains;
using Words = std::vector<std::string>;

/// A work list of three cases, wired as the window wires it.
struct LearningList {
    LearningList() {
        for (const char* name : {"a.nii", "b.nii", "c.nii"}) writeStudy(files.list / name);
        writeLabels(scratch / "cube.nii.gz", cubeOf(1));
    }

    CaseController::Listeners listeners() {
        return {[this](Session* session) { learning.followSession(session); },
                [](const Opening&) {},
                {},
                {},
                [this] { learning.followList(); },
                [](const std::string&) {},
                keep(),
                {}};
    }
    std::function<void(const std::string&)> keep() {
        return [this](const std::string& text) { told += text + '\n'; };
    }
    void settle() {
        events.runUntil([&] {
            return !tasks.busy() && !learning.busy() && (!cases.session() || document().isSettled());
        });
    }
    void open() {
        cases.open({files.list});
        settle();
        learning.setEnabled(true);
        settle();
    }
    void goTo(std::size_t index) {
        cases.walker().openCase(index);
        settle();
    }
    void finish() {
        cases.walker().finishCase();
        settle();
    }
    void paint(const Box& box) const { document().paint(Mask(box), {Ink::Kind::Paint, 1}); }
    Document& document() const { return cases.session()->document(); }
    CaseState stateOf(std::size_t index) { return cases.walker().list()->status(index).state; }
    /// It proposes cubeOf(1), after a line of shell.
    OwnModel script(const std::string& first = "true") const {
        return OwnModel({"sh", "-c", first + R"(; test -s "$0" && cp "$1" "$2")", "{image}",
                         (scratch / "cube.nii.gz").string(), "{labels}"});
    }

    ScratchFolder scratch;
    LearningFiles files{scratch / "cases; $(false)"};
    std::string told;
    EventQueue events;
    Compute compute;
    CaseRefiner refiner{compute, tinyNetwork()};
    Worker worker;
    Tasks tasks{events.post(), {.failed = keep()}};
    CaseController cases{{refiner, worker, events.post(), scratch / "journals"}, tasks, listeners()};
    LearningController learning{
        cases, compute, tasks, {LIMN_CLI, 0.5, 0.5}, {[] {}, [](const Proposal&) {}, keep()}};
};

TEST_CASE_FIXTURE(LearningList, "a finished case is learned from, and the next opens with a proposal") {
    open();
    CHECK((!learning.showsProposal() && !fs::exists(files.model())));
    paint(cube({2, 3, 4}, 3));
    paint(cube({3, 3, 4}, 3));
    finish();
    REQUIRE(learning.status().failure == "");
    CHECK(
        (learning.showsProposal() && stateOf(1) == CaseState::New && Model::read(files.model()).cases == 1));

    const LearningRecord stored = LearningRecord::read(files);
    CHECK((stored.enabled && stored.surveyed && stored.secondsLeft == 0 &&
           stored.learned == std::set<std::string>{"a"}));
    CHECK((stored.efforts.at(0).strokes == 2 && stored.efforts[0].finished && !stored.efforts[0].dice));
    CHECK((stored.assessments.at("a").worstDice && stored.assessments.at("c").doubt &&
           !stored.assessments.at("c").dice));
    CHECK(told == "");

    // A proposal made after its case was learned from proves nothing.
    fs::remove_all(files.list / "labels");
    fs::remove(files.own() / "cases/a.limn");
    cases.close();
    open();
    CHECK((learning.showsProposal() && !learning.record().efforts.at(0).proposed));
}

TEST_CASE_FIXTURE(LearningList, "a model that is kept learns no more, and goes on proposing") {
    writeLabels(files.list / "labels/final/c.nii", cubeOf(1));
    open();
    const Tensors kept = Model::read(files.model()).tensors;
    learning.keepModel(true);
    settle();
    paint(cube({2, 3, 4}, 3));
    finish();
    CHECK((learning.showsProposal() && Model::read(files.model()).tensors == kept));
    CHECK(LearningRecord::read(files).modelIsKept);
    learning.keepModel(false);
    settle();
    CHECK(Model::read(files.model()).tensors != kept);
}

TEST_CASE_FIXTURE(LearningList, "a case shows the doubt of its own proposal, and not a newer model's") {
    writeLabels(files.list / "labels/final/c.nii", cubeOf(1));
    open();
    REQUIRE(learning.showsProposal());
    LearningRecord::update(files, {[](LearningRecord& record) { record.assessments["a"].doubt = 0.01; }});
    cases.close();
    open();
    REQUIRE((learning.showsProposal() && learning.record().assessments.at("a").doubt == 0.01));
    CHECK(learning.assessments().at("a").doubt.value() > 0.01);
}

TEST_CASE("the learner's messages come back whole, and other lines are none") {
    for (const LearnerMessage& message :
         std::vector<LearnerMessage>{ProgressMessage{0.25}, WarningMessage{"two\nlines, 50%"},
                                     FailureMessage::of(BudgetError(2, 1)), Assessment{"Größe \"a\"", 0.5}}) {
        CHECK(lineOf(message).find('\n') == std::string::npos);
        CHECK(messageOf(lineOf(message)) == message);
    }
    for (const char* line : {"", "50%", "onednn_verbose,info", "{}", "[1]", R"({"type": "progress"})"})
        CHECK(!messageOf(line));
}

TEST_CASE_FIXTURE(LearningList, "learning that is killed says so, and can be tried again") {
    writeLabels(files.list / "labels/final/c.nii", cubeOf(1));
    const fs::path doomed = learning.roundSettings().program = scratch / "doomed";
    std::ofstream(doomed) << "#!/bin/sh\nkill -9 $$\n";
    fs::permissions(doomed, fs::perms::owner_all);
    open();
    CHECK(learning.status().failure == Contains("no label is lost"));
    CHECK(stateOf(2) == CaseState::Done);
    learning.roundSettings().program = LIMN_CLI;
    learning.retry();
    settle();
    CHECK((learning.status().failure.empty() && learning.showsProposal()));
}

TEST_CASE_FIXTURE(LearningList, "a proposal") {
    learning.setOwnModel(script());
    SUBCASE("is stored nowhere as work, until the case is finished") {
        open();
        CHECK((learning.showsProposal() && document().shown() == cubeOf(1)));
        goTo(1);
        CHECK((stateOf(0) == CaseState::New && !fs::exists(files.list / "labels/final")));
        paint(cube({20, 3, 4}, 3));
        CHECK(!learning.showsProposal());
        document().undo();
        document().redo();
        finish();
        const Effort effort = LearningRecord::read(files).effortOn("b");
        CHECK((effort.strokes == 1 && effort.dice == doctest::Approx(2.0 / 3)));
        finish();
        CHECK(importLabels(files.list / "labels/final/c.nii", caseStudy()).voxels == cubeOf(1));
        CHECK(LearningRecord::read(files).effortOn("c").dice == 1);
    }
    SUBCASE("can be asked for again, and is stored with the work on it") {
        open();
        document().paint(Mask(cube({20, 3, 4}, 1)), {Ink::Kind::Background});
        document().startAfresh(1);
        CHECK(document().work().labels.allZero());
        learning.proposeAgain();
        settle();
        const Work work = document().work();
        CHECK((work.labels == cubeOf(1) && work.proposed.contains(1) && !work.scribbles.allZero()));
        goTo(1);
        goTo(0);
        CHECK(document().work() == work);
    }
    SUBCASE("replaces no prediction, even an empty one") {
        writeLabels(files.list / "labels/original/a.nii", cubeOf(2));
        writeLabels(files.list / "labels/original/b.nii", LabelVolume(kCaseSize));
        open();
        CHECK((!learning.showsProposal() && document().shown() == cubeOf(2)));
        goTo(1);
        CHECK((!learning.showsProposal() && document().shown().allZero()));
    }
    SUBCASE("replaces no stroke that is made while it is on its way") {
        open();
        learning.setOwnModel(script("sleep 50"));
        cases.walker().openCase(1);
        events.runUntil([&] { return cases.walker().openIndex() == 1; });
        paint(cube({20, 3, 4}, 2));
        settle();
        const LabelLayers own = document().shown();
        CHECK((!learning.showsProposal() && own.census()[1].box == cube({20, 3, 4}, 2)));
        learning.setOwnModel(script());
        goTo(0);
        goTo(1);
        CHECK(document().shown() == own);
    }
    CHECK(told == "");
}

TEST_CASE_FIXTURE(LearningList, "the most doubtful case comes next") {
    LearningRecord::update(
        files, {[](LearningRecord& record) { record.assessments = {{"b", {"b", 0.1}}, {"c", {"c", 0.6}}}; }});
    learning.setOwnModel(script());
    open();
    learning.setByDoubt(true);
    finish();
    CHECK(cases.session()->study().name == "c");
}

TEST_CASE_FIXTURE(LearningList, "a damaged record is reported, and the list still opens") {
    files.makeFolders();
    std::ofstream(files.record()) << R"({"version": 3})";
    cases.open({files.list});
    settle();
    CHECK((cases.session() != nullptr && told == Contains("a newer Limn")));
}

TEST_CASE_FIXTURE(LearningList, "only done cases are learned from, and one that cannot be read is named") {
    writeStudy(files.list / "d.nii");
    for (const char* name : {"a.nii", "b.nii", "c.nii"})
        writeLabels(files.list / "labels/final" / name, cubeOf(1));
    writeLabels(files.list / "labels/original/d.nii", cubeOf(2));
    std::ofstream(files.list / "labels/final/c.nii") << "damaged";
    fs::create_directories(files.own() / "cases");
    std::ofstream(files.own() / "cases/b.flagged") << "";
    ListReader reader(files.list);
    Warnings warnings;
    const TrainingSet trainingSet = trainingSetOf(reader, {}, warnings);
    CHECK(std::ranges::count_if(trainingSet.finished,
                                [](const TrainingCaseReader& read) { return read().has_value(); }) == 1);
    CHECK(std::ranges::count_if(trainingSet.unfinished, [](const TrainingCaseReader& read) {
              return read()->labels.allZero();
          }) == 2);
    CHECK(reader.passedOver().at(0).starts_with("c is passed over"));
}

TEST_CASE("a case's images are matched with a model's") {
    Warnings warnings;
    const auto order = [&](const Words& given) {
        std::vector<CaseImage> images;
        for (const std::string& name : given) images.push_back({{.name = name}, caseStudy().image});
        Words names;
        for (const CaseImage& image : arranged(images, {"ct", "pet"}, warnings))
            names.push_back(image.name());
        return names;
    };
    CHECK((order({"PET", "mr", "CT"}) == Words{"CT", "PET"} && warnings.empty()));
    CHECK((order({"one", "two"}) == Words{"one", "two"} && warnings.size() == 1));
    for (const Words& given : {Words{"ct"}, Words{"ct", "t2"}})
        CHECK_THROWS_WITH_AS(order(given), Contains("the model takes 2 (ct, pet)"), InputError);
}

TEST_CASE_FIXTURE(LearningList, "the user's own model") {
    const Study study = caseStudy();
    const std::vector<CaseImage> images{{{.name = "ct"}, study.image}};
    SUBCASE("may write a mask for each structure") {
        const ImportedLabels read =
            OwnModel({"sh", "-c", R"(test -s "$0/case_0000.nii.gz" && cp "$1" "$2/liver.nii.gz")",
                      "{image_folder}", (scratch / "cube.nii.gz").string(), "{labels_folder}"})
                .label(study, images);
        CHECK((read.voxels == cubeOf(1) && read.names.describe(1).name == "liver"));
    }
    SUBCASE("shows its errors") {
        CHECK_THROWS_WITH(script("echo out of memory >&2; exit 3").label(study, images),
                          Contains("out of memory\nsh ended with status 3"));
        CHECK_THROWS_WITH(script("exit").label(study, images), Contains("wrote no labels"));
        CHECK_THROWS_WITH(OwnModel({"/absent", "{image}", "{labels}"}).label(study, images),
                          Contains("could not be started"));
        CHECK_THROWS_WITH(OwnModel({"true", "{image2}", "{labels}"}).label(study, images), Contains("lacks"));
    }
    SUBCASE("is never found by the current folder") {
        CHECK_THROWS_AS(OwnModel({"./model", "{image}", "{labels}"}), InputError);
    }
}

TEST_CASE("a program sees no shell, and is stopped with all that it has started") {
    CHECK(runProgram({{"echo", "$HOME; *"}}, {}).lines == Words{"$HOME; *"});
    std::stop_source stop;
    fs::path grandchild;
    const ProgramCall call{.words = {"sh", "-c", "trap '' TERM; sleep 50 & echo $!; wait"},
                           .onLine = [&](std::string_view number) {
                               grandchild = fs::path("/proc") / number / "exe";
                               stop.request_stop();
                           }};
    CHECK_THROWS_AS(runProgram(call, stop.get_token()), Cancelled);
    std::error_code gone;
    for (const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
         fs::exists(grandchild, gone) && std::chrono::steady_clock::now() < end;)
        std::this_thread::yield();
    CHECK(!fs::exists(grandchild, gone));
}

TEST_CASE("a model is told no name of a case") {
    const ScratchFolder folder;
    for (const char* name : {"Doe_0012/Doe_0012.nii", "Doe_0012/dapi.nii", "Doe_0012/Jane.nii",
                             "Roe_7/Roe_7.nii", "Roe_7/dapi.nii", "Roe_7/t2.nii"})
        writeStudy(folder / name);
    writeLabels(folder / "labels/final/Doe_0012.nii", cubeOf(1));
    ListReader reader(folder.path());
    Warnings warnings;
    const TrainingSet trainingSet = trainingSetOf(reader, {}, warnings);
    Words names;
    for (const TrainingCase trainingCase = trainingSet.finished.at(0)().value();
         const CaseImage& image : trainingCase.images)
        names.push_back(image.name());
    CHECK(names == Words{"dapi", "image 2", "image 3"});
    CHECK(publicLabelName("roe_7_left kidney", reader.layout()) == "left kidney");
    for (const char* name : {"T1 Smith", "CT_20200101"})
        CHECK(publicImageName(name, 0, reader.layout(), {"smith"}) == "image 1");
    const LoadedStudy other = reader.readImages(1);
    CHECK(arranged(imagesOf(other.study, other.work), names, warnings).at(0).name() == "dapi");
}

TEST_CASE("copies for another program are private, and those of a killed one go") {
    const PrivateFolder own;
    const fs::path left = own.path().string() + "-killed";
    for (const fs::path& folder : {own.path(), left}) writeStudy(folder / "copy.nii");
    CHECK(fs::status(own.path()).permissions() == fs::perms::owner_all);
    PrivateFolder::removeAbandoned();
    CHECK((fs::exists(own.path() / "copy.nii") && !fs::exists(left)));
}

TEST_CASE("each drawn frame of a finished case is a training case, with its own image") {
    const ScratchFolder scratch;
    auto images = std::make_shared<ImagesInTime>();
    for (std::int64_t frame = 0; frame < 4; ++frame)
        images->push_back(ballImage(caseStudy().geometry(), {8 * frame, 10, 6}));
    const Study study = Study::of(images, {4}, {});
    fs::create_directories(scratch / "labels/final");
    for (const char* name : {"a.nii", "b.nii"}) exportImageInTime(scratch / name, study);
    exportLabelsInTime(scratch / "labels/final/a.nii", study,
                       {{LabelLayers(kCaseSize)}, {cubeOf(1)}, {cubeOf(2), true}, {cubeOf(3)}}, {});
    ListReader reader(scratch.path());
    Warnings warnings;
    const TrainingCase first = trainingSetOf(reader, {}, warnings).finished.at(0)().value();
    REQUIRE(first.more.size() == 1);
    const TrainingCase second = first.more[0]().value();
    CHECK((first.labels == cubeOf(1) && first.images.at(0).voxels->valueAt({8, 10, 6}) >= 100));
    CHECK((second.labels == cubeOf(3) && second.images.at(0).voxels->valueAt({24, 10, 6}) >= 100));
}

}  // namespace
}  // namespace limn::test
