"""The person's choice of agent. It lives outside every store and project, so none can set it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from memdesk.agent_check.agent_choice import AgentChoice, time_limit
from memdesk.errors import MemdeskError, Refused
from memdesk.storage.disk import write_new
from memdesk.storage.mutex import mutex

VERSION = 1


class Saved(NamedTuple):
    choice: AgentChoice = AgentChoice()
    agreed: tuple[tuple[str, ...], ...] = ()


class AgentSettings:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "agent.json"

    def read(self) -> Saved:
        try:
            document = json.loads(self.path.read_bytes())
            if document["version"] > VERSION:
                raise MemdeskError(f"{self.path} is from a newer Memdesk.", "Upgrade Memdesk.")
            choice = AgentChoice(
                str(document["agent"]),
                _words(document.get("command", [])),
                time_limit(str(document.get("seconds", AgentChoice().seconds))),
            )
            return Saved(choice, tuple(map(_words, document.get("agreed", []))))
        except (FileNotFoundError, NotADirectoryError):
            return Saved()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MemdeskError(
                f"Your choice of agent in {self.path} cannot be read: {error}.",
                "Fix it, or delete it and choose again.",
            ) from None

    def save(self, choice: AgentChoice, *, agree: bool) -> None:
        with mutex(self.path.with_name("writer"), timeout=10):
            agreed = {*self.read().agreed, *([choice.identity] if agree else [])}
            document = {"version": VERSION, **choice._asdict(), "agreed": sorted(agreed)}
            staged = self.path.with_suffix(".new")
            try:
                staged.unlink(missing_ok=True)
                # A command may hold a key.
                write_new(staged, json.dumps(document, indent=2).encode(), 0o600)
                os.replace(staged, self.path)
            except OSError as error:
                problem = f"{self.path} cannot be written: {error.strerror}."
                raise Refused(problem, "Free some space or make it writable.") from None


def _words(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise ValueError("a command must be a list of strings")
    return tuple(value)
