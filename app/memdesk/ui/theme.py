"""Colours and fonts, light or dark as the system is unless the curator chose."""

from __future__ import annotations

import json
import sys
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from memdesk.assets import asset

SCHEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
_PALETTE = {
    "page": (_Role.Window, _Role.Base, _Role.Button, _Role.ToolTipBase),
    "text": (
        _Role.WindowText,
        _Role.Text,
        _Role.ButtonText,
        _Role.HighlightedText,
        _Role.ToolTipText,
    ),
    "band": (_Role.AlternateBase,),
    "info_back": (_Role.Highlight,),
    "faint": (_Role.PlaceholderText,),
    "link": (_Role.Link,),
    "line": (_Role.Mid, _Role.Dark, _Role.Light),
}
_in_use: dict[str, str] = {}


@cache
def named_colours(scheme: str) -> dict[str, str]:
    colours: dict[str, str] = json.loads(asset(f"themes/{scheme}.json").read_text("utf-8"))
    return colours


def colour(name: str) -> QColor:
    return QColor(_in_use[name])


def is_dark() -> bool:
    return colour("page").lightness() < 128


def apply(app: QApplication, scheme: str) -> None:
    if scheme not in SCHEMES[1:]:
        scheme = "dark" if app.styleHints().colorScheme() is Qt.ColorScheme.Dark else "light"
    colours, palette = named_colours(scheme), QPalette()
    _in_use.update(colours)
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    for role in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    sheet = Template(asset("themes/window.qss").read_text("utf-8"))
    styled = sheet.substitute(colours, icons=asset("icons").as_posix())
    if app.styleSheet() != styled:
        app.setPalette(palette)
        app.setStyleSheet(styled)


def prepare(app: QApplication) -> None:
    app.setStyle("Fusion")
    base = app.font()
    if base.family() in ("Sans Serif", "DejaVu Sans"):  # No desktop has chosen a font.
        base.setFamilies(["Inter", "Noto Sans", base.family()])
        base.setPointSizeF(10)
        app.setFont(base)


@cache
def font(scale: float = 1, *, bold: bool = False, mono: bool = False) -> QFont:
    base = QApplication.font()
    made = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if mono else QFont(base)
    if mono and sys.platform == "win32":  # Qt's choice there is Courier, which may be missing.
        made.setFamilies(["Consolas", made.family(), "DejaVu Sans Mono", "Liberation Mono"])
    made.setPointSizeF(base.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made
