"""Boxes on a scene, chosen as the engine chooses them and resampled to the network's cells."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import count
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import voxels
from flaws import Spoiler, stroke_through
from grid import GRID
from scenes import Scene, random_scene
from strokes import first_strokes
from voxels import Box, Mask, Vector, log_uniform, pick

CELLS = (GRID,) * 3
BOXES_PER_SCENE = 3


class Use(IntEnum):
    LOCATE = 0  # a box round strokes
    FIT = 1  # a box round an earlier result
    DETAIL = 2  # a closer look at part of an earlier result
    REPAIR = 3  # a box round strokes on existing labels


# Volumes hold the share of each cell, from 0 to 255, but for the marks.
LAYOUT = np.dtype(
    [
        ("shown", np.uint8, CELLS),  # the structure as the image shows it
        ("neighbours", np.uint8, CELLS),
        ("truth", np.uint8, CELLS),  # the label that the user wants
        ("prior", np.uint8, CELLS),
        ("marks", np.int8, CELLS),  # 1 inside, -1 outside
        ("voxels", np.float32, 3),  # of the study, along each side of the box
        ("sides", np.float32, 3),  # of the box, in equivalent radii of the structure
        ("use", np.uint8),
        ("alike", np.bool_),
        ("bone", np.bool_),
        ("cell", np.bool_),
    ]
)
Layout: TypeAlias = NDArray[np.void]


def in_volume(scene: Scene, low: Vector, high: Vector) -> Box:
    """Cut off only where the scene's volume ends."""
    low = np.where(scene.ends[:, 0], np.maximum(low, 0), low)
    high = np.where(scene.ends[:, 1], np.minimum(high, scene.target.shape), high)
    return tuple(slice(int(np.floor(a)), int(np.ceil(b))) for a, b in zip(low, high, strict=True))


def pushed_out(rng: Generator, low: Vector, high: Vector, target: Mask) -> tuple[Vector, Vector]:
    """Moves out the walls that the structure touches, though not always far enough."""
    first, last = voxels.bounds(target)
    for _ in range(pick(rng, {0: 0.45, 1: 0.2, 4: 0.35})):
        push = rng.uniform(0.25, 0.5) * (high - low)
        low, high = low - push * (low > first), high + push * (high < last)
    return low, high


def locate_box(rng: Generator, inside: Mask, target: Mask, spacing: Vector) -> tuple[Vector, Vector]:
    """A cube round the strokes. A click says nothing of size, so its cube may have any."""
    low, high = voxels.bounds(inside)
    longest, radius = ((high - low) * spacing).max(), voxels.equivalent_radius(target, spacing)
    is_short = longest < 0.7 * radius
    side = radius * log_uniform(rng, 2, 10) if is_short else longest * log_uniform(rng, 1.6, 3.6)
    half = np.maximum(side / 2 / spacing, (high - low) / 2 + 2)
    return pushed_out(rng, (low + high) / 2 - half, (low + high) / 2 + half, target)


def ring_box(rng: Generator, marks: Mask, target: Mask, spacing: Vector) -> tuple[Vector, Vector]:
    """Close round the inside and outside strokes, and as thick as it is wide where they are flat."""
    low, high = voxels.bounds(marks)
    sides, flat = (high - low) * spacing, high - low <= 2
    wanted = np.maximum(sides, np.where(flat, sides[~flat].mean() if not flat.all() else 0, sides.max() / 4))
    margin = (wanted - sides) / 2 / spacing + np.maximum(
        rng.uniform(0.03, 0.14) * wanted.mean() / spacing, 1.5
    )
    return pushed_out(rng, low - margin, high + margin, target)


def fit_box(rng: Generator, inside: Mask, target: Mask, spacing: Vector) -> tuple[Vector, Vector]:
    """The earlier result may have fallen short or leaked, so the box must not give the truth away."""
    radius = voxels.equivalent_radius(target, spacing) / spacing
    low, high = voxels.bounds(target)
    errors = radius * rng.normal(0, log_uniform(rng, 0.08, 0.3), (2, 3))
    gross = rng.random((2, 3)) < pick(rng, {0: 0.55, 0.3: 0.45})
    errors += gross * (high - low) * rng.uniform(-0.6, 0.25, (2, 3))
    first, last = voxels.bounds(inside)
    margin = radius * rng.uniform(0.3, 0.8) + 2
    low, high = np.minimum(low - errors[0], first), np.maximum(high + errors[1], last)
    return low - margin, high + margin


