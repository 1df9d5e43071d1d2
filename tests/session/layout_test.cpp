#include <doctest/doctest.h>

#include <fstream>

#include "core/io/text.h"
#include "core/session/layout/corrections.h"
#include "core/session/list_reader.h"
#include "tests/session/study_files.h"
#include "tests/support/scratch_folder.h"

namespace limn::test {
namespace {

using FileNames = std::vector<std::string>;

struct Files {
    void write(const FileNames& images, const FileNames& labels = {}) const {
        for (const std::string& name : images) writeStudy(scratch / name);
        for (std::int64_t next = 0; const std::string& name : labels)
            writeLabels(scratch / name, withBox(LabelVolume(kCaseSize), cube({2 * next++, 3, 4}, 2), 1));
    }

    FolderLayout layout() const { return FolderLayout::read(scratch.path()); }

    /// Each case as "name(its images' names)[its masks' names, or * for a map, and ? for a proposal]", and a
    /// ! for each file that is passed over.
    std::string understood() const {
        const FolderLayout all = layout();
        std::vector<std::string> cases;
        for (const CaseFiles& files : all.cases) {
            FileNames images{files.imageName}, labels;
            for (const ImageSource& image : files.images) images.push_back(image.name);
            for (const LabelFile& file : files.supplied)
                labels.push_back(file.structure.empty() ? "*" : file.structure);
            if (!files.proposal.empty()) labels.emplace_back("?");
            cases.push_back(files.name + '(' + joined(images, " ") + ")[" + joined(labels, " ") + ']');
        }
        return joined(cases, " ") +
               std::string(std::ranges::count(all.files, FileRole::PassedOver, &ListedFile::role), '!');
    }

