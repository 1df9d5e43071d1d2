#include "core/session/journal.h"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <fstream>

#include "core/session/journal_file.h"
#include "tests/session/numbered_edits.h"
#include "tests/support/event_queue.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

namespace fs = std::filesystem;

struct Journalled {
    void open() { journal.emplace(document, editedOrigin(), folder, events.post()); }
    void editSafely() {
        makeNextEdit(document);
        CHECK_FALSE(journal->status().safe);
        events.runUntil([&] { return journal->status().safe; });
    }
    fs::path file() const { return journal->path() / "work.limn"; }
    Work recovered() const {
        const std::vector<Recoverable> found = findRecoverable(folder);
        REQUIRE(found.size() == 1);
        return readJournal(found[0].journal).work;
    }

    ScratchFolder scratch;
    fs::path folder = scratch / "journals";
    EventQueue events;
    Document document{ballImage(editedGrid()), threeLabels(editedGrid().size())};
    std::optional<Journal> journal;
};

std::optional<int> nextNumber(FILE* pipe) {
    std::array<char, 32> line{};
    if (!std::fgets(line.data(), line.size(), pipe)) return std::nullopt;
    return std::stoi(line.data());
}

TEST_CASE_FIXTURE(Journalled, "unsaved work is offered back once its instance has gone, undo included") {
    open();
    editSafely();
    CHECK(findRecoverable(folder).empty());
    removeJournal(journal->path());
    CHECK(fs::exists(file()));
    document.setSettings({.reach = 2, .crf = false, .region = cube({1, 2, 3}, 4)});
    document.paint(Mask(cube({5, 5, 5}, 1)), {Ink::Kind::Scribble, 1});
    document.chooseExtent({{5, 5, 5}, 700});
    REQUIRE(document.work().hints.size() == 1);
    setLocked(document, 2, true);
    makeNextEdit(document);
    document.undo();
    journal.reset();
    CHECK(recovered() == document.work());

    const Recoverable found = findRecoverable(folder).at(0);
    WorkOrigin study = editedOrigin();
    study.study = "/elsewhere/ball.nii.gz";
    CHECK(found.belongsTo(study));
    study.checksum = 1;
    CHECK_FALSE(found.belongsTo(study));
}

TEST_CASE_FIXTURE(Journalled, "the live result is kept once it has arrived, and never a stale one") {
    open();
    for (const std::int64_t edge : {9, 5}) {
        editSafely();
        CHECK_FALSE(readWork(file()).result);
        const Box box = cube({30, 30, 0}, edge);
        LiveResult result{document.work().labels,
                          Uncertainty(withBox(LabelVolume(editedGrid().size()), box, 80))};
        result.labels.set(2, withBox(result.labels[2], box, 5));
        result.extents.push_back({{box.low, {10, 200}, 1}, 2});
        REQUIRE(document.showResult(document.revision(), result));
        events.runUntil([&] { return readWork(file()).result == result; });
    }
}

TEST_CASE_FIXTURE(Journalled, "saved or discarded work leaves nothing behind") {
    open();
    editSafely();
    SUBCASE("saved") {
        document.markSaved(document.lastEdit());
    }
    SUBCASE("undone") {
        document.undo();
    }
    SUBCASE("discarded") {
        journal->discard();
        makeNextEdit(document);
    }
    journal.reset();
    CHECK(fs::is_empty(folder));
}

TEST_CASE_FIXTURE(Journalled, "two instances on one study keep a journal each") {
    open();
    Document other(document.image(), threeLabels(editedGrid().size()));
    {
        const Journal second(other, editedOrigin(), folder, events.post());
        editSafely();
        other.paint(Mask(cube({0, 0, 0}, 2)), {Ink::Kind::Background});
    }
    CHECK(recovered() == other.work());
    CHECK(readJournal(journal->path()).work == document.work());
}

TEST_CASE_FIXTURE(Journalled, "a torn last record costs that record only, wherever it is cut") {
    open();
    editSafely();
    editSafely();
    const Work before = document.work();
    const auto whole = fs::file_size(file());
    editSafely();
    const fs::path torn = file();
    journal.reset();
    for (auto size = fs::file_size(torn) - 1; size > whole; --size) {
        fs::resize_file(torn, size);
        const StoredWork stored = readWork(torn);
        REQUIRE(stored.torn);
        REQUIRE(stored.work == before);
    }
    fs::resize_file(torn, whole);
    fs::resize_file(torn, whole + 4096);
    CHECK(readWork(torn).work == before);
}

TEST_CASE_FIXTURE(Journalled, "a folder that cannot be written is reported, and work goes on") {
    std::ofstream(folder) << "in the way";
    open();
    makeNextEdit(document);
    events.runUntil([&] { return !journal->status().failure.empty(); });
    CHECK(journal->status().failure.find(folder.string()) != std::string::npos);
    CHECK_FALSE(journal->status().safe);

    fs::remove(folder);
    events.runUntil([&] { return journal->status() == Journal::Status{}; });
    fs::remove_all(folder);
    editSafely();
    journal.reset();
    CHECK(recovered() == document.work());
}

