# One folder, so that Qt's libraries stay replaceable as the LGPL requires.
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

from memdesk import __version__

here = Path(SPECPATH)
root = here.parent
licensed = ["ahocorasick-rs", "Jinja2", "json5", "Markdown", "platformdirs", "psutil", "Pygments", "pyromark", "PyYAML", "rapidfuzz", "tomlkit", "watchdog"]
metadata = [pair for name in licensed for pair in copy_metadata(name)]
# A macOS application holds only what is collected, so its notices go in with the data.
notices = [(str(root / "LICENSE"), "."), (str(here / "NOTICE.txt"), "."), (str(here / "licenses"), "licenses")]

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root / "app")],
    datas=[(str(root / "resources"), "memdesk/resources"), *notices, *metadata, *copy_metadata("mcp", recursive=True)],
    # Commands and rules are imported by name.
    hiddenimports=[*collect_submodules("memdesk"), "PySide6.QtSvg"],
    # Rules are found by listing their folders.
    module_collection_mode={name: "pyz+py" for name in collect_submodules("memdesk") if name.endswith(".rules")},
    excludes=["tkinter", "mypy", "pytest", "hypothesis", "setuptools"],
)
code = PYZ(analysis.pure)


def program(name, console):
    icon = str(here / "memdesk.ico") if sys.platform == "win32" else None
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# Commands need a console on Windows, and the window must not open one. So there are two programs.
programs = [program("memdesk", console=True)]
if sys.platform != "linux":
    programs.append(program("memdesk-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="memdesk")

bundle = Path(DISTPATH, "memdesk")
for file in (root / "LICENSE", here / "NOTICE.txt", here / "memdesk.desktop", root / "resources/icons/memdesk.svg"):
    shutil.copy(file, bundle)
shutil.copytree(here / "licenses", bundle / "licenses")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Memdesk.app",
        icon=str(here / "memdesk.icns"),
        version=__version__,
        info_plist={"CFBundleExecutable": "memdesk-window", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
