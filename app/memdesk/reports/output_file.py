"""Writes a report or a baseline, but never over memory or Memdesk's own files."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from memdesk.errors import MemdeskError, Refused
from memdesk.model.store import LOCK_FILE, OWN_FILES
from memdesk.review.result import ScanResult
from memdesk.service.stores import Stores


def write_output(
    path: Path, data: bytes, scans: Iterable[ScanResult], stores: Stores, *, private: bool = False
) -> None:
    if _is_protected(Path(os.path.realpath(path)), list(scans), stores):
        raise Refused(
            f"{path} is memory, or one of Memdesk's own files, so it is not written.",
            "Choose another name.",
        )
    try:
        if private:
            path.touch(0o600)
            path.chmod(0o600)
        path.write_bytes(data)
    except OSError as error:
        problem = f"{path} cannot be written: {error.strerror}."
        raise MemdeskError(problem, "Choose another place.") from None


def _is_protected(path: Path, scans: list[ScanResult], stores: Stores) -> bool:
    if path.suffix.lower() == ".md" or path.name in (*OWN_FILES, LOCK_FILE):
        return True
    if ".beads" in path.parts or any(path.is_relative_to(own.resolve()) for own in stores.folders):
        return True
    if not os.path.isfile(path):
        return False
    read = {scan.store.key for scan in scans}
    context = (s for s in stores.authorized() if path.is_relative_to(s.root) and s.key not in read)
    for scan in (*scans, *(stores.reader(store).assess() for store in context)):
        sources = scan.snapshot.sources
        files = (scan.store.root / file for file in (*sources.modes, *sources.unread))
        if any(os.path.exists(file) and file.samefile(path) for file in files):
            return True
    return False
