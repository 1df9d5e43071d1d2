"""Distils the ring network, which makes the most of background strokes round a structure."""

import torch
from torch import Tensor

import layers
from features import features, for_ring_network
from layouts import Use
from supply import Layouts

SHARE = 0.5  # of the target, beside the truth


class Teacher:
    def __init__(self, device: torch.device, precision: torch.dtype) -> None:
        self.network = layers.load(layers.RING_WEIGHTS, layers.RING_BLOCKS).placed_on(device)
        self.precision = precision

    @torch.no_grad()
    def teach(self, image: Tensor, layouts: Layouts, targets: Tensor) -> None:
        """Mixes its answers into the targets of the boxes that are like those it was trained on."""
        marks, use = layouts.marks, layouts.use
        known = (use == Use.FIT.value) | ((use == Use.LOCATE.value) & (marks < 0).flatten(1).any(1))
        if not known.any():
            return
        inside, outside, nothing = marks[known] > 0, marks[known] < 0, torch.zeros_like(image[known])
        channels = for_ring_network(features(image[known], inside, outside, nothing, nothing))
        with torch.autocast(image.device.type, self.precision, enabled=self.precision != torch.float32):
            logits = self.network(channels.to(self.precision, memory_format=torch.channels_last_3d))
        targets[known] = targets[known].lerp(logits.sigmoid().to(targets.dtype), SHARE)
