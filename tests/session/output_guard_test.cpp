#include "core/session/output_guard.h"

#include <doctest/doctest.h>

#include "tests/session/study_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

TEST_CASE("an output replaces only an earlier one, unless the user says otherwise") {
    const ScratchFolder folder;
    for (const char* name : {"list/a.nii", "list/b.nii", "alone/scan.nii"}) writeStudy(folder / name);
    for (const char* name :
         {"list/labels/final/a.nii", "list/a_seg.nii", "list/b_seg.nii", "alone/scan_seg.nii",
          "set/labelsTr/a.nii", "set/labelsTr/b.hdf5", "alone/prior.nii"})
        writeLabels(folder / name, cubeOf(1));
    writeLabels(folder / "list/b_liver.nii", cubeOf(1), MadeBy::Person);
    std::filesystem::create_symlink(folder / "list/labels/final/a.nii", folder / "link.nii");
    std::filesystem::create_hard_link(folder / "alone/prior.nii", folder / "same.nii");

    using enum Output;
    const std::tuple<const char*, Output, const char*> outputs[] = {
        {"alone/prior.nii", Labels, "being read"},
        {"same.nii", Labels, "being read"},
        {"list/b.nii", Labels, "a scan"},
        {"list/b.nii", Other, "a scan"},
        {"list/b.nii", Scores, "a scan"},
        {"list/labels/final/a.nii", Labels, "finished"},
        {"list/labels/final/a.nrrd", Labels, "finished"},
        {"link.nii", Image, "finished"},
        {"set/labelsTr/a.nii", Labels, "finished"},
        {"set/labelsTr/b.nii", Labels, "finished"},
        {"set/labelsTs/b.nii", Labels, ""},
        {"list/labels/final/b.nii", Proposal, "A proposal"},
        {"list/b_seg.nii", Labels, "came with"},
        {"list/labels/final/b.nii", Labels, ""},
        {"list/labels/original/b.nii", Proposal, ""},
        {"alone/scan.nii", Image, ""},
        {"alone/scan_seg.nii", Labels, ""},
        {"list/b_liver.nii", Labels, ""},
        {"list/b_liver.nii", Proposal, "came with"}};
    for (const auto& [name, output, objection] : outputs) {
        CAPTURE(std::string(name));
        const std::string said =
            OutputGuard{{folder / "alone/prior.nii"}}.objectionTo(folder / name, output).value_or("");
        CHECK((said.find(objection) != std::string::npos && said.empty() == (*objection == 0)));
        CHECK_FALSE(
            OutputGuard{{folder / "alone/prior.nii"}, Overwrite::Yes}.objectionTo(folder / name, output));
    }
}

}  // namespace
}  // namespace limn::test
