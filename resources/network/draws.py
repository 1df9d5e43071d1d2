"""Random numbers and fields for a batch of boxes, on the training device."""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

import voxels
from grid import GRID, SPACE, apply_per_axis, blur, each

USUAL_RADIUS = 15  # in cells, of a structure in a box that fits it


@cache
def through_voxels(device: torch.device) -> Tensor:
    """For each count of voxels up to GRID, the matrix that goes from cells to those voxels and back."""
    matrices = [voxels.linear(GRID, n) @ voxels.averaging(n, GRID) for n in (1, *range(1, GRID + 1))]
    return torch.from_numpy(np.stack(matrices)).to(device)


class Draws:
    """Every draw differs between the boxes, and broadcasts over their volumes.

    Lengths are in cells of a box that fits its structure, and are scaled to each box's zoom and proportions.
    """

    def __init__(self, voxel_counts: Tensor, sides: Tensor) -> None:
        self.batch, self.device = len(sides), sides.device
        self.dtype = torch.float16 if sides.is_cuda else torch.float32
        mean_side = sides.log().mean(1, keepdim=True).exp()
        zoom = ((GRID / USUAL_RADIUS / mean_side) ** 0.7).clamp(0.5, 1.7)
        self.scale = zoom * (mean_side / sides).clamp(0.45, 2.2)
        self.voxel_matrices = through_voxels(self.device)[voxel_counts.clamp(max=GRID).long().T]

    def table(self, low: float, high: float, columns: int) -> Tensor:
        return torch.empty(self.batch, columns, device=self.device).uniform_(low, high)

    def uniform(self, low: float, high: float) -> Tensor:
        return each(self.table(low, high, 1)).to(self.dtype)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, probability: float | Tensor) -> Tensor:
        """1 or 0."""
        return (self.uniform(0, 1) < probability).to(self.dtype)

    def sign(self, positive: float | Tensor = 0.5) -> Tensor:
        return 2 * self.chance(positive) - 1

    def length(self, low: float, high: float) -> Tensor:
        return self.log_uniform(low, high).view(-1, 1) * self.scale

    def white(self, size: int) -> Tensor:
        return torch.randn(self.batch, size, size, size, device=self.device, dtype=self.dtype)

    def field(self, low: float, high: float, stretch: float = 1.3, size: Tensor | float = 1.0) -> Tensor:
        """Smooth noise of unit variance, whose grain is between `low` and `high` times `size`."""
        knots, first, last = (28, -10, GRID + 9) if low >= 2.5 else (GRID, 0, GRID - 1)
        sigma = self.length(low, high) * size * self.table(-math.log(stretch), math.log(stretch), 3).exp()
        sigma = sigma.clamp(min=0.6 * (last - first) / (knots - 1)).T[:, :, None, None]
        cells = torch.arange(GRID, device=self.device)
        offsets = cells[:, None] - torch.linspace(first, last, knots, device=self.device)
        return apply_per_axis(
            self.white(knots), F.normalize(torch.exp(-(offsets**2) / (2 * sigma**2)), dim=-1)
        )

    def coordinates(self) -> list[Tensor]:
        """Lengths from the box's middle along each axis, shaped to broadcast."""
        lengths = (torch.arange(GRID, device=self.device) - (GRID - 1) / 2) / self.scale.T[:, :, None]
        return [lengths[0, :, :, None, None], lengths[1, :, None, :, None], lengths[2, :, None, None, :]]

    def voxelise(self, volumes: Tensor) -> Tensor:
        """Loses what the study's voxels could not hold."""
        return apply_per_axis(volumes, self.voxel_matrices)

    def scanner_noise(self) -> Tensor:
        """Of unit variance; a fifth of it is streaked."""
        sigma = self.table(0, 0.9, 1) + self.table(-1, 1.6, 3).clamp(min=0) * (self.table(0, 1, 1) < 0.2)
        noise = self.voxelise(blur(self.white(GRID), sigma)).float()
        return noise / noise.std(SPACE, keepdim=True)
