"""Reads the hosts' settings, which may be absent, damaged or of an unexpected shape."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from memdesk.storage.disk import MIB, read_small
from memdesk.text.encoding import text_of

Settings = dict[str, Any]
Value = TypeVar("Value")
_MOST_BYTES = 64 * MIB
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)


class SettingsFiles:
    """A file that cannot be read counts as empty, and is named in `problems`."""

    def __init__(self) -> None:
        self.problems: dict[Path, str] = {}

    def json(self, path: Path) -> Settings:
        return self._read(path, "JSON", lambda text: json.loads(text.strip() or "{}"))

    def json_with_comments(self, path: Path) -> Settings:
        def parse(text: str) -> object:
            return json.loads(_STRING_OR_COMMENT.sub(r"\1", text).strip() or "{}")

        return self._read(path, "JSON", parse)

    def json5(self, path: Path) -> Settings:
        def loads(text: str) -> object:
            import json5  # Most people have no such file.

            return json5.loads(text.strip() or "{}")

        return self._read(path, "JSON5", loads)

    def toml(self, path: Path) -> Settings:
        import tomllib

        return self._read(path, "TOML", tomllib.loads)

    def lines(self, path: Path) -> list[str]:
        read = self._read(path, "text", lambda text: {"lines": text.splitlines()})
        return list(read.get("lines", ()))

    def subfolders(self, parent: Path) -> list[Path]:
        try:
            return sorted(child for child in parent.iterdir() if child.is_dir())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.problems[parent] = str(error.strerror)
            return []

    def _read(self, path: Path, language: str, parse: Callable[[str], object]) -> Settings:
        try:
            parsed = parse(text_of(read_small(path, _MOST_BYTES)))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            self.problems[path] = str(getattr(error, "strerror", f"It is not valid {language}"))
            return {}
        return parsed if isinstance(parsed, dict) else {}


def value_at(settings: object, *keys: str) -> object:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def setting(scopes: Iterable[Settings], *keys: str, default: Value) -> Value:
    """The value in the first scope that has one of the default's type."""
    values: Iterable[Any] = (value_at(scope, *keys) for scope in scopes)
    return next((value for value in values if type(value) is type(default)), default)


def strings(value: object) -> list[str]:
    """A setting that is one text or a list of them. Blank ones are left out."""
    listed = value if isinstance(value, list) else [value]
    return [each.strip() for each in listed if isinstance(each, str) and each.strip()]
