"""nnU-Net and MONAI take what Limn writes for them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from studies import Balls, oblique_grid, save


def test_nnunet_accepts_data_sets(here, cli):
    """One has ids with a gap, two channels, an oblique case and an unlabelled one. The other has regions."""
    for seed, affine in enumerate((None, oblique_grid(), None)):
        case = Balls(seed)
        for channel in (0, 1):
            save(f"plain/case{seed}_000{channel}.nii.gz", case.image * (channel + 1), affine)
        if seed < 2:
            save(f"plain/labels/final/case{seed}.nii.gz", case.truth * 3, affine)
        save(f"nested/imagesTr/case{seed}_0000.nii.gz", case.image, affine)
        save(f"nested/labelsTr/case{seed}.nii.gz", case.truth, affine)
    regions = {"background": 0, "whole": [1, 2], "core": [2]}
    Path("nested/dataset.json").write_text(
        json.dumps(
            {
                "labels": regions,
                "regions_class_order": [1, 2],
                "channel_names": {"0": "CT"},
                "file_ending": ".nii.gz",
            }
        )
    )
    cli("dataset", "plain", "--format", "nnunet", "--channel", "CT,PET", "--out", "raw/Dataset001_Plain")
    cli("dataset", "nested", "--format", "nnunet", "--out", "raw/Dataset002_Nested")
    assert "regions_class_order" in Path("raw/Dataset002_Nested/dataset.json").read_text()

    folders = {f"nnUNet_{name}": str(here / name) for name in ("raw", "preprocessed", "results")}
    command = [Path(sys.executable).with_name("nnUNetv2_extract_fingerprint"), "-d", "1", "2", "-np", "1"]
    done = subprocess.run(
        [*command, "--verify_dataset_integrity"], env=os.environ | folders, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("verify_dataset_integrity Done") == 2
    assert "WARNING" not in done.stdout


@pytest.mark.parametrize(
    "flags",
    [
        "--pos 2 --neg 1 --threshold 25",
        "--ratios 0:1,1:1,3:4 --flip x,z --pad-value -5",
        "--ratios 0:1,1:3,3:1 --threshold 25",
        "--pos 0 --neg 1 --threshold 30 --pad-value 40 --size 20,15,60",
        "--spacing 1.5,0.75,1",
        "--rotate 30 --zoom 0.2",
    ],
)
def test_monai_draws_as_the_preview_does(here, cli, flags):
    """Each label's mean share of a crop agrees within four standard errors. Both sides are seeded."""
    image = np.indices((50, 60, 20), np.float32)[0]
    label = np.zeros(image.shape, np.float32)
    label[5:20, 10:30, 4:12] = 1
    label[36:44, 40:52, 8:16] = 3
    files = save("image.nii", image, np.eye(4)), "--labels", save("label.nii", label, np.eye(4))
    size = [] if "--size" in flags else ["--size", "20,15,24"]
    scope = {}
    exec(
        cli("crops", *files, *size, "--count", 300, "--report", "report.json", "--monai", *flags.split()),
        scope,
    )
    theirs = scope["transform"]({"image": image[None], "label": label[None]})
    ours = json.loads(Path("report.json").read_text())["crops"]

    assert all(set(np.unique(crop["label"])) <= {0, 1, 3} for crop in theirs)
    for number in (1, 3):
        a = np.array([crop["label_voxels"].get(str(number), 0) for crop in ours])
        b = np.array([int((crop["label"] == number).sum()) for crop in theirs])
        assert abs(a.mean() - b.mean()) <= 4 * np.sqrt((a.var() + b.var()) / len(a))
