"""Writes clang-tidy's compile commands: one for each source, even if a build compiled several together.

Most of clang-tidy's time goes into the same few library headers, so these are precompiled. A source gets only
those that it includes anyway, so a missing #include is still found.

Usage: single_commands.py BUILD OUT SOURCE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

COSTLY_HEADERS = (
    "algorithm", "chrono", "filesystem", "format", "functional",
    "CLI/CLI.hpp", "nlohmann/json.hpp", "QtCore/qobject.h", "QtWidgets/qwidget.h", "QtTest/qtest.h",
)  # fmt: skip
FEWEST_SHARING = 4  # Precompiling for fewer sources costs more than it saves.
LANGUAGE_FLAG = re.compile(r"-[fmO].*|-std=.*|-pthread|-DNDEBUG|-DQT_NO_.*")


@dataclass
class Command:
    directory: str
    file: str
    arguments: list[str]

    def clang(self, *more: str) -> str:
        """Runs clang with this command's flags, as clang-tidy would, and returns what it prints."""
        compiler, *flags = self.arguments[: self.arguments.index("-o")]
        target = Path(compiler).name.rpartition("-")[0]
        words = ["clang-22", "--driver-mode=g++", f"--target={target}", *flags, "-w", *more]
        return subprocess.run(words, cwd=self.directory, stdout=subprocess.PIPE, text=True, check=True).stdout

    def costly_headers(self) -> tuple[str, ...]:
        included = self.clang("-M", "-MG", self.file).split()
        return tuple(name for name in COSTLY_HEADERS if any(path.endswith("/" + name) for path in included))

    def language(self) -> tuple[str, ...]:
        """The flags that must agree between a precompiled header and its user."""
        return tuple(filter(LANGUAGE_FLAG.fullmatch, self.arguments))


def single_commands(build: Path) -> list[Command]:
    commands = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = entry["file"]
        sources = re.findall(r'#include "(.+)"', Path(file).read_text()) if "/Unity/" in file else [file]
        words = shlex.split(entry["command"])
        for one in sources:
            arguments = [one if word == file else word for word in words]
            commands.append(Command(entry["directory"], one, arguments))
    return commands


def precompile(headers: tuple[str, ...], users: list[Command], path: Path) -> None:
    path.write_text("".join(f"#include <{header}>\n" for header in headers))
    first = users[0]
    common = set(first.arguments).intersection(*(user.arguments for user in users))
    shared = [word for word in first.arguments if word in common or not word.startswith("-D")]
    Command(first.directory, str(path), shared).clang(
        "-fpch-instantiate-templates", "-x", "c++-header", str(path), "-o", f"{path}.pch"
    )
    for user in users:
        user.arguments += ["-include-pch", f"{path}.pch"]


def main() -> None:
    build, out, *sources = (Path(word).resolve() for word in sys.argv[1:])
    commands = single_commands(build)
    wanted = [command for command in commands if Path(command.file).resolve() in sources]
    groups = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for command, headers in zip(wanted, pool.map(Command.costly_headers, wanted), strict=True):
            groups[headers, command.language()].append(command)
        jobs = [
            pool.submit(precompile, headers, users, out / f"{number}.h")
            for number, ((headers, _), users) in enumerate(groups.items())
            if headers and len(users) >= FEWEST_SHARING
        ]
    for job in jobs:
        job.result()
    (out / "compile_commands.json").write_text(json.dumps([vars(command) for command in commands]))


main()
