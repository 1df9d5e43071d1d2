"""Trains the broad network on generated studies. See docs/network.md."""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

import health
import layers
import norms
from episodes import Episodes
from grid import SPACE
from layouts import Use
from optimiser import Optimiser
from supply import Pool, Supply
from teacher import Teacher

STEPS_PER_ROUND = 6
NEW_STEPS_PER_ROUND = 3  # the other steps' boxes stay from the round before
WARM_UP_ROUNDS = 10
AVERAGED_ROUNDS = 30  # the time constant of the running average of the weights
REPORTS = 20


def loss_of(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy plus soft Dice. Dividing the first by the structure's size would favour small results."""
    entropy = F.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean(SPACE)
    shares = logits.sigmoid()
    dice = (2 * (shares * truth).sum(SPACE) + 50) / ((shares * shares + truth * truth).sum(SPACE) + 50)
    return (4 * entropy + 1 - dice).mean()


def reported_groups(episodes: Episodes) -> dict[str, Tensor]:
    from_strokes, first = episodes.use <= Use.FIT.value, episodes.corrections == 0
    return {
        "first": from_strokes & first & ~episodes.guessed,
        "with guess": from_strokes & first & episodes.guessed,
        "4+ corrections": from_strokes & (episodes.corrections >= 4),
        "detail": episodes.use == Use.DETAIL.value,
        "repair": episodes.use == Use.REPAIR.value,
    }


def precision_on(device: torch.device) -> torch.dtype:
    """A CPU without bfloat16 would emulate it, which all but hangs."""
    native = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


class Trainer:
    def __init__(self, start: layers.Network, distil: bool, supply: Supply, batch: int) -> None:
        self.batch, self.supply, self.device = batch, supply, supply.device
        self.precision = precision_on(self.device)
        self.teacher = Teacher(self.device, self.precision) if distil else None
        parts = []
        for _ in range(STEPS_PER_ROUND // NEW_STEPS_PER_ROUND):
            supply.refill()
            parts.append(Episodes.begin(supply.layouts, self.teacher).columns())
        self.episodes = Episodes(*map(torch.cat, zip(*parts, strict=True)))
        self.average = start.placed_on(self.device)
        self.network = norms.for_training(self.average, self.batches()).placed_on(self.device)
        self.average.load_state_dict(norms.folded(self.network), strict=False)
        self.optimiser = Optimiser(self.network)
        groups = len(reported_groups(self.episodes))
        self.tally = torch.zeros(1 + groups, 2, device=self.device)  # sums and counts

    def batches(self) -> list[Tensor]:
        channels = self.episodes.features().to(self.precision, memory_format=torch.channels_last_3d)
        return list(channels.split(self.batch))

    def step(self, channels: Tensor, target: Tensor) -> Tensor:
        reduced = self.precision != torch.float32
        with torch.autocast(self.device.type, self.precision, enabled=reduced, cache_enabled=False):
            logits = self.network(channels)
        loss = loss_of(logits, target.float())
        loss.backward()
        self.optimiser.step()
        self.tally[0] += torch.stack([loss.detach(), torch.ones_like(loss)])
        return logits.detach()

    def round(self) -> None:
        """Trains once on each episode, then moves the episodes on. It never waits for the device."""
        episodes = self.episodes
        logits = torch.cat(list(map(self.step, self.batches(), episodes.targets().split(self.batch))))
        weights = norms.folded(self.network)
        for name, mean in self.average.state_dict().items():
            mean.lerp_(weights[name], 1 / AVERAGED_ROUNDS)

        result, truth = logits > 0, episodes.truth > 0.5
        dice = (2 * (result & truth).sum(SPACE) + 1) / (result.sum(SPACE) + truth.sum(SPACE) + 1)
        groups = torch.stack(list(reported_groups(episodes).values())).float()
        self.tally[1:] += torch.stack([groups @ dice, groups.sum(1)], 1)

        count = len(logits) - self.supply.count
        kept = episodes.first(count)
        kept.respond(logits[:count])
        episodes.replace(kept, Episodes.begin(self.supply.layouts, self.teacher))

    def report(self) -> str:
        """The loss and the Dice of each group since the last report."""
        means = (self.tally[:, 0] / self.tally[:, 1]).tolist()
        self.tally.zero_()
        names = ["loss", *reported_groups(self.episodes)]
        return ", ".join(f"{name} {mean:.3f}" for name, mean in zip(names, means, strict=True))

    def save(self, path: Path) -> str:
        """Writes the averaged weights, and says how their blocks are doing."""
        batches = self.batches()
        layers.save(self.average, health.ranges(self.average, batches), path)
        shares = health.block_shares(self.average, batches[:2])
        weakest = min(shares, key=lambda name: shares[name])
        dead = ", ".join(health.dead_blocks(shares)) or "none"
        return f"dead blocks: {dead}; the weakest, {weakest}, adds {shares[weakest]:.1%}"


def as_cuda_graph(work: Callable[[], None]) -> Callable[[], None]:
    """Runs the work once, so that cuDNN chooses its kernels, and records it for replay."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        work()
    with torch.cuda.graph(graph, stream=stream):
        work()
    return graph.replay


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--out", type=Path, default="trained.safetensors", help="rewritten at each report")
    parser.add_argument("--start", type=Path, help="weights to go on from, in place of random ones")
    parser.add_argument("--distil", action="store_true", help="learn from the ring network too")
    parser.add_argument("--seconds", type=float, default=1200, help="in all; the schedule follows the clock")
    parser.add_argument("--seed", type=int, default=0, help="of the studies and the first weights")
    parser.add_argument("--rate", type=float, default=2.5e-3, help="the highest learning rate")
    parser.add_argument("--batch", type=int, default=16, help="boxes a step")
    parser.add_argument(
        "--workers", type=int, default=max(1, (os.cpu_count() or 1) - 1), help="that make shapes"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    end = time.monotonic() + options.seconds
    torch.manual_seed(options.seed)
    network = layers.load(options.start) if options.start else layers.Network()
    pool = Pool(options.seed, options.workers)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    supply = Supply(pool, options.batch * NEW_STEPS_PER_ROUND, device)
    trainer = Trainer(network, options.distil, supply, options.batch)
    run_round = as_cuda_graph(trainer.round) if device.type == "cuda" else trainer.round

    start, rounds, reports, progress = time.monotonic(), 0, 0, 0.0
    while progress < 1:
        rounds += 1
        trainer.supply.refill()
        trainer.optimiser.rate.fill_(options.rate * min(1, rounds / WARM_UP_ROUNDS, (1.01 - progress) / 0.75))
        run_round()
        elapsed = time.monotonic() - start
        progress = elapsed / max(end - start, 1e-3)
        if progress * REPORTS >= reports + 1 or progress >= 1:
            reports += 1
            counts = f"{elapsed:.0f} s, {rounds * STEPS_PER_ROUND} steps, {pool.made.sum()} layouts"
            print(f"{counts}: {trainer.report()}; {trainer.save(options.out)}", flush=True)


if __name__ == "__main__":
    main()
