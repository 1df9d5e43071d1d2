"""The mistakes of a model's prediction, and the strokes with which a person points at them."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

import voxels
from strokes import along_middle, shortened
from voxels import Field, Mask, Vector, direction, log_uniform, pick


def signed_distance(mask: Mask, spacing: Vector) -> Field:
    """Positive inside. Measured on a coarse grid for speed, but with the exact sign."""
    counts = [min(size, 36) for size in mask.shape]
    coarse, step = voxels.resample(mask, counts, voxels.averaging) > 0.5, spacing * mask.shape / counts
    distance = voxels.depth(coarse, step) - ndimage.distance_transform_edt(~coarse, step)
    fine, least = voxels.resample(distance, mask.shape, voxels.linear), float(spacing.min())
    return np.where(mask, np.maximum(fine, least), np.minimum(fine, -least))


class Spoiler:
    """Makes flaws in one mask. Each is given as the voxels whose label flips."""

    def __init__(self, rng: Generator, mask: Mask, neighbours: Mask, spacing: Vector) -> None:
        self.rng, self.mask, self.neighbours, self.spacing = rng, mask, neighbours, spacing
        self.radius = voxels.equivalent_radius(mask, spacing)
        self.distance = signed_distance(mask, spacing)
        self.surface = np.flatnonzero(abs(self.distance) <= 1.01 * spacing.max())

    def spot(self) -> Vector:
        return np.array(np.unravel_index(self.rng.choice(self.surface), self.mask.shape), float)

    def ragged(self, most: float) -> Field:
        amplitude = self.radius * self.rng.uniform(0, most)
        return amplitude * voxels.smooth_noise(self.rng, self.mask.shape, int(self.rng.integers(6, 20)))

    def ball(self, centre: Vector, radius: float) -> Mask:
        stretch = voxels.log_uniform_vector(self.rng, 0.7, 1.4)
        return voxels.distance_from(self.mask.shape, centre, self.spacing * stretch) < radius + self.ragged(
            0.12
        )

    def bump(self) -> Mask:
        """Pushes the surface smoothly in or out."""
        rng = self.rng
        height = self.radius * rng.uniform(0.3, 1.3) * float(rng.choice([-1, 1]))
        width = self.radius * rng.uniform(0.25, 0.65)
        away = voxels.distance_from(self.mask.shape, self.spot(), self.spacing)
        shift = height * np.exp(-(away**2) / (2 * width**2))
        if rng.random() < 0.3:
            shift *= 1 + self.ragged(0.4) / self.radius
        return (self.distance + shift > 0) != self.mask

    def lump(self) -> Mask:
        ball = self.ball(self.spot(), self.radius * self.rng.uniform(0.25, 0.9))
        return ball & (self.mask if self.rng.random() < 0.5 else ~self.mask)

    def leak(self) -> Mask:
        if not self.neighbours.any():
            return self.lump()
        nearest = np.argmax(np.where(self.neighbours, self.distance, -np.inf))
        contact = np.array(np.unravel_index(nearest, self.mask.shape), float)
        return self.neighbours & self.ball(contact, self.radius * self.rng.uniform(0.4, 2.5))

    def cut(self) -> Mask:
        """Loses up to 60% of the object beyond a plane, or a few whole slices."""
        rng = self.rng
        on_slices = rng.random() < 0.5
        normal = (
            np.eye(3)[np.argmax(self.spacing * rng.uniform(0.9, 1.1, 3))] if on_slices else direction(rng)
        )
        height = voxels.height_above(self.mask.shape, (0, 0, 0), self.spacing, normal * rng.choice([-1, 1]))
        if not on_slices:
            height = height + self.ragged(0.15)
        share = rng.uniform(0.04, 0.6)
        start = rng.uniform(0, 1 - share / 2) if on_slices and rng.random() < 0.4 else None
        low, high = np.quantile(
            height[self.mask], [0, share] if start is None else [start, start + share / 2]
        )
        return self.mask & (height >= low) & (height <= high)

    def hole(self) -> Mask:
        centre = voxels.deep_voxel(self.rng, self.mask, self.spacing, 0.5).astype(float)
        return self.mask & self.ball(centre, self.radius * self.rng.uniform(0.15, 0.6))

    def island(self) -> Mask:
        centre = self.spot() + direction(self.rng) * self.radius * 0.7 / self.spacing
        return ~self.mask & self.ball(centre, self.radius * self.rng.uniform(0.15, 0.5))

    def jitter(self) -> Mask:
        """Moves the whole surface by a voxel or two."""
        shift = self.ragged(0.07) + self.radius * self.rng.normal(0, 0.04)
        return (self.distance + shift > 0) != self.mask

    def any_flaw(self) -> Mask:
        kinds = {self.bump: 0.52, self.lump: 0.14, self.leak: 0.12, self.cut: 0.14}
        return pick(self.rng, kinds | {self.hole: 0.05, self.island: 0.03})()


def stroke_through(rng: Generator, flaw: Mask, spacing: Vector) -> Mask:
    """On a slice that shows much of a flaw that is not empty; usually on the one that shows most."""
    carelessness = pick(rng, {0.03: 0.65, 0.5: 0.35})
    areas = [flaw.sum(tuple({0, 1, 2} - {axis})) / spacing[axis] for axis in range(3)]
    areas = [area * np.exp(rng.normal(0, carelessness, len(area))) for area in areas]
    axis = int(np.argmax([area.max() for area in areas]))
    at, in_plane = voxels.plane(axis, int(areas[axis].argmax())), np.delete(spacing, axis)
    line = along_middle(rng, flaw[at], in_plane)
    if rng.random() < 0.15:
        line = shortened(
            rng, line, voxels.equivalent_radius(flaw, spacing) * log_uniform(rng, 0.2, 1), in_plane
        )
    stroke = np.zeros_like(flaw)
    stroke[at] = line
    return stroke