TEST_CASE_FIXTURE(Journalled,
                  "a disk that fills in mid-record keeps the earlier edits, and the rest follow") {
    open();
    editSafely();
    const Work before = document.work();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{fs::file_size(file()) + 9, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    makeNextEdit(document);
    events.runUntil([&] { return !journal->status().failure.empty(); });
    const Work meanwhile = readWork(file()).work;
    setrlimit(RLIMIT_FSIZE, &usual);

    CHECK(meanwhile == before);
    editSafely();
    CHECK(readWork(file()).work == document.work());
}

TEST_CASE_FIXTURE(Journalled, "a long journal is rewritten, so it stays near the size of the work") {
    JournalFile written(folder, editedOrigin());
    Work work = document.work();
    for (char letter = 'a'; letter <= 'z'; ++letter) {
        work.labelSet.put({1, std::string(200000, letter)});
        written.write(work);
    }
    CHECK(fs::file_size(folder / "work.limn") < 2 * kMiB);
    CHECK(readJournal(folder).work == work);
}

TEST_CASE_FIXTURE(Journalled, "killed 50 times at random moments, a program loses no edit reported as safe") {
    std::mt19937 random(5);
    int reported = 0;
    for (int round = 0; round < 50; ++round) {
        const std::string command = "exec '" ENDLESS_EDITOR "' '" + folder.string() + "'";
        FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
        REQUIRE(pipe);
        const int process = nextNumber(pipe).value();
        // Every other time it is killed as it starts, while it takes the last journal over.
        if (round % 2 == 0) reported = nextNumber(pipe).value();
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 12000));
        REQUIRE(kill(process, SIGKILL) == 0);
        while (const auto number = nextNumber(pipe)) reported = *number;
        pclose(pipe);

        const std::vector<Recoverable> found = findRecoverable(folder);
        REQUIRE_FALSE(found.empty());
        const Work work = readJournal(found.front().journal).work;
        REQUIRE(editsMade(work) >= reported);
        while (editsMade(document.work()) < editsMade(work)) makeNextEdit(document);
        while (editsMade(document.work()) > editsMade(work)) document.undo();
        REQUIRE(work == document.work());
    }
    CHECK(reported >= 75);
    CHECK(document.work().labels.count() > 1);
}

TEST_CASE("work stored in version 1 opens") {
    const StoredWork stored = readWork(FIXTURE_FOLDER "/version1.limn");
    const WorkOrigin& origin = stored.header.origin;
    CHECK(origin.study == "/data/liver/case 7.nii.gz");
    CHECK(origin.series == 2);
    CHECK(origin.ticket.name == "case 7");
    CHECK(origin.geometry.centreOf({1, 2, 3}) == WorldPoint{9.5, 21, 39});
    CHECK(*stored.work.labelSet.find(300) == LabelInfo{300, "Läsion", {230, 159, 0}, false, true});
    CHECK(stored.work.settings == RefineSettings{2, 0.5, 1.5, true, Box{{1, 2, 0}, {39, 30, 4}}});

    const LabelVolume none({40, 34, 5}), labels = withBox(none, {{30, 30, 1}, {36, 34, 3}}, 300);
    CHECK(stored.work.labels == labels);
    CHECK(stored.work.scribbles ==
          withBox(withBox(none, {{3, 4, 2}, {9, 5, 3}}, 1), Box::ofVoxel({39, 33, 4}), kBackgroundStroke));
    CHECK(stored.result.value().labels == withBox(labels, {{2, 2, 1}, {12, 8, 4}}, 1));
    CHECK_FALSE(stored.torn);
}

TEST_CASE_FIXTURE(Journalled,
                  "damage to any byte gives an error or the earlier work, and a newer version is named") {
    makeNextEdit(document);
    const Work first = document.work();
    makeNextEdit(document);
    WorkEncoder encoder;
    std::string bytes = WorkEncoder::start({editedOrigin()}) + encoder.record(first);
    bytes += encoder.record(document.work());
    const fs::path damaged = scratch / "damaged.limn";
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        std::string copy = bytes;
        copy[place] = static_cast<char>(copy[place] ^ 0x40);
        std::ofstream(damaged, std::ios::binary) << copy;
        try {
            REQUIRE(readWork(damaged).work == first);
        } catch (const InputError& error) {
            const bool inVersion = place >= 8 && place < 12;
            REQUIRE(std::string_view(error.what()).find(inVersion ? "newer" : "damaged") !=
                    std::string_view::npos);
        }
    }
}

}  // namespace
}  // namespace limn::test
