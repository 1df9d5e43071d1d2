"""The strokes that a person might draw first, on a generated study's voxels."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from skimage.graph import MCP_Geometric

import voxels
from scenes import Scene
from voxels import Field, Mask, Vector, log_uniform, pick


@dataclass(frozen=True)
class Habit:
    """How one person draws."""

    planes: str  # "three" or "two" crossing, "one", or a "stack" of parallel ones
    outside: str  # "ring", "broken", "dashes", "lasso", "box" or "none"
    looseness: float  # scales a ring's distance from the structure
    reach: float  # of an inside stroke from a point on it, in equivalent radii; 0 is a click
    fatness: int = 0  # voxels added to each side of a stroke
    slips: bool = False


def random_habit(rng: Generator) -> Habit:
    looseness = log_uniform(rng, 0.7, 1.3) if rng.random() < 0.68 else log_uniform(rng, 1.3, 3)
    usual = {
        Habit("one", "none", looseness, reach=0): 0.25,
        Habit("one", "none", looseness, reach=np.inf): 0.2,
        Habit("three", "none", looseness, reach=np.inf): 0.12,
        Habit("three", "ring", looseness, reach=np.inf): 0.22,
        Habit("one", "ring", looseness, reach=np.inf): 0.11,
        Habit("one", "lasso", 0.5 * looseness, reach=0): 0.05,
        Habit("one", "box", 0.4 * looseness, reach=0): 0.05,
    }
    if rng.random() < 0.88:
        return pick(rng, usual)
    return Habit(
        planes=pick(rng, {"three": 0.2, "two": 0.17, "one": 0.4, "stack": 0.23}),
        outside=pick(rng, {"ring": 0.2, "broken": 0.17, "dashes": 0.23, "none": 0.4}),
        looseness=looseness * log_uniform(rng, 0.5, 1.2),
        reach=pick(rng, {np.inf: 0.5, rng.uniform(0.2, 0.8): 0.35, rng.uniform(0, 0.15): 0.15}),
        fatness=pick(rng, {0: 0.6, 1: 0.25, 2: 0.1, 4: 0.05}),
        slips=rng.random() < 0.18,
    )


def tremor(rng: Generator, shape: tuple[int, ...], wavelength: float, spacing: Vector) -> Field:
    """A smooth field from 0 to 1 over a slice."""
    white = np.fft.rfft2(rng.standard_normal(shape))
    spectrum = ndimage.fourier_gaussian(white, np.maximum(wavelength / spacing, 1), shape[1])
    spectrum[0, 0] = 0
    field = np.fft.irfft2(spectrum, shape)
    return np.clip(0.5 + field / (4 * field.std() + 1e-12), 0, 1)


def along_middle(rng: Generator, region: Mask, spacing: Vector) -> Mask:
    """A stroke from end to end of the largest part of a slice's region, away from its edge."""
    box = voxels.bounding_box(region)
    depths = voxels.depth(voxels.largest_part(region[box]), spacing)
    core = voxels.largest_part(depths >= rng.uniform(0.3, 0.5) * depths.max())
    walker = MCP_Geometric(np.where(core, 1.0, np.inf), sampling=tuple(spacing))

    def farthest_from(start: tuple[np.intp, ...]) -> tuple[np.intp, ...]:
        return np.unravel_index(np.argmax(np.where(core, walker.find_costs([start])[0], -1)), core.shape)

    first = farthest_from(np.unravel_index(np.argmax(depths * core), core.shape))
    last = farthest_from(first)
    effort = (0.3 + tremor(rng, core.shape, 4 * spacing.min(), spacing)) / (depths + 1e-6)
    pen = MCP_Geometric(np.where(core, effort, np.inf), sampling=tuple(spacing))
    pen.find_costs([first], [last])
    line, stroke = np.zeros_like(core), np.zeros_like(region)
    line[tuple(np.transpose(pen.traceback(last)))] = True
    stroke[box] = ndimage.binary_dilation(line) & core if rng.random() < 0.85 else line
    return stroke


def shortened(rng: Generator, stroke: Mask, reach: float, spacing: Vector) -> Mask:
    return stroke & (voxels.distance_from(stroke.shape, rng.choice(np.argwhere(stroke)), spacing) <= reach)


def clicked(rng: Generator, region: Mask, spacing: Vector) -> Mask:
    """A dot, usually well inside a slice's region."""
    depths, dot = voxels.depth(region, spacing), np.zeros_like(region)
    dot[tuple(rng.choice(np.argwhere(depths >= rng.uniform(0.25, 0.9) * depths.max())))] = True
    return ndimage.binary_dilation(dot) & region if rng.random() < 0.8 else dot


