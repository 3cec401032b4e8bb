# One folder, so that Qt's libraries stay replaceable as the LGPL requires.
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parent
licensed = ["ahocorasick-rs", "Jinja2", "json5", "Markdown", "platformdirs", "psutil", "Pygments", "pyromark", "PyYAML", "rapidfuzz", "tomlkit", "watchdog"]
metadata = [pair for name in licensed for pair in copy_metadata(name)]

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root / "app")],
    datas=[(str(root / "resources"), "memdesk/resources"), *metadata, *copy_metadata("mcp", recursive=True)],
    # Commands and rules are imported by name.
    hiddenimports=[*collect_submodules("memdesk"), "PySide6.QtSvg"],
    excludes=["tkinter", "mypy", "pytest", "hypothesis", "setuptools"],
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="memdesk",
    icon=str(here / "memdesk.ico") if sys.platform == "win32" else None,
)
COLLECT(program, analysis.binaries, analysis.datas, name="memdesk")

bundle = Path(DISTPATH, "memdesk")
for file in (root / "LICENSE", here / "NOTICE.txt", here / "memdesk.desktop", root / "resources/icons/memdesk.svg"):
    shutil.copy(file, bundle)
shutil.copytree(here / "licenses", bundle / "licenses")
