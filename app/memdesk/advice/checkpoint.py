"""The uncommitted files that a conversation has worked on, as they were when its turn began.

They are the project's own text, so they stay in its git folder and out of Memdesk's.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from memdesk.storage import disk
from memdesk.storage.git import worktrees
from memdesk.text.lines import digest

_MOST_FILES, _LARGEST_FILE, _MOST_BYTES = 500, disk.MIB, 16 * disk.MIB
_KEPT_SECONDS = 2 * 24 * 3600


class Checkpoint:
    def __init__(self, checkout: Path, session: str) -> None:
        self._checkout = checkout
        folder = worktrees.list_folder(checkout).with_name("memdesk")
        self._file = folder / f"turn-{digest(session, str(checkout))}.zip"

    def files(self) -> dict[str, bytes]:
        with suppress(OSError, BadZipFile), ZipFile(self._file) as kept:
            return {name: kept.read(name) for name in kept.namelist()}
        return {}

    def renew(self, more: Iterable[str] = ()) -> None:
        """A file that is missing from it is compared with its last commit instead."""
        if not (names := [*dict.fromkeys([*more, *self.files()])][:_MOST_FILES]):
            return
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            with ZipFile(staged := self._file.with_suffix(".new"), "w") as kept:
                room = _MOST_BYTES
                for name in (n for n in names if not os.path.islink(self._checkout / n)):
                    with suppress(OSError, ValueError):
                        data = disk.read_small(self._checkout / name, min(_LARGEST_FILE, room))
                        kept.writestr(name, data)
                        room -= len(data)
            staged.replace(self._file)
            for other in self._file.parent.glob("turn-*"):
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()
