"""Refines, crops, learns and predicts with an installed wheel, which must load no library of a build."""

from pathlib import Path

import limn
import numpy as np

ball = np.linalg.norm(np.indices((48, 48, 48)).T - 24, axis=-1) < 12
image = 300 * ball + np.random.default_rng(0).integers(0, 30, ball.shape)
stroke = np.zeros_like(ball)
stroke[17:32, 24, 24] = True

labels = limn.refine(image, stroke)
assert np.mean(labels != ball) < 0.01
assert np.mean(limn.crf(image, 0.2 + 0.6 * ball) != ball) < 0.01
assert limn.CropSampler(image, labels, (16, 16, 16), neg=0)[0][1].any()
assert np.mean(limn.learn([image], [labels], seconds=20).predict(image) != ball) < 0.03
try:
    limn.refine(image * np.nan, stroke)
except ValueError as error:
    assert "not finite" in str(error)
else:
    raise AssertionError("NaN was taken")
assert not any(place in Path("/proc/self/maps").read_text() for place in ("/.pixi/", "limn-toolchain"))
print(f"Limn {limn.__version__} labelled {labels.sum()} voxels, and learned them.")
