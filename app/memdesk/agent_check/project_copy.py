"""A temporary copy of a project, for a host that has no switch to ignore a folder's settings."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from memdesk.errors import MemdeskError
from memdesk.records.app_dirs import AppDirs
from memdesk.storage import git
from memdesk.storage.disk import MAX_FILE_BYTES

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied

_HOSTS_OWN = (".gemini", ".agents", ".env")
_SETTINGS = '{"hooksConfig": {"enabled": false}}'


def copy_of(denied: Denied, stack: ExitStack, poll: Callable[[], object]) -> Path:
    # Not in the system's temporary folder: the host looks for settings in the folders above.
    parent = AppDirs.default().state
    try:
        parent.mkdir(parents=True, exist_ok=True)
        made = TemporaryDirectory(prefix="check-", dir=parent, ignore_cleanup_errors=True)
        copy = Path(stack.enter_context(made))
        _fill(denied, copy, poll)
    except OSError as error:
        raise MemdeskError(f"The project cannot be copied to {parent}: {error.strerror}.") from None
    return copy


def _fill(denied: Denied, copy: Path, poll: Callable[[], object]) -> None:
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
