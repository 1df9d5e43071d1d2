"""Writes tests/refine/network_fixture.json: PyTorch's logits for the shipped weights.

A C++ test rebuilds the inputs from the formulas in COMMENT and compares. Run this after each training.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

import layers
from features import features, for_ring_network
from grid import GRID

FIXTURE = Path(__file__).resolve().parents[2] / "tests" / "refine" / "network_fixture.json"
COMMENT = [
    "Written by resources/network/fixture.py. x, y and z run from 0 to 63, x fastest; all are integers.",
    "r = (x-30)*(x-30) + (y-33)*(y-33) + 2*(z-31)*(z-31)",
    "image = (r < 300 ? 160 : 40) + (7*x + 13*y + 29*z + x*y + 3*y*z) % 31 + x/4",
    "inside = z == 31 && y == 33 && x >= 20 && x < 42",
    "outside = z == 31 && r >= 500 && r < 560",
    "ball = (x-33)*(x-33) + (y-33)*(y-33) + (z-30)*(z-30) < 250 ? 1 : -1",
    "Case marks has prior = guess = 0; case prior has prior = ball; case guess has guess = 95/127*ball.",
    "Case ring is case marks for the ring network; the others are for the broad one.",
    "Each row is x, y, z, and the logit.",
]


def rows(prior_scale: float = 0, guess_scale: float = 0, ring: bool = False) -> list[list[float]]:
    z, y, x = torch.meshgrid(*[torch.arange(GRID)] * 3, indexing="ij")
    r = (x - 30) ** 2 + (y - 33) ** 2 + 2 * (z - 31) ** 2
    image = torch.where(r < 300, 160, 40) + (7 * x + 13 * y + 29 * z + x * y + 3 * y * z) % 31 + x // 4
    inside = (z == 31) & (y == 33) & (x >= 20) & (x < 42)
    outside = (z == 31) & (r >= 500) & (r < 560)
    ball = torch.where((x - 33) ** 2 + (y - 33) ** 2 + (z - 30) ** 2 < 250, 1.0, -1.0)
    inputs = (image.float(), inside, outside, prior_scale * ball, guess_scale * ball)
    channels = features(*(volume[None] for volume in inputs))
    network = layers.load(layers.BROAD_WEIGHTS)
    if ring:
        network, channels = layers.load(layers.RING_WEIGHTS, layers.RING_BLOCKS), for_ring_network(channels)
    with torch.no_grad():
        logits: Tensor = network(channels)[0]

    walls = [(0, 0, 0), (63, 63, 63), (0, 63, 17), (63, 5, 40), (21, 0, 63), (40, 62, 1)]
    marks = [(20, 33, 31), (41, 33, 31), (53, 33, 31), (30, 10, 31)]
    spread = [(12 + 17 * n % 39, 14 + 23 * n % 37, 18 + 11 * n % 27) for n in range(30)]
    cells = walls + marks + spread
    return [[i, j, k, round(float(logits[k, j, i]), 3)] for i, j, k in cells]


def main() -> None:
    entries: dict[str, Sequence[object]] = {
        "comment": COMMENT,
        "marks": rows(),
        "prior": rows(prior_scale=1),
        "guess": rows(guess_scale=95 / 127),
        "ring": rows(ring=True),
    }
    lists = (f'"{name}": [\n' + ",\n".join(map(json.dumps, lines)) + "\n]" for name, lines in entries.items())
    FIXTURE.write_text("{\n" + ",\n".join(lists) + "\n}\n")


if __name__ == "__main__":
    main()
