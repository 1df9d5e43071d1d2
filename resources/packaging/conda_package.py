"""The conda package: the programs and the library, which depend on conda-forge's builds of the rest."""

import json
import shutil
import subprocess
from pathlib import Path

from environment import Environment, Package, set_search_path

# A later release of these keeps their binary interface. The others keep it only within a minor version.
STABLE = {"libgcc", "libstdcxx", "libgl", "libglx", "libopengl", "libzlib", "qt6-main", "tbb"}


def requirement(package: Package) -> str:
    numbers = package.version.split(".")
    series = numbers[:1] if package.name in STABLE else numbers[:2]
    if package.name in ("libgcc", "libstdcxx"):
        return f"{package.name} >={series[0]}"
    return f"{package.name} >={package.version},{'.'.join(series)}.*"


def build_conda_package(root: Path, version: str, runtime: Environment, out: Path, level: int) -> Path:
    """`root` holds the installed programs and library."""
    linked = set()
    for binary in (*root.glob("bin/*"), (root / "lib/liblimn.so").resolve()):
        direct = subprocess.check_output(["patchelf", "--print-needed", binary], text=True).split()
        linked |= {runtime.owner(file) for name, file in runtime.libraries(binary).items() if name in direct}
        set_search_path(binary, "$ORIGIN/../lib")

    recipe = {
        "package": {"name": "limn", "version": version},
        "build": {
            "script": f'cp -a "$RECIPE_DIR/../{root.name}/." "$PREFIX"',
            # The search paths are set, and the libraries traced to their packages, above.
            "dynamic_linking": {"binary_relocation": False, "missing_dso_allowlist": ["*"]},
        },
        "requirements": {"run": ["__glibc >=2.28", *map(requirement, sorted(linked))]},
        "about": {"summary": "Label CT, MR and microscopy volumes with a few strokes", "license": "MIT"},
    }
    work = root.with_name("recipe")
    work.mkdir()
    (work / "recipe.yaml").write_text(json.dumps(recipe, indent=2))
    command = ["rattler-build", "build", "--quiet", "--recipe", "recipe.yaml", "--output-dir", "../output"]
    subprocess.run(
        [*command, "--package-format", f"conda:{2 * level}", "--test", "skip"], cwd=work, check=True
    )
    package = next(root.with_name("output").glob("linux-64/limn-*.conda"))
    package.chmod(0o644)
    return Path(shutil.move(package, out / package.name))
