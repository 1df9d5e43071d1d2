"""The crops that training sees."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _engine
from .arrays import MOST_ID, Ids, Volume, as_array, as_channels, as_spacing, as_volume, steps_of, whole
from .resources import Resources, for_engine, tell, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Placement(NamedTuple):
    centre: tuple[int, int, int]
    """The voxel of the image that was drawn."""
    start: tuple[int, int, int]
    """The crop's first voxel before it is turned or zoomed, at the target spacing. Negative where padded."""
    positive: bool
    """Whether the centre has a label."""


class CropSampler:
    """The crops of `limn-cli crops`, as a sequence of (image, labels) that a data loader can take.

    A crop depends only on the arguments and its number. Its image is float32, and it and its labels have an
    axis for channels if the arrays that were given do. Do not change those afterwards. It uses
    one thread of the CPU unless it is told otherwise, as a data loader has its own workers.
    """

    def __init__(
        self,
        image: Volume,
        labels: Volume,
        size: Iterable[int] = (96, 96, 96),
        count: int = 128,
        *,
        spacing: Iterable[float] = (1, 1, 1),
        pos: float = 1,
        neg: float = 1,
        ratios: Mapping[int, float] | None = None,
        threshold: float | None = None,
        seed: int = 0,
        rotate: float = 0,
        zoom: float = 0,
        flip: Iterable[int] = (),
        target_spacing: Iterable[float] | None = None,
        pad_value: float = 0,
        **resources: Unpack[Resources],
    ) -> None:
        sides = [whole(side, "size", 1, 2**27) for side in size]
        if len(sides) != 3:
            raise ValueError(f"size is {sides}. Give three numbers of voxels.")
        flipped = {whole(axis, "flip", 0, 2) for axis in flip}
        self._settings: dict[str, Any] = {
            "size": sides,
            "count": whole(count, "count", 1, 2**62),
            "pos": float(pos),
            "neg": float(neg),
            "ratios": {whole(i, "ratios", 0, MOST_ID): float(ratio) for i, ratio in (ratios or {}).items()},
            "threshold": None if threshold is None else float(threshold),
            "seed": whole(seed, "seed", 0, 2**64 - 1),
            "rotate": float(rotate),
            "zoom": float(zoom),
            "flips": [axis in flipped for axis in range(3)],
            "target_spacing": None
            if target_spacing is None
            else as_spacing(target_spacing, "target_spacing"),
            "pad_value": float(pad_value),
        }
        self._steps = steps_of(spacing)
        self._resources: Resources = {"device": "cpu", "threads": 1, **resources}
        voxels, ids = as_array(image, "image"), as_array(labels, "labels")
        self._image_has_channels, self._labels_have_channels = voxels.ndim == 4, ids.shape[:-3] == (1,)
        self._channels = as_channels(voxels, "image")
        self._ids = as_volume(ids[0] if self._labels_have_channels else ids, "labels", voxels.shape[-3:])
        self._load()
        warn(self._sampler.warnings())

    def _load(self) -> None:
        settings, resources = _engine.CropSettings(**self._settings), for_engine(self._resources)
        self._sampler = _engine.Sampler(list(self._channels), self._ids, self._steps, settings, resources)

    def __len__(self) -> int:
        return int(self._settings["count"])

    def __getitem__(self, number: int) -> tuple[NDArray[np.float32], Ids]:
        images, labels = self.batch(self._position(number), 1)
        return images[0], labels[0]

    def batch(self, first: int, count: int) -> tuple[NDArray[np.float32], Ids]:
        """Several crops in a row, stacked along a new first axis."""
        first = self._position(first)
        count = whole(count, "count", 1, len(self) - first)
        images, labels, outcome = self._sampler.cut(first, count, for_engine(self._resources))
        if outcome:
            tell(outcome, self._resources)
        return (
            images if self._image_has_channels else images[:, 0],
            labels[:, None] if self._labels_have_channels else labels,
        )

    def placement(self, number: int) -> Placement:
        return Placement(*self._sampler.place(self._position(number)))

    def _position(self, number: int) -> int:
        if not -len(self) <= operator.index(number) < len(self):
            raise IndexError(f"There is no crop {number} among {len(self)}.")
        return operator.index(number) % len(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sampler": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()
