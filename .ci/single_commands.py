"""Writes a build's compile commands with one for each source, even if it compiled several together.

Usage: single_commands.py BUILD OUT
"""

import json
import re
import sys
from pathlib import Path

build, out = map(Path, sys.argv[1:])
commands = []
for entry in json.loads((build / "compile_commands.json").read_text()):
    file = entry["file"]
    sources = re.findall(r'#include "(.+)"', Path(file).read_text()) if "/Unity/" in file else [file]
    commands += [{**entry, "file": one, "command": entry["command"].replace(file, one)} for one in sources]
(out / "compile_commands.json").write_text(json.dumps(commands))
