"""The eight channels that the network sees. None depends on the image's unit.

core/refine/network computes the same channels; fixture.py ties the two together.
"""

import torch
from torch import Tensor

from grid import GRID, SPACE, apply_per_axis, each, gaussian, interpolation

CHANNELS = 8
RANGES = (4.0, 4.0, 2.0, 2.0, 1.0, 1.5, 1.0, 1.0)  # of each channel, beyond which the engine clips it
SAMPLES = 1024  # cells that stand for a mask in its statistics
BINS = 128  # of the histograms, from -4 to 4


def lightly_smoothed(image: Tensor) -> Tensor:
    """Filters each axis by [0.21, 0.58, 0.21], with replicated edges."""
    cells = torch.arange(GRID, device=image.device)
    before, here, after = (interpolation((cells + shift).clamp(0, GRID - 1), GRID) for shift in (-1, 0, 1))
    return apply_per_axis(image, [0.21 * before + 0.58 * here + 0.21 * after] * 3)


def wide(volumes: Tensor) -> Tensor:
    """A blur of about 7 cells: averages blocks of 4^3, blurs those, and interpolates back."""
    cells, blocks = torch.arange(GRID, device=volumes.device), GRID // 4
    pool = (cells // 4 == cells[:blocks, None]) / 4
    enlarge = interpolation(((cells + 0.5) / 4 - 0.5).clamp(0, blocks - 1), blocks)
    reduced = apply_per_axis(volumes, [gaussian(blocks, 1.7, volumes.device) @ pool] * 3)
    return apply_per_axis(reduced, [enlarge] * 3)


def or_else(mask: Tensor, fallback: Tensor | bool) -> Tensor:
    return mask | (~each(mask.flatten(1).any(1)) & fallback)


def sample(volumes: Tensor, mask: Tensor) -> Tensor:
    """The values at SAMPLES evenly spread cells of a mask that is not empty."""
    rows = mask.reshape(len(mask), -1, GRID)
    counts = rows.sum(2, dtype=torch.int32)
    running = counts.cumsum(1, dtype=torch.int32)
    ranks = ((torch.arange(SAMPLES, device=mask.device) + 0.5) / SAMPLES * running[:, -1:]).int()
    row = torch.searchsorted(running, ranks, right=True)
    in_row = rows.gather(1, row[:, :, None].expand(-1, -1, GRID)).cumsum(2, dtype=torch.int32)
    column = (in_row <= (ranks - (running - counts).gather(1, row))[:, :, None]).sum(2)
    return volumes.flatten(1).gather(1, row * GRID + column)


def log_likelihood_ratio(levels: Tensor, own: Tensor, other: Tensor) -> Tensor:
    """For each cell's level, from the smoothed histograms of two sets of sampled levels."""
    centres = torch.linspace(-4, 4, BINS, device=levels.device)

    def nearest_bin(values: Tensor) -> Tensor:
        return ((values + 4) * ((BINS - 1) / 8) + 0.5).clamp(0, BINS - 1).long()

    def density(samples: Tensor) -> Tensor:
        offsets = centres[nearest_bin(samples)][:, :, None] - centres
        histogram = torch.exp(-(offsets**2) / (2 * 0.13**2)).sum(1)
        return histogram / histogram.sum(1, keepdim=True) + 0.05 / BINS

    return torch.log(density(own) / density(other)).gather(1, nearest_bin(levels).flatten(1)).view_as(levels)


def features(image: Tensor, inside: Tensor, outside: Tensor, prior: Tensor, guess: Tensor) -> Tensor:
    """Gives [batch, CHANNELS, a, b, c].

    `inside` and `outside` are the marks, as masks. `prior` (labels under repair) and `guess` (an earlier
    pass) run from -1 to 1, and are all 0 where there is none; at most one of them is given.
    """
    belief = prior + guess
    own_cells = or_else(inside | ((belief > 0.5) & ~outside), True)
    other_cells = or_else(or_else(outside | ((belief < -0.5) & ~inside), ~own_cells), True)
    smooth = lightly_smoothed(image)
    own, other = sample(smooth, own_cells), sample(smooth, other_cells)

    median = own.median(1, keepdim=True).values
    ordered = image.flatten(1)[:, ::61].sort(1).values
    tail = ordered.shape[1] // 50
    span = ordered[:, -1 - tail] - ordered[:, tail]
    spreads = [
        1.48 * (own - median).abs().median(1).values,
        0.6 * own.std(1),
        0.08 * (other - median).abs().median(1).values,
        0.003 * span + 1e-6 * image.std(SPACE),
    ]
    spread = torch.stack(spreads).amax(0).clamp(min=1e-30)[:, None]
    own, other = (torch.asinh((samples - median) / (2 * spread)) for samples in (own, other))
    median, span, spread = each(median), each(span), each(spread)

    contrast = torch.asinh((image - median) / (2 * spread))
    marked, unmarked = inside.float(), outside.float()
    near_inside, near_outside = wide(marked) + 1e-4, wide(unmarked) + 1e-4
    channels = [
        0.7 * contrast,
        (3 * (image - median) / (span + 4 * spread)).clamp(-4, 4),
        log_likelihood_ratio(torch.asinh((smooth - median) / (2 * spread)), own, other) / 3,
        2 * (marked - unmarked),
        (near_inside - near_outside) / (near_inside + near_outside),
        (contrast - wide(contrast * marked) / near_inside).clamp(-1.5, 1.5),
        prior,
        guess,
    ]
    return torch.stack(channels, 1)


def for_ring_network(channels: Tensor) -> Tensor:
    """It has the closeness of the marks in place of a guess."""
    blur = [gaussian(GRID, 2.0, channels.device)] * 3
    sides = (channels[:, 3] > 0, channels[:, 3] < 0)
    own, other = ((8 * apply_per_axis(side.float(), blur)).tanh() for side in sides)
    return torch.cat([channels[:, :-1], (own - other)[:, None].to(channels.dtype)], 1)
