"""Paints tissue in and round the structures, and then scans it. The structure's own level is 0."""

import torch
from torch import Tensor
from torch.nn import functional as F

from cells import CellPainter
from draws import Draws
from grid import GRID, SPACE, apply_per_axis, blur, each, edge, interpolation
from supply import Layouts


class Painter:
    """Each feature is painted for the whole batch, with a weight of 0 where chance leaves it out."""

    def __init__(self, layouts: Layouts, draw: Draws) -> None:
        self.draw = draw
        self.bone, self.alike = each(layouts.bone).to(draw.dtype), each(layouts.alike).to(draw.dtype)
        self.shown, self.neighbours = (
            layouts.shown.to(draw.dtype) / 255,
            layouts.neighbours.to(draw.dtype) / 255,
        )
        self.body = torch.addcmul(self.shown, self.neighbours, self.alike).clamp_(max=1)
        self.close, self.near = blur(self.body, 1.0), blur(self.body, draw.length(1.3, 3))
        self.far = blur(self.body, draw.length(3.5, 7))

        self.brighter = draw.uniform(-0.3, 1.3)  # the chance that another tissue is brighter
        self.confusable = draw.uniform(0, 0.33)  # the chance that it has the structure's own level
        self.least_contrast = draw.uniform(0, 0.2)
        self.grains = [draw.field(0.7, 1.5, 1.6), draw.field(1.3, 3, 2), draw.field(3, 8)]
        self.graininess = draw.log_uniform(0.01, 0.25)
        self.tissues = 0
        self.wobble = draw.field(3, 8)
        self.filler = self.tissue(self.level(confusable=0.4))  # lies between the organs, as fat does
        self.vessels = edge(
            draw.log_uniform(0.1, 0.4) - torch.hypot(draw.field(4, 10), draw.field(4, 10)), 10
        )
        self.vessel_level = self.level()
        self.spots = edge(draw.field(1.2, 3.5) - draw.uniform(1.2, 2.6), draw.log_uniform(1.5, 5))
        self.own = self.tissue(torch.zeros_like(self.brighter), 1.2)

    def level(self, confusable: float = 1) -> Tensor:
        draw = self.draw
        contrast = (self.least_contrast + draw.uniform(0, 1.1)).lerp(
            draw.log_uniform(1.5, 9), draw.chance(0.09)
        )
        level = contrast * draw.sign(self.brighter)
        return level.lerp(draw.uniform(-0.07, 0.07), draw.chance(self.confusable * confusable))

    def inner_level(self) -> Tensor:
        return self.level(confusable=0).clamp(-1.5, 1.5) * self.draw.uniform(0.15, 1) * self.draw.sign(0.65)

    def tissue(self, level: Tensor, graininess: float = 1) -> Tensor:
        draw, amplitude = self.draw, self.graininess * graininess
        self.tissues += 1
        first, second = self.grains[self.tissues % 3], self.grains[(self.tissues + 1) % 3]
        textured = torch.addcmul(level, first, amplitude * draw.log_uniform(0.15, 1.6) * draw.sign())
        return textured.addcmul_(second, amplitude * draw.uniform(-0.6, 0.6))

    def cover(self, image: Tensor, paint: Tensor, where: Tensor, chance: float | Tensor) -> Tensor:
        return image.lerp(paint, where * self.draw.chance(chance))

    def packed_organs(self) -> Tensor:
        """Cells that press on each other, with thin layers of filler between them."""
        draw, size = self.draw, self.draw.log_uniform(0.5, 1.2).view(-1, 1)
        best, levels = draw.field(7, 12, 1.6, size), self.level()
        second = torch.full_like(best, -9)
        for _ in range(5):
            claim = draw.field(7, 12, 1.6, size)
            levels = torch.where(claim > best, self.level(), levels)
            best, second = best.maximum(claim), second.maximum(best.minimum(claim))
        gap = torch.addcmul(draw.uniform(-0.15, 0.45), self.wobble, draw.uniform(0, 0.25))
        gap.addcmul_(self.near, draw.uniform(0, 2) * draw.chance(0.5))
        return self.cover(
            self.filler, self.tissue(levels), edge(best - second - gap, draw.log_uniform(3, 10)), 0.85
        )

    def folds(self, image: Tensor) -> Tensor:
        """A winding sheet between two other tissues, as in the brain or the bowel."""
        draw = self.draw
        height = torch.addcmul(draw.field(3, 8, 1.7), self.near, draw.uniform(-1.5, 1.5)) + draw.uniform(
            -0.6, 0.6
        )
        thickness, sharpness = draw.uniform(0.2, 0.7), draw.log_uniform(2, 6)
        folded = self.level(confusable=3).lerp(self.level(confusable=0), edge(height - thickness, sharpness))
        folded = folded.lerp(self.level(confusable=0), edge(-height - thickness, sharpness))
        return self.cover(
            image, self.tissue(folded), edge(draw.field(10, 20) + draw.uniform(0, 2.5), 4), 0.22
        )

    def free_blobs(self, image: Tensor) -> Tensor:
        draw = self.draw
        for _ in range(2):
            blobs = torch.addcmul(draw.field(3, 12), self.far, draw.uniform(-3, 1)) - draw.uniform(0.6, 1.8)
            image = self.cover(image, self.tissue(self.level()), edge(blobs, draw.log_uniform(2, 10)), 0.55)
        return image

    def other_structures(self, image: Tensor) -> Tensor:
        """The structures of other boxes in the batch, moved aside."""
        draw, middle = self.draw, (GRID - 1) / 2
        cells = torch.arange(GRID, device=draw.device) - middle
        for shift in (1, 2, 3):
            place = (
                F.normalize(draw.table(-1, 1, 3), dim=1) * draw.table(14, 36, 1) * draw.scale.clamp(max=1.1)
            )
            zoom = draw.log_uniform(0.8, 2.2).view(-1, 1) * draw.table(-1, 1, 3).sign()
            positions = (cells - place.T[:, :, None]) * zoom.T[:, :, None] + middle
            other = apply_per_axis(self.close.roll(shift, 0), interpolation(positions, GRID))
            other = other.addcmul_(self.near, -draw.uniform(0, 1.5) * draw.chance(0.5)) * draw.chance(0.55)
            image = self.cover(image, self.filler, edge(other - 0.12, 6), 0.35)
            image = image.lerp(self.tissue(self.level(confusable=1.5)), edge(other - 0.5, 3))
        return image

    def body_wall(self, image: Tensor) -> Tensor:
        """Curved layers, like muscle, ribs, fat and skin, that give way to the structure; then air."""
        draw = self.draw
        radius = draw.table(25, 90, 1)
        centre = F.normalize(draw.table(-1, 1, 3), dim=1) * (radius - draw.table(4, 24, 1))
        a, b, c = (
            ((axis - each(centre[:, n])) ** 2).to(draw.dtype) for n, axis in enumerate(draw.coordinates())
        )
        height = (a + b + c).sqrt_() - each(radius).to(draw.dtype)
        height.addcmul_(self.far, draw.uniform(-35, -10)).addcmul_(draw.field(8, 16), draw.uniform(0, 2))
        present, start = draw.chance(0.35), torch.zeros_like(self.brighter)
        for layer in range(4):
            paint = self.filler if layer == 2 else self.tissue(self.level(confusable=2 if layer == 0 else 1))
            image = image.lerp(paint, edge(height - start, 1) * (present * draw.chance(0.8)))
            start = start + draw.log_uniform(1, 7)
        air = -draw.log_uniform(0.7, 9)
        return image.lerp(air, edge(height - start, 1) * (present * draw.chance(0.6)))

    def wrappings(self, image: Tensor) -> Tensor:
        """A thick coat, as of oedema or fluid, and a thin capsule with gaps."""
        draw = self.draw
        coat = self.far * (1 + draw.uniform(0, 0.6) * draw.field(6, 14)) - draw.uniform(0.1, 0.45)
        image = self.cover(image, self.tissue(self.level()), edge(coat, draw.log_uniform(5, 30)), 0.3)
        capsule = edge(self.near * (1 + draw.uniform(0, 0.6) * self.wobble) - draw.uniform(0.12, 0.42), 8)
        capsule *= edge(draw.field(5, 14) + draw.uniform(-0.3, 2), 2)
        return self.cover(image, self.filler.lerp(self.level(confusable=0), draw.chance(0.5)), capsule, 0.45)

    def surroundings(self) -> Tensor:
        draw = self.draw
        image = self.other_structures(self.free_blobs(self.folds(self.packed_organs())))
        image = self.cover(image, self.vessel_level, self.vessels, 0.45)
        image = self.body_wall(self.cover(image, self.level(), self.spots, 0.35))
        neighbour = edge(blur(self.neighbours, 0.8) - 0.5, 3)
        image = self.wrappings(image.lerp(self.tissue(self.level()), neighbour * (1 - self.alike)))
        bridges = edge(draw.field(5, 10) + 2 * self.far - draw.uniform(1.5, 2.6), draw.log_uniform(1.5, 8))
        image = self.cover(image, self.own, bridges, 0.33)
        return image * (1 - self.bone * draw.uniform(0, 0.8))  # soft tissues differ little beside bone

    def interior(self, surroundings: Tensor) -> Tensor:
        draw, mixed = self.draw, self.draw.chance(0.62)
        core = blur(self.body, draw.length(1.5, 6))
        core = core / core.amax(SPACE, keepdim=True).clamp(min=1e-3) - draw.uniform(0.65, 0.97)
        core.addcmul_(self.grains[2], draw.uniform(0, 0.12)).addcmul_(self.grains[1], draw.uniform(0, 0.06))
        image = self.cover(
            self.own, self.tissue(self.inner_level(), 1.5), edge(core, draw.log_uniform(5, 25)), 0.45 * mixed
        )
        for _ in range(2):
            zone = torch.addcmul(draw.field(2.5, 12), self.grains[1], draw.uniform(0, 0.4)) - draw.uniform(
                0, 1.5
            )
            paint = self.tissue(self.inner_level(), 1.5)
            image = self.cover(image, paint, edge(zone, draw.log_uniform(0.7, 7)), 0.45 * mixed)
        septa = edge(draw.uniform(0.03, 0.2) - draw.field(2.5, 7, 1.8).abs(), 5)
        image = self.cover(image, self.inner_level(), septa, 0.22 * mixed)
        vessel_level = self.vessel_level.clamp(-1.5, 1.5).lerp(self.inner_level(), draw.chance(0.5))
        image = self.cover(image, vessel_level, self.vessels, 0.25)
        image = self.cover(image, self.inner_level(), self.spots, 0.35 * mixed)
        image.addcmul_(surroundings.clamp(-1.5, 1.5), draw.uniform(0, 0.4) * draw.chance(0.12))
        return self.rind(image.addcmul_(self.neighbours, draw.uniform(-0.2, 0.2) * draw.chance(0.5)))

    def rind(self, image: Tensor) -> Tensor:
        """The outer layer of the structure itself: a bone's cortex, a vessel's wall, an enhancing rim."""
        draw = self.draw
        inward = self.close.lerp(self.near, draw.uniform(0, 1))
        layer = edge(torch.addcmul(draw.uniform(0.65, 0.92), self.wobble, draw.uniform(0, 0.08)) - inward, 7)
        patchy = edge(self.grains[2].lerp(self.grains[1], draw.chance(0.3)) + draw.uniform(-0.3, 2), 0.6)
        level = (self.inner_level() * 1.5).lerp(draw.log_uniform(0.6, 4), self.bone)
        return self.cover(image, level, layer * patchy, 0.12 + self.bone)

    def outline(self) -> Tensor:
        """Where the tissue really ends. A label is never quite there, and some are generous throughout."""
        draw = self.draw
        loose = draw.chance(0.25 * (1 - self.bone))
        height = self.body.lerp(self.close, 0.5).lerp(self.near, loose) - 0.5
        height.addcmul_(draw.field(2.5, 7).clamp_(-2, 2), draw.log_uniform(0.015, 0.14))
        height += draw.uniform(-0.06, 0.06) + loose * draw.uniform(-0.17, 0.08)
        outline = edge(height, draw.uniform(2.8, 5) * (1 + loose))
        return self.cover(outline, self.near, edge(draw.field(5, 14) + draw.uniform(-1.5, 1.5), 1), 0.3)

    def scanned(self, tissue: Tensor) -> Tensor:
        """Adds uneven gain, blur, sharpening, the study's voxels and noise."""
        draw = self.draw
        zero = draw.uniform(0.5, 2) * draw.sign(1 - 0.5 * (self.brighter > 0.5))
        gain = (draw.field(12, 30) * (draw.uniform(0, 0.2) * draw.chance(0.55))).exp_()
        sigma = draw.length(0.3, 1).lerp(draw.length(1.2, 2.8), draw.chance(0.07).view(-1, 1).float())
        image = blur((tissue + zero) * gain - zero, sigma)
        image = draw.voxelise(image.lerp(blur(image, 1.2), -draw.uniform(0, 1) * draw.chance(0.2))).float()
        strength = draw.log_uniform(0.01, 0.26) * (1 + draw.uniform(-0.5, 0.5) * image.tanh())
        floor = -draw.log_uniform(0.7, 4) - 100 * draw.chance(0.92)  # as where a study is masked or clipped
        return image.addcmul_(draw.scanner_noise(), strength).clamp_(min=floor.float())


def paint(layouts: Layouts) -> Tensor:
    cells, organs = layouts.split()
    painter = Painter(organs, Draws(organs.voxels, organs.sides))
    surroundings = painter.surroundings()
    scans = painter.scanned(surroundings.lerp(painter.interior(surroundings), painter.outline()))
    return torch.cat([CellPainter(cells, Draws(cells.voxels, cells.sides)).imaged(), scans])