def detail_box(rng: Generator, target: Mask, spacing: Vector) -> tuple[Vector, Vector]:
    low, high = voxels.bounds(target)
    sides = (high - low + 1.1 * voxels.equivalent_radius(target, spacing) / spacing + 4) / rng.uniform(
        1.4, 2.2
    )
    if rng.random() < 0.5:
        sides = np.maximum((sides * spacing).mean() / spacing, 4)
    centre = voxels.deep_voxel(rng, target, spacing, 0.01) + sides * rng.uniform(-0.35, 0.35, 3)
    start = np.clip(centre - sides / 2, 0, np.maximum(target.shape - sides, 0))
    return start, start + sides


def repair_box(rng: Generator, marks: Mask, stroke: Mask, spacing: Vector) -> tuple[Vector, Vector]:
    low, high = voxels.bounds(stroke)
    margin = np.maximum(((high - low) * spacing).max() * log_uniform(rng, 0.6, 1.5), 10 * spacing.min())
    low, high = voxels.bounds(marks if rng.random() < 0.6 else stroke)
    return low - np.maximum(margin / spacing, 2), high + np.maximum(margin / spacing, 2)


def in_cells(scene: Scene, use: Use, box: Box, inside: Mask, outside: Mask) -> Layout:
    """With the structure as its own truth, and no prior."""
    target = scene.target
    layout = np.zeros((), LAYOUT)
    layout["truth"] = shares(target, box)
    layout["shown"] = shares(target & ~scene.annex, box) if scene.annex.any() else layout["truth"]
    layout["neighbours"] = shares(scene.neighbours | scene.annex, box)
    own, other = (voxels.resample(marks, CELLS, voxels.counting, box) for marks in (inside, outside))
    layout["marks"] = np.where(other > own, -1, own > 0)
    layout["voxels"] = [side.stop - side.start for side in box]
    layout["sides"] = scene.spacing * layout["voxels"] / voxels.equivalent_radius(target, scene.spacing)
    layout["use"], layout["alike"], layout["bone"], layout["cell"] = use, scene.alike, scene.bone, scene.cell
    return layout


def shares(mask: Mask, box: Box) -> NDArray[np.uint8]:
    return (voxels.resample(mask, CELLS, voxels.averaging, box) * 255 + 0.5).astype(np.uint8)


def repair_layout(rng: Generator, scene: Scene) -> Layout | None:
    """Flaws that no stroke points at are part of the truth: the network must leave them alone."""
    truth, spacing = scene.target, scene.spacing
    near = voxels.bounding_box(truth, voxels.equivalent_radius(truth, spacing) / spacing + 2)
    spoiler = Spoiler(rng, truth[near].copy(), scene.neighbours[near], spacing)
    if rng.random() < 0.4:
        truth[near] ^= spoiler.any_flaw() if rng.random() < 0.65 else spoiler.jitter()
    prior, marks, stroke = truth.copy(), np.zeros_like(truth), np.zeros_like(truth)
    for _ in range(pick(rng, {1: 0.45, 2: 0.4, 3: 0.15})):
        flaw = spoiler.any_flaw() & (prior[near] == spoiler.mask) & (truth[near] == spoiler.mask)
        if np.count_nonzero(flaw) >= 8:
            prior[near] ^= flaw
            for _ in range(pick(rng, {1: 0.88, 2: 0.12})):
                stroke[near] = stroke_through(rng, flaw, spacing)
                marks |= stroke
    if not marks.any():
        return None
    box = in_volume(scene, *repair_box(rng, marks, stroke, spacing))
    layout = in_cells(scene, Use.REPAIR, box, marks & truth, marks & ~truth)
    layout["truth"], layout["prior"] = shares(truth, box), shares(prior, box)
    return layout


def random_layout(rng: Generator, scene: Scene) -> Layout | None:
    target = scene.target
    detail = 0.08 if np.count_nonzero(target) > 4000 else 0.01
    use = pick(rng, {Use.LOCATE: 0.34, Use.FIT: 0.49, Use.DETAIL: detail, Use.REPAIR: 0.12})
    if use == Use.REPAIR:
        return repair_layout(rng, scene)
    inside, outside = first_strokes(rng, scene)
    if not inside.any():
        return None
    if use == Use.DETAIL:
        box = detail_box(rng, target, scene.spacing)
    elif outside.any() and rng.random() < 0.45:
        use, box = Use.LOCATE, ring_box(rng, inside | outside, target, scene.spacing)
    else:
        box = (locate_box if use == Use.LOCATE else fit_box)(rng, inside, target, scene.spacing)
    return in_cells(scene, use, in_volume(scene, *box), inside, outside)


def layouts(seed: int, stream: int) -> Iterator[Layout]:
    """Endless, and the same for the same seed and stream."""
    for number in count():
        rng = np.random.default_rng([seed, stream, number])
        if scene := random_scene(rng):
            for _ in range(BOXES_PER_SCENE):
                if (layout := random_layout(rng, scene)) is not None:
                    yield layout
