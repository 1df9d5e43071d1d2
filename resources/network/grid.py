"""The network's grid, and filters that act on one axis at a time.

Volumes are tensors of [batch, a, b, c]. A filter is one [new, old] matrix for each axis, either shared
by the batch or, with a leading dimension, one for each volume.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

GRID = 64  # every box is resampled to GRID^3 cells, whatever its size and proportions
SPACE = (1, 2, 3)  # the dimensions of a batch of volumes other than the batch's


def each(values: Tensor) -> Tensor:
    """One value for each volume, shaped to broadcast over the batch."""
    return values.view(-1, 1, 1, 1)


def edge(field: Tensor, sharpness: Tensor | float) -> Tensor:
    """0 where the field is well below 0, and 1 where it is well above."""
    return (field * sharpness).add_(0.5).clamp_(0, 1)


def apply_per_axis(volumes: Tensor, matrices: Tensor | Sequence[Tensor]) -> Tensor:
    batch, a, b, c = volumes.shape
    first, second, third = (matrix.to(volumes.dtype) for matrix in matrices)
    result = (volumes.reshape(batch, a * b, c) @ third.mT).view(batch, a, b, -1)
    result = (second[:, None] if second.dim() == 3 else second) @ result
    return (first @ result.reshape(batch, a, -1)).view(batch, -1, *result.shape[2:])


def gaussian(size: int, sigma: Tensor | float, device: torch.device) -> Tensor:
    """A blur that is renormalised at the walls."""
    cells = torch.arange(size, device=device).float()
    return torch.softmax(-((cells[:, None] - cells) ** 2) / (2 * sigma**2), -1)


def interpolation(positions: Tensor, size: int) -> Tensor:
    """Reads `size` cells linearly at the positions, with zeros beyond the walls."""
    return (1 - (positions[..., None] - torch.arange(size, device=positions.device)).abs()).clamp(min=0)


def blur(volumes: Tensor, sigma: Tensor | float) -> Tensor:
    """`sigma` is in cells: a number, or [batch, 3]."""
    if isinstance(sigma, Tensor):
        return apply_per_axis(volumes, gaussian(GRID, sigma.T[:, :, None, None] + 0.01, volumes.device))
    return apply_per_axis(volumes, [gaussian(GRID, sigma, volumes.device)] * 3)
