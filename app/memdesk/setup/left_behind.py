"""Works out which project an unused store in Claude Code's folder belonged to."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memdesk.hosts.claude_code.folders import ClaudeFolders, folder_name, host_slug
from memdesk.setup.found import Found, has_memory
from memdesk.storage import git
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

_COMMON_BRANCHES = {"main", "master", "develop", "trunk", "HEAD"}


class LeftBehind:
    def __init__(
        self, claude: ClaudeFolders, projects: Sequence[Path], recorded: Sequence[Path]
    ) -> None:
        self._claude, self._projects, self._recorded = claude, projects, recorded

    def explain(self, found: Found) -> Found:
        transcripts = found.store.root.parent
        slug = transcripts.name.replace("_", "-")
        for project in self._projects:
            if folder_name(project) == slug:
                now = self._claude.memory_folder(project)
                note = f"Left behind: {project} now keeps its memory in {now}"
                return self._tied(found, project, note)
        former = next((path for path in self._recorded if folder_name(path) == slug), None)
        if former and former.is_dir():
            main = self._claude.main_worktree(former)
            return self._tied(found, main, f"Split: {former} shares the memory of {main}")
        if repository := self._repository_of(slug, former, transcripts):
            note = f"Left behind by a removed worktree or folder of {repository}"
            return self._tied(found, repository, note)
        if repository := self._named_like(slug):
            note = f"Left behind, perhaps by a removed worktree of {repository}"
            return self._tied(found, repository, note)
        return self._with_heir(found, slug, former)

    def _tied(self, found: Found, project: Path, note: str) -> Found:
        store = found.store._replace(project=project)
        return Found(store, (note,), belongs_at=self._claude.memory_folder(project))

    def _repository_of(self, slug: str, former: Path | None, transcripts: Path) -> Path | None:
        """The strongest evidence first. Git keeps no record of a worktree that it has removed."""
        known = [each for each in self._projects if git.repository_around(each) == each]
        around = former and git.repository_around(former)
        if around and around != Path.home():
            return self._claude.main_worktree(around)
        branch = _branch_of(transcripts)
        for candidates in (
            [each for each in known if slug in map(host_slug, _listed_worktrees(each))],
            [each for each in known if branch and _had_branch(each, branch)],
        ):
            if len(candidates) == 1:
                return candidates[0]
        return None

    def _named_like(self, slug: str) -> Path | None:
        """Worktrees are commonly made beside their repository, under a longer name."""
        known = (each for each in self._projects if git.repository_around(each) == each)
        starts = [each for each in known if slug.startswith(host_slug(each) + "-")]
        if not (repository := max(starts, key=host_slug, default=None)):
            return None
        name = slug.removeprefix(host_slug(repository.parent))
        moved = any(host_slug(Path("/", each.name)) == name for each in self._projects)
        return None if moved else repository

    def _with_heir(self, found: Found, slug: str, former: Path | None) -> Found:
        """A moved project has no memory yet. Lying beside the old folder is not enough."""
        folder_of = self._claude.memory_folder
        beside = [p for p in self._projects if slug.startswith(host_slug(p.parent) + "-")]
        alike = [p for p in self._projects if slug.endswith(host_slug(Path("/", p.name)))]
        # Claude Code makes the empty folder at the first session, which singles the new name out.
        started = [p for p in (*beside, *alike) if folder_of(p).is_dir()]
        heirs: list[Path] = []
        for group in (alike, started, beside if len(beside) == 1 else []):
            heirs = heirs or [p for p in dict.fromkeys(group) if not has_memory(folder_of(p))]
        if not former and not heirs:
            return replace(found, notes=("No known project uses it",))
        note = (
            f"Left behind by a moved project: {former} no longer exists"
            if former
            else "Left behind, perhaps: no known project uses it"
        )
        heirs = [each for each in heirs if each in started] or heirs
        if len(heirs) != 1:
            return replace(found, notes=(note,))
        note += f"; {heirs[0]} has no memory and may be its new name"
        return Found(found.store, (note,), belongs_at=folder_of(heirs[0]), heir=heirs[0])


def _listed_worktrees(repository: Path) -> list[Path]:
    """Git still lists one whose folder was only deleted."""
    with suppress(OSError):
        records = (repository / ".git/worktrees").glob("*/gitdir")
        return [Path(text_of(read_small(record)).strip()).parent for record in records]
    return []


def _branch_of(transcripts: Path) -> str:
    """The branch on which a session ran, if its name could tell repositories apart."""
    for transcript in sorted(transcripts.glob("*.jsonl"))[:3]:
        with suppress(OSError, ValueError):
            if transcript.is_file():
                with transcript.open("rb") as file:
                    match = re.search(rb'"gitBranch":\s*("(?:[^"\\]|\\.)*")', file.read(65536))
                if match and (branch := str(json.loads(match[1]))) not in _COMMON_BRANCHES:
                    return branch
    return ""


def _had_branch(repository: Path, branch: str) -> bool:
    with suppress(git.ProjectUnreadable):
        refs = git.git(repository, "for-each-ref", "--format=%(refname)")
        return any(ref.endswith(f"/{branch}") for ref in text_of(refs).splitlines())
    return False
