"""Where a call runs, and what it tells of that."""

import os
import warnings
from typing import Any, Literal, TypedDict

from . import _engine
from .arrays import whole

Device = Literal["auto", "cpu", "cuda"]
Report = dict[str, Any]

DEVICES = ["auto", "cpu", "cuda"]


class LimnWarning(UserWarning):
    """The work was done, but perhaps not as it was meant."""


class Resources(TypedDict, total=False):
    """As the flags of `limn-cli refine`. A budget is bytes, or text such as "512M" or "25%"."""

    device: Device
    gpu: int | None
    vram_budget: int | str
    ram_budget: int | str
    threads: int | None


def thread_count(threads: int | None) -> int:
    return len(os.sched_getaffinity(0)) if threads is None else whole(threads, "threads", 1, 4096)


def for_engine(resources: Resources) -> _engine.Resources:
    if unknown := resources.keys() - Resources.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    device, gpu = resources.get("device", "auto"), resources.get("gpu")
    if device not in DEVICES:
        raise ValueError(f"device is {device!r}. Give one of {DEVICES}, and the card's number as gpu.")
    return _engine.Resources(
        DEVICES.index(device),
        None if gpu is None else whole(gpu, "gpu", 0, 1023),
        str(resources.get("vram_budget", "50%")),
        str(resources.get("ram_budget", "25%")),
        thread_count(resources.get("threads")),
    )


def warn(texts: list[str]) -> None:
    for text in texts:
        warnings.warn(text, LimnWarning, stacklevel=4)


def tell(outcome: Report, resources: Resources, report: Report | None = None) -> None:
    if resources.get("device") == "cuda" and outcome["device"] == "cpu":
        outcome["warnings"].append(f"The work ran on the CPU. {outcome['reason']}")
    warn(outcome["warnings"])
    if report is not None:
        report.update(outcome)
