"""Puts the libraries that the wheel's binaries load, and their licences, beside them. CMake runs it.

Usage: wheel_libraries.py TOOLCHAIN NANOBIND STRIP PACKAGE BINARY...
"""

import shutil
import subprocess
import sys
from pathlib import Path

from environment import Environment, set_search_path
from notices import write_notices


def main() -> None:
    toolchain, nanobind, strip, package, *binaries = map(Path, sys.argv[1:])
    runtime = Environment(toolchain)
    libraries = {name: file for binary in binaries for name, file in runtime.libraries(binary).items()}
    (package / "lib").mkdir()
    for name, file in libraries.items():
        shutil.copy(file, package / "lib" / name)
        subprocess.run([strip, "--strip-unneeded", package / "lib" / name], check=True)
        set_search_path(package / "lib" / name, "$ORIGIN")
    for binary in binaries:
        set_search_path(package / binary.name, "$ORIGIN/lib")
    write_notices(package / "licenses", {runtime.owner(file) for file in libraries.values()}, runtime)
    shutil.copy(next(nanobind.parents[1].glob("nanobind-*/**/LICENSE")), package / "licenses/nanobind.txt")


if __name__ == "__main__":
    main()
