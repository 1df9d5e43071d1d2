"""A generated study without its grey values: a structure on voxels of some size, and what lies next to it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage

import voxels
from shapes import random_solid
from voxels import Field, Mask, Vector, direction, log_uniform, pick

FEWEST_VOXELS = 80
CELL_SHARE = 1 / 6  # of the scenes


@dataclass
class Scene:
    objects: list[Mask]  # the separate things that carry the label
    neighbours: Mask
    annex: Mask  # a part of the label that is another tissue, as a clot is in a vessel
    spacing: Vector
    bone: bool
    cell: bool
    ends: Mask  # [axis, side]: whether the volume ends there, or goes on beyond the arrays
    alike: bool = False  # whether the neighbours are of the same tissue
    rival: bool = False  # whether the user labels them too

    @property
    def target(self) -> Mask:
        return np.logical_or.reduce(self.objects)


def voxelised(solid: Field, counts: Vector) -> Mask:
    return voxels.resample(solid, [max(round(count), 4) for count in counts], voxels.linear) > 0


def placed_beside(target: Mask, piece: Mask, heading: Vector, overlap: float) -> Mask:
    """Slides the piece out from the target's middle until at most `overlap` of it lies in the target."""
    corner = sum(voxels.bounds(target)) / 2 - np.array(piece.shape) / 2
    placed = np.zeros_like(target)
    while True:
        corner = corner + heading / abs(heading).max() * max(1, min(piece.shape) / 20)
        low = np.round(corner)
        box = voxels.box_between(low, low + piece.shape)
        part = piece[voxels.box_between(-low, target.shape - low)]
        if np.count_nonzero(target[box] & part) <= overlap * np.count_nonzero(piece):
            placed[box] = part
            return placed


def kept_clear(rng: Generator, neighbours: Mask, target: Mask) -> Mask:
    box, gap = voxels.bounding_box(target, 3), pick(rng, {0: 0.35, 1: 0.45, 2: 0.2})
    neighbours[box] &= ~(ndimage.binary_dilation(target[box], iterations=gap) if gap else target[box])
    return neighbours


def add_annex(rng: Generator, scene: Scene, solid: Field, counts: Vector) -> None:
    """Either a lobe on the structure, or an uneven outer layer of it."""
    target, spacing = scene.target, scene.spacing
    if rng.random() < 0.65:
        piece = voxelised(solid.transpose(rng.permutation(3)), counts * log_uniform(rng, 0.4, 0.9))
        lobe = placed_beside(target, piece, direction(rng) / spacing, log_uniform(rng, 0.08, 0.5))
        scene.objects = [voxels.largest_part(target | lobe)]
        scene.annex, scene.alike = scene.target & ~target, rng.random() < 0.3
    else:
        box = voxels.bounding_box(target)
        depths = voxels.depth(target[box], spacing)
        unevenness = 1 + 0.7 * voxels.smooth_noise(rng, depths.shape, 9)
        scene.annex[box] = target[box] & (depths < depths.max() * rng.uniform(0.1, 0.35) * unevenness)


