"""Generated studies, as arrays and as files."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid

SPACING = (0.75, 1.0, 2.0)


class Balls:
    """A bright ball, label 1, and a darker one, label 2, in noise. No two axes are alike."""

    def __init__(self, seed=0, shape=(56, 44, 26)):
        random = np.random.default_rng(seed)
        place = np.indices(shape).T * SPACING - random.uniform(-2, 2, 3)
        self.truth = np.zeros(shape, np.uint8)
        for label, centre, radius in ((1, (14, 16, 20), 10), (2, (30, 30, 34), 7)):
            self.truth[np.linalg.norm(place - centre, axis=-1).T < radius] = label
        self.image = (np.choose(self.truth, [30, 110, 70]) + random.normal(0, 4, shape)).astype(
            np.int16, order="C"
        )
        self.scribbles = np.zeros(shape, np.uint8)
        self.scribbles[12:25, 16, 10] = 1
        self.scribbles[36:44, 30, 17] = 2
        self.scribbles[2:50, 41, 10] = 255
        logits = 2.0 * (self.truth == np.arange(3)[:, None, None, None]) + random.normal(0, 1, (3, *shape))
        self.logits = logits.astype(np.float32)
        self.probabilities = np.exp(self.logits) / np.exp(self.logits).sum(0)


def dice(first, second):
    return 2 * np.sum((first == second) & (first > 0)) / (np.count_nonzero(first) + np.count_nonzero(second))


def save(file, array, affine=None):
    """Channels come first in the array."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    voxels = np.moveaxis(array, 0, -1) if array.ndim == 4 else array
    nib.save(nib.Nifti1Image(voxels, np.diag([*SPACING, 1]) if affine is None else affine), file)
    return file


def load(file):
    return np.asarray(nib.load(file).dataobj)


def oblique_grid() -> np.ndarray:
    axes = np.linalg.qr(np.array([[9.0, -3, 1], [3, 8, -2], [-2, 1, 7]]))[0]
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return nib.affines.from_matvec(axes * [0.7, 1.1, 2.5], [-31.5, 12.25, 140])


def write_series(folder: Path, grid: np.ndarray, voxels: np.ndarray) -> list[pydicom.Dataset]:
    folder.mkdir(parents=True)
    shared = {
        f"{name}UID": generate_uid() for name in ("StudyInstance", "SeriesInstance", "FrameOfReference")
    }
    spacing = np.linalg.norm(grid[:3, :3], axis=0)
    slices = []
    for k in range(voxels.shape[2]):
        data = pydicom.Dataset()
        data.update(shared)
        data.file_meta = pydicom.dataset.FileMetaDataset()
        data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        data.SOPClassUID, data.Modality, data.PatientID = CTImageStorage, "CT", "phantom"
        data.ImagePositionPatient = [f"{value:.6f}" for value in (grid @ [0, 0, k, 1])[:3]]
        data.ImageOrientationPatient = [f"{value:.8f}" for value in (grid[:3, :2] / spacing[:2]).T.flat]
        data.PixelSpacing = [f"{spacing[1]:.6f}", f"{spacing[0]:.6f}"]
        data.set_pixel_data(np.ascontiguousarray(voxels[:, :, k].T), "MONOCHROME2", 16)
        data.save_as(folder / f"{voxels.shape[2] - k}.dcm", enforce_file_format=True)
        slices.append(data)
    return slices
