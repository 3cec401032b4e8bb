"""`config.toml`, read as the server reads it: one mistake resets both of its tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from memdesk.config.policy import TomlMistake, line_of_key, read_toml
from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.errors import Refused
from memdesk.model.entries import Snapshot

CONFIG = "config.toml"
_MEMORY: dict[str, Any] = {
    "cap_memory_bytes": 16384,
    "cap_user_bytes": 4096,
    "cap_lessons_bytes": 16384,
    "strict_content_policy": False,
    "lesson_floor": 0.2,
    "lesson_min_attempts": 3,
    "episodic_ttl_days": 30,
    "max_episodes": 50000,
    "decay_lambda": 0.02,
    "decay_floor": 0.05,
}
_CURATION: dict[str, Any] = {
    "memory_mode": "auto",
    "grounding_check": False,
    "quarantine_failure_ratio": 0.66,
    "quarantine_min_attempts": 5,
}


class Config(NamedTuple):
    values: dict[str, Any]
    mistake: TomlMistake | None = None
    vectors: bool = True

    @property
    def mode(self) -> str:
        return "review" if self.values["memory_mode"].lower() == "review" else "auto"


def read_config(data: bytes | None) -> Config:
    defaults = _MEMORY | _CURATION
    try:
        document = read_toml(CONFIG, data) if data else {}
        if "curation" in document and "discipline" in document:
            raise _mistake(data, "discipline", "both [curation] and [discipline] are present")
        curation = "discipline" if "discipline" in document else "curation"
        values = dict(_table(data, document, "memory", _MEMORY))
        values |= _table(data, document, curation, _CURATION)
    except TomlMistake as mistake:
        return Config(defaults, mistake)
    vectors = document.get("vector_store", document.get("chroma"))
    return Config(
        defaults | values, None, not isinstance(vectors, dict) or vectors.get("enabled", True)
    )


def _table(
    data: bytes | None, document: dict[str, Any], name: str, known: dict[str, Any]
) -> Iterator[tuple[str, Any]]:
    table = document.get(name, {})
    if not isinstance(table, dict):
        raise _mistake(data, name, f"{name} is not a table")
    for key, value in table.items():
        if key not in known:
            if name == "memory":
                raise _mistake(data, key, f"[memory] has the unknown key {key}")
            continue
        expected = (int, float) if type(known[key]) is float else (type(known[key]),)
        if type(value) not in expected or (expected == (int,) and value < 0):
            raise _mistake(data, key, f"{key} has a value of the wrong type")
        yield key, value


def _mistake(data: bytes | None, key: str, mistake: str) -> TomlMistake:
    return TomlMistake(CONFIG, line_of_key(data or b"", key), mistake)


class SwitchMode(Action):
    id = "mode"
    label = "Switch the review mode"
    mode: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        other = "auto" if read_config(snapshot.files.get(CONFIG)).mode == "review" else "review"
        options = (
            ("review", "Review: agents' entries wait here"),
            ("auto", "Auto: they are live at once"),
        )
        yield Field("mode", "Mode", Input.CHOICE, other, options)

    def plan(self, draft: Draft) -> None:
        import tomlkit

        if mistake := read_config(draft.files.get(CONFIG)).mistake:
            raise Refused(mistake.problem, "The server ignores the mode until that is fixed.")
        document = tomlkit.parse(draft.text(CONFIG))
        # Adding [curation] beside [discipline] would itself reset the file.
        name = "discipline" if "discipline" in document else "curation"
        document.setdefault(name, tomlkit.table())["memory_mode"] = self.mode
        draft.write(CONFIG, document.as_string())
