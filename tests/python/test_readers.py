"""Other programs' readers, with their defaults, find Limn's exports at the right positions.

The study is an oblique DICOM series. Its labels are random, and come in with another axis order.
"""

from collections.abc import Callable
from pathlib import Path

import highdicom
import imagecodecs
import nibabel as nib
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
import slicerio
from skimage.measure import grid_points_in_poly

from studies import oblique_grid, write_series

SIZE = (23, 17, 6)
NAMES = {2: "left kidney", 300: 'Lésion: "a" \\ b'}
LPS_FROM_RAS = np.diag([-1.0, -1, 1, 1])

Placed = tuple[np.ndarray, np.ndarray]  # voxels by (i, j, k), and the matrix from those to LPS


def by_nibabel(file: Path) -> Placed:
    image = nib.load(file)
    return np.asarray(image.dataobj), LPS_FROM_RAS @ image.affine


def by_nibabel_qform(file: Path) -> Placed:
    return by_nibabel(file)[0], LPS_FROM_RAS @ nib.load(file).get_qform()


def by_simpleitk(file: Path) -> Placed:
    image = sitk.ReadImage(file)
    steps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return sitk.GetArrayFromImage(image).T, nib.affines.from_matvec(steps, image.GetOrigin())


def by_slicerio(file: Path) -> Placed:
    read = slicerio.read_segmentation(str(file))
    segments = {segment["labelValue"]: segment for segment in read["segments"]}
    if segments.keys() != NAMES.keys() or segments[2]["name"] != NAMES[2]:
        raise ValueError(f"other segments: {segments}")
    return read["voxels"], read["ijkToLPS"]


def ids_of(seg: highdicom.seg.Segmentation) -> np.ndarray:
    return np.array([0, *(int(item.SegmentDescription.split()[-1]) for item in seg.SegmentSequence)])


def by_highdicom(file: Path) -> Placed:
    seg = highdicom.seg.segread(file)
    volume = seg.get_volume(combine_segments=True)
    return ids_of(seg)[volume.array], volume.affine


def by_highdicom_sources(slices: list[pydicom.Dataset], grid: np.ndarray) -> Callable[[Path], Placed]:
    def read(file: Path) -> Placed:
        seg = highdicom.seg.segread(file)
        uids = [data.SOPInstanceUID for data in slices]
        numbers = seg.get_pixels_by_source_instance(uids, combine_segments=True)
        return ids_of(seg)[numbers].T, grid

    return read


def by_pydicom_contours(grid: np.ndarray) -> Callable[[Path], Placed]:
    def read(file: Path) -> Placed:
        voxels = np.zeros(SIZE, np.uint16)
        for roi in pydicom.dcmread(file).ROIContourSequence:
            for contour in roi.ContourSequence:
                points = np.reshape(contour.ContourData, (contour.NumberOfContourPoints, 3))
                places = nib.affines.apply_affine(np.linalg.inv(grid), points)
                inside = grid_points_in_poly(SIZE[:2], places[:, :2])
                voxels[inside, round(places[0, 2])] = roi.ReferencedROINumber
        return voxels, grid

    return read


def agree(found: Placed, truth: Placed) -> bool:
    """Whether every non-zero voxel is within 0.01 voxels of one of the same value, and none is missing."""
    indices = np.argwhere(found[0])
    places = nib.affines.apply_affine(np.linalg.inv(truth[1]) @ found[1], indices)
    nearest = np.rint(places).astype(int)
    return bool(
        len(indices) == np.count_nonzero(truth[0])
        and np.abs(places - nearest).max() < 0.01
        and ((nearest >= 0) & (nearest < SIZE)).all()
        and (truth[0][tuple(nearest.T)] == found[0][tuple(indices.T)]).all()
    )


class Exports:
    def __init__(self, folder, cli):
        random = np.random.default_rng(0)
        self.folder, self.cli, self.grid = folder, cli, oblique_grid()
        self.voxels = random.integers(1, 3000, SIZE, np.int16)
        self.labels = random.choice(np.array([0, *NAMES], np.uint16), SIZE)
        self.slices = write_series(folder / "series", self.grid, self.voxels)
        turned = nib.Nifti1Image(self.labels, LPS_FROM_RAS @ self.grid).as_reoriented(
            [[2, -1], [0, 1], [1, -1]]
        )
        nib.save(turned, folder / "in.nii")
        rows = (f'{label} 200 100 50 1 1 1 "{name}"\n' for label, name in NAMES.items())
        (folder / "names.txt").write_text("".join(rows), encoding="utf-8")

    def image_agrees(self, extension, read):
        self.cli("convert", self.folder / "series", "--out", out := self.folder / f"image{extension}")
        return agree(read(out), (self.voxels, self.grid))

    def labels_agree(self, extension, read, *flags):
        flags += ("--image", self.folder / "series", "--label-table", self.folder / "names.txt")
        self.cli(
            "convert", self.folder / "in.nii", *flags, "--out", out := self.folder / f"labels{extension}"
        )
        return agree(read(out), (self.labels, self.grid))


@pytest.fixture
def exports(tmp_path, cli):
    return Exports(tmp_path, cli)


@pytest.mark.parametrize(
    ("extension", "read"),
    [
        (".nii.gz", by_nibabel),
        (".nii", by_nibabel_qform),
        *((e, by_simpleitk) for e in (".nii.gz", ".nrrd", ".mha")),
    ],
)
def test_volumes(exports, extension, read):
    assert exports.image_agrees(extension, read)
    assert exports.labels_agree(extension, read)


@pytest.mark.parametrize("read", [by_simpleitk, by_slicerio])
def test_slicer_segmentation(exports, read):
    assert exports.labels_agree(".seg.nrrd", read)


def test_dicom_segmentation(exports):
    assert exports.labels_agree(".dcm", by_highdicom)
    assert exports.labels_agree(".dcm", by_highdicom_sources(exports.slices, exports.grid))


def test_structure_set(exports):
    assert exports.labels_agree(".dcm", by_pydicom_contours(exports.grid), "--as", "rtstruct")
    assert exports.labels_agree(".rtstruct.dcm", by_pydicom_contours(exports.grid))


def test_high_throughput_jpeg_2000_opens(exports):
    for number, data in enumerate(exports.slices):
        stream = imagecodecs.htj2k_encode(data.pixel_array.astype(np.uint16), reversible=True)
        data.file_meta.TransferSyntaxUID, data.PixelRepresentation = pydicom.uid.HTJ2KLossless, 0
        data.PixelData = pydicom.encaps.encapsulate([stream])
        data["PixelData"].VR = "OB"
        data.save_as(exports.folder / f"series/{len(exports.slices) - number}.dcm")
    assert exports.image_agrees(".nii", by_nibabel)
