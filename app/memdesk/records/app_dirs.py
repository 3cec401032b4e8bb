"""Where Memdesk keeps its own files. Light enough for the hook to import."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from memdesk.model.store import Store
from memdesk.storage.cache import Cache
from memdesk.text.lines import digest

WORKTREES, DATABASE = "worktrees", "ledger.sqlite"


class AppDirs(NamedTuple):
    config: Path
    state: Path
    cache: Path

    @classmethod
    def under(cls, folder: Path) -> AppDirs:
        return cls(folder / "config", folder / "state", folder / "cache")

    @classmethod
    def default(cls) -> AppDirs:
        if home := os.environ.get("MEMDESK_HOME"):
            return cls.under(Path(home).expanduser().absolute())
        import platformdirs

        folders = platformdirs.PlatformDirs("memdesk", appauthor=False)
        return cls(folders.user_config_path, folders.user_state_path, folders.user_cache_path)

    def records_of(self, store: Store) -> Path:
        if worktree := store.worktree:
            return self.records_of(worktree.original) / WORKTREES / worktree.id
        return self.state / "stores" / digest(store.key, length=16)

    def tally_of(self, project: Path) -> Path:
        return self.state / "transcripts" / f"{digest(str(project), length=16)}.json"

    def cache_of(self, root: Path) -> Cache:
        """For any store or project, whether or not it is authorized."""
        return Cache(self.cache / digest(str(root), length=16))
