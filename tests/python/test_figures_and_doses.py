"""Snapshots, surfaces and doses, held against other programs' readers."""

import csv
import json

import imagecodecs
import nibabel as nib
import numpy as np
import pydicom
import pytest
import trimesh
from pydicom.dataset import Dataset, FileMetaDataset

# Flipped, with thick slices, in RAS.
AFFINE = np.array([[2, 0, 0, -10], [0, -2, 0, 30], [0, 0, 3, 5], [0, 0, 0, 1]], float)
TARGET = np.s_[4:12, 6:16, 3:8]


@pytest.fixture
def case(here):
    labels = np.zeros((30, 24, 12), np.uint8)
    labels[TARGET] = 1
    labels[22:30, 2:6, 2:5] = 2
    nib.save(nib.Nifti1Image(labels, AFFINE), "labels.nii")
    noise = np.random.default_rng(0).normal(0, 5, labels.shape)
    nib.save(nib.Nifti1Image((100 * labels + noise).astype(np.float32), AFFINE), "scan.nii")
    (here / "names.csv").write_text("id,name,r,g,b\n1,left lung #1,255,0,0\n2,Körper,0,128,255\n")


def lps_of(voxels):
    return nib.affines.apply_affine(AFFINE, voxels) * [-1, -1, 1]


@pytest.mark.parametrize("ending", ["obj", "glb", "gltf"])
def test_surfaces_keep_their_place_and_colour(cli, case, ending):
    cli("convert", "labels.nii", "--image", "scan.nii", "--label-table", "names.csv", "--out", f"s.{ending}")
    meshes = sorted(trimesh.load(f"s.{ending}").geometry.values(), key=lambda mesh: -mesh.volume)
    assert len(meshes) == 2 and all(mesh.is_watertight and mesh.volume > 0 for mesh in meshes)
    left, back, up = lps_of([7.5, 10.5, 5])
    material = meshes[1].visual.material
    if ending == "obj":
        assert np.allclose(meshes[0].center_mass, [left, back, up], atol=0.1)
        assert np.allclose(material.diffuse[:3], [0, 128, 255], atol=1)
    else:
        assert np.allclose(1000 * meshes[0].center_mass, [left, up, -back], atol=0.1)
        assert material.name == "Körper" and np.allclose(material.baseColorFactor[:3], [0, 55, 255], atol=1)


def write_dose(path, gray, units="GY"):
    """Its voxels are 4 mm, from the study's right front corner, and end short of the second label."""
    dose = Dataset()
    dose.file_meta = FileMetaDataset()
    dose.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    dose.SOPClassUID, dose.SOPInstanceUID = pydicom.uid.RTDoseStorage, "1.2.3.4"
    dose.Modality, dose.SeriesInstanceUID, dose.DoseUnits = "RTDOSE", "1.2.3", units
    dose.set_pixel_data(np.round(gray * 500).astype(np.uint16), "MONOCHROME2", 16)
    dose.DoseGridScaling = 0.002
    dose.ImagePositionPatient, dose.ImageOrientationPatient = [-39, -32, 3], [1, 0, 0, 0, 1, 0]
    dose.PixelSpacing, dose.GridFrameOffsetVector = [4, 4], list(range(0, 4 * len(gray), 4))
    dose.save_as(path, enforce_file_format=True)


def test_a_dose_gives_mean_maximum_and_d95(cli, case):
    z, y, x = 4.0 * np.mgrid[:11, :14, :14]
    write_dose("dose.dcm", 10 + 0.5 * x + 0.25 * y + z)
    cli("convert", "labels.nii", "--image", "scan.nii", "--with", "dose.dcm", "--measure", "--out", "t.csv")
    with open("t.csv", encoding="utf-8-sig") as file:
        target, edge = csv.DictReader(file)
    places = lps_of(np.mgrid[TARGET].reshape(3, -1).T) - [-39, -32, 3]
    truth = np.sort(10 + places @ [0.5, 0.25, 1])[::-1]
    measured = [float(target[f"Dose_{figure}"]) for figure in ("mean", "max", "d95", "covered")]
    assert np.allclose(
        measured, [truth.mean(), truth[0], truth[int(np.ceil(0.95 * truth.size)) - 1], 1], atol=0.01
    )
    assert float(edge["Dose_covered"]) == 0.5 and edge["Dose_d95"] == edge["Dose_mean"] == ""


def test_a_second_or_a_relative_dose_is_told_apart(cli, case):
    write_dose("plan.dcm", np.full((11, 14, 14), 60))
    write_dose("boost.dcm", np.full((11, 14, 14), 2), "RELATIVE")
    images = ("--image", "scan.nii", "--with", "plan.dcm", "--with", "boost.dcm")
    cli("convert", "labels.nii", *images, "--out", "t.csv", warns="not in Gy")
    with open("t.csv", encoding="utf-8-sig") as file:
        target = next(csv.DictReader(file))
    assert (float(target["Dose_d95"]), float(target["Dose boost_d95"])) == (60, 2)


def pixels_in(path, colour):
    return int((imagecodecs.imread(path) == colour).all(axis=-1).sum())


def test_snapshot_draws_a_study_or_a_list_with_no_display(cli, case, here, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    study = ("snapshot", "scan.nii", "--labels", "labels.nii", "--label-table", "names.csv")
    cli(*study, "--label", "Left_Lung_#1", "--slices", 4, "--width", 800, "--out", "one.png")
    assert imagecodecs.imread("one.png").shape[1:] == (800, 3)
    assert pixels_in("one.png", [255, 0, 0]) > 1000 and pixels_in("one.png", [0, 128, 255]) == 0
    cli(*study, "--label", "liver", "--out", "none.png", status=2, warns="no label liver")
    cli(*study, "--out", "scan.nii", status=2, warns=".png")

    (here / "list/labels/readers/a").mkdir(parents=True)
    (here / "list/labels/readers/b").mkdir()
    for name in ("p1.nii", "p2.nii"):
        (here / "list" / name).write_bytes((here / "scan.nii").read_bytes())
    (here / "list/p3.nii").write_bytes((here / "scan.nii").read_bytes()[:2000])
    for reader in "ab":
        (here / f"list/labels/readers/{reader}/p2.nii").write_bytes((here / "labels.nii").read_bytes())
    cli("snapshot", "list", "--reader", "a", "--out", "each", status=2, warns="p3 is passed over")
    orange = [230, 159, 0]
    assert pixels_in("each/p1.png", orange) == 0 < pixels_in("each/p2.png", orange)
    cli(
        "snapshot",
        "list",
        "--labels",
        "list/labels/readers/b",
        "--out",
        "all.png",
        status=2,
        warns="p1 is passed",
    )
    assert pixels_in("all.png", orange) > 0
    # A file's name may be the patient's, so it is not drawn unless asked for.
    overview = ("snapshot", "list", "--reader", "a", "--out")
    (here / "list/p3.nii").unlink()
    assert cli(*overview, "before.png").splitlines() == ["Case 1: p1", "Case 2: p2"]
    (here / "list/p1.nii").rename(here / "list/Doe.nii")
    cli(*overview, "after.png")
    cli(*overview, "named.png", "--names")
    assert (
        (here / "before.png").read_bytes()
        == (here / "after.png").read_bytes()
        != (here / "named.png").read_bytes()
    )
    cli("snapshot", "list", "--reader", "c", "--out", "all.png", status=2, warns="Choose one of a, b")

    summary = json.loads(cli("compare", "list", "--json"))["summary"]
    assert [(row["readers"], row["dice"]["mean"], row["dice"]["sd"]) for row in summary] == [
        (["a", "b"], 1, None)
    ] * 2
