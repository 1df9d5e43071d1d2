"""Masks on a generated study's own voxels, and the ways from there to the network's cells."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

Mask: TypeAlias = NDArray[np.bool_]
Field: TypeAlias = NDArray[np.float32]
Vector: TypeAlias = NDArray[np.float64]
Box: TypeAlias = tuple[slice, ...]
Choice = TypeVar("Choice")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def log_uniform_vector(rng: Generator, low: float, high: float) -> Vector:
    return np.exp(rng.uniform(np.log(low), np.log(high), 3))


def direction(rng: Generator) -> Vector:
    vector = rng.standard_normal(3)
    return vector / np.linalg.norm(vector)


def pick(rng: Generator, weights: dict[Choice, float]) -> Choice:
    chances = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(chances), p=chances / chances.sum())]


@cache
def linear(new: int, old: int) -> Field:
    """This and the next two give a [new, old] matrix that resamples one axis."""
    positions = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
    return np.maximum(0, 1 - abs(positions[:, None] - np.arange(old))).astype(np.float32)


@cache
def averaging(new: int, old: int) -> Field:
    if new >= old:
        return linear(new, old)
    edges, voxels = np.arange(new + 1) * old / new, np.arange(old)
    overlap = np.minimum(edges[1:, None], voxels + 1) - np.maximum(edges[:-1, None], voxels)
    return (np.maximum(0, overlap) * new / old).astype(np.float32)


@cache
def counting(new: int, old: int) -> Field:
    """Loses no voxel, so that a thin stroke survives."""
    if new < old:
        return counting(old, new).T
    return (np.floor((np.arange(new) + 0.5) * old / new)[:, None] == np.arange(old)).astype(np.float32)


def resample(
    volume: Mask | Field, shape: Sequence[int], kind: Callable[[int, int], Field], box: Box | None = None
) -> Field:
    """The whole volume, or a box that may reach beyond it, where all is zero."""
    box = box or tuple(slice(0, size) for size in volume.shape)
    volume = volume[tuple(slice(max(side.start, 0), side.stop) for side in box)]
    if not volume.any():
        return np.zeros(shape, np.float32)
    first, second, third = (
        kind(new, side.stop - side.start)[:, max(-side.start, 0) :][:, :held]
        for new, side, held in zip(shape, box, volume.shape, strict=True)
    )
    return second @ np.tensordot(first, np.asarray(volume, np.float32), 1) @ third.T


def smooth_noise(rng: Generator, shape: Sequence[int], knots: int) -> Field:
    """A field of unit variance that changes about `knots` times along each axis."""

    def spreading(new: int, old: int) -> Field:
        weights = np.exp(-((np.linspace(1, old - 2, new)[:, None] - np.arange(old)) ** 2))
        return (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype(np.float32)

    return resample(rng.standard_normal((knots,) * 3, dtype=np.float32), shape, spreading)


def bounds(mask: Mask) -> tuple[Vector, Vector]:
    """The first voxel of a mask that is not empty, and the one past its last, on each axis."""
    axes = range(mask.ndim)
    used = [np.flatnonzero(mask.any(tuple(other for other in axes if other != axis))) for axis in axes]
    return np.array([u[0] for u in used], float), np.array([u[-1] + 1 for u in used], float)


def box_between(low: Vector, high: Vector) -> Box:
    return tuple(slice(max(round(a), 0), max(round(b), 0)) for a, b in zip(low, high, strict=True))


def bounding_box(mask: Mask, margin: ArrayLike = 0) -> Box:
    low, high = bounds(mask)
    return box_between(low - np.asarray(margin), high + np.asarray(margin))


def plane(axis: int, index: int | slice) -> tuple[int | slice, ...]:
    return (*[slice(None)] * axis, index)


def depth(mask: Mask, spacing: Vector) -> Field:
    """The distance of each voxel from the outside, which includes all beyond the array."""
    return ndimage.distance_transform_edt(np.pad(mask, 1), spacing)[(slice(1, -1),) * mask.ndim]


def deep_voxel(rng: Generator, mask: Mask, spacing: Vector, share: float) -> NDArray[np.intp]:
    """A random voxel that lies at least about `share` of the greatest depth inside the mask."""
    low, high = bounds(mask)
    stride = np.maximum((high - low).astype(int) // 20, 1)
    coarse = mask[box_between(low, high)][:: stride[0], :: stride[1], :: stride[2]]
    if not coarse.any():
        return np.asarray(rng.choice(np.argwhere(mask)))
    depths = depth(coarse, spacing * stride)
    return np.asarray(rng.choice(np.argwhere(depths >= share * depths.max()))) * stride + low.astype(int)


def largest_part(mask: Mask) -> Mask:
    parts, count = ndimage.label(mask)
    return parts == np.argmax(np.bincount(parts.ravel())[1:]) + 1 if count > 1 else mask


def equivalent_radius(mask: Mask, spacing: Vector) -> float:
    return float(np.count_nonzero(mask) * spacing.prod() * 3 / (4 * np.pi)) ** (1 / 3)


def offsets(shape: Sequence[int], origin: ArrayLike, spacing: Vector) -> list[Field]:
    """For each axis, the voxels' offsets from the origin voxel in length units, shaped to broadcast."""
    axes = zip(np.indices(shape, sparse=True), np.asarray(origin), spacing, strict=True)
    return [((index - start) * step).astype(np.float32) for index, start, step in axes]


def distance_from(shape: Sequence[int], origin: ArrayLike, spacing: Vector) -> Field:
    return np.sqrt(sum(offset**2 for offset in offsets(shape, origin, spacing)))


def height_above(shape: Sequence[int], origin: ArrayLike, spacing: Vector, normal: Vector) -> Field:
    a, b, c = offsets(shape, origin, spacing * normal)
    return a + b + c
