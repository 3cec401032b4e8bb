"""OpenHands' memory: the person's hub and the project's, which share one limit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdesk.hosts.memory import HUB, Cut, HubPlace, Memory, losing
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.store import Policy
from memdesk.storage.disk import read_small
from memdesk.text.encoding import decode

LIMIT = 6000
_FOLDER = ".openhands/memory"
_NOTICE = "[earlier memory truncated]"
_PROJECT_HEADING = f"# Project memory ({_FOLDER}/{HUB})\n"
_DAILY_NOTE = re.compile(r"\d{4}-\d\d-\d\d\.md")
_ADVICE = "OpenHands drops lines from the top, so keep lasting rules last."


def _own_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("OH_PERSISTENCE_DIR") or "~/.openhands").expanduser() / "memory"


class OpenHandsMemory(Memory):
    cut = Cut.START
    limit = "It loads 6,000 characters of your hub and the project's together, and drops the top."

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        yield HubPlace(_own_folder(environment), note="User scope")
        yield from (HubPlace(project / _FOLDER, project) for project in projects)

    @property
    def _is_the_persons(self) -> bool:
        return self.root == _own_folder(self.environment).resolve()

    def is_in_place(self) -> bool:
        return self._is_the_persons or self.root.match(_FOLDER)

    def finds_unaided(self, file: str) -> bool:
        return bool(_DAILY_NOTE.fullmatch(file))

    def _persons_hub(self) -> tuple[int, str]:
        """Its length as the host counts it, and why it could not be read."""
        try:
            return len(_as_read(read_small(_own_folder(self.environment) / HUB))), ""
        except (FileNotFoundError, NotADirectoryError):
            return 0, ""
        except OSError as error:
            return 0, str(error.strerror)

    def unreadable(self) -> Mapping[Path, str]:
        cause = "" if self._is_the_persons else self._persons_hub()[1]
        return {_own_folder(self.environment) / HUB: cause} if cause else {}

    def _room(self) -> tuple[int, str]:
        """What the headings and the other hub leave for this one, and a word on that."""
        moved = self.environment.get("OH_PERSISTENCE_DIR")
        named = _own_folder(self.environment) / HUB if moved else f"~/{_FOLDER}/{HUB}"
        heading = f"# User memory ({named})\n"
        if self._is_the_persons:
            return LIMIT - len(heading), "A project's own hub can take up to half."
        if not (other := self._persons_hub()[0]):
            return LIMIT - len(_PROJECT_HEADING), ""
        shared = LIMIT - len(heading + "\n\n" + _PROJECT_HEADING)
        room = shared - other if other <= shared // 2 else shared // 2
        return room, f"Your own hub takes {shared - room:,}."

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        data = files.get(HUB, b"")
        text, body, (room, shared) = decode(data).text, _as_read(data), self._room()
        used, caveat = LIMIT - room + len(body) if body else 0, f"{_ADVICE} {shared}".strip()
        budget = Budget("host-size", "OpenHands' limit", HUB, "code points", used, LIMIT)
        whole = LoadedText(HUB, text, body, (budget._replace(caveat=caveat),))
        if text.strip() and not body:
            skipped = whole._replace(status="skipped by OpenHands, since it is not UTF-8")
            return (skipped._replace(first_lost_line=1),)
        if len(body) <= room:
            return (whole,)
        kept, left = list[str](), room - len(_NOTICE)
        for line in reversed(body.splitlines()):
            if (left := left - len(line) - 1) < 0:
                break
            kept.append(line)
        lost = "".join(text.rstrip().splitlines(keepends=True)[: -len(kept) or None])
        cut = whole._replace(loaded="\n".join([_NOTICE, *reversed(kept)]))
        return (losing(cut, 0, len(lost)),)


def _as_read(data: bytes) -> str:
    """The host skips a file that is not UTF-8, and reads every line ending as one character."""
    decoded = decode(data)
    readable = decoded.codec == "utf-8" and not decoded.bad_line
    return re.sub(r"\r\n?", "\n", decoded.text).strip() if readable else ""
