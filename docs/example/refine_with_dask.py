"""Refines FOLDER/images/*.nii.gz by their namesakes in FOLDER/scribbles, into FOLDER/labels.

Usage: python refine_with_dask.py FOLDER
To use a cluster that shares the folder, open a dask.distributed.Client first.
"""

import sys
from pathlib import Path

import dask
import limn
import nibabel


def refine_study(folder: Path, name: str) -> Path:
    image, scribbles = (nibabel.load(folder / part / name) for part in ("images", "scribbles"))
    if abs(image.affine - scribbles.affine).max() > 1e-3:
        raise ValueError(f"The scribbles of {name} lie on another grid than its image")
    # Each task has its own budgets, and Dask runs one on each core.
    labels = limn.refine(
        image.dataobj,
        scribbles.dataobj,
        spacing=image.header.get_zooms(),
        threads=1,
        ram_budget="1G",
        vram_budget="1G",
    )
    nibabel.save(nibabel.Nifti1Image(labels, image.affine), folder / "labels" / name)
    return folder / "labels" / name


def refine_folder(folder: Path) -> tuple[Path, ...]:
    (folder / "labels").mkdir(exist_ok=True)
    names = sorted(file.name for file in (folder / "images").glob("*.nii.gz"))
    return dask.compute(*(dask.delayed(refine_study)(folder, name) for name in names))


if __name__ == "__main__":
    print(*refine_folder(Path(sys.argv[1])), sep="\n")
