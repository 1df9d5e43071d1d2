"""Other programs' readers find labels in time in their place, and Limn's transforms mean the same to ITK."""

import csv
import json

import highdicom
import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
import tifffile
from scipy import ndimage

from studies import Balls, dice, load, oblique_grid, save, write_series

LPS_FROM_RAS = np.diag([-1.0, -1, 1, 1])
FRAMES = 3


def in_time(file, frames, affine):
    image = nib.Nifti1Image(np.stack(frames, -1), affine)
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 40
    nib.save(image, file)
    return file


class Cine:
    """An oblique DICOM series in which two balls drift, with the labels of each frame."""

    def __init__(self, folder):
        balls, self.grid, self.folder = Balls(), oblique_grid(), folder / "cine"
        self.truth = [np.roll(balls.truth, 2 * frame, 0) for frame in range(FRAMES)]
        self.images = [
            write_series(self.folder / str(frame), self.grid, np.roll(balls.image, 2 * frame, 0))
            for frame in range(FRAMES)
        ]
        for frame, slices in enumerate(self.images):
            for k, data in enumerate(slices):
                for name in ("StudyInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID"):
                    setattr(data, name, getattr(self.images[0][0], name))
                data.TriggerTime = 40 * frame
                data.save_as(self.folder / str(frame) / f"{len(slices) - k}.dcm")
        self.labels = in_time(folder / "truth.nii", self.truth, LPS_FROM_RAS @ self.grid)


@pytest.fixture
def cine(tmp_path):
    return Cine(tmp_path)


def test_a_converted_series_keeps_every_time_point(cli, cine, tmp_path):
    expected = np.stack([np.roll(Balls().image, 2 * frame, 0) for frame in range(FRAMES)], -1)
    cli("convert", cine.folder, "--out", tmp_path / "all.nii")
    cli("convert", cine.folder, "--frame", 2, "--out", tmp_path / "one.nii")
    assert np.array_equal(load(tmp_path / "all.nii")[..., 1], load(tmp_path / "one.nii"))
    assert np.array_equal(load(tmp_path / "all.nii"), expected)
    cli("convert", cine.folder, "--out", tmp_path / "all.mha", status=2, warns="time points")


def test_each_format_holds_every_frame_in_its_place(cine, cli, tmp_path):
    for name in ("a.nii.gz", "a.nrrd", "a.ome.tif", "a.dcm"):
        cli("convert", cine.labels, "--image", cine.folder, "--out", tmp_path / name)
    truth = np.stack(cine.truth, -1)

    nifti = nib.load(tmp_path / "a.nii.gz")
    assert np.array_equal(nifti.dataobj, truth)
    assert np.allclose(LPS_FROM_RAS @ nifti.affine, cine.grid, atol=1e-3)
    assert nifti.header.get_xyzt_units()[1] == "sec" and np.isclose(nifti.header.get_zooms()[3], 0.04)

    nrrd = sitk.ReadImage(tmp_path / "a.nrrd")
    assert np.array_equal(sitk.GetArrayFromImage(nrrd).transpose(2, 1, 0, 3), truth)
    assert np.allclose(nrrd.GetOrigin(), cine.grid[:3, 3])

    with tifffile.TiffFile(tmp_path / "a.ome.tif") as tiff:
        assert tiff.series[0].axes == "TZYX" and np.array_equal(tiff.asarray().T, truth)

    seg = highdicom.seg.segread(tmp_path / "a.dcm")
    for slices, labels in zip(cine.images, cine.truth, strict=True):
        uids = [data.SOPInstanceUID for data in slices]
        found = seg.get_pixels_by_source_instance(
            uids, combine_segments=True, assert_missing_frames_are_empty=True
        )
        assert np.array_equal(found.T, labels)
    assert len(pydicom.dcmread(tmp_path / "a.dcm").DimensionIndexSequence) == 3


