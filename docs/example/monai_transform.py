"""A MONAI transform that turns each case's scribbles into labels to train on."""

from collections.abc import Hashable, Mapping
from typing import Any

import limn
from monai.data import MetaTensor
from monai.transforms import Transform


class RefineScribblesd(Transform):
    """Takes channel-first "image" and "scribbles", as LoadImaged gives them, and adds "label"."""

    def __call__(self, data: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        image = data["image"]
        # A data loader has workers enough, and the GPU is busy training.
        labels = limn.refine(image[0], data["scribbles"][0], spacing=image.pixdim, device="cpu", threads=1)
        return {**data, "label": MetaTensor(labels[None].astype("float32"), affine=image.affine)}
