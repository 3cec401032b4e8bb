"""Finds the bundled icons, themes, templates and demo stores."""

from pathlib import Path


def asset(name: str) -> Path:
    """The path of a resource, in an installed package or in a checkout."""
    package = Path(__file__).parent
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parents[1] / "resources") / name
