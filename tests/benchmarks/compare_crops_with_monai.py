"""Times MONAI and Limn on the same crops, and checks that the printed transform samples as Limn does.

Usage: python tests/benchmarks/compare_crops_with_monai.py [build/bin]
Needs: pip install monai nibabel
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import monai
import nibabel
import numpy as np
import torch

KEYS = ("image", "label")
LEAST_SPEED_UP = 3


def time_monai():
    """The volume is the one in crops_benchmark.cpp, in the same types and memory order."""
    z, y, x = np.ogrid[:340, :294, :102]
    image = ((x + 3 * y + 7 * z) % 1000).astype(np.float32)
    label = np.zeros(image.shape, np.int16)
    label[120:220, 100:190, 30:70] = 1
    data = {"image": torch.from_numpy(image[None]), "label": torch.from_numpy(label[None])}
    transform = monai.transforms.RandCropByPosNegLabeld(KEYS, "label", (96, 96, 96), 1, 1, 128)
    times = []
    for _ in range(5):
        start = time.perf_counter()
        crops = transform(data)
        batch = [torch.stack([crop[key] for crop in crops]) for key in KEYS]
        times.append(1000 * (time.perf_counter() - start))
        assert batch[0].shape == (128, 1, 96, 96, 96)
    return statistics.median(times)


def compare_speed(programs):
    theirs = time_monai()
    print(f"MONAI {monai.__version__}, {torch.get_num_threads()} threads: {theirs:.0f} ms")
    output = subprocess.check_output([programs / "bench_crops", "--device", "cpu"], text=True)
    ours = float(re.search(r"From the study.*: (\S+) ms", output)[1])
    print(f"{output}Limn is {theirs / ours:.1f} times as fast")
    return theirs / ours >= LEAST_SPEED_UP


def compare_sampling(programs, folder, flags):
    """Each label's mean share of a crop must agree within four standard errors."""
    image = np.indices((50, 60, 20), np.float32)[0]
    label = np.zeros(image.shape, np.float32)
    label[5:20, 10:30, 4:12] = 1
    label[36:44, 40:52, 8:16] = 3
    for name, volume in zip(KEYS, (image, label), strict=True):
        nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), folder / f"{name}.nii")
    command = [programs / "limn-cli", "crops", folder / "image.nii", "--labels", folder / "label.nii"]
    command += [] if "--size" in flags else ["--size", "20,15,24"]
    command += ["--count", "600", "--report", folder / "report.json", "--monai"]
    scope = {}
    exec(subprocess.check_output(command + flags.split(), text=True, stderr=subprocess.DEVNULL), scope)
    theirs = scope["transform"]({"image": image[None], "label": label[None]})
    ours = json.loads((folder / "report.json").read_text())["crops"]

    agree = all(set(np.unique(crop["label"])) <= {0, 1, 3} for crop in theirs)
    for number in (1, 3):
        a = np.array([crop["label_voxels"].get(str(number), 0) for crop in ours])
        b = np.array([int((crop["label"] == number).sum()) for crop in theirs])
        agree &= abs(a.mean() - b.mean()) <= 4 * np.sqrt((a.var() + b.var()) / len(a))
        print(f"{flags}: label {number} has {a.mean():.0f} voxels a crop in Limn, {b.mean():.0f} in MONAI")
    return agree


def main():
    programs = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin")
    results = [compare_speed(programs)]
    with tempfile.TemporaryDirectory() as folder:
        for flags in (
            "--pos 2 --neg 1 --threshold 25",
            "--ratios 0:1,1:1,3:4 --flip x,z --pad-value -5",
            "--ratios 0:1,1:3,3:1 --threshold 25",
            "--pos 0 --neg 1 --threshold 30 --pad-value 40 --size 20,15,60",
            "--spacing 1.5,0.75,1",
            "--rotate 30 --zoom 0.2",
        ):
            results.append(compare_sampling(programs, Path(folder), flags))
    print("passed" if all(results) else "FAILED")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
