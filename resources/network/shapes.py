"""Random solids, as fields that are positive inside and roughly a distance near the surface."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from voxels import Field, Vector, direction, log_uniform, log_uniform_vector, pick, smooth_noise

SHAPE = (48, 48, 48)  # samples of the cube from -1.5 to 1.5
POINTS = np.stack(np.meshgrid(*[np.linspace(-1.5, 1.5, n, dtype=np.float32) for n in SHAPE], indexing="ij"))
ORIGIN = np.zeros(3)


def union(a: Field, b: Field, rounding: float) -> Field:
    blend = np.maximum(rounding - abs(a - b), 0)
    return np.maximum(a, b) + blend * blend / (4 * rounding)


def without(a: Field, b: Field, rounding: float) -> Field:
    return -union(-a, b, rounding)


def bezier(controls: Vector, count: int) -> Vector:
    t = np.linspace(0, 1, count)[:, None]
    return np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3]) @ controls


class Sculptor:
    """Builds one solid. Each public method without arguments gives another kind."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.rounding = rng.uniform(0.05, 0.4)
        warp = rng.uniform(0.02, 0.2) * pick(rng, {0: 0.15, 0.4: 0.25, 1: 0.6})
        knots = int(rng.integers(4, 8))
        self.points = POINTS.reshape(3, -1) + warp * np.stack([self.noise(knots) for _ in range(3)])

    def noise(self, knots: int | np.integer) -> Field:
        return smooth_noise(self.rng, SHAPE, int(knots)).ravel()

    def radii(self, low: float, high: float) -> Vector:
        return log_uniform_vector(self.rng, low, high)

    def mirror(self, chance: float) -> None:
        if self.rng.random() < chance:
            self.points[0] = abs(self.points[0])

    def ellipsoid(self, centre: Vector, radii: Vector, boxy: bool = False) -> Field:
        axes = Rotation.from_quat(self.rng.standard_normal(4)).as_matrix() / radii[:, None]
        squares = (axes.astype(np.float32) @ (self.points - centre.astype(np.float32)[:, None])) ** 2
        norm = np.sqrt(np.sqrt((squares**2).sum(0)) if boxy else squares.sum(0))
        return (1 - norm) * float(radii.prod() ** (1 / 3))

    def tube(self, controls: Vector, first_radius: float, last_radius: float, beads: int) -> Field:
        """Round a Bezier curve, with a section that is now and then flattened."""
        across = direction(self.rng)
        squeeze = np.eye(3) + np.outer(across, across) * max(self.rng.uniform(-1, 1), 0)
        points = squeeze.astype(np.float32) @ self.points
        centres = (bezier(controls, beads) @ squeeze).astype(np.float32)
        squared = (-2 * centres) @ points
        squared += (centres**2).sum(1)[:, None] + 1e-4
        squared += (points**2).sum(0)
        distances = np.sqrt(squared, out=squared)
        distances -= np.linspace(first_radius, last_radius, beads, dtype=np.float32)[:, None]
        return -distances.min(0)

    def spur(self, start: Vector, heading: Vector, length: float, radius: float) -> Field:
        steps = [length / 3 * (heading + 0.6 * direction(self.rng)) for _ in range(3)]
        tip = max(0.07, radius * self.rng.uniform(0.5, 1))
        return self.tube(np.cumsum([start, *steps], 0), radius, tip, 12)

    def ovoid(self) -> Field:
        return self.ellipsoid(ORIGIN, self.radii(0.5, 1.2), boxy=self.rng.random() < 0.33)

    def lobed(self) -> Field:
        rng = self.rng
        self.mirror(0.2)
        solid = self.ellipsoid(ORIGIN, self.radii(0.4, 0.9))
        for _ in range(rng.integers(1, 7)):
            radii = log_uniform(rng, 0.25, 0.55) * self.radii(0.6, 1.5)
            solid = union(solid, self.ellipsoid(direction(rng) * rng.uniform(0.3, 0.8), radii), self.rounding)
        return solid

    def dented(self) -> Field:
        """As an organ is by those round it."""
        rng = self.rng
        solid = self.ellipsoid(ORIGIN, self.radii(0.6, 1.35))
        for _ in range(rng.integers(1, 5)):
            size = log_uniform(rng, 0.25, 1.2)
            centre = direction(rng) * (size * rng.uniform(0.6, 1) + rng.uniform(0, 0.55))
            solid = without(solid, self.ellipsoid(centre, size * self.radii(0.75, 1.3)), self.rounding)
        return solid

    def bent(self) -> Field:
        """A sausage or a hairpin."""
        rng = self.rng
        self.mirror(0.15)
        along = direction(rng)
        if rng.random() < 0.35:
            across = np.cross(along, direction(rng))
            across *= rng.uniform(0.35, 0.7) / np.linalg.norm(across)
            controls = np.outer([-1.2, 1.6, 1.6, rng.uniform(-1, 0.5)], along) + np.outer(
                [1, 1, -1, -1], across
            )
        else:
            wander = (
                rng.standard_normal((4, 3)) * np.array([[0.15], [1], [1], [0.15]]) * rng.uniform(0.1, 0.9)
            )
            controls = np.outer([-1.1, -0.4, 0.4, 1.1], along) + wander
        radius = log_uniform(rng, 0.14, 0.5)
        solid = self.tube(controls, radius, max(0.1, radius * rng.uniform(0.4, 1.1)), 28)
        if rng.random() < 0.25:
            solid = union(solid, self.spur(bezier(controls, 3)[1], direction(rng), 1, 0.7 * radius), 0.1)
        return solid

    def cup(self) -> Field:
        rng = self.rng
        wall = rng.uniform(0.08, 0.22) - abs(self.ellipsoid(ORIGIN, self.radii(0.7, 1.15)))
        return without(wall, direction(rng).astype(np.float32) @ self.points - rng.uniform(-0.4, 0.8), 0.1)

    def rough(self) -> Field:
        """Like a tumour, from knobbly to fingered."""
        rng = self.rng
        solid = self.ellipsoid(ORIGIN, self.radii(0.55, 1.05))
        solid += rng.uniform(0.06, 0.25) * self.noise(rng.integers(7, 13))
        return solid + rng.uniform(0, 0.13) * self.noise(rng.integers(14, 26))

    def branched(self) -> Field:
        rng = self.rng
        self.mirror(0.2)
        centre = direction(rng) * rng.uniform(0, 0.5)
        solid = self.ellipsoid(centre, self.radii(0.35, 0.85), boxy=rng.random() < 0.4)
        for _ in range(rng.integers(1, 6)):
            heading = direction(rng)
            branch = self.spur(
                centre + 0.3 * heading, heading, rng.uniform(0.5, 1.3), log_uniform(rng, 0.12, 0.3)
            )
            solid = union(solid, branch, self.rounding / 2)
        return solid

    def bony(self) -> Field:
        """A block with a handle, and spurs on the handle."""
        rng = self.rng
        self.mirror(0.7)
        radii = self.radii(0.42, 0.7)
        x, y, z = (self.points - np.array([[0], [-0.6], [0]], np.float32)) / radii.astype(np.float32)[:, None]
        waist = rng.uniform(0, 0.15) * np.minimum(z * z, 1)
        block: Field = 0.5 * without(1 - np.hypot(x, y) + waist, abs(z) - 0.8, 0.2)
        width, reach = rng.uniform(0.3, 0.6), rng.uniform(0.45, 0.9)
        controls = np.array([[width, -0.5, 0], [width, reach, 0], [-width, reach, 0], [-width, -0.5, 0]])
        controls *= [1.1, 1.2, 1]
        controls[:, 2] = rng.normal(0, 0.2, 4)
        solid = union(block, self.tube(controls, rng.uniform(0.12, 0.2), rng.uniform(0.12, 0.2), 20), 0.1)
        for start in rng.choice(bezier(controls, 11)[2:7], rng.integers(2, 6)):
            heading = start + direction(rng) * 0.4
            heading /= np.linalg.norm(heading)
            solid = union(solid, self.spur(start, heading, rng.uniform(0.4, 1), rng.uniform(0.1, 0.19)), 0.1)
        return solid

    def tree(self) -> Field:
        rng = self.rng
        trunk = np.outer([-1.4, -0.5, 0.4, 1.2], direction(rng)) + 0.25 * rng.standard_normal((4, 3))
        radius = rng.uniform(0.13, 0.25)
        solid = self.tube(trunk, radius, 0.1, 30)
        for start in rng.choice(bezier(trunk, 12)[2:10], rng.integers(2, 6)):
            solid = union(solid, self.spur(start, direction(rng), rng.uniform(0.7, 1.3), 0.7 * radius), 0.05)
        return solid

    def through(self) -> Field:
        """A tube that enters and leaves the volume."""
        rng = self.rng
        along = np.eye(3)[rng.integers(3)] + rng.uniform(0.05, 0.4) * rng.standard_normal(3)
        controls = np.outer([-1.8, -0.6, 0.6, 1.8], along) + 0.12 * rng.standard_normal((4, 3))
        radius = log_uniform(rng, 0.17, 0.7)
        return self.tube(controls, radius, radius * rng.uniform(0.7, 1.2), 36)


