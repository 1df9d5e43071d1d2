"""The network that Limn learns, and its loss, in PyTorch. Run it to write gradients.json again."""

import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

WIDTHS = (16, 32, 48, 64)
BLOCKS_DOWN, BLOCKS_UP = (1, 1, 2), (1, 1, 0)


class Network(nn.Module):
    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.names: list[str] = []
        self.addends: list[int | None] = []
        self.convolutions, self.norms = nn.ModuleList(), nn.ModuleList()
        self.add("stem", nn.Conv3d(features, WIDTHS[0], 3, padding=1, bias=False))
        skips = []
        for level in (1, 2, 3):
            skips.append(len(self.names) - 1)
            self.add(f"down.{level - 1}", nn.Conv3d(WIDTHS[level - 1], WIDTHS[level], 2, 2, bias=False))
            self.add_blocks("enc", level, BLOCKS_DOWN[level - 1])
        for level in (2, 1, 0):
            up = nn.ConvTranspose3d(WIDTHS[level + 1], WIDTHS[level], 2, 2, bias=False)
            self.add(f"up.{level}", up, skips[level])
            if level > 0:
                self.add_blocks("dec", level, BLOCKS_UP[level - 1])
        self.last = nn.Conv3d(WIDTHS[0], outputs, 3, padding=1)

    def add(self, name: str, convolution: nn.Module, addend: int | None = None) -> None:
        self.names.append(name)
        self.addends.append(addend)
        self.convolutions.append(convolution)
        self.norms.append(nn.BatchNorm3d(convolution.out_channels))

    def add_blocks(self, way: str, level: int, count: int) -> None:
        for block in range(count):
            for half, addend in (("a", None), ("b", len(self.names) - 1)):
                convolution = nn.Conv3d(WIDTHS[level], WIDTHS[level], 3, padding=1, bias=False)
                self.add(f"{way}.{level - 1}.{block}.{half}", convolution, addend)

    def tensors(self) -> dict[str, Tensor]:
        """Under Limn's names."""
        named = {"last.weight": self.last.weight, "last.bias": self.last.bias}
        for name, convolution, norm in zip(self.names, self.convolutions, self.norms, strict=True):
            named[f"{name}.weight"] = convolution.weight
            named |= {f"{name}.gain": norm.weight, f"{name}.bias": norm.bias}
        return dict(sorted(named.items()))

    def forward(self, x: Tensor) -> Tensor:
        outputs: list[Tensor] = []
        for convolution, norm, addend in zip(self.convolutions, self.norms, self.addends, strict=True):
            x = norm(convolution(x))
            x = torch.relu_(x if addend is None else x + outputs[addend])
            outputs.append(x)
        return self.last(x)


def loss_of(logits: Tensor, shares: Tensor, weight: Tensor, unknown: Tensor, layers: list[range]) -> Tensor:
    """See core/learn/training/loss.h. The tensors are box x output x cell; `unknown` has one cell."""
    total, per_label = torch.zeros(()), 1 / sum(len(layer) - 1 for layer in layers)
    for layer in layers:
        p, t, hidden = logits[:, layer].softmax(1), shares[:, layer[1:]], unknown[:, layer[1:]]
        background, p = p[:, :1] + (p[:, 1:] * hidden).sum(1, keepdim=True), p[:, 1:]
        entropy = -t * p.log() * weight
        rest = (1 - t.sum(1, keepdim=True)) * background.log() * weight
        counts = weight * ~hidden
        dice = (2 * (p * t * counts).sum((0, 2)) + 1) / (((p * p + t * t) * counts).sum((0, 2)) + 1)
        rescue = 0.5 * (1 - dice.detach()) ** 2 / ((t * counts).sum((0, 2)) + 1)
        total = total + (entropy.sum() - rest.sum()) / weight.numel()
        total = total + per_label * (1 - dice + rescue * entropy.sum((0, 2))).sum()
    return total


class Numbers:
    """From -1 to 1, as training_test.cpp draws them."""

    def __init__(self) -> None:
        self.random = np.random.RandomState(7)

    def __call__(self, *shape: int) -> Tensor:
        return torch.from_numpy((self.random.randint(0, 2**32, shape, np.uint32) >> 8) / 2**23 - 1)


def gradients() -> dict[str, list[float]]:
    """For each tensor: its gradient's length, and that gradient's products with three random tensors."""
    numbers, network, box = Numbers(), Network(8, 8).double(), (16, 16, 32)
    for name, tensor in network.tensors().items():
        tensor.data = numbers(*tensor.shape) * (0.05 if name.endswith("weight") else 0.3)
        tensor.data += name.endswith("gain")
    features, shares = torch.zeros(2, 8, *box).double(), torch.zeros(2, 5, *box).double()
    for number in range(2):
        inside, x, y, z, image = (numbers(*box) for _ in range(5))
        views = [torch.ones(box), x, y, z, image.asinh(), (4 * image).asinh() / 2]
        features[number, :6] = torch.stack(views) * (inside > -0.8)
        shares[number, 1], shares[number, 4] = image.clamp(min=0), x.clamp(min=0)
        shares[number, 2] = (-image).clamp(min=0) * (number == 0)
    unknown = torch.zeros(2, 5, 1, dtype=torch.bool)
    unknown[1, 2] = True
    logits, weight = network(features).flatten(2), features[:, :1].flatten(2)
    loss_of(logits, shares.flatten(2), weight, unknown, [range(3), range(3, 5)]).backward()
    return {
        name: [t.grad.norm().item(), *((t.grad * numbers(*t.shape)).sum().item() for _ in range(3))]
        for name, t in network.tensors().items()
    }


if __name__ == "__main__":
    rows = (f'"{name}": {json.dumps([float(f"{v:.6g}") for v in row])}' for name, row in gradients().items())
    Path(__file__).with_name("gradients.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