def add_company(rng: Generator, scene: Scene, solid: Field, counts: Vector) -> None:
    target, spacing = scene.target, scene.spacing
    chances = {"none": 0.5, "organ": 0.27, "stack": 1.5 if scene.bone else 0.03, "twin": 0.04}
    company = pick(rng, chances | {"half": 0.04, "outlets": 0.035, "annex": 0.15})
    if company == "annex":
        add_annex(rng, scene, solid, counts)
    elif company == "stack":
        heading = np.eye(3)[np.argmin(counts * spacing * rng.uniform(0.7, 1.3, 3))] + 0.1 * direction(rng)
        piece, overlap = voxelised(solid, counts * rng.uniform(0.9, 1.1, 3)), log_uniform(rng, 0.001, 0.03)
        above, below = (placed_beside(target, piece, sign * heading / spacing, overlap) for sign in (1, -1))
        scene.neighbours = kept_clear(rng, above | below, target)
        scene.alike, scene.rival = True, rng.random() < 0.2
    elif company in ("organ", "twin"):
        turned = np.flip(solid, int(rng.integers(3))).transpose(rng.permutation(3))
        piece = voxelised(turned, counts * log_uniform(rng, 0.5, 1.6 if company == "organ" else 1))
        overlap = log_uniform(rng, 0.01, 0.2) if company == "organ" else 0
        other = kept_clear(rng, placed_beside(target, piece, direction(rng) / spacing, overlap), target)
        if company == "organ":
            scene.neighbours, scene.alike, scene.rival = other, rng.random() < 0.25, rng.random() < 0.35
        elif np.count_nonzero(other) >= FEWEST_VOXELS:
            scene.objects.append(other)
    elif company in ("half", "outlets"):  # the label ends by convention, where the image shows little
        centre, radius = (
            voxels.deep_voxel(rng, target, spacing, 0.8),
            voxels.equivalent_radius(target, spacing),
        )
        if company == "half":
            low, high = voxels.bounds(target)
            longest = np.eye(3)[np.argmax((high - low) * spacing)] * rng.choice([-1, 1])
            normal = longest + direction(rng) * rng.uniform(0, 1)
            beyond = voxels.height_above(target.shape, (low + high) / 2, spacing, normal)
        else:
            beyond = voxels.distance_from(target.shape, centre, spacing) - radius * rng.uniform(1.1, 1.7)
        kept = target & (beyond < radius * rng.uniform(0, 0.1) * voxels.smooth_noise(rng, target.shape, 9))
        if np.count_nonzero(kept) >= max(FEWEST_VOXELS, 0.3 * np.count_nonzero(target)):
            scene.objects = [voxels.largest_part(kept)]
            scene.neighbours, scene.alike = target & ~scene.target, True
            scene.rival = company == "half" and rng.random() < 0.75


def random_spacing(rng: Generator, extent: Vector) -> Vector:
    across = max(log_uniform(rng, 13, 84) for _ in range(rng.integers(1, 3)))
    spacing = np.full(3, np.maximum(extent.prod() ** (1 / 3) / across, extent.max() / 110))
    if rng.random() < 0.55:  # thick slices
        axis = rng.integers(3)
        spacing[axis] = min(spacing[axis] * log_uniform(rng, 1.3, 10), max(extent[axis] / 6, spacing[axis]))
    return spacing


def random_scene(rng: Generator) -> Scene | None:
    """Gives None where chance leaves too little to label."""
    cell = rng.random() < CELL_SHARE
    solid, bone = random_solid(rng, cell)
    if np.count_nonzero(solid > 0) < 300:
        return None
    whole = voxels.largest_part(solid > 0)
    solid[(solid > 0) & ~whole] = -0.02
    low, high = voxels.bounds(whole)
    at_wall = np.stack([low == 0, high == solid.shape], 1)
    solid = solid[voxels.bounding_box(whole, 1)]

    extent = np.array(solid.shape) * voxels.log_uniform_vector(rng, 0.85, 1.18)
    spacing = random_spacing(rng, extent)
    target = voxelised(solid, extent / spacing)
    counts = np.array(target.shape, float)

    room = np.repeat((0.3 * (extent.mean() + extent.max()) / spacing + 3)[:, None], 2, 1)
    tight = rng.random((3, 2)) < pick(rng, {0.1: 0.8, 0.8: 0.2})  # the volume ends soon after
    room = np.where(tight, room * rng.uniform(0, 0.7, (3, 2)), room)
    room[at_wall & (rng.random((3, 1)) < 0.85)] = 0
    if rng.random() < 0.12:  # the volume ends inside the structure
        axis, side = int(rng.integers(3)), rng.integers(2)
        cut = max(1, int(counts[axis] * rng.uniform(0.05, 0.35)))
        target = target[voxels.plane(axis, slice(0, -cut) if side else slice(cut, None))]
        room[axis, side] = 0
    if np.count_nonzero(target) < FEWEST_VOXELS:
        return None
    target = np.pad(target, room.astype(int))
    scene = Scene(
        [target], np.zeros_like(target), np.zeros_like(target), spacing, bone, cell, tight | (room == 0)
    )
    add_company(rng, scene, solid, counts)
    return scene
