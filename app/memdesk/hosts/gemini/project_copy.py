"""A copy of a project for Gemini CLI, which has no switch that ignores a folder's settings."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memdesk.hosts.denied import Denied
from memdesk.storage import git
from memdesk.storage.disk import MAX_FILE_BYTES

_HOSTS_OWN = (".gemini", ".agents", ".env")
_SETTINGS = '{"hooksConfig": {"enabled": false}}'


def copy_project(denied: Denied, copy: Path, poll: Callable[[], object]) -> None:
    """Only the files that could be quoted as evidence: none ignored, linked or large."""
    listing = git.git(denied.root, "ls-files", "-z", "-co", "--exclude-standard")
    for file in map(os.fsdecode, filter(None, listing.split(b"\0"))):
        poll()
        source = denied.root / file
        if file.split("/")[0].lower() in _HOSTS_OWN or file in denied:
            continue
        with suppress(FileNotFoundError, PermissionError):
            plain = source.is_file() and source.resolve() == source
            if plain and source.stat().st_size <= MAX_FILE_BYTES:
                (copy / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy / file)
    (copy / ".gemini").mkdir()
    (copy / ".gemini/settings.json").write_text(_SETTINGS, "utf-8")
