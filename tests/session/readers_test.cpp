#include <doctest/doctest.h>

#include "core/cases/agreement_summary.h"
#include "core/cases/folder_comparison.h"
#include "core/cases/readers_labels.h"
#include "tests/session/study_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

LabelVolume rodOf(std::int64_t from, std::int64_t to, Label label = 1) {
    return withBox(LabelVolume(kCaseSize), {{from, 4, 4}, {to, 8, 8}}, label);
}

TEST_CASE("a majority needs more than half, and is uncertain where readers disagree") {
    const std::vector<LabelLayers> three{rodOf(2, 10), rodOf(4, 12), rodOf(6, 14)};
    const Proposal most = consensusOf(three, {}, Consensus::Majority);
    CHECK(most.labels == rodOf(4, 12));
    const LabelVolume& uncertainty = most.uncertainty.volume();
    CHECK((uncertainty.at({7, 5, 5}) == 0 && uncertainty.at({20, 5, 5}) == 0 &&
           uncertainty.at({3, 5, 5}) > 100 && uncertainty.at({5, 5, 5}) > 100));
    CHECK(consensusOf(std::span(three).first(2), {}, Consensus::Majority).labels == rodOf(4, 10));
}

TEST_CASE("a consensus has no hole where readers put a border in different places") {
    std::vector<LabelLayers> readers;
    for (const std::int64_t border : {10, 10, 12, 12})
        readers.emplace_back(withBox(rodOf(2, border, 2), {{border, 4, 4}, {20, 8, 8}}, 1));
    for (const Consensus how : {Consensus::Majority, Consensus::Staple})
        CHECK(consensusOf(readers, {}, how).labels == withBox(rodOf(2, 11, 2), {{11, 4, 4}, {20, 8, 8}}, 1));
}

TEST_CASE("STAPLE outvotes readers who miss much") {
    // Three of the five stop short, each at another place, and so the majority does.
    const std::vector<LabelLayers> five{rodOf(2, 30), rodOf(2, 30), rodOf(2, 8), rodOf(12, 18), rodOf(2, 16)};
    CHECK(consensusOf(five, {}, Consensus::Majority).labels == rodOf(2, 18));
    CHECK(consensusOf(five, {}, Consensus::Staple).labels == rodOf(2, 30));
    const std::vector<LabelLayers> full(2, withBox(LabelVolume(kCaseSize), Box::of(kCaseSize), 2));
    CHECK(consensusOf(full, {}, Consensus::Staple).labels == full[0]);
}

TEST_CASE("readers' files are matched by name, and all pairs are summed up") {
    const ScratchFolder folder;
    const auto finish = [&](const std::string& reader, const std::string& name, const LabelVolume& labels,
                            Label id) {
        LabelSet names;
        names.put({id, "Cord"});
        std::filesystem::create_directories(folder / "labels/readers" / reader);
        exportLabels(folder / "labels/readers" / reader / (name + ".nii.gz"), caseStudy(), labels, names);
    };
    for (const char* name : {"a", "b"}) {
        writeStudy(folder / (name + std::string(".nii.gz")));
        finish("r1", name, rodOf(2, 10), 1);
    }
    finish("r2", "a", rodOf(2, 10, 7), 7);
    finish("r2", "b", rodOf(6, 14, 7), 7);
    finish("r3", "a", rodOf(4, 12), 1);

    const FolderLayout layout = FolderLayout::read(folder.path());
    CHECK((layout.cases.size() == 2 && layout.passedOver().empty()));
    const CaseConsensus second =
        consensusOfReaders(labelsOfReaders(layout, 1), caseStudy(), {}, Consensus::Majority);
    CHECK(
        (second.frames.at(0).labels == rodOf(6, 10) && second.frames.at(0).names.describe(1).name == "Cord"));
    CHECK(second.warnings.back().ends_with("finished it: r3."));
    CHECK_THROWS_AS(consensusOfReaders({labelsOfReaders(layout, 1)[0]}, caseStudy(), {}, Consensus::Majority),
                    InputError);

    Warnings warnings;
    const FolderComparison all = compareReaders(folder.path(), {}, warnings);
    const std::vector<LabelSummary> pairs = summariseAgreement(all.cases);
    REQUIRE((all.passedOver.empty() && all.cases.size() == 4 && pairs.size() == 3));
    CHECK((pairs[0].readers == std::vector<std::string>{"r1", "r2"} && pairs[0].name == "Cord" &&
           pairs[0].cases == 2));
    CHECK((pairs[0].dice.mean == 0.75 && pairs[0].dice.worst == 0.5 && pairs[0].dice.worstCase == "b" &&
           pairs[0].hd95.worstCase == "b"));
    CHECK(pairs[0].dice.deviation == doctest::Approx(std::sqrt(0.125)));
    CHECK((pairs[2].dice.mean == 0.75 && std::isnan(pairs[2].dice.deviation)));
}

}  // namespace
}  // namespace limn::test
