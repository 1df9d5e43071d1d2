"""Processes that keep a pool of layouts fresh, and the way from that pool to the training device."""

import mmap
import multiprocessing
import time
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from layouts import LAYOUT, layouts
from scenes import CELL_SHARE

SLOTS_PER_WORKER = 256  # 1.3 MB each


@dataclass
class Layouts:
    """A batch of LAYOUT's fields."""

    shown: Tensor
    neighbours: Tensor
    truth: Tensor
    prior: Tensor
    marks: Tensor
    voxels: Tensor
    sides: Tensor
    use: Tensor
    alike: Tensor
    bone: Tensor
    cell: Tensor

    def split(self) -> tuple["Layouts", "Layouts"]:
        """Those to paint as microscopy, and the rest. The numbers are fixed, as a CUDA graph needs."""
        count = max(1, round(CELL_SHARE * len(self.use)))
        parts = [getattr(self, field.name).tensor_split([count]) for field in fields(self)]
        return Layouts(*(part[0] for part in parts)), Layouts(*(part[1] for part in parts))


class Pool:
    """Each worker overwrites its oldest layout. Create it before using CUDA, as it forks."""

    def __init__(self, seed: int, workers: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.slots = np.frombuffer(mmap.mmap(-1, workers * SLOTS_PER_WORKER * LAYOUT.itemsize), LAYOUT)
        self.made = np.frombuffer(mmap.mmap(-1, workers * 8), np.int64)
        self.drawn = np.frombuffer(mmap.mmap(-1, 8), np.int64)
        fork = multiprocessing.get_context("fork")
        self.workers = [fork.Process(target=self.fill, args=(seed, n), daemon=True) for n in range(workers)]
        for worker in self.workers:
            worker.start()

    def fill(self, seed: int, worker: int) -> None:
        for layout in layouts(seed, worker):
            self.slots[worker * SLOTS_PER_WORKER + self.made[worker] % SLOTS_PER_WORKER] = layout
            self.made[worker] += 1
            while self.made.sum() > self.drawn[0] + len(self.slots) // 4:  # the training is the slower
                time.sleep(0.05)

    def draw(self, count: int) -> list[np.void]:
        """Random layouts, but never the oldest few, which may be overwritten as they are read."""
        while True:
            if not all(worker.is_alive() for worker in self.workers):
                raise RuntimeError("a process that makes layouts has failed; its error is above")
            if self.made.all() and self.made.sum() >= count:
                break
            time.sleep(0.1)
        self.drawn[0] += count
        workers = self.rng.integers(len(self.made), size=count)
        made = self.made[workers]
        ages = self.rng.integers(np.minimum(made, SLOTS_PER_WORKER - 16))
        return [
            self.slots[slot] for slot in workers * SLOTS_PER_WORKER + (made - 1 - ages) % SLOTS_PER_WORKER
        ]


class Supply:
    """Refills the same tensors each time, so that a CUDA graph can read them."""

    def __init__(self, pool: Pool, count: int, device: torch.device) -> None:
        self.pool, self.count, self.device = pool, count, device
        blank = np.zeros(count, LAYOUT)
        self.staged = {name: torch.from_numpy(blank[name].copy()) for name in LAYOUT.names or ()}
        if device.type == "cuda":
            self.staged = {name: tensor.pin_memory() for name, tensor in self.staged.items()}
        self.layouts = Layouts(**{name: tensor.to(device) for name, tensor in self.staged.items()})

    def refill(self) -> None:
        """Gathers while the device is still at work, then waits for it."""
        drawn = sorted(self.pool.draw(self.count), key=lambda layout: not layout["cell"])
        for name, staged in self.staged.items():
            np.stack([layout[name] for layout in drawn], out=staged.numpy())
        for name, staged in self.staged.items():
            getattr(self.layouts, name).copy_(staged)
