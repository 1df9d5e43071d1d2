"""Times limn.crf and limn.CropSampler beside MONAI's own, and gives each one's peak memory.

Usage: python tests/benchmarks/compare_python_with_monai.py
Needs Limn's wheel, and MONAI with its compiled filters: BUILD_MONAI=1 pip install --no-binary monai monai
Each job has a process of its own. Memory is the most that was resident beyond the inputs, results included.
"""

import multiprocessing
import re
import statistics
import time
from pathlib import Path

import limn
import monai
import numpy as np
import torch

THREADS = 2


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def crf_job(tool):
    random = np.random.default_rng(0)
    truth = np.linalg.norm(np.indices((128,) * 3).T - 64, axis=-1) < 40
    image = (2 * truth + random.normal(0, 0.3, truth.shape)).astype(np.float32)
    logits = (np.stack([~truth, truth]) * 2 + random.normal(0, 1, (2, *truth.shape))).astype(np.float32)

    def run():
        if tool == "Limn":
            labels = limn.crf(image, logits, device="cpu", threads=THREADS)
        else:
            layer = monai.networks.blocks.CRF()
            labels = layer(torch.from_numpy(logits[None]), torch.from_numpy(image[None, None]))[0].argmax(0)
        return lambda: f"Dice {2 * np.sum(np.asarray(labels)[truth]) / (int(labels.sum()) + truth.sum()):.3f}"

    return run


def volume():
    x, y, z = np.ogrid[:340, :294, :102]
    image = ((x + 3 * y + 7 * z) % 1000).astype(np.float32)[None]
    labels = np.zeros(image.shape, np.uint8)
    labels[0, 120:220, 100:190, 30:70] = 1
    return image, labels


def crops_job(tool, count, rotate):
    image, labels = volume()
    keys = ("image", "label")
    steps = [monai.transforms.RandCropByPosNegLabeld(keys, "label", (96, 96, 96), 1, 1, count)]
    if rotate:
        angles, modes = [np.radians(rotate)] * 3, ("bilinear", "nearest")
        steps.append(monai.transforms.RandAffined(keys, prob=1, rotate_range=angles, mode=modes))

    def run():
        if tool == "Limn":
            sampler = limn.CropSampler(image, labels, (96, 96, 96), count, rotate=rotate, threads=THREADS)
            batch = sampler.batch(0, count)
        else:
            data = {"image": torch.from_numpy(image), "label": torch.from_numpy(labels)}
            crops = monai.transforms.Compose(steps)(data)
            batch = [torch.stack([crop[key] for crop in crops]) for key in keys]
        assert batch[0].shape == batch[1].shape == (count, 1, 96, 96, 96)
        return str

    return run


def measure(make, *arguments):
    torch.set_num_threads(THREADS)
    run = make(*arguments)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = resident("VmRSS"), []
    for _ in range(3):
        start = time.perf_counter()
        describe = run()
        times.append(1000 * (time.perf_counter() - start))
    peak = resident("VmHWM") - before
    return f"{statistics.median(times):7.0f} ms {peak:5.0f} MiB  {describe()}"


def stream():
    sampler = limn.CropSampler(*volume(), (32, 32, 32), 10_000, rotate=15, threads=THREADS)
    sizes = [resident("VmRSS") for number, _ in enumerate(sampler, 1) if number in (100, 10_000)]
    return "Resident after 100 turned crops of 32³, and after 10,000: {:.1f} and {:.1f} MiB".format(*sizes)


def main():
    print(f"MONAI {monai.__version__}, PyTorch {torch.__version__}, {THREADS} threads")
    jobs = {
        "CRF, 2 classes, 128³": (crf_job,),
        "4 crops of 96³": (crops_job, 4, 0),
        "4 turned crops": (crops_job, 4, 15),
        "128 crops": (crops_job, 128, 0),
    }
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (make, *arguments) in jobs.items():
            for tool in ("MONAI", "Limn"):
                print(f"{name:22} {tool:6}", pool.apply(measure, (make, tool, *arguments)), flush=True)
        print(pool.apply(stream))


if __name__ == "__main__":
    main()
