"""The person's own agent: which one it is, what it is sent, and the command that starts it."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice
from memdesk.agent_check.agent_settings import AgentSettings
from memdesk.agent_check.presets import PRESETS
from memdesk.errors import MemdeskError
from memdesk.storage import disk
from memdesk.storage.programs import find_program

if TYPE_CHECKING:
    from memdesk.service.stores import Stores


class Launch(NamedTuple):
    name: str
    command: tuple[str, ...]
    seconds: int
    remedy: str
    in_a_copy: bool = False


class OwnAgent:
    def __init__(self, stores: Stores) -> None:
        self._settings = AgentSettings(stores.folders.config)

    def choice(self) -> AgentChoice:
        return self._settings.read().choice

    def is_agreed(self, choice: AgentChoice) -> bool:
        return choice.identity in self._settings.read().agreed

    def choose(self, choice: AgentChoice, *, agree: bool = False) -> None:
        written_command(choice)
        self._settings.save(choice, agree=agree)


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


def notice(choice: AgentChoice, project: Path) -> str:
    """What is sent to whom."""
    if preset := PRESETS.get(choice.agent):
        name, limits = preset.label, preset.limits
        receiver = f"{preset.maker}, or the provider that you have set it to use, at your cost"
    else:
        name, receiver = "your command", "whichever service it uses"
        limits = "Memdesk cannot keep your own command to reading; its arguments must do that."
    return (
        f"Memdesk starts {name} for {project}, and gives it each entry's text, related entries, "
        "and the project's commits and diffs since then, with likely secrets masked. "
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
