"""Builds the wheel with scikit-build-core, on the compilers and libraries that pixi.lock names.

pip calls it. It fetches those from conda-forge into a temporary folder, so the machine needs none of them.
"""

import asyncio
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import nanobind
import rattler
from scikit_build_core import build
from scikit_build_core.build import build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

# By the pixi environment that locks them. What they depend on comes too.
WANTED = {
    "default": "cmake cuda-cccl cuda-cudart-dev cuda-cudart-static cuda-nvcc gcc_linux-64 gxx_linux-64 "
    "libhwy ninja nlohmann_json onednn python tbb-devel zlib-ng",
    "packaging": "patchelf",
}


def locked_packages() -> list[rattler.RepoDataRecord]:
    lock = rattler.LockFile.from_path("pixi.lock")
    chosen: dict[str, rattler.RepoDataRecord] = {}
    for environment, names in WANTED.items():
        records = lock.environment(environment).conda_repodata_records()["linux-64"]
        by_name = {record.name.normalized: record for record in records}
        waiting = names.split()
        while waiting:
            name = waiting.pop()
            if name not in chosen and not name.startswith("__"):
                chosen[name] = by_name[name]
                waiting += [dependency.split()[0] for dependency in by_name[name].depends]
    return list(chosen.values())


def activate(prefix: Path) -> None:
    """Runs the compilers' activation scripts, and takes over the variables that they set."""
    os.environ.update(CONDA_PREFIX=str(prefix), PATH=f"{prefix}/bin:{os.environ['PATH']}")
    # An active environment's flags would lead to its own libraries.
    for name in (
        "CFLAGS",
        "CXXFLAGS",
        "CPPFLAGS",
        "LDFLAGS",
        "CMAKE_ARGS",
        "NVCC_PREPEND_FLAGS",
        "PYTHONPATH",
    ):
        os.environ.pop(name, None)
    script = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$file" >&2; done; env -0'
    for entry in os.fsdecode(subprocess.check_output(["bash", "-c", script])).split("\0")[:-1]:
        name, _, value = entry.partition("=")
        os.environ[name] = value
    os.environ.update(CMAKE_EXECUTABLE=f"{prefix}/bin/cmake", CMAKE_GENERATOR="Ninja")


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory(prefix="limn-toolchain-") as name:
        prefix = Path(name)
        asyncio.run(rattler.install(locked_packages(), prefix, show_progress=False))
        activate(prefix)
        settings = {
            "cmake.define.LIMN_TOOLCHAIN": name,
            "cmake.define.Python_EXECUTABLE": f"{name}/bin/python",
            "cmake.define.nanobind_DIR": nanobind.cmake_dir(),
            **(config_settings or {}),
        }
        return build.build_wheel(wheel_directory, settings, metadata_directory)