def round_about(rng: Generator, region: Mask, spacing: Vector, radius: float, habit: Habit) -> Mask:
    """Strokes outside a slice's region."""
    size = radius * habit.looseness
    nearest, farthest = max(0.1 * size, 1.5 * spacing.min()), max(0.7 * size, 4 * spacing.min())
    allowed = nearest + (farthest - nearest) * tremor(rng, region.shape, 0.5 * size, spacing)
    within = ndimage.distance_transform_edt(~region, spacing) < allowed
    if habit.outside == "box":
        within[voxels.bounding_box(within)] = True
    ring = ndimage.maximum_filter(within, 3) & ~within
    if habit.outside in ("lasso", "box"):
        return ring
    rows, columns = voxels.offsets(region.shape, np.argwhere(region).mean(0), spacing)
    if habit.outside == "ring":
        return ring & ((np.arctan2(rows, columns) / (2 * np.pi) + rng.random()) % 1 > rng.uniform(0, 0.35))
    if habit.outside == "broken" or not ring.any():
        return ring & (tremor(rng, region.shape, 0.4 * radius, spacing) > rng.uniform(0.3, 0.55))
    dashes = np.zeros_like(region)
    for row, column in rng.choice(np.argwhere(ring), rng.integers(1, 6)):
        angle = np.arctan2(rows[row, 0], columns[0, column]) + rng.normal(0, 0.4)
        normal = np.array([np.sin(angle), np.cos(angle)])
        down, right = voxels.offsets(region.shape, (row, column), spacing)
        on_line = abs(down * normal[0] + right * normal[1]) <= 0.7 * abs(normal) @ spacing
        dashes |= on_line & (np.hypot(down, right) < radius * rng.uniform(0.2, 1.1))
    return dashes & ~ndimage.binary_dilation(region)


def chosen_slices(rng: Generator, mask: Mask, spacing: Vector, habit: Habit) -> list[tuple[int, int]]:
    centre = voxels.deep_voxel(rng, mask, spacing, rng.uniform(0.45, 0.9))
    if habit.planes in ("three", "two"):
        return [(axis, centre[axis]) for axis in rng.permutation(3)[: 3 if habit.planes == "three" else 2]]
    axis = int(np.argmax(spacing * rng.uniform(0.9, 1.1, 3)))
    low, high = voxels.bounds(mask)
    more = rng.integers(low[axis], high[axis], rng.integers(1, 5)) if habit.planes == "stack" else []
    return [(axis, index) for index in (centre[axis], *more)]


def strokes_on(rng: Generator, mask: Mask, spacing: Vector, habit: Habit) -> tuple[Mask, Mask]:
    """The inside and outside marks for one object."""
    inside, outside = np.zeros_like(mask), np.zeros_like(mask)
    radius = voxels.equivalent_radius(mask, spacing)
    for axis, index in chosen_slices(rng, mask, spacing, habit):
        at, in_plane = voxels.plane(axis, index), np.delete(spacing, axis)
        region = mask[at]
        if not region.any():
            continue
        if habit.reach == 0:
            own = clicked(rng, region, in_plane)
        else:
            own = shortened(rng, along_middle(rng, region, in_plane), habit.reach * radius, in_plane)
        other = round_about(rng, region, in_plane, radius, habit) if habit.outside != "none" else outside[at]
        if habit.fatness:
            own = ndimage.binary_dilation(own, iterations=habit.fatness) & region
            other = ndimage.binary_dilation(other, iterations=habit.fatness) & ~region
        if habit.slips:
            own, other = (
                ndimage.shift(s, rng.normal(0, 0.15 * radius / in_plane), order=0) for s in (own, other)
            )
        inside[at] |= own
        outside[at] |= other
    return inside, outside


def first_strokes(rng: Generator, scene: Scene) -> tuple[Mask, Mask]:
    """The label's own marks, and those of the background and of other labels."""
    habit, target = random_habit(rng), scene.target
    inside, outside = np.zeros_like(target), np.zeros_like(target)
    for mask in scene.objects:
        own, other = strokes_on(rng, mask, scene.spacing, habit)
        inside |= own
        outside |= other & (mask | ~target)
    if scene.rival and scene.neighbours.any():
        theirs, round_them = strokes_on(rng, scene.neighbours, scene.spacing, habit)
        outside = ((outside | round_them & ~target) & ~scene.neighbours) | theirs
    return inside, outside & ~inside