def test_carry_counts_time_points_and_finds_the_channel(cine, cli, tmp_path):
    balls, metadata = Balls(), {"axes": "TCZYX", "TimeIncrement": 1.0}
    stack = [[np.zeros_like(balls.image).T, np.roll(balls.image, 2 * frame, 0).T] for frame in range(FRAMES)]
    tifffile.imwrite(
        study := tmp_path / "two.ome.tif", np.float32(stack), metadata=metadata, photometric="minisblack"
    )
    tifffile.imwrite(
        given := tmp_path / "second.ome.tif", np.uint8(cine.truth[1].T), metadata={"axes": "ZYX"}
    )
    cli("carry", given, "--image", study, "--frame", 2, "--out", out := tmp_path / "out.ome.tif")
    assert (
        min(dice(frame.T, truth) for frame, truth in zip(tifffile.imread(out), cine.truth, strict=True)) > 0.9
    )
    cli("carry", given, "--image", study, "--frame", 4, "--out", tmp_path / "no.ome.tif", status=2)


def test_one_drawn_frame_gives_a_curve(cine, cli, tmp_path):
    given = save(tmp_path / "first.nii", cine.truth[0], LPS_FROM_RAS @ cine.grid)
    cli("convert", given, "--image", cine.folder, "--frames", "time", "--out", out := tmp_path / "curve.csv")
    with out.open(encoding="utf-8-sig") as file:
        assert {row["frame"] for row in csv.DictReader(file)} == {"1", "2", "3"}


def test_a_data_set_warns_of_a_frame_that_lacks_a_label(cine, cli, tmp_path):
    affine, folder = LPS_FROM_RAS @ cine.grid, tmp_path / "list"
    (folder / "labels/final").mkdir(parents=True)
    in_time(folder / "a.nii", [Balls().image] * 2, affine)
    in_time(folder / "labels/final/a.nii", [cine.truth[0], cine.truth[0] * (cine.truth[0] == 1)], affine)
    cli(
        "dataset",
        folder,
        "--format",
        "nnunet",
        "--out",
        tmp_path / "Dataset001_A",
        warns="missing from a frame",
    )


def test_carry_fills_the_empty_frames_and_compare_scores_each(cine, cli, tmp_path):
    given = save(tmp_path / "second.nii", cine.truth[1], LPS_FROM_RAS @ cine.grid)
    cli("carry", given, "--image", cine.folder, "--frame", 2, "--out", out := tmp_path / "out.nii")
    assert np.array_equal(load(out)[..., 1], cine.truth[1])
    assert min(dice(load(out)[..., frame], cine.truth[frame]) for frame in (0, 2)) > 0.95

    frames = json.loads(cli("compare", out, cine.labels, "--json"))["frames"]
    assert [one["frame"] for one in frames] == [1, 2, 3] and frames[1]["labels"][0]["dice"] == 1
    cli("compare", given, cine.labels, status=2)

    for labels, expected in ((out, [2, 2]), (cine.labels, [1, 1, 2, 2, 3, 3])):
        flags = ("--labels", labels, "--size", "8,8,8", "--count", 2, "--report", tmp_path / "crops.json")
        cli("crops", cine.folder, *flags)
        assert [
            crop["frame"] for crop in json.loads((tmp_path / "crops.json").read_text())["crops"]
        ] == expected


@pytest.mark.parametrize(("kind", "name"), [("rigid", "a.tfm"), ("affine", "a.mat"), ("deformable", "a.h5")])
def test_itk_resamples_with_the_transform_as_limn_does(cli, tmp_path, kind, name):
    tissue = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(40, 36, 24)), 2).astype(np.float32)
    fixed = save(tmp_path / "fixed.nii", tissue)
    turn = nib.affines.from_matvec(nib.eulerangles.euler2mat(z=0.08), [2, -1, 1.5])
    moving = save(tmp_path / "moving.nii", -tissue, turn @ nib.load(fixed).affine)
    cli(
        "register",
        moving,
        "--to",
        fixed,
        "--kind",
        kind,
        "--transform",
        tmp_path / name,
        "--out",
        out := tmp_path / "out.nii",
    )

    theirs = sitk.Resample(sitk.ReadImage(moving), sitk.ReadImage(fixed), sitk.ReadTransform(tmp_path / name))
    inner = np.s_[3:-3, 3:-3, 3:-3]
    assert np.allclose(sitk.GetArrayFromImage(theirs).T[inner], load(out)[inner], atol=0.02 * tissue.std())
    assert np.abs(load(out) + tissue)[inner].mean() < 0.1 * tissue.std()
