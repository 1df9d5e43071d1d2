"""What a network's activations do on some boxes: which blocks are dead, and the ranges for 8-bit numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch import Tensor, nn

from features import RANGES
from layers import Network

# A block is dead if its output is less than this share of the sum that it adds to.
LEAST_SHARE = 0.01


def watch(
    network: Network, batches: Iterable[Tensor], measure: Callable[[nn.Module, Tensor, Tensor], Tensor | None]
) -> dict[str, Tensor]:
    """For each module, the rows that measure(module, input, output) gave, one after another."""
    rows: dict[str, list[Tensor]] = defaultdict(list)

    def record(name: str, module: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        if (measured := measure(module, inputs[0], output)) is not None:
            rows[name].append(measured)

    hooks = [module.register_forward_hook(partial(record, name)) for name, module in network.named_modules()]
    with torch.no_grad():
        for batch in batches:
            with torch.autocast(batch.device.type, batch.dtype, enabled=batch.dtype != torch.float32):
                network(batch)
    for hook in hooks:
        hook.remove()
    return {name: torch.cat(parts) for name, parts in rows.items()}


def block_shares(network: Network, batches: Iterable[Tensor]) -> dict[str, float]:
    """How much each residual block adds, as a share of its input, on the median box."""
    blocks = set(network.blocks().values())

    def share(module: nn.Module, before: Tensor, after: Tensor) -> Tensor | None:
        if module not in blocks:
            return None
        return (after - before).float().flatten(1).norm(dim=1) / before.float().flatten(1).norm(dim=1)

    return {name: float(shares.median()) for name, shares in watch(network, batches, share).items()}


def dead_blocks(shares: dict[str, float]) -> list[str]:
    return [name for name, share in shares.items() if share < LEAST_SHARE]


def ranges(network: Network, batches: Iterable[Tensor]) -> dict[str, Tensor]:
    """The largest magnitude of each input channel of each layer. Clipping costs far more than rounding."""

    def peaks(module: nn.Module, given: Tensor, _: Tensor) -> Tensor | None:
        is_layer = isinstance(module, nn.Conv3d | nn.ConvTranspose3d)
        return given.abs().amax((2, 3, 4)).float() if is_layer else None

    seen = {name: rows.amax(0) for name, rows in watch(network, batches, peaks).items()}
    seen["stem"] = torch.tensor(RANGES)
    # A channel that was quiet on these boxes may not be on others.
    return {f"{name}.range": peak.clamp(min=0.3 * peak.mean() + 1e-6) for name, peak in seen.items()}
