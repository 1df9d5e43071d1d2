"""Times Limn on the CPU, and then its peers on the very same inputs.

Usage: python tests/benchmarks/compare_refinement_with_peers.py [build/bin]
Needs: pip install "numpy<2" setuptools wheel itk-growcut numpymaxflow
       pip install --no-build-isolation SimpleCRF
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import denseCRF3D
import itk
import numpy as np
import numpymaxflow

BACKGROUND_STROKE = 2**32 - 1
SPACING = (0.8, 0.8, 1.5)


def load(folder, name, dtype):
    (path,) = folder.glob(f"{name}_*.raw")
    return np.fromfile(path, dtype).reshape([int(side) for side in path.stem.split("_")[1:]])


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, 1000 * (time.perf_counter() - start)


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def grow_cut(image, inside, outside):
    volume = itk.image_from_array(image.astype(np.int16))
    seeds = itk.image_from_array((inside + 2 * outside).astype(np.uint8))
    for each in (volume, seeds):
        each.SetSpacing(SPACING)
    grow = itk.FastGrowCut[type(volume), type(seeds)].New(volume, SeedImage=seeds)
    _, milliseconds = timed(grow.Update)
    return itk.array_from_image(grow.GetOutput()) == 1, milliseconds


def graph_cut(image, inside, outside):
    """Likelihoods from the strokes' histograms, then max-flow."""
    levels = ((image - image.min()) / np.ptp(image)).astype(np.float32)
    bins = (levels * 63).astype(int)
    shares = [(np.bincount(bins[side], minlength=64) + 0.1) / side.sum() for side in (outside, inside)]
    chance = np.where(inside, 1, np.where(outside, 0, (shares[1] / sum(shares))[bins]))
    chances = np.stack([1 - chance, chance]).clip(1e-6).astype(np.float32)
    labels, milliseconds = timed(lambda: numpymaxflow.maxflow(levels[None], chances, 1.0, 0.1, 6))
    return labels[0] == 1, milliseconds


def dense_crf(image, logits):
    """Two classes, 5 iterations, a spatial sigma of one voxel."""
    levels = (255 * (image - image.min()) / np.ptp(image)).astype(np.uint8)[..., None]
    chance = 1 / (1 + np.exp(-logits))
    settings = {"MaxIterations": 5, "PosW": 0.5, "BilateralW": 2.0, "ModalityNum": 1}
    settings |= {f"{kernel}{axis}Std": 1.0 for kernel in ("Pos", "Bilateral") for axis in "RCZ"}
    settings["BilateralModsStds"] = (60.0,)
    chances = np.stack([1 - chance, chance], -1).astype(np.float32)
    return timed(lambda: denseCRF3D.densecrf3d(levels, chances, settings))[1]


def limn_times(program: Path, *options: str) -> list[float]:
    """In milliseconds: the final labels, the sketch, and the CRF."""
    command = [str(program), "stroke", "crf", "--device", "cpu", "--runs", "9", *options]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    print(output, end="")
    return [float(number) for number in re.findall(r"([\d.]+) ms median", output)]


def main():
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin") / "bench_refine"
    with tempfile.TemporaryDirectory() as scratch:
        best = limn_times(program, "--save-inputs", scratch)
        runs = {"best instructions": best, "AVX2": limn_times(program, "--instructions", "avx2")}

        folder = Path(scratch)
        image, truth = load(folder, "stroke-image", np.float32), load(folder, "stroke-truth", np.uint32) == 1
        scribbles = load(folder, "stroke-scribbles", np.uint32)
        for name, peer in (("itk-growcut", grow_cut), ("numpymaxflow", graph_cut)):
            labels, milliseconds = peer(image, scribbles == 1, scribbles == BACKGROUND_STROKE)
            print(f"{name} on {image.shape[::-1]}: {milliseconds:.0f} ms; Dice {dice(labels, truth):.4f}")
            for title, (final, sketch, _) in runs.items():
                ratios = f"{milliseconds / final:.1f} (final), {milliseconds / sketch:.1f} (sketch)"
                print(f"  times Limn's with {title}: {ratios}")
        milliseconds = dense_crf(
            load(folder, "crf-image", np.float32), load(folder, "crf-logits", np.float32)
        )
        print(f"SimpleCRF: {milliseconds:.0f} ms, {milliseconds / best[2]:.1f} times Limn's")


if __name__ == "__main__":
    main()