KINDS = {
    Sculptor.ovoid: 0.16,
    Sculptor.lobed: 0.14,
    Sculptor.dented: 0.2,
    Sculptor.bent: 0.13,
    Sculptor.cup: 0.04,
    Sculptor.rough: 0.11,
    Sculptor.branched: 0.1,
    Sculptor.bony: 0.06,
    Sculptor.tree: 0.025,
    Sculptor.through: 0.06,
}
CELL_KINDS = {
    Sculptor.ovoid: 0.3,
    Sculptor.lobed: 0.1,
    Sculptor.dented: 0.15,
    Sculptor.bent: 0.1,
    Sculptor.branched: 0.05,
    Sculptor.through: 0.3,
}


def random_solid(rng: Generator, cell: bool) -> tuple[Field, bool]:
    """A field of SHAPE, and whether it is bone."""
    sculptor, kind = Sculptor(rng), pick(rng, CELL_KINDS if cell else KINDS)
    solid = kind(sculptor)
    if rng.random() < 0.35:
        solid = solid + log_uniform(rng, 0.008, 0.04) * sculptor.noise(rng.integers(10, 28))
    bone = rng.random() < (0.8 if kind is Sculptor.bony else 0.05)
    return solid.reshape(SHAPE).transpose(rng.permutation(3)), bone
