"""Trains the broad network on generated studies. See docs/network.md."""

import argparse
import copy
import os
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

import layers
from episodes import Episodes
from grid import SPACE
from layouts import Use
from optimiser import Optimiser
from supply import Pool, Supply

STEPS_PER_ROUND = 12
NEW_STEPS_PER_ROUND = 6  # the other steps' boxes stay from the round before
WARM_UP_ROUNDS = 10
AVERAGED_ROUNDS = 25  # the time constant of the running average of the weights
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


class Trainer:
    def __init__(self, network: layers.Network, pool: Pool, batch: int, device: torch.device) -> None:
        self.network = network.to(device)
        for parameter in self.network.parameters():
            if parameter.dim() == 5:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last_3d)
        self.average = copy.deepcopy(self.network)
        self.optimiser = Optimiser(self.network)
        self.batch, self.device = batch, device
        self.supply = Supply(pool, batch * NEW_STEPS_PER_ROUND, device)
        parts = []
        for _ in range(STEPS_PER_ROUND // NEW_STEPS_PER_ROUND):
            self.supply.refill()
            parts.append(Episodes.begin(self.supply.layouts).columns())
        self.episodes = Episodes(*map(torch.cat, zip(*parts, strict=True)))
        self.tally = torch.zeros(1 + len(reported_groups(self.episodes)), 2, device=device)  # sums and counts

    def step(self, channels: Tensor, truth: Tensor) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16, enabled=channels.is_cuda, cache_enabled=False):
            logits = self.network(channels)
        loss = loss_of(logits, truth.float())
        loss.backward()
        self.optimiser.step()
        self.tally[0] += torch.stack([loss.detach(), torch.ones_like(loss)])
        return logits.detach()

    def round(self) -> None:
        """Trains once on each episode, then moves the episodes on. It never waits for the device."""
        episodes, precision = self.episodes, torch.bfloat16 if self.device.type == "cuda" else torch.float32
        channels = episodes.features().to(precision, memory_format=torch.channels_last_3d)
        logits = torch.cat(list(map(self.step, channels.split(self.batch), episodes.truth.split(self.batch))))
        with torch.no_grad():
            for mean, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
                mean.lerp_(weight, 1 / AVERAGED_ROUNDS)

        result, truth = logits > 0, episodes.truth > 0.5
        dice = (2 * (result & truth).sum(SPACE) + 1) / (result.sum(SPACE) + truth.sum(SPACE) + 1)
        groups = torch.stack(list(reported_groups(episodes).values())).float()
        self.tally[1:] += torch.stack([groups @ dice, groups.sum(1)], 1)

        count = len(logits) - self.supply.count
        kept = episodes.first(count)
        kept.respond(logits[:count])
        episodes.replace(kept, Episodes.begin(self.supply.layouts))

    def report(self) -> str:
        """The loss and the Dice of each group since the last report."""
        means = (self.tally[:, 0] / self.tally[:, 1]).tolist()
        self.tally.zero_()
        names = ["loss", *reported_groups(self.episodes)]
        return ", ".join(f"{name} {mean:.3f}" for name, mean in zip(names, means, strict=True))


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
    parser.add_argument("--out", type=Path, default=layers.BROAD_WEIGHTS, help="rewritten at each report")
    parser.add_argument("--start", type=Path, help="weights to go on from, in place of random ones")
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
    trainer = Trainer(network, pool, options.batch, device)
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
            print(f"{counts}: {trainer.report()}", flush=True)
            layers.save(trainer.average, options.out)


if __name__ == "__main__":
    main()
