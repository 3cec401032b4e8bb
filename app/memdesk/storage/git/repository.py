"""A project at one commit: its files, their contents and its history."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache, partial
from hashlib import file_digest, sha1, sha256
from io import BytesIO
from itertools import accumulate, groupby
from pathlib import Path
from typing import IO

from memdesk.storage import disk
from memdesk.storage.git import ProjectUnreadable, git, names_in, repository_around, shared_folder
from memdesk.storage.git.history import MAX_COMMITS, History, Log, read_log

_BATCH_BYTES, _MOST_PIPED_BYTES = 64 << 20, 4 << 20


@lru_cache(maxsize=8)
def _shared(root: Path, head: str, shallow_from: str) -> Repository:
    """So that a project's stores, and one scan and the next, ask git only once."""
    return Repository(root, head, shallow_from)


class Repository:
    """A project at one commit. Each answer is fetched when first needed, and only once."""

    def __init__(self, root: Path, head: str, shallow_from: str) -> None:
        """`shallow_from` is the oldest commit of a shallow clone, and empty for a full one."""
        self.root, self.head, self.shallow_from = root, head, shallow_from

    @staticmethod
    def open(project: Path | None) -> Repository | str:
        """The repository around a folder, or why there is none."""
        root = repository_around(project) if project else None
        if root is None:
            return "no git repository is tied to this store"
        question = ("rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        shallow, _, head = git(root, *question, fine=(0, 1)).decode().strip().partition("\n")
        if not head:
            git(root, "for-each-ref", "--count=1")
            git(root, "symbolic-ref", "HEAD")  # Either fails if HEAD is damaged and not just new.
            return "the project has no commit yet"
        oldest = ("rev-list", "--first-parent", "--max-parents=0", head, "--")
        return _shared(root, head, git(root, *oldest).decode().strip() if shallow == "true" else "")

    def place_of(self, folder: Path | None) -> str:
        """What the names of a folder's files begin with; empty for the root, and outside it."""
        inside = folder and folder.is_relative_to(self.root)
        parts = folder.relative_to(self.root).parts if folder and inside else ()
        return "".join(f"{part}/" for part in parts)

    @cached_property
    def _tree(self) -> list[str]:
        """Each row is a mode, a type, an id and a name."""
        return names_in(git(self.root, "ls-tree", "-rz", self.head))

    @cached_property
    def tracked(self) -> dict[str, str]:
        """Each file of HEAD with the id of its content."""
        start = len("100644 blob ")
        end = start + len(self.head)
        return {row[end + 1 :]: row[start:end] for row in self._tree if row.startswith("100")}

    @cached_property
    def submodules(self) -> tuple[str, ...]:
        return tuple(row.partition("\t")[2] + "/" for row in self._tree if row[:3] == "160")

    @cached_property
    def history(self) -> History:
        newest = ("--date-order", f"--max-count={MAX_COMMITS}", self.head, "--")
        try:
            commits, changes = read_log(self.root, "-M", *newest)
        except ProjectUnreadable:  # A partial clone lacks old contents, and this needs none.
            commits, changes = read_log(self.root, "-M100%", *newest)
        if merges := {commit.id for commit in commits if commit.is_merge}:
            # What a merge itself changed. Looking for renames here would be many times slower.
            own = read_log(self.root, "--merges", "-c", "--no-renames", *newest).changes
            changes += (change for change in own if change.commit.id in merges)
        return History(Log(commits, changes), shallow=bool(self.shallow_from))

    def working_files(self) -> dict[str, bool]:
        """Tracked and new files, each with whether it is checked out. Ignored ones are left out."""
        listing = git(self.root, "ls-files", "-z", "-t", "-co", "--exclude-standard")
        return {row[2:]: row[0] != "S" for row in names_in(listing)}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Leaves out those that this clone lacks."""
        if not (blobs := list(blobs)):
            return {}
        # Asked for one that it lacks, a partial clone tries to fetch it, and fails.
        is_partial = any(shared_folder(self.root).glob("objects/pack/*.promisor"))
        every = ("--batch-all-objects", "--unordered") if is_partial else ()
        asked = b"" if is_partial else "".join(f"{blob}\n" for blob in blobs).encode()
        output = git(self.root, "cat-file", "--batch-check", "--buffer", *every, stdin=asked)
        rows = map(str.split, output.decode().splitlines())
        sizes = {row[0]: int(row[2]) for row in rows if row[1] == "blob"}
        return {blob: sizes[blob] for blob in blobs if blob in sizes}

    def contents(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Leaves out those that are too large, or that this clone lacks."""
        sizes = self.sizes(blobs)
        return self.fetch({blob: n for blob, n in sizes.items() if n <= disk.MAX_FILE_BYTES})

    def fetch(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        """A batch at a time, which bounds the room that is used."""
        batches = zip(sizes, accumulate(sizes.values()), strict=True)
        for _, batch in groupby(batches, lambda pair: pair[1] // _BATCH_BYTES):
            blobs = [blob for blob, _ in batch]
            with self._batch(blobs, sum(map(sizes.__getitem__, blobs))) as output:
                for blob in blobs:
                    output.readline()
                    yield blob, output.read(sizes[blob] + 1)[:-1]

    def _batch(self, blobs: list[str], size: int) -> IO[bytes]:
        """A great deal is read faster from an unnamed file than from a pipe."""
        ask = partial(git, self.root, "cat-file", "--batch", "--buffer")
        asked = "\n".join(blobs).encode() + b"\n"
        if size > _MOST_PIPED_BYTES:
            from tempfile import TemporaryFile

            with (
                suppress(OSError, ProjectUnreadable),
                ExitStack() as unless_read,
            ):  # No room for it.
                ask(stdin=asked, into=(file := unless_read.enter_context(TemporaryFile())))
                file.seek(0)
                unless_read.pop_all()
                return file
        return BytesIO(ask(stdin=asked))

    def id_of(self, data: bytes) -> str:
        hashing = sha1 if len(self.head) == 40 else sha256
        return hashing(b"blob %d\0%b" % (len(data), data)).hexdigest()

    def id_of_file(self, path: Path) -> str:
        """For one that is too large to hold in memory."""
        hashing = (sha1 if len(self.head) == 40 else sha256)(b"blob %d\0" % path.stat().st_size)
        with path.open("rb") as opened:
            return file_digest(opened, lambda: hashing).hexdigest()

    def read_at(self, commit: str, file: str) -> bytes | None:
        """None if that commit has no such file."""
        listing = git(self.root, "ls-tree", "-lz", commit, "--", f":(literal){file}")
        if not listing:
            return None
        *_, blob, size = listing.partition(b"\t")[0].decode().split()
        if not size.isdecimal() or int(size) > disk.MAX_FILE_BYTES:
            raise ProjectUnreadable(f"the earlier {file} is too large, or not in this clone")
        return git(self.root, "cat-file", "blob", blob)
