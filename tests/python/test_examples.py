import numpy as np
import torch
from monai import transforms

from studies import SPACING, Balls, dice, load, save


def test_the_monai_transform(here, examples, balls):
    from monai_transform import RefineScribblesd

    steps = [transforms.LoadImaged(("image", "scribbles"), ensure_channel_first=True), RefineScribblesd()]
    data = transforms.Compose(steps)(
        {"image": save("i.nii", balls.image), "scribbles": save("s.nii", balls.scribbles)}
    )
    assert dice(data["label"][0].numpy(), balls.truth) > 0.9
    assert torch.equal(data["label"].affine, torch.diag(torch.tensor([*SPACING, 1]).double()))


def test_many_studies_under_dask(here, examples):
    from refine_with_dask import refine_folder

    cases = {f"case{seed}.nii.gz": Balls(seed) for seed in range(3)}
    for name, case in cases.items():
        save(f"images/{name}", case.image)
        save(f"scribbles/{name}", case.scribbles)
    assert len(refine_folder(here)) == 3
    assert np.min([dice(load(f"labels/{name}"), case.truth) for name, case in cases.items()]) > 0.9
