"""Paints microscopy: a cell among others like it, either packed between membranes or loose in the dark."""

import torch
from torch import Tensor
from torch.nn import functional as F

from draws import Draws
from grid import GRID, SPACE, apply_per_axis, blur, each, edge, interpolation
from supply import Layouts


class CellPainter:
    """A cell's own level is 0, and what lies between cells is about -1."""

    def __init__(self, layouts: Layouts, draw: Draws) -> None:
        self.draw = draw
        shown, others, truth = (
            part.to(draw.dtype) / 255 for part in (layouts.shown, layouts.neighbours, layouts.truth)
        )
        self.body, self.others = shown.maximum(others * truth), others * (1 - truth)
        self.near = blur(self.body, draw.length(1.2, 2.2))
        self.outline = self.near - 0.5 + draw.field(2.5, 7).clamp_(-2, 2) * draw.log_uniform(0.01, 0.06)
        self.variety = draw.log_uniform(0.03, 0.45)

    def level(self) -> Tensor:
        return self.draw.uniform(-1, 1) * self.variety

    def organelles(self, image: Tensor, clear: Tensor) -> Tensor:
        """Large bodies, some with a skin, and small grains. The bodies keep to where `clear` is 1."""
        draw = self.draw
        height = draw.field(3, 7, 1.8) - draw.uniform(0.7, 2) - 2.5 * (1 - clear)
        paint = draw.uniform(0.3, 1.1) * draw.sign(0.15) + draw.field(0.7, 1.5) * draw.uniform(0, 0.2)
        present = draw.chance(0.65)
        image = image.lerp(paint, edge(height, draw.log_uniform(2, 8)) * present)
        image = image - edge(0.15 - height.abs(), 5) * present * draw.uniform(-0.3, 0.5).clamp(min=0)
        grains = edge(draw.field(0.8, 2) - draw.uniform(0.8, 2.4), draw.log_uniform(0.6, 3))
        return image + grains * draw.uniform(0, 0.7) * draw.sign(0.25)

    def packed(self) -> Tensor:
        """The cells round it are those of a warped Voronoi diagram, and some are drawn out into tubes."""
        draw, bend = self.draw, self.draw.uniform(1, 3.5)
        a, b, c = ((axis + draw.field(4, 9) * bend).to(draw.dtype) for axis in draw.coordinates())
        stretch = (F.one_hot(draw.table(0, 1, 3).argmax(1), 3) * draw.table(-1.6, 0, 1)).exp()
        reach = draw.log_uniform(24, 46).view(-1, 1) / draw.scale.clamp(max=1)
        nearest, second, levels = torch.full_like(a, 200), torch.full_like(a, 200), torch.zeros_like(a)
        for _ in range(28):
            site = draw.table(-1, 1, 3) * reach
            offsets = [(axis - each(site[:, n])) * each(stretch[:, n]) for n, axis in enumerate((a, b, c))]
            distance = offsets[0].square_().addcmul_(offsets[1], offsets[1]).addcmul_(offsets[2], offsets[2])
            distance = distance.sqrt_().to(draw.dtype)
            levels = torch.where(distance < nearest, self.level(), levels)
            nearest, second = nearest.minimum(distance), second.minimum(nearest.maximum(distance))
        inside, width = edge(self.outline, 6), draw.uniform(0.6, 2)
        width = width * (1 + draw.uniform(0, 0.35) * draw.field(3, 8))
        walls = edge(width - (second - nearest) / 1.3, 0.8) * (1 - inside)
        walls = walls.maximum(edge(width - 5 * (self.outline + draw.uniform(-0.03, 0.15)).abs(), 0.8))
        walls = walls * edge(self.near - 0.02, 25).maximum(edge(2.5 - second + nearest + width, 1))
        clear = torch.lerp(edge(second - nearest - 4, 0.2), edge(self.near - 0.8, 3), inside)
        image = self.organelles(levels * (1 - inside), clear)
        faint = edge(draw.field(3, 9) + draw.uniform(0.5, 3), 0.5)
        return image.lerp(torch.full_like(image, -1), walls * faint) * draw.sign(0.7)

    def loose(self) -> Tensor:
        """Copies of the cell lie round it, and some press against it."""
        draw, middle = self.draw, (GRID - 1) / 2
        cells = torch.arange(GRID, device=draw.device) - middle
        image = draw.field(2.5, 9) * draw.uniform(0, 0.2) - 1
        image = image.lerp(self.level(), edge(blur(self.others, 1.2) - 0.5, 3))
        for _ in range(6):
            reach = draw.table(20, 42, 1) * draw.scale.clamp(max=1.3)
            place = F.normalize(draw.table(-1, 1, 3), dim=1) * reach
            zoom = draw.log_uniform(0.85, 1.4).view(-1, 1) * draw.table(-1, 1, 3).sign()
            positions = (cells - place.T[:, :, None]) * zoom.T[:, :, None] + middle
            other = apply_per_axis(self.near, interpolation(positions, GRID)) * draw.chance(0.7)
            image = image.lerp(self.level(), edge(other - 0.5, 3))
        seam = edge(self.near - draw.uniform(0.15, 0.45), 5) * draw.uniform(0.1, 1.3).clamp(max=1)
        image = image.lerp(torch.full_like(image, -1), seam)
        own = self.organelles(torch.zeros_like(image), edge(self.near - 0.8, 3)) * draw.uniform(0, 1)
        own = own + (self.near - 1) * draw.uniform(-0.6, 1)
        return image.lerp(own, edge(self.outline + draw.uniform(-0.2, 0.1), draw.log_uniform(1.2, 5)))

    def imaged(self) -> Tensor:
        """Adds texture, a lens's long blur, the study's voxels and noise that grows with the light."""
        draw = self.draw
        packed = draw.chance(0.6)
        image = self.loose().lerp(self.packed(), packed)
        image.addcmul_(draw.field(0.8, 2.5) * (1.2 + image).clamp(0.2, 1.2), draw.log_uniform(0.02, 0.2))
        long = F.one_hot(draw.table(0, 1, 3).argmax(1), 3) * draw.table(-1, 2, 1).clamp(min=0)
        image = blur(image, draw.length(0.3, 0.9) + long * (1 - 0.7 * packed.view(-1, 1)))
        image = draw.voxelise(image * (draw.field(12, 30) * draw.uniform(0, 0.2)).exp_()).float()
        light = 1 + draw.uniform(0, 0.7) * (image - image.mean(SPACE, keepdim=True)).tanh()
        strength = draw.log_uniform(0.05, 0.7).lerp(draw.log_uniform(0.02, 0.25), packed)
        return image.addcmul_(draw.scanner_noise(), strength * light)
