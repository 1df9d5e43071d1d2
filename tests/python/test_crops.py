import json
import pickle

import limn
import numpy as np
import pytest
import torch

from studies import SPACING, load, save


def test_it_gives_the_crops_of_the_command_line(here, cli, balls):
    flags = (
        "--size 20,15,30 --count 4 --seed 7 --rotate 20 --zoom 0.2 --flip x,z --ratios 0:1,2:3 --pad-value 9"
    )
    cli(
        "crops",
        save("i.nii", balls.image),
        "--labels",
        save("l.nii", balls.truth),
        *flags.split(),
        "--spacing",
        "1,1,1.5",
        "--out",
        "crops",
        "--report",
        "report.json",
    )
    options = dict(seed=7, rotate=20, zoom=0.2, flip=(0, 2), ratios={0: 1, 2: 3}, pad_value=9)
    sampler = limn.CropSampler(
        balls.image, balls.truth, (20, 15, 30), 4, spacing=SPACING, target_spacing=(1, 1, 1.5), **options
    )
    files = sorted((here / "crops").iterdir())
    assert len(list(sampler)) == 4
    for number, told in enumerate(json.loads((here / "report.json").read_text())["crops"]):
        assert sampler.placement(number) == (tuple(told["centre"]), tuple(told["start"]), told["positive"])
        for ours, file in zip(sampler[number], files[2 * number : 2 * number + 2], strict=True):
            np.testing.assert_array_equal(ours, load(file))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("size", [(20, 1, 9), (61, 50, 29)])
def test_crops_that_are_copied_equal_those_that_are_resampled(balls, order, size):
    arrays = balls.image.astype("f8", order), (balls.truth * 0.97).astype("f4", order)
    options = dict(flip=(0, 1, 2), threshold=33, pad_value=-4)
    copied = limn.CropSampler(*arrays, size, 16, **options).batch(0, 16)
    resampled = limn.CropSampler(*arrays, size, 16, target_spacing=(1, 1, 1), **options).batch(0, 16)
    for ours, theirs in zip(copied, resampled, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_channels_are_cut_alike(balls):
    image, labels = np.stack([balls.image, -balls.image]), balls.truth[None].astype(int) * 200
    sampler = limn.CropSampler(image, labels, (9, 40, 5), 6)
    images, ids = sampler.batch(2, 4)
    assert images.shape == (4, 2, 9, 40, 5) and ids.dtype == np.uint16 and images.flags.c_contiguous
    for number in range(4):
        x, y, z = sampler.placement(number + 2).start
        np.testing.assert_array_equal(images[number], image[:, x : x + 9, y : y + 40, z : z + 5])
        np.testing.assert_array_equal(ids[number], labels[:, x : x + 9, y : y + 40, z : z + 5])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(sampler))[-1][0], images[-1])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_a_data_loader_gives_the_same_crops(balls, context):
    sampler = limn.CropSampler(balls.image, balls.truth, (48, 48, 48), 8, rotate=30, threads=2)
    images, labels = sampler.batch(0, 8)
    loader = torch.utils.data.DataLoader(
        sampler, 4, num_workers=1, multiprocessing_context=context, timeout=120
    )
    theirs = [torch.cat(parts).numpy() for parts in zip(*loader, strict=True)]
    np.testing.assert_array_equal(theirs[0], images)
    np.testing.assert_array_equal(theirs[1], labels)


def test_bad_input_names_its_cause(balls):
    for options, cause in (({"size": (9, 9)}, "size"), ({"zoom": 2}, "zoom"), ({"ratios": {9: 1}}, "ratio")):
        with pytest.raises(ValueError, match=cause):
            limn.CropSampler(balls.image, balls.truth, **options)
    with pytest.raises(ValueError, match="labels has the shape"):
        limn.CropSampler(balls.image, balls.truth[1:])
    with pytest.raises(ValueError, match="not finite"):
        limn.CropSampler(np.where(balls.truth == 2, np.inf, 0), balls.truth)
    with pytest.raises(TypeError, match="rotation"):
        limn.CropSampler(balls.image, balls.truth, rotation=3)
    with pytest.warns(limn.LimnWarning, match="No voxel is labelled"):
        limn.CropSampler(balls.image, balls.truth * 0)
