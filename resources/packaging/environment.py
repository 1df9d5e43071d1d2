"""What a conda environment holds: which package owns each file, and which libraries a program loads."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|util|pthread|resolv|mvec))\.so")


class PackagingError(Exception):
    """The message is for whoever runs the packaging."""


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    licence: str
    unpacked: Path
    """Its folder in the package cache, which holds its licence texts."""


class Environment:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        self.packages: dict[str, Package] = {}
        self._owners: dict[Path, Package] = {}
        for record in (self.prefix / "conda-meta").glob("*.json"):
            fields = json.loads(record.read_text())
            package = Package(
                fields["name"],
                fields["version"],
                fields.get("license", ""),
                Path(fields["extracted_package_dir"]),
            )
            self.packages[package.name] = package
            self._owners.update({self.prefix / file: package for file in fields["files"]})

    def owner(self, file: Path) -> Package:
        if package := self._owners.get(file.resolve()):
            return package
        raise PackagingError(f"{file} belongs to no package in {self.prefix}. Build with `pixi run build`.")

    def libraries(self, binary: Path) -> dict[str, Path]:
        """Everything that the binary loads at its start, but for glibc, by the name that it asks for."""
        listing = subprocess.check_output(["ldd", binary], text=True)
        found = {}
        for name, place in re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
            if not GLIBC.match(Path(name).name):
                self.owner(Path(place))
                found[name] = Path(place)
        return found


def set_search_path(binary: Path, path: str) -> None:
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", path, binary], check=True)
