#!/usr/bin/env python3
"""Check that nibabel, SimpleITK, slicerio, highdicom and pydicom find Limn's exports at the right positions.

Needs those packages and scikit-image. It writes an oblique DICOM series and, on the same voxels in another
axis order, random labels. Each reader must then give the same set of labelled points in the patient.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import highdicom
import nibabel as nib
import numpy as np
import pydicom
import SimpleITK as sitk
import slicerio
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid
from skimage.measure import grid_points_in_poly

SIZE = (23, 17, 6)
NAMES = {2: "left kidney", 300: 'Lésion: "a" \\ b'}
LPS_FROM_RAS = np.diag([-1.0, -1, 1, 1])

Placed = tuple[np.ndarray, np.ndarray]  # voxels by (i, j, k), and the matrix from those to LPS


def oblique_grid() -> np.ndarray:
    axes = np.linalg.qr(np.array([[9.0, -3, 1], [3, 8, -2], [-2, 1, 7]]))[0]
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return nib.affines.from_matvec(axes * [0.7, 1.1, 2.5], [-31.5, 12.25, 140])


def write_series(folder: Path, grid: np.ndarray, voxels: np.ndarray) -> list[pydicom.Dataset]:
    folder.mkdir()
    shared = {
        f"{name}UID": generate_uid() for name in ("StudyInstance", "SeriesInstance", "FrameOfReference")
    }
    spacing = np.linalg.norm(grid[:3, :3], axis=0)
    slices = []
    for k in range(SIZE[2]):
        data = pydicom.Dataset()
        data.update(shared)
        data.file_meta = pydicom.dataset.FileMetaDataset()
        data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        data.SOPClassUID, data.Modality, data.PatientID = CTImageStorage, "CT", "phantom"
        data.ImagePositionPatient = [f"{value:.6f}" for value in (grid @ [0, 0, k, 1])[:3]]
        data.ImageOrientationPatient = [f"{value:.8f}" for value in (grid[:3, :2] / spacing[:2]).T.flat]
        data.PixelSpacing = [f"{spacing[1]:.6f}", f"{spacing[0]:.6f}"]
        data.set_pixel_data(np.ascontiguousarray(voxels[:, :, k].T), "MONOCHROME2", 16)
        data.save_as(folder / f"{SIZE[2] - k}.dcm", enforce_file_format=True)
        slices.append(data)
    return slices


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
        numbers = seg.get_pixels_by_source_instance(
            uids, combine_segments=True, ignore_spatial_locations=True
        )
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="path of limn-cli")
    cli = parser.parse_args().cli
    random = np.random.default_rng(0)
    grid = oblique_grid()
    voxels = random.integers(1, 3000, SIZE, np.int16)
    labels = random.choice(np.array([0, *NAMES], np.uint16), SIZE)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        slices = write_series(folder / "series", grid, voxels)
        turned = nib.Nifti1Image(labels, LPS_FROM_RAS @ grid).as_reoriented([[2, -1], [0, 1], [1, -1]])
        nib.save(turned, folder / "in.nii")
        rows = (f'{label} 200 100 50 1 1 1 "{name}"\n' for label, name in NAMES.items())
        (folder / "names.txt").write_text("".join(rows), encoding="utf-8")
        sources = {
            "image": ([folder / "series"], voxels),
            "labels": (
                [folder / "in.nii", "--image", folder / "series", "--label-table", folder / "names.txt"],
                labels,
            ),
        }
        volumes = [
            (".nii.gz", "nibabel", by_nibabel),
            (".nii", "nibabel's qform", by_nibabel_qform),
            *((extension, "SimpleITK", by_simpleitk) for extension in (".nii.gz", ".nrrd", ".mha")),
        ]
        sources["contours"] = ([*sources["labels"][0], "--as", "rtstruct"], labels)
        checks = [
            *((kind, *check) for kind in ("image", "labels") for check in volumes),
            ("labels", ".seg.nrrd", "SimpleITK", by_simpleitk),
            ("labels", ".seg.nrrd", "slicerio", by_slicerio),
            ("labels", ".dcm", "highdicom, by position", by_highdicom),
            ("labels", ".dcm", "highdicom, by source slice", by_highdicom_sources(slices, grid)),
            ("contours", ".dcm", "pydicom and scikit-image", by_pydicom_contours(grid)),
        ]
        right = 0
        for kind, extension, reader, read in checks:
            arguments, truth = sources[kind]
            out = folder / (kind + extension)
            subprocess.run([cli, "convert", *arguments, "--out", out], check=True, capture_output=True)
            good = agree(read(out), (truth, grid))
            right += good
            print(f"{out.name} read by {reader}: {'right' if good else 'WRONG'}")
    print(f"{right} of {len(checks)} right")
    return 0 if right == len(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
