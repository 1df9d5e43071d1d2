"""A simulated user's next stroke, through the largest error on one slice, for a batch on the device."""

import torch
from torch import Tensor
from torch.nn import functional as F

from grid import GRID, apply_per_axis, each

LONGEST_STROKE = 48  # cells
BLOCKED = 1e6  # the cost of a cell that a stroke may not cross


def peak(slices: Tensor) -> Tensor:
    """Marks the highest cell of each of [batch, 1, rows, columns]."""
    return (torch.arange(GRID**2, device=slices.device) == slices.flatten(1).argmax(1)[:, None]).view_as(
        slices
    )


def worst_slice(errors: Tensor, sides: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The axis, kind and index at which [batch, kind, a, b, c] shows most. Thin rims count little."""
    areas = []
    for axis in range(3):
        slices = errors.movedim(2 + axis, 2)
        thick = (
            slices[..., 2:, 1:-1] & slices[..., :-2, 1:-1] & slices[..., 1:-1, 2:] & slices[..., 1:-1, :-2]
        )
        area = thick.sum((3, 4), dtype=torch.float32) + 0.15 * slices.sum((3, 4), dtype=torch.float32)
        areas.append(area / sides[:, axis, None, None])
    seen = torch.stack(areas, 1)
    seen *= torch.exp(torch.randn_like(seen) * 0.4 * torch.rand_like(seen[:, :1, :1, :1]))
    best = seen.flatten(1).argmax(1)
    return best // (2 * GRID), best // GRID % 2, best % GRID


def depth(regions: Tensor) -> Tensor:
    cells = torch.arange(GRID, device=regions.device).float()
    squared = F.pad(regions[..., 1:-1, 1:-1].float(), (1, 1, 1, 1)) * GRID**2
    for _ in range(2):
        squared = (squared[..., None, :] + (cells[:, None] - cells) ** 2).amin(-1).mT
    return squared.sqrt().contiguous()


def middle_line(regions: Tensor) -> tuple[Tensor, Tensor]:
    """The cheapest path between the two ends of a region's thickest part, and the core that it keeps to."""
    depths = depth(regions)
    top = peak((F.avg_pool2d(depths, 7, 1, 3) + 1e-3 * torch.rand_like(depths)) * (depths > 0))
    core = (depths > 0) & (depths >= 0.4 * (F.max_pool2d(depths, 7, 1, 3) * top).amax((2, 3), keepdim=True))
    cost = torch.where(
        core, (0.3 + F.avg_pool2d(torch.rand_like(depths), 3, 1, 1)) / (depths + 0.01), BLOCKED
    )

    def sweep(start: Tensor) -> tuple[Tensor, Tensor]:
        """The cost of reaching each cell, and the dearest cell that can be reached."""
        gain = torch.where(start, -cost, -BLOCKED)
        for _ in range(LONGEST_STROKE):
            gain = gain.maximum(F.max_pool2d(gain, 3, 1, 1) - cost)
        return -gain, peak(torch.where(gain > -BLOCKED, -gain, -1))

    from_first, last = sweep(sweep(top)[1])
    through = from_first + sweep(last)[0] - cost
    cheapest = through.amin((2, 3), keepdim=True)
    drawn = (torch.rand_like(cheapest) * 5 + 0.3) * cheapest  # now and then the stroke stops early
    return core & (through <= cheapest + 1e-3) & (from_first <= drawn + cost), core


def next_stroke(result: Tensor, truth: Tensor, marks: Tensor, voxel_counts: Tensor, sides: Tensor) -> Tensor:
    """New marks (1 inside, -1 outside), as wide and as thick as the study's voxels make them."""
    device, free = truth.device, marks == 0
    boxes, cells = torch.arange(len(truth), device=device), torch.arange(GRID, device=device)
    errors = torch.stack([(truth > 0.6) & ~result & free, (truth < 0.4) & result & free], 1)
    axis, kind, index = worst_slice(errors, sides)
    slices = [errors[boxes, kind, index], errors[boxes, kind, :, index], errors[boxes, kind, :, :, index]]
    line, core = middle_line(torch.stack(slices, 1)[boxes, axis][:, None])

    voxel = ((cells + 0.5) / GRID * voxel_counts.T[:, :, None]).floor()
    apart = (voxel[..., None] - voxel[..., None, :]).abs()  # [axis, batch, cell, cell], in voxels
    brush = (apart <= (torch.rand(len(truth), 1, 1, device=device) < 0.85)).float()
    down, across = brush[(axis == 0).long(), boxes], brush[2 - (axis == 2).long(), boxes]
    drawn = line[:, 0].float()
    stroke = (down @ drawn + drawn @ across > 0) & core[:, 0]

    volume = torch.zeros_like(free)
    for candidate in range(3):
        on_slice = ((cells == index[:, None]) & (axis == candidate)[:, None])[:, :, None, None]
        volume |= stroke.unsqueeze(1 + candidate) & on_slice.movedim(1, 1 + candidate)
    volume = (apply_per_axis(volume.to(truth.dtype), apart == 0) > 0) & free
    inside, outside = volume & each(kind == 0) & (truth > 0.4), volume & each(kind == 1) & (truth < 0.6)
    return inside.to(marks.dtype) - outside.to(marks.dtype)
