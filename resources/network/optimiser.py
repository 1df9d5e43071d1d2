"""Orthogonalised momentum (Muon) for the convolutions and Adam for the rest, fit for a CUDA graph."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.93
WEIGHT_DECAY = 0.05
LARGEST_GRADIENT = 2.0


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings the singular values of a batch of matrices near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self.parameters = list(network.parameters())
        device = self.parameters[0].device
        self.rate = torch.zeros((), device=device)
        vectors = [parameter for parameter in self.parameters if parameter.dim() == 1]
        on_gpu = device.type == "cuda"
        self.adam = torch.optim.Adam(vectors, self.rate, (0.9, 0.98), capturable=on_gpu, fused=on_gpu)
        self.kernels: dict[torch.Size, list[Tensor]] = {}  # those of one shape are updated together
        for parameter in self.parameters:
            if parameter.dim() > 1:
                self.kernels.setdefault(parameter.shape, []).append(parameter)
        self.momenta = {
            shape: torch.zeros(len(group), *shape, device=device) for shape, group in self.kernels.items()
        }

    @torch.no_grad()
    def step(self) -> None:
        """Uses the gradients up."""
        torch.nn.utils.clip_grad_norm_(self.parameters, LARGEST_GRADIENT)
        for parameter in self.parameters:
            if parameter.grad is not None:
                parameter.grad.nan_to_num_(0, 0, 0)  # one overflow must not end a training
        self.adam.step()
        kept = 1 - self.rate * WEIGHT_DECAY
        for shape, group in self.kernels.items():
            gradients = torch.stack([kernel.grad for kernel in group if kernel.grad is not None])
            momenta = self.momenta[shape].lerp_(gradients, 1 - MOMENTUM)
            directions = orthogonalised(gradients.lerp(momenta, MOMENTUM).flatten(2))
            updates = directions * (self.rate * 0.2 * max(directions.shape[1:]) ** 0.5)
            for kernel, update in zip(group, updates, strict=True):
                kernel.mul_(kept).sub_(update.reshape(shape))
        for parameter in self.parameters:
            parameter.grad = None
