#!/usr/bin/env python3
"""Time opening and saving .nii.gz against SimpleITK, and measure the memory that opening takes.

Needs numpy and SimpleITK. Without --image and --labels it generates a noisy CT with five organs.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk


def generate(folder: Path, slices: int) -> tuple[Path, Path]:
    random = np.random.default_rng(0)
    image = np.empty((slices, 512, 512), np.int16)
    labels = np.zeros(image.shape, np.uint8)
    y, x = np.mgrid[-1:1:512j, -1:1:512j]
    organs = random.uniform([-0.4, -0.3, 0.2, 0.1], [0.4, 0.3, 0.8, 0.3], (5, 4))
    for z in range(slices):
        for number, (cx, cy, cz, radius) in enumerate(organs, 1):
            labels[z][(x - cx) ** 2 + (y - cy) ** 2 + (z / slices - cz) ** 2 < radius**2] = number
        body = np.where((x / 0.8) ** 2 + (y / 0.6) ** 2 < 1, 30.0 * labels[z], -1000)
        image[z] = np.where(x**2 + y**2 < 1, body + random.normal(0, 15, x.shape), -1024)
    files = folder / "image.nii.gz", folder / "labels.nii.gz"
    for array, file in zip((image, labels), files, strict=True):
        sitk.WriteImage(sitk.GetImageFromArray(array), file)
    return files


def limn(bench: str, *arguments: Path) -> dict[str, float]:
    lines = subprocess.run([bench, *arguments], check=True, capture_output=True, text=True).stdout
    return {key: float(value) for key, value in map(str.split, lines.splitlines())}


def simpleitk(image_file: Path, labels_file: Path, folder: Path) -> dict[str, float]:
    labels = sitk.Cast(sitk.ReadImage(labels_file), sitk.sitkUInt8)
    start = time.perf_counter()
    image = sitk.ReadImage(image_file)
    opened = time.perf_counter()
    sitk.WriteImage(image, folder / "sitk_image.nii.gz")
    saved = time.perf_counter()
    sitk.WriteImage(labels, folder / "sitk_labels.nii.gz")
    return {"open": opened - start, "image": saved - opened, "labels": time.perf_counter() - saved}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", help="path of bench_io")
    parser.add_argument("--image", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--slices", type=int, default=300, help="of the generated CT")
    parser.add_argument("--repeats", type=int, default=3, help="the best of each is shown")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        image, labels = (args.image, args.labels) if args.image else generate(folder, args.slices)
        runs = [
            (limn(args.bench, image, labels, folder), simpleitk(image, labels, folder))
            for _ in range(args.repeats)
        ]
        for key, title in (("open", "Open"), ("image", "Save the image"), ("labels", "Save the labels")):
            ours, theirs = (min(run[side][key] for run in runs) for side in (0, 1))
            line = f"{title}: Limn {ours:.3f} s, SimpleITK {theirs:.3f} s, {theirs / ours:.1f} times as fast"
            if key != "open":
                sizes = [(folder / f"{side}_{key}.nii.gz").stat().st_size / 1e6 for side in ("limn", "sitk")]
                line += f"; {sizes[0]:.2f} MB and {sizes[1]:.2f} MB"
            print(line)
        print(f"Opening raises the peak memory by {runs[0][0]['memory']:.2f} times the volume")


if __name__ == "__main__":
    main()