    ScratchFolder scratch;
};

TEST_CASE("the layouts that people have are understood") {
    const std::tuple<FileNames, FileNames, const char*> layouts[] = {
        {{"s1/ct.nii", "s2/ct.nii"},
         {"s1/segmentations/aorta.nii", "s1/segmentations/rib_1.nii", "s2/segmentations/aorta.nii"},
         "s1(ct)[aorta rib_1] s2(ct)[aorta]"},
        {{"p1/image.nii", "p2/image.nii"},
         {"p1/mask_Liver.nii", "p2/mask_Lesion.nii"},
         "p1()[Liver] p2()[Lesion]"},
        {{"p1/ct.nii", "p1/pet.nii"}, {"p1/liver.nii", "p1/spleen.nii"}, "p1(ct pet)[liver spleen]"},
        {{"p1/p1_t2.nii", "p1/p1_flair.nii"}, {"p1/p1_tumour_seg.nii"}, "p1(flair t2)[*]"},
        {{"p1/ct.nii"}, {"p1/combined_labels.nii", "p1/masks/liver.nii"}, "p1(ct)[*]!"},
        {{"p1/ct.nii"}, {"p1/seg.nii", "p1/truth.nii"}, "p1(ct)[]!!"},
        {{"well_a.nii", "well_b.nii"},
         {"well_a_masks.nii", "well_b_cp_masks.nii", "well_c_masks.nii"},
         "well_a()[*] well_b()[?]!"},
        {{"volume-1.nii", "volume-10.nii"},
         {"segmentation-1.nii", "Segmentation-10.nii"},
         "volume-1()[*] volume-10()[*]"},
        {{"p1.nii", "p1_later.nii"},
         {"p1_liver.nii", "p1_scribbles.nii", "p1_2_seg.nii"},
         "p1()[liver] p1_later()[]!"},
        {{"p1_ct.nii", "p1_pet.nii", "p2_ct.nii"}, {"p1_gtv.nii", "p2.seg.nrrd"}, "p1(ct pet)[*] p2(ct)[*]"},
        {{"images/img01.nii", "images/img02.nii"},
         {"labels/label01.nii", "predictions/img02.nii"},
         "img01()[*] img02()[?]"},
        {{"a.nii", "b.nii", "exports/c.nii", "exports/d.nii"},
         {"masks/a/liver.nii", "masks/a/spleen.nii"},
         "a()[liver spleen] b()[]!!"},
        {{"sub-1/ses-a/anat/sub-1_ses-a_T2w.nii", "sub-1/ses-a/anat/sub-1_ses-a_T1w.nii",
          "sub-1/ses-a/func/sub-1_ses-a_bold.nii", "sub-2/anat/sub-2_T1w.nii"},
         {"derivatives/manual/sub-1/ses-a/anat/sub-1_ses-a_dseg.nii",
          "derivatives/manual/sub-2/anat/sub-2_label-cord_mask.nii",
          "derivatives/manual/sub-2/anat/sub-2_space-MNI_dseg.nii",
          "derivatives/prep/sub-2/anat/sub-2_desc-brain_mask.nii"},
         "sub-1_ses-a(T1w T2w)[*] sub-2(T1w)[cord]!!"},
        {{"p1/image.nii"},
         {"p1/mask_GTV-1.nii", "p1/mask_GTV-2.nii", "p1/scores.nii", "p1/autoseg.nii"},
         "p1()[GTV_1 GTV_2 ?]"},
        {{"a.nii", "b.nii", "c.nii"},
         {"a_masks/liver.nii", "b_masks/liver.nii", "b_masks/spleen.nii", "d_masks/liver.nii"},
         "a()[liver] b()[liver spleen] c()[]!"},
        {{"a/ct.nii", "b/ct.nii", "gt_3/ct.nii"},
         {"a_seg/liver.nii", "b_pred/liver.nii"},
         "a(ct)[liver] b(ct)[?] gt_3(ct)[]"},
        {{"a.nii", "b.nii"}, {"predictions/a/liver.nii"}, "a()[?] b()[]"},
        {{"p1/ct.nii"}, {"p1/seg_rater1.nii", "p1/seg_rater2.nii"}, "p1(ct)[]!!"},
        {{"p1_ct.nii", "p1_pet.nii", "template.nii"},
         {"p1_liver.nii", "template_output.nii"},
         "p1(ct pet)[liver] template()[?]"},
        {{"p1/2020/CT.nii", "p1/2020/SUV.nii"}, {"p1/2020/SEG.nii"}, "p1_2020(CT SUV)[*]"},
        {{"imagesTr/a__PT.nii", "imagesTr/a__CT.nii"}, {"labelsTr/a.nii"}, "a(CT PT)[*]"},
        {{"sub-1/anat/sub-1_T2w.nii"},
         {"derivatives/labels/sub-1/anat/sub-1_T2w_seg-manual.nii",
          "derivatives/labels/sub-1/anat/sub-1_T2w_lesion-manual.nii"},
         "sub-1(T2w)[lesion seg]"},
        {{"imagesTr/a_0000.nii", "imagesTr/a_0001.nii", "imagesTr/b_0001.nii"},
         {"labelsTr/a.nii", "labelsTr/b.nii"},
         "a(0000 0001)[*]!!"}};
    for (const auto& [images, labels, expected] : layouts) {
        const Files files;
        files.write(images, labels);
        CHECK(files.understood() == expected);
    }
}

TEST_CASE_FIXTURE(Files, "a folder of slices of labels belongs to the case that it is named after") {
    write({"a.nii", "b.nii"});
    const Size3 slice{kCaseSize.x, kCaseSize.y, 1};
    std::filesystem::create_directory(scratch / "a_masks");
    for (int z = 0; z < kCaseSize.z; ++z)
        exportLabels(scratch / "a_masks" / (std::to_string(z) + ".tif"), caseStudy(slice),
                     withBox(LabelVolume(slice), {{2, 3, 0}, {5, 6, 1}}, 1), {});
    CHECK(understood() == "a()[*] b()[]");
    CHECK(ListReader(scratch.path()).readLabelled(0).work.labels.census()[1].voxels == 9 * kCaseSize.z);
}

TEST_CASE_FIXTURE(Files, "a structure has one id in all cases, and masks may overlap") {
    write({"s1/ct.nii", "s2/ct.nii"});
    for (const char* name : {"s1/masks/Spleen.nii", "s1/masks/aorta.nii", "s2/masks/spleen.nii"})
        writeLabels(scratch / name, cubeOf(255));
    ListReader list(scratch.path());
    CHECK(list.readLabelled(0).work.labels.count() == 2);
    CHECK((list.readLabelled(1).work.labels == cubeOf(2) && list.labels().describe(2).name == "Spleen"));
}

TEST_CASE_FIXTURE(Files, "a map's unnamed ids are not taken for the structures of other cases' masks") {
    write({"s1/ct.nii", "s2/ct.nii"}, {"s1/liver.nii", "s1/spleen.nii", "s2/seg.nii"});
    ListReader list(scratch.path());
    CHECK((list.readLabelled(1).work.labelSet.describe(1).name == "Label 1" &&
           list.layout().warnings.size() == 1));
}

TEST_CASE_FIXTURE(Files, "a damaged mask does not make images of its namesakes") {
    write({"s1/ct.nii", "s2/ct.nii"}, {"s1/liver.nii", "s2/liver.nii"});
    std::filesystem::resize_file(scratch / "s1/liver.nii", 400);
    CHECK(understood() == "s1(ct)[liver] s2(ct)[liver]");
}

TEST_CASE_FIXTURE(Files, "MONAI Label's ids may differ from case to case") {
    write({"a.nii", "b.nii"});
    for (const char* name : {"a.nii", "b.nii"}) writeLabels(scratch / "labels/final" / name, cubeOf(1));
    std::ofstream(scratch / "datastore_v2.json") << R"({"objects": {
        "a": {"labels": {"final": {"info": {"label_info": [{"name": "liver", "idx": 1}]}}}},
        "b": {"labels": {"final": {"info": {"label_info": [{"name": "spleen", "idx": 1}]}}}}}})";
    ListReader list(scratch.path());
    CHECK((list.readLabelled(1).work.labels == cubeOf(2) && list.labels().describe(2).name == "spleen"));
}

TEST_CASE_FIXTURE(Files, "a file that work is stored under stays a case") {
    write({"a.nii"}, {"a_mask.nii", "labels/final/a_mask.nii"});
    CHECK(understood() == "a()[] a_mask()[]");
}

TEST_CASE_FIXTURE(Files, "the user's corrections hold, unless they make no sense or lose work") {
    write({"a.nii", "b.nii", "c.nii"}, {"drawn.nii", "labels/final/a.nii"});
    const FolderLayout before = layout();
    ListedFiles chosen = before.files;
    chosen.at(0).role = FileRole::LeftOut;
    CHECK_THROWS_WITH_AS(before.checkCorrections(chosen), doctest::Contains("under the name a"), InputError);
    chosen[0].role = FileRole::Image;
    chosen.at(3).role = FileRole::Labels;
    CHECK_THROWS_WITH_AS(before.checkCorrections(chosen), doctest::Contains("no image"), InputError);
    chosen[1].name = "ct";
    chosen[2].name = "pet";
    chosen[2].caseName = chosen[3].caseName = "b";
    before.checkCorrections(chosen);
    storeCorrections(before.folder, before.files, chosen);
    CHECK(understood() == "a()[] b(ct pet)[*]");
    std::ofstream(scratch / ".limn/layout.json")
        << R"({"version": 1, "files": [{"path": "a.nii", "role": "mask"}]})";
    CHECK_THROWS_WITH_AS(layout(), doctest::Contains("no role"), InputError);
}

}  // namespace
}  // namespace limn::test
