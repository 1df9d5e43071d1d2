"""Normalisation for training, which keeps blocks alive and folds into the weights afterwards."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

import health
from layers import Network

MOMENTUM = 0.03
EPSILON = 1e-5


class Normalised(nn.Module):
    """A convolution with batch renormalisation (Ioffe, 2017).

    Its output uses the running statistics, so a batch of a few boxes behaves as the folded layer will.
    Its gradient is that of batch normalisation.
    """

    def __init__(self, layer: nn.Conv3d, mean: Tensor, variance: Tensor) -> None:
        """Starts by changing nothing, given the statistics of the layer's output."""
        super().__init__()
        self.kernel, self.stride, self.padding = layer.weight, layer.stride, layer.padding
        self.unit = nn.Buffer((variance + EPSILON).sqrt())
        self.mean, self.variance = nn.Buffer(mean - layer.bias.detach()), nn.Buffer(variance.clone())
        self.gain, self.shift = nn.Parameter(torch.ones_like(mean)), nn.Parameter(mean / self.unit)

    def forward(self, x: Tensor) -> Tensor:
        x = F.conv3d(x, self.kernel, None, self.stride, self.padding)
        with torch.no_grad():
            mean, variance = torch.zeros_like(self.mean), torch.ones_like(self.variance)
            F.batch_norm(x, mean, variance, training=True, momentum=1, eps=EPSILON)
            deviation = (self.variance + EPSILON).sqrt()
            stretch = ((variance + EPSILON).sqrt() / deviation).clamp(1 / 3, 3)
            offset = ((mean - self.mean) / deviation).clamp(-5, 5)
            self.variance.lerp_(variance + (mean - self.mean) ** 2, MOMENTUM)
            self.mean.lerp_(mean, MOMENTUM)
        gain, shift = self.unit * self.gain, self.unit * self.shift
        return F.batch_norm(x, None, None, gain * stretch, gain * offset + shift, training=True, eps=EPSILON)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The weight and bias of a plain convolution with the same output."""
        factor = self.unit * self.gain / (self.variance + EPSILON).sqrt()
        return self.kernel * factor.view(-1, 1, 1, 1, 1), self.unit * self.shift - factor * self.mean


def for_training(network: Network, batches: list[Tensor]) -> Network:
    """A copy with the same output, whose dead blocks start afresh and whose layers are normalised."""
    network = copy.deepcopy(network)
    dead = health.dead_blocks(health.block_shares(network, batches))
    for name in dead:
        block = network.blocks()[name]
        nn.init.kaiming_normal_(block.a.weight)
        nn.init.zeros_(block.b.weight)

    def moments(module: nn.Module, _: Tensor, output: Tensor) -> Tensor | None:
        if not isinstance(module, nn.Conv3d):
            return None
        return torch.stack([output.float().mean((2, 3, 4)), output.float().square().mean((2, 3, 4))], 1)

    seen = health.watch(network, batches, moments)
    for name in [*(f"down.{n}" for n in range(len(network.down))), *(f"{b}.a" for b in network.blocks())]:
        mean, square = seen[name].mean(0)
        layer = Normalised(network.get_submodule(name), mean, square - mean**2)
        if name.removesuffix(".a") in dead:
            nn.init.zeros_(layer.shift)
        network.set_submodule(name, layer)
    return network


@torch.no_grad()
def folded(network: Network) -> dict[str, Tensor]:
    """The weights of the plain network that has the same output."""
    weights = dict(network.state_dict())
    for name, module in network.named_modules():
        if isinstance(module, Normalised):
            weights[f"{name}.weight"], weights[f"{name}.bias"] = module.folded()
    return weights
