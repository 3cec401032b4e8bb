"""The person's own agent: which one it is, what it is sent, and the command that starts it."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.presets import PRESETS
from memdesk.agent_check.requests import Request
from memdesk.errors import MemdeskError
from memdesk.model.store import Store
from memdesk.storage import disk
from memdesk.storage.mutex import mutex
from memdesk.storage.programs import find_program
from memdesk.text.as_data import as_data

VERSION = 1


class Saved(NamedTuple):
    choice: AgentChoice = AgentChoice()
    agreed: tuple[tuple[str, ...], ...] = ()


class OwnAgent:
    """The choice is kept outside every store and project, so that none can set it."""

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

    def choice(self) -> AgentChoice:
        return self.read().choice

    def is_agreed(self, choice: AgentChoice) -> bool:
        return choice.identity in self.read().agreed

    def choose(self, choice: AgentChoice, *, agree: bool = False) -> None:
        written_command(choice)
        with mutex(self.path.with_name("writer"), timeout=10):
            agreed = {*self.read().agreed, *([choice.identity] if agree else [])}
            document = {"version": VERSION, **choice._asdict(), "agreed": sorted(agreed)}
            # A command may hold a key.
            disk.save_own_file(self.path, json.dumps(document, indent=2).encode(), 0o600)


def _words(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise ValueError("a command must be a list of strings")
    return tuple(value)


class Launch(NamedTuple):
    name: str
    command: tuple[str, ...]
    seconds: int
    remedy: str
    in_a_copy: bool = False


def installed_presets() -> list[str]:
    return [
        name for name, each in PRESETS.items() if find_program(each.program, each.inside_npm_folder)
    ]


def split_command(line: str) -> tuple[str, ...]:
    """Quotes group words. Nothing else that a shell would do is done."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if disk.on_windows():
        words.escape = ""
    try:
        return tuple(words)
    except ValueError as error:
        raise MemdeskError(f"The command cannot be read: {str(error).lower()}.") from None


def join_command(command: tuple[str, ...]) -> str:
    plain = disk.on_windows() and not any(mark in "".join(command) for mark in "\"'")
    return subprocess.list2cmdline(command) if plain else shlex.join(command)


def written_command(choice: AgentChoice) -> tuple[str, ...]:
    """The command before its program has been looked for, and the project's rules are added."""
    if preset := PRESETS.get(choice.agent):
        return (preset.program, *preset.arguments)
    if choice.agent != CUSTOM:
        advice = f"Pass --agent {'|'.join(PRESETS)}, or --agent-command."
        raise MemdeskError("No agent is chosen.", advice)
    if not choice.command or not choice.command[0]:
        raise MemdeskError("The agent's command is empty.", "Name a program and its arguments.")
    return choice.command


def name_of(choice: AgentChoice) -> str:
    preset = PRESETS.get(choice.agent)
    return preset.label if preset else Path(written_command(choice)[0]).name


def notice(choice: AgentChoice) -> str:
    """What is sent to whom."""
    if preset := PRESETS.get(choice.agent):
        name, limits = preset.label, preset.limits
        receiver = f"{preset.maker}, or the provider that you have set it to use, at your cost"
    else:
        name, receiver = "your command", "whichever service it uses"
        limits = "Memdesk cannot keep your own command to reading; its arguments must do that."
    return (
        f"Memdesk starts {name} in the project, and gives it each entry's text, its leads, and "
        "sentences of other entries and instruction files, with likely secrets masked. "
        f"The agent sends these, and any file that it reads, unmasked, to {receiver}.\n\n"
        f"{limits}\n\nIts answers wait in the Inbox until you decide."
    )


def launch_for(choice: AgentChoice, project: Path) -> Launch:
    program, *arguments = written_command(choice)
    if preset := PRESETS.get(choice.agent):
        from memdesk.hosts.denied import Denied  # Its patterns are slow to import.

        found = [_by_name(project, program, preset.inside_npm_folder)]
        if disk.on_windows() and found[0].endswith(".js"):
            found.insert(0, _by_name(project, "node"))
        arguments += preset.for_project(Denied(project))
    else:
        found = [_own_program(project, os.path.expanduser(program))]
    remedy = preset.remedy if preset else "Run it in a terminal to see that it is signed in."
    in_a_copy = bool(preset and preset.in_a_copy)
    return Launch(name_of(choice), (*found, *arguments), choice.seconds, remedy, in_a_copy)


def _own_program(project: Path, program: str) -> str:
    if program.lower().endswith((".cmd", ".bat")):
        raise MemdeskError(
            f"{program} would be run by a shell.", "Name the program that it starts."
        )
    if os.path.isabs(program):
        if not os.path.isfile(program):
            raise MemdeskError(f"{program} was not found.", "Check the agent's command.")
        return program
    if os.path.dirname(program):
        raise MemdeskError(f"{program} is a relative path.", "Give the program's full path.")
    return _by_name(project, program.removesuffix(".exe") if disk.on_windows() else program)


def _by_name(project: Path, name: str, *inside_npm_folder: str) -> str:
    if not (found := find_program(name, *inside_npm_folder)):
        raise MemdeskError(
            f"{name} was not found on the PATH.",
            "Install it, choose another agent, or give a command with its full path.",
        )
    # A project's own tools are often on the PATH. A home folder kept in git is no such project.
    root = project.resolve()
    if root != Path.home().resolve() and Path(found).parent.resolve().is_relative_to(root):
        raise MemdeskError(
            f"{found} is inside the project, so it was not started.",
            "Take its folder off the PATH, or give a command with the full path.",
        )
    return found


def request_text(request: Request, store: Store) -> str:
    """With how to hand in the answers, for a person to paste into any agent."""
    command = ("memdesk", "answer", str(store.root), "--kind", store.kind, "--file", "-")
    handing_in = (
        "Give your answers, one a line, on standard input to this command. If it refuses one, "
        "correct that answer and give it again.\n"
    )
    handing_in += "".join(f"{line}\n" for line in as_data(join_command(command)))
    return f"{request.text}\n\n{handing_in}"
