"""The networks' layers, and their files of weights."""

from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from features import CHANNELS

BROAD_WEIGHTS = Path(__file__).with_name("broad.safetensors")
RING_WEIGHTS = Path(__file__).with_name("ring.safetensors")
WIDTHS = (16, 32, 48, 64, 64)  # channels at 64^3, 32^3, 16^3, 8^3 and 4^3
BLOCKS = (1, 1, 2, 2)  # residual blocks from 32^3 down, on the way down and again on the way up
RING_BLOCKS = (1, 1, 1, 1)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.a: nn.Module = nn.Conv3d(width, width, 3, padding=1)
        self.b = nn.Conv3d(width, width, 3, padding=1, bias=False)
        nn.init.zeros_(self.b.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.b(F.relu(self.a(F.relu(x))))


class Network(nn.Module):
    """A U-Net with added skips, as the engine runs it. Gives one logit a cell."""

    def __init__(self, depths: tuple[int, ...] = BLOCKS) -> None:
        super().__init__()
        levels = list(zip(WIDTHS[1:], depths, strict=True))

        def stage(width: int, blocks: int) -> nn.Module:
            return nn.Sequential(*(Residual(width) for _ in range(blocks)))

        self.stem = nn.Conv3d(CHANNELS, WIDTHS[0], 3, padding=1)
        self.down = nn.ModuleList(nn.Conv3d(a, b, 2, 2) for a, b in pairwise(WIDTHS))
        self.enc = nn.ModuleList(stage(*level) for level in levels)
        self.up = nn.ModuleList(nn.ConvTranspose3d(b, a, 2, 2, bias=False) for a, b in pairwise(WIDTHS))
        self.dec = nn.ModuleList(stage(*level) for level in levels[:-1])
        self.last = nn.Conv3d(WIDTHS[0], 8, 3, padding=1, bias=False)
        self.w = nn.Parameter(torch.tensor([0.5, -0.5] * 4))
        for down in self.down:
            nn.init.zeros_(down.bias)
        for weight in (self.stem.weight, *(down.weight for down in self.down)):
            nn.init.kaiming_normal_(weight, nonlinearity="linear")

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.stem(x).relu_()]
        for down, encode in zip(self.down, self.enc, strict=True):
            skips.append(encode(down(skips[-1])))
        x = skips.pop()
        for level in reversed(range(len(skips))):
            x = self.up[level](x).add_(skips[level])
            if level:
                x = self.dec[level - 1](x)
        x = F.leaky_relu_(self.last(x.relu_()), 0.2).permute(0, 2, 3, 4, 1)
        return (x * self.w.to(x.dtype)).sum(-1, dtype=torch.float32) - 2

    def blocks(self) -> dict[str, Residual]:
        return {name: module for name, module in self.named_modules() if isinstance(module, Residual)}

    def placed_on(self, device: torch.device) -> "Network":
        for parameter in self.to(device).parameters():
            if parameter.dim() == 5:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last_3d)
        return self


def load(path: Path, depths: tuple[int, ...] = BLOCKS) -> Network:
    """Blocks that the file lacks change nothing."""
    network = Network(depths)
    network.load_state_dict(load_file(path), strict=False)
    return network


def save(network: Network, ranges: dict[str, Tensor], path: Path) -> None:
    """Writes kernels as 16-bit numbers. The file is replaced only by a whole one."""
    stored = {name: value.cpu().contiguous() for name, value in (network.state_dict() | ranges).items()}
    partial = path.with_suffix(".partial")
    save_file({name: value.half() if value.dim() > 1 else value for name, value in stored.items()}, partial)
    partial.replace(path)
