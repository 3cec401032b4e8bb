"""Reads and edits `.memdesk.toml`. A mistake is reported with its line, never passed over."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.model.store import HOST_UNITS, POLICY_FILE, Dismissal, Policy
from memdesk.text.encoding import decode, text_of

VERSION = 1
_SEVERITIES = ("error", "warning", "note", "off")
_COUNTS = (
    *("hub_bytes", "host_size", "host_lines", "bullet_codepoints", "near_percent"),
    *("review_days", "retention_days"),
)
_KEYS = (
    *_COUNTS,
    *("version", "host_unit", "owner", "readers", "durable", "perishable"),
    *("review_days_by_type", "severities", "dismissed"),
)


class TomlMistake(MemdeskError):
    def __init__(self, file: str, line: int | None, mistake: str) -> None:
        place = f"{file}, line {line}" if line else file
        super().__init__(f"{place}: {mistake}.", "Correct it or remove it.")
        self.file, self.line, self.mistake = file, line, mistake


def read_toml(file: str, data: bytes) -> dict[str, Any]:
    import tomllib  # Most stores have no TOML file, and the hook starts often.

    decoded = decode(data)
    if decoded.bad_line:
        raise TomlMistake(file, decoded.bad_line, "this is not UTF-8")
    try:
        return tomllib.loads(decoded.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        number = int(line[1]) if line else decoded.text.rstrip().count("\n") + 1
        cause = str(error).partition(" (at")[0].lower()
        raise TomlMistake(file, number, f"this is not valid TOML ({cause})") from None


def line_of_key(data: bytes, key: str) -> int | None:
    text = text_of(data)
    match = re.search(rf"""(?m)(?:^|[{{,.])[ \t\["']{{0,20}}{re.escape(key)}\b""", text)
    return text.count("\n", 0, match.start()) + 1 if match else None


def parse_policy(
    data: bytes | None, rule_ids: Callable[[], frozenset[str]] | None = None
) -> Policy:
    """`rule_ids` loads every kind, so it is called only if the policy names a rule."""
    if data is None:
        return Policy()
    settings: dict[str, Any] = {}
    for spelling, value in read_toml(POLICY_FILE, data).items():
        key = spelling.lower().replace("-", "_")
        try:
            settings[key] = _checked(
                key, value, rule_ids() if rule_ids and key == "severities" else None
            )
        except ValueError as error:
            mistake, culprit = (*error.args, spelling)[:2]
            raise TomlMistake(POLICY_FILE, line_of_key(data, culprit), mistake) from None
    settings.pop("version", None)
    return Policy(**settings)


def _checked(key: str, value: Any, rule_ids: frozenset[str] | None) -> Any:
    """The value for `Policy`. A ValueError holds the mistake and perhaps the key at fault."""
    if key == "version" and value != VERSION:
        raise ValueError(f"this Memdesk reads version {VERSION} only; a newer one may be needed")
    if key in _COUNTS:
        return _count(key, value, least=0 if key == "retention_days" else 1)
    if key == "host_unit" and value not in HOST_UNITS:
        raise ValueError(f"host_unit must be one of {', '.join(HOST_UNITS)}")
    if key in ("owner", "readers") and not isinstance(value, str):
        raise ValueError(f"{key} must be text in quotes")
    if key in ("durable", "perishable"):
        if not isinstance(value, list) or not all(isinstance(v, str) and v for v in value):
            raise ValueError(f"{key} must be a list of section names")
        return tuple(name.lower() for name in value)
    if key in ("review_days_by_type", "severities") and not isinstance(value, dict):
        raise ValueError(f"{key} must be a table")
    if key == "review_days_by_type":
        return {name.lower(): _count(name, days) for name, days in value.items()}
    if key == "severities":
        return {rule: _severity(rule, level, rule_ids) for rule, level in value.items()}
    if key == "dismissed":
        return _dismissals(value)
    if key not in _KEYS:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {near}?" for near in get_close_matches(key, _KEYS, 1))
        raise ValueError(f"{key} is not a policy key{hint}".rstrip("?"))
    return value


def _count(key: str, value: Any, least: int = 1) -> int:
    if type(value) is not int or value < least:
        raise ValueError(f"{key} must be a whole number, {least} or more, without quotes", key)
    return value


def _severity(rule: str, level: Any, rule_ids: frozenset[str] | None) -> str:
    if rule == "unassessed":
        raise ValueError("what could not be read stays unassessed; it has no severity", rule)
    if rule_ids is not None and rule not in rule_ids:
        raise ValueError(f"{rule} is not a rule", rule)
    if str(level).lower() not in _SEVERITIES:
        raise ValueError(f"the severity of {rule} must be one of {', '.join(_SEVERITIES)}", rule)
    return str(level).lower()


def _dismissals(value: Any) -> tuple[Dismissal, ...]:
    try:
        dismissals = tuple(Dismissal(**table) for table in value)
        if all(dismissal.reason.strip() for dismissal in dismissals):
            return dismissals
    except (TypeError, AttributeError):
        pass
    raise ValueError("each [[dismissed]] needs rule, file, fingerprint and reason")


def edit_policy(
    text: str,
    settings: Mapping[str, str | int],
    dismiss: Sequence[Dismissal] = (),
    undismiss: Collection[str] = (),
) -> str:
    """Change settings or dismissals, keeping the file's comments and layout."""
    import tomlkit

    document = tomlkit.parse(text or f"version = {VERSION}\n")
    for key, value in settings.items():
        document[key] = value
    for each in dismiss:
        document.setdefault("dismissed", tomlkit.aot()).append(each._asdict())
    dismissed = document.get("dismissed", [])
    for position in reversed(range(len(dismissed))):
        if dismissed[position]["fingerprint"] in undismiss:
            del dismissed[position]
    return document.as_string()
