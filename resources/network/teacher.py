"""Distils the ring network, which makes the most of background strokes round a structure."""

import torch
from torch import Tensor

import layers
from features import features, for_ring_network
from grid import each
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
        nothing = torch.zeros_like(image)
        channels = for_ring_network(features(image, marks > 0, marks < 0, nothing, nothing))
        reduced = self.precision != torch.float32
        with torch.autocast(image.device.type, self.precision, enabled=reduced, cache_enabled=False):
            logits = self.network(channels.to(self.precision, memory_format=torch.channels_last_3d))
        # It sees every box, as a CUDA graph needs fixed shapes.
        mixed = targets.lerp(logits.sigmoid().to(targets.dtype), SHARE)
        targets.copy_(torch.where(each(known), mixed, targets))
