"""The licence notices that travel with the archive and the wheel."""

import re
import shutil
from pathlib import Path

from environment import Environment, Package, PackagingError

# Their code is compiled into Limn's own programs, so no library gives them away.
COMPILED_IN = ("cli11", "cpp-httplib", "cuda-cudart-static_linux-64", "nlohmann_json")

# These packages leave their licence texts to another.
TEXTS_IN = {"libfreetype6": "freetype"}

INTRODUCTION = """\
Limn is under the MIT licence, in its file LICENSE. This package also holds the software below, as conda-forge
builds it. The folder of each package holds its licence texts, and the recipe that it was built from, which
names its source code. The libraries under the LGPL are separate files in lib/, and you may replace them.

"""


def require_allowed(package: Package) -> None:
    """Refuses FFmpeg, and whatever can be had only under the GPL."""
    choices = package.licence.split(" OR ")
    only_gpl = all(re.search(r"(?<!L)GPL", choice) and "exception" not in choice for choice in choices)
    if only_gpl or "ffmpeg" in package.name:
        raise PackagingError(f"The archive would hold {package.name} ({package.licence}). Do not link it.")


def copy_texts(folder: Path, package: Package, runtime: Environment) -> None:
    holder = runtime.packages[TEXTS_IN[package.name]] if package.name in TEXTS_IN else package
    texts = [holder.unpacked / place / "licenses" for place in ("info", "share")]
    if not any(place.is_dir() for place in texts):
        raise PackagingError(
            f"{holder.unpacked} has no licence text. Run `pixi reinstall --all`, or see TEXTS_IN."
        )
    for place in (*texts, package.unpacked / "info/recipe"):
        if place.is_dir():
            shutil.copytree(place, folder / place.name, dirs_exist_ok=True)


def write_notices(folder: Path, shipped: set[Package], runtime: Environment) -> None:
    lines = set()
    for package in shipped | {runtime.packages[name] for name in COMPILED_IN if name in runtime.packages}:
        require_allowed(package)
        copy_texts(folder / package.name, package, runtime)
        lines.add(f"{package.name} {package.version}: {package.licence}\n")
    # Version 3 of the LGPL and GCC's exception are additions to this text, which their packages leave out.
    shutil.copy(
        runtime.packages["binutils_impl_linux-64"].unpacked / "info/licenses/COPYING3", folder / "GPL-3.0.txt"
    )
    (folder / "NOTICES.txt").write_text(INTRODUCTION + "".join(sorted(lines)))
