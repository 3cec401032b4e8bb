"""Looks up what the names of a project's files can answer: paths, lines, modules and lock files."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from memdesk.facts.manifests import LOCK_FILES
from memdesk.facts.mentions import Mention
from memdesk.facts.sighting import Asker, Sighting, gone, not_there, there, unclear
from memdesk.facts.source import Purpose, purpose_of
from memdesk.facts.tree import ON_DISK, WorkingTree
from memdesk.model.claims import ClaimState
from memdesk.model.commits import UNCOMMITTED
from memdesk.storage.git.history import FileChange

_MEANINGFUL_LINE = 12  # A shorter line, such as a bracket, cannot be followed.
_SAME_FILE = 80  # Percent. A file that was renamed with more changes may have been divided.


class _Paths:
    """Files and their folders, found by the end of their paths."""

    def __init__(self, files: Iterable[str]) -> None:
        self.under: dict[str, list[str]] = defaultdict(list)
        for file in files:
            path = file
            while path:
                self.under[path].append(file)
                path = path.rpartition("/")[0]
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.under:
            self._by_name[path.rpartition("/")[2]].append(path)

    def ending(self, cited: str, project: str) -> list[str]:
        """The likeliest that end so: the exact one, or else those within the project."""
        if exact := [path for path in (project + cited, cited) if path in self.under]:
            return exact[:1]
        named = self._by_name.get(cited.rpartition("/")[2], ())
        matches = sorted(path for path in named if path.endswith(f"/{cited}"))
        return [path for path in matches if path.startswith(project)] or matches


def _readings(key: str, asker: Asker) -> list[str]:
    path = key.rstrip("/").rpartition(".../")[2]
    if path.startswith(("./", "../")):
        return [posixpath.normpath(posixpath.join(asker.folder, path)), path.rpartition("./")[2]]
    return [path]


class PathLookUp:
    def __init__(self, tree: WorkingTree) -> None:
        self._tree, self._history = tree, tree.repository.history
        self._present = _Paths(tree.files)
        self._departures: dict[str, tuple[FileChange | None, str, bool]] = {}

    @cached_property
    def _former(self) -> _Paths:
        return _Paths({*self._history.changes, *self._tree.repository.tracked} - self._tree.files)

    @cached_property
    def _endings(self) -> set[str]:
        return {file.rpartition(".")[2] for file in self._tree.files}

    def changes(self, file: str) -> list[FileChange]:
        """Other files may be stored through a filter, and then never equal their content in git."""
        if purpose_of(file) is Purpose.OTHER and file in self._tree.files:
            return list(self._history.changes.get(file, ()))
        return self._tree.changes(file)

    def path(self, mention: Mention, asker: Asker) -> Sighting | None:
        """None if it is another memory, or no path at all."""
        if mention.key.removeprefix("./") in asker.neighbours:
            return None
        for path in _readings(mention.key, asker):
            present = self._present.ending(path, asker.project)
            former = self._former.ending(path, asker.project)
            former = [each for each in former if each not in self._present.under]
            outside = not any(each.startswith(asker.project) for each in present)
            if present and not (outside and any(p.startswith(asker.project) for p in former)):
                if len(present) > 1:
                    return unclear("several files have this name")
                file = present[0]
                return None if file in asker.memory else there(file, 0, self.changes(file))
            if path.startswith(self._tree.repository.submodules):
                return unclear("it is in a submodule")
            if former:
                return self._left(mention, asker, former)
        # As opposed to `config.fog`, where no file of the project ends so.
        is_one = "/" in mention.key or mention.key.rpartition(".")[2] in self._endings
        return not_there() if is_one else None

    def _left(self, mention: Mention, asker: Asker, former: list[str]) -> Sighting | None:
        departures = [(d[0], *d[1:]) for d in map(self._departure, former) if d[0]]
        if not departures:
            return not_there()
        last, new, intact = min(departures, key=lambda d: self._history.position(d[0].commit))
        if last.file.endswith(".md") and asker.folder == (posixpath.dirname(last.file) or None):
            return None  # Otherwise archiving one entry would put those that name it in doubt.
        if not new:
            return gone(last)
        climb = mention.key[: mention.key.rfind("../") + 3] if "../" in mention.key else ""
        spelled = climb + (new if climb else new.removeprefix(asker.project))
        if "/" not in mention.key and self._present.ending(posixpath.basename(new), "") == [new]:
            spelled = posixpath.basename(new)
        spelled += "/" * mention.key.endswith("/")
        # The end of a folder's path, such as `tests/api`, may well mean another one.
        certain = new in self._tree.files or former == [asker.project + mention.key.rstrip("/")]
        # Git pairs short files by their content alone, and may take one for quite another.
        certain &= bool(posixpath.splitext(new)[1]) == bool(posixpath.splitext(mention.key)[1])
        certain &= purpose_of(new) is purpose_of(last.file) or new not in self._tree.files
        update = spelled if intact and certain and mention.text == mention.key else ""
        return Sighting(ClaimState.CHANGED, f"moved to {new}", new, 0, last.commit, new, update)

    def _departure(self, path: str) -> tuple[FileChange | None, str, bool]:
        """The removal of its last file, where most files then went, and whether they went whole."""
        if path not in self._departures:
            removals = [r for file in self._former.under[path] if (r := self._removal(file))]
            last = min(removals, key=lambda r: self._history.position(r.commit), default=None)
            together = [each for each in removals if last and each.commit == last.commit]
            places, intact = Counter[str](), True
            for removal in together:
                below, (new, whole) = removal.file.removeprefix(path), self._new_name(removal)
                places[new.removesuffix(below) if new.endswith(below) else ""] += 1
                intact &= whole or bool(below)
            new, votes = max(places.items(), key=lambda pair: pair[1], default=("", 0))
            self._departures[path] = (last, new if 2 * votes > len(together) else "", intact)
        return self._departures[path]

    def _removal(self, file: str) -> FileChange | None:
        """A merge that takes over a removal only repeats it."""
        removals = (change for change in self._tree.changes(file) if not change.after)
        return min(removals, key=lambda change: change.commit.is_merge, default=None)

    def _new_name(self, removal: FileChange) -> tuple[str, bool]:
        seen, whole, step = set(), True, removal
        while step.other_name and step.other_name not in seen:
            seen.add(file := step.other_name)
            whole &= step.similarity >= _SAME_FILE
            if file in self._tree.files:
                return file, whole
            step = self._removal(file) or step
        return "", False

    def arrival(self, found: Sighting) -> Sighting:
        """For a path of which an entry says that it does not exist yet."""
        changes = (self.changes(file) for file in self._present.under[found.file])
        firsts = (own[-1].commit for own in changes if own)
        first = max(firsts, key=self._history.position, default=UNCOMMITTED)
        return Sighting(ClaimState.CHANGED, "added", found.file, 0, first, found.file)

    def line(self, mention: Mention, found: Sighting, later: list[FileChange]) -> Sighting:
        """Line numbers drift in sound entries too, so only one past the file's end is a lead."""
        number, file = int(mention.value), found.file
        then = _lines(self._tree.text(later[-1].before)) if later else []
        now = _lines(self._tree.text(ON_DISK + file))

        def there_at(line: int, said: str = "") -> Sighting:
            return found._replace(line=line, said=said or f"{file}:{line}")

        if not now or not 0 < number <= len(then) or len(then[number - 1]) < _MEANINGFUL_LINE:
            return there_at(min(number, len(now))) if now else found
        if now[number - 1 : number] == [text := then[number - 1]]:
            return there_at(number)
        moved = now.index(text) + 1 if now.count(text) == 1 else 0
        if number > len(now) and moved:
            update = mention.text.removesuffix(mention.value) + str(moved)
            said = f"moved to line {moved}"
            return Sighting(ClaimState.CHANGED, said, file, moved, later[0].commit, update, update)
        if number > len(now):
            return gone(later[0], number)
        if moved:
            return there_at(moved, f"that line is now line {moved}")._replace(now=f"{file}:{moved}")
        return there_at(number, "" if text in now else "that line was rewritten")

    def module(self, mention: Mention, asker: Asker) -> Sighting | None:
        """None for one that the project never had, such as `pytest`."""
        files = (f"{mention.key}.py", f"{mention.key}/__main__.py")
        sightings = [self.path(mention._replace(key=file), asker) for file in files]
        known = [each._replace(update="") for each in sightings if each and each.file]
        return min(known, key=lambda each: each.state is not ClaimState.FOUND, default=None)

    def left_manager(self, mention: Mention, asker: Asker) -> Sighting | None:
        """If its lock file has gone, and that of a rival stands in the same folder."""
        family = next((each for each in LOCK_FILES if mention.value in each), {})

        def locks(paths: _Paths, manager: str) -> list[str]:
            names = (family[manager], f"{family[manager]}b")  # Bun's was once binary.
            return [file for name in names for file in paths.ending(name, asker.project)]

        if not family or locks(self._present, mention.value):
            return None
        for removal in filter(None, map(self._removal, locks(self._former, mention.value))):
            for rival in family:
                folders = map(posixpath.dirname, locks(self._present, rival))
                if posixpath.dirname(removal.file) in folders:
                    said = f"the project left {mention.value} for {rival}"
                    return Sighting(
                        ClaimState.CHANGED, said, removal.file, 0, removal.commit, rival
                    )
        return None


def _lines(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").splitlines()]
