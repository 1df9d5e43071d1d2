"""Packs a finished build as a conda package and an archive, and builds the wheel: `pixi run package`."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from archive import build_archive
from conda_package import build_conda_package
from environment import Environment, PackagingError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build tree (build)")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="where the packages go (dist)")
    parser.add_argument("--level", type=int, choices=range(1, 10), default=9, help="of compression (9)")
    options = parser.parse_args()

    cache = dict(
        re.findall(r"^(\w+):\w+=(.*)$", (options.build / "CMakeCache.txt").read_text(), re.MULTILINE)
    )
    cmake, version = Path(cache["CMAKE_COMMAND"]), cache["CMAKE_PROJECT_VERSION"]
    runtime, tools = Environment(cmake.parents[1]), Environment(Path(sys.prefix))
    options.out.mkdir(parents=True, exist_ok=True)

    def install(root: Path, *components: str) -> Path:
        for component in components:
            command: list[str | Path] = [
                cmake,
                "--install",
                options.build,
                "--strip",
                "--prefix",
                root,
                "--component",
                component,
            ]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return root

    with tempfile.TemporaryDirectory(dir=options.out.resolve()) as work:
        root = install(Path(work, "conda"), "Programs", "Library")
        print(build_conda_package(root, version, runtime, options.out, options.level))
        root = install(Path(work, f"limn-{version}-linux-x86_64"), "Programs")
        print(build_archive(root, runtime, tools, options.out, options.level))
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", options.out, "."], check=True
    )
    print(*options.out.glob(f"limn-{version}-*.whl"))


if __name__ == "__main__":
    try:
        main()
    except (PackagingError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
