"""Runs a program within limits of time and output, and leaves none of its processes behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO, NamedTuple

from memdesk.storage.programs import NO_CONSOLE, find_program

_KEPT_BYTES, _MOST_BYTES = 1 << 20, 8 << 20
_POLL_SECONDS, _GRACE_SECONDS = 0.05, 1.0


class EarlyEnd(Enum):
    """Why a program was ended."""

    TOO_SLOW = auto()
    TOO_MUCH_OUTPUT = auto()
    UNWANTED = auto()


class Finished(NamedTuple):
    code: int
    out: str  # Only the end of each is kept.
    err: str
    cut: EarlyEnd | None = None


class _Tail(threading.Thread):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe, self._kept, self.size = pipe, b"", 0
        self.start()

    def run(self) -> None:
        with suppress(OSError), self._pipe:
            while piece := self._pipe.read(64 << 10):
                self._kept = (self._kept + piece)[-_KEPT_BYTES:]
                self.size += len(piece)

    def text(self) -> str:
        self.join(_GRACE_SECONDS)  # A process that has left the group may hold the pipe open.
        return self._kept.decode(errors="replace")


def run(
    command: Sequence[str],
    folder: Path,
    given: str,
    seconds: float,
    is_unwanted: Callable[[], bool],
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """What it has printed is returned even if it has to be ended."""
    process = subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **variables} if variables else None,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        creationflags=NO_CONSOLE,
    )
    try:
        assert process.stdin and process.stdout and process.stderr
        out, err = _Tail(process.stdout), _Tail(process.stderr)
        data = given.encode(errors="replace")
        threading.Thread(target=_feed, args=(process.stdin, data), daemon=True).start()
        deadline, cut = time.monotonic() + seconds, None
        while not cut and not _has_ended(process, _POLL_SECONDS):
            if is_unwanted():
                cut = EarlyEnd.UNWANTED
            elif out.size > _MOST_BYTES:
                cut = EarlyEnd.TOO_MUCH_OUTPUT
            elif time.monotonic() > deadline:
                cut = EarlyEnd.TOO_SLOW
    finally:
        _end(process)
    return Finished(process.returncode, out.text(), err.text(), cut)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # It may exit without reading.
        while data:
            data = data[pipe.write(data) :]


def _has_ended(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None and (taskkill := find_program("taskkill")):
            subprocess.run(
                [taskkill, "/T", "/F", "/PID", str(process.pid)],
                capture_output=True,
                creationflags=NO_CONSOLE,
            )
    else:
        # Asked first, so that it can end the children that it keeps in groups of their own.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGTERM)
            _has_ended(process, _GRACE_SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
