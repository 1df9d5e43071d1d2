"""Fails if two files define a type of one name in one namespace.

The linker would give both the same destructor, with no warning. Usage: unique_types.py FILE...
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

OPENING = re.compile(r"namespace (?:([\w:]+) )?\{$")
DEFINITION = re.compile(r"(?:class|struct|enum class) (?:\[\[\w+\]\] |alignas\(\w+\) )?(\w+) [^;]*\{")

files = defaultdict(set)
for file in sys.argv[1:]:
    spaces: list[str | None] = []
    for line in Path(file).read_text().splitlines():
        if opening := OPENING.match(line):
            spaces.append(opening[1])
        elif line.startswith("}  // namespace") and spaces:
            spaces.pop()
        elif (definition := DEFINITION.match(line)) and None not in spaces:
            files["::".join([*map(str, spaces), definition[1]])].add(file)
twice = [f"{name} is defined in {' and '.join(sorted(own))}" for name, own in files.items() if len(own) > 1]
sys.exit("\n".join(twice) or None)
