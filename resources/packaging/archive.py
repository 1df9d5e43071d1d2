"""The relocatable archive: the programs, and all that they need beyond glibc and a display."""

import shutil
import tarfile
from pathlib import Path

from environment import Environment, Package, set_search_path
from notices import write_notices

HERE = Path(__file__).parent
QT_PLUGINS = (
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqxcb.so",
    "platformthemes/libqxdgdesktopportal.so",
    "xcbglintegrations/libqxcb-glx-integration.so",
)


class Bundle:
    """A folder that is filled from conda environments, and remembers whose files it holds."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.packages: set[Package] = set()

    def add(self, environment: Environment, source: Path, name: str) -> None:
        if source.is_dir():
            for child in source.iterdir():
                self.add(environment, child, f"{name}/{child.name}")
            return
        self.packages.add(environment.owner(source))
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.root / name)

    def add_libraries(self, environment: Environment, binary: Path, folder: str = "lib") -> None:
        for name, source in environment.libraries(binary).items():
            if not (self.root / "lib" / name).exists():
                self.add(environment, source, f"{folder}/{name}")


def add_programs(bundle: Bundle, runtime: Environment) -> None:
    (bundle.root / "libexec").mkdir()
    window = (bundle.root / "bin/limn").rename(bundle.root / "libexec/limn")
    for program in (window, bundle.root / "bin/limn-cli"):
        bundle.add_libraries(runtime, program)
        set_search_path(program, "$ORIGIN/../lib")
    shutil.copy(HERE / "launcher.sh", bundle.root / "bin/limn")
    shutil.copy(HERE / "add-to-menu.sh", bundle.root / "bin/add-to-menu")


def add_qt_data(bundle: Bundle, runtime: Environment) -> None:
    for plugin in QT_PLUGINS:
        name = f"lib/qt6/plugins/{plugin}"
        bundle.add(runtime, runtime.prefix / name, name)
        bundle.add_libraries(runtime, runtime.prefix / name)
    (bundle.root / "libexec/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt6/plugins\n")
    for name in ("share/X11/xkb", "share/X11/locale"):
        bundle.add(runtime, runtime.prefix / name, name)
    bundle.add(runtime, runtime.prefix / "fonts/DejaVuSans.ttf", "share/fonts/DejaVuSans.ttf")
    shutil.copy(HERE / "fonts.conf", bundle.root / "share/fonts")


def add_software_opengl(bundle: Bundle, tools: Environment) -> None:
    """In a folder of its own, which only the launcher puts on the search path."""
    driver = tools.prefix / "lib/libGLX_mesa.so.0"
    bundle.add(tools, driver, f"lib/software-opengl/{driver.name}")
    bundle.add_libraries(tools, driver, "lib/software-opengl")


def build_archive(root: Path, runtime: Environment, tools: Environment, out: Path, level: int) -> Path:
    """`root` holds the installed programs, and gives the archive its name."""
    bundle = Bundle(root)
    add_programs(bundle, runtime)
    add_qt_data(bundle, runtime)
    add_software_opengl(bundle, tools)
    write_notices(root / "share/licenses", bundle.packages, runtime)

    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="root", gname="root", deep=False)

    archive = root.with_name(f"{root.name}.tar.gz")
    with tarfile.open(archive, "w:gz", compresslevel=level) as file:
        file.add(root, root.name, filter=anonymous)
    return Path(shutil.move(archive, out / archive.name))
