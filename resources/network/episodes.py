"""The boxes in training. Most stay for several rounds, and gain corrections or a guess from the last."""

from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor

from appearance import paint
from corrections import next_stroke
from draws import Draws
from features import features
from grid import GRID, apply_per_axis, blur, each, interpolation
from layouts import Use
from supply import Layouts
from teacher import Teacher


@dataclass
class Episodes:
    image: Tensor
    truth: Tensor
    marks: Tensor  # 1 inside, -1 outside
    prior: Tensor
    guess: Tensor
    voxels: Tensor
    sides: Tensor
    use: Tensor
    guessed: Tensor  # whether the guess is the network's own
    corrections: Tensor
    taught: Tensor  # what a teacher made of the first strokes, or the truth

    @classmethod
    def begin(cls, layouts: Layouts, teacher: Teacher | None) -> Self:
        draw = Draws(layouts.voxels, layouts.sides)
        truth = layouts.truth.to(draw.dtype) / 255
        episodes = cls(
            image=paint(layouts),
            truth=truth,
            marks=layouts.marks.clone(),
            prior=(layouts.prior.to(draw.dtype) / 127.5 - 1) * each(layouts.use == Use.REPAIR.value),
            guess=coarse_version(truth, draw) * each(layouts.use == Use.DETAIL.value),
            voxels=layouts.voxels.clone(),
            sides=layouts.sides.clone(),
            use=layouts.use.clone(),
            guessed=torch.zeros_like(layouts.bone),
            corrections=torch.zeros_like(layouts.use),
            taught=truth.clone(),
        )
        if teacher:
            organs = slice(len(layouts.split()[0].use), None)
            teacher.teach(episodes.image[organs], layouts.split()[1], episodes.taught[organs])
        return episodes

    def columns(self) -> list[Tensor]:
        return [getattr(self, field.name) for field in fields(self)]

    def first(self, count: int) -> Self:
        """A view: changes to it change these episodes."""
        return type(self)(*(column[:count] for column in self.columns()))

    def features(self) -> Tensor:
        return features(self.image, self.marks > 0, self.marks < 0, self.prior.float(), self.guess.float())

    def targets(self) -> Tensor:
        return torch.where(each(self.corrections == 0), self.taught, self.truth)

    def respond(self, logits: Tensor) -> None:
        """Does in place what the engine or the user would do next, given the network's logits."""
        draw, result = Draws(self.voxels, self.sides), logits > 0
        from_strokes = self.use <= Use.FIT.value
        again = from_strokes & ~self.guessed & (draw.chance(0.22).flatten() > 0)
        self.guessed.copy_(again | (from_strokes & (draw.chance(0.08).flatten() > 0)))
        own_guess = as_earlier_pass(logits.to(draw.dtype), draw) * each(self.guessed)
        self.guess.copy_(torch.where(each(from_strokes), own_guess, self.guess))

        # Some get several corrections at once, each away from those before it.
        for share in (1, 2, 4):
            count = -(-len(logits) // share)
            some, result = self.first(count), result[:count]
            stroke = next_stroke(result, some.truth, some.marks, some.voxels, some.sides) * each(
                ~again[:count]
            )
            some.marks += stroke
            some.corrections += ~again[:count]
            result = torch.where(blur(stroke.abs().to(draw.dtype), 3.0) > 0.01, some.truth > 0.5, result)

    def replace(self, kept: Self, new: Self) -> None:
        """Becomes both, shuffled and turned, so that no box is seen twice the same way."""
        order = torch.rand(len(self.use), device=self.use.device).argsort()
        for column, old, fresh in zip(self.columns(), kept.columns(), new.columns(), strict=True):
            both = torch.cat([old, fresh])[order]
            if both.dim() == 4:
                both = both.permute(0, 2, 3, 1).flip(1)
            column.copy_(both.roll(-1, 1) if both.dim() == 2 else both)


def coarse_version(truth: Tensor, draw: Draws) -> Tensor:
    """What a pass over a larger box might have made of the truth."""
    height = blur(truth, draw.table(1, 2.2, 3)) - draw.uniform(0.42, 0.56)
    height.addcmul_(draw.field(2.5, 7).clamp_(-2, 2), draw.log_uniform(0.04, 0.2))
    return (height * draw.log_uniform(3, 9)).tanh_()


def as_earlier_pass(logits: Tensor, draw: Draws) -> Tensor:
    """An earlier pass had another box: its logits are blurred, a little off, and sometimes cut short."""
    careless = draw.chance(0.5)
    logits = torch.addcmul(logits.clamp(-12, 12), draw.field(4, 10), careless * draw.uniform(0, 1.5))
    cells = torch.arange(GRID, device=logits.device)
    shifts = draw.table(-1, 1, 3) * (0.3 + careless.view(-1, 1))
    moved = apply_per_axis(logits, interpolation((cells + shifts.T[:, :, None]).clamp(0, GRID - 1), GRID))
    guess = (blur(moved, draw.table(0.2, 1.3, 1).expand(-1, 3)) / 2).tanh_()
    cut = draw.chance(0.3).view(-1, 1)
    low, high = ((draw.table(-14, 14, 3) * cut).T[:, :, None] for _ in range(2))
    covered = torch.diag_embed((cells >= low) & (cells < GRID - high))
    return apply_per_axis(guess + 1, covered) - 1
