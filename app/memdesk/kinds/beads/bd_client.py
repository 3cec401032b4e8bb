"""Reads and changes beads through the `bd` program. Its JSONL is never written."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.beads import bead, remembered
from memdesk.kinds.beads.bead import Bead
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Area, Step
from memdesk.storage.folder import FolderReader
from memdesk.storage.programs import NO_CONSOLE, find_program
from memdesk.text.encoding import text_of
from memdesk.text.names import shorten

_EXPORT = ".beads/issues.jsonl"
_TIMEOUT_SECONDS = 20
_IN_NPM = ("node_modules/@beads/bd/bin/bd.exe", "../@beads/bd/bin/bd.exe")
# Without these, bd would leave a server running and send usage data.
_SETTINGS = {"BEADS_DOLT_AUTO_START": "0", "BD_DISABLE_METRICS": "1"}
Call = tuple[list[str], str]  # Arguments, and standard input.


class _Export(NamedTuple):
    beads: dict[str, Bead]
    remembered: dict[str, bytes]  # By file, as is the next.
    modified: dict[str, float]
    bad_lines: list[int]


class Bd:
    def __init__(self, root: Path, actor: str, *, allowed: bool) -> None:
        self._root, self._actor = root, actor
        self._allowed = allowed  # bd runs the repository's hooks, so only if a person said so.

    def holds(self, file: str) -> bool:
        return file.startswith((bead.PREFIX, remembered.PREFIX))

    def read_into(self, reader: FolderReader) -> None:
        reader.exported_to |= dict.fromkeys(
            (bead.PREFIX, remembered.PREFIX, remembered.PRIME), _EXPORT
        )
        # bd may write in .beads even as it reads, so watching that folder could never settle.
        reader.polled = (".beads/last-touched", _EXPORT)
        try:
            if not self._allowed:
                raise Refused("This store is not authorized, so bd was not called.")
            export = self._export()
        except Refused as error:
            reader.read_only = (
                f"{error.problem} This is a read-only view of {_EXPORT}, which may be behind. "
                f"{error.advice}".strip()
            )
            if self._allowed:
                reader.unread[".beads"] = error.problem.rstrip(".")
            data = reader.take(_EXPORT)
            if data is None:
                reader.unread.setdefault(_EXPORT, f"It does not exist. {error.problem}"[:-1])
            reader.files.pop(_EXPORT, None)
            export = text_of(data)
        beads, texts, modified, bad_lines = _parse(export)
        reader.files |= {
            bead.PREFIX + each.id: bead.render(each) for each in beads.values()
        } | texts
        reader.modified |= modified
        if bad_lines:
            lines = ", ".join(map(str, bad_lines[:10]))
            reader.unread[_EXPORT] = f"Not a bead on line {lines}"
            reader.undecoded[_EXPORT] = export.encode()

    def carry_out(self, steps: Iterable[Step]) -> None:
        """Make the calls one at a time and read the result back. `Refused` means none remains."""
        changes = [
            FileEdit(step.key, step.before, step.after)
            for step in steps
            if step.area is Area.FILE and self.holds(step.key)
        ]
        if not changes:
            return
        try:
            self._converge(changes)
        except Refused as failure:
            try:
                self._converge(
                    [FileEdit(f, after, before) for f, before, after in reversed(changes)]
                )
            except Refused:
                advice = "Memdesk finishes the change by itself once bd works again."
                raise MemdeskError(failure.problem, advice) from failure
            raise Refused(failure.problem, "Nothing was changed.") from failure

    def _converge(self, changes: list[FileEdit]) -> None:
        for arguments, stdin in self._calls_left(changes):
            self._run(arguments, stdin)
        if left := self._calls_left(changes):
            raise Refused(f"bd reported success, but `bd {left[0][0][0]}` had no effect.")

    def _calls_left(self, changes: list[FileEdit]) -> list[Call]:
        # Ids come from a full export and are never empty: bd matches fragments of an id, and
        # with none it acts on the bead last touched.
        current, texts, *_ = _parse(self._export())
        calls: list[Call] = []
        for edit in changes:
            if remembered.is_one(edit.file):
                calls += _remembering(edit, texts.get(edit.file))
                continue
            before, after = _bead(edit.before), _bead(edit.after)
            if after is None:
                if before and before.id in current:
                    calls.append((["delete", "--force", "--", before.id], ""))
            elif after.id in current:
                calls += _changes(before or Bead(after.id), after, current[after.id])
            elif before is None:
                calls += _creation(after)
            else:
                raise Refused(f"The bead {after.id} no longer exists.")
        return calls

    def _export(self) -> str:
        # Later versions leave out what was remembered, unless they are asked for everything.
        return self._run(["export", "--all", "--readonly"])

    def _run(self, arguments: list[str], stdin: str = "") -> str:
        import subprocess

        program = find_program("bd", *_IN_NPM)
        if program is None:
            raise Refused("bd is not on the PATH.", "Install it to review this store.")
        # --sandbox stops bd from pushing.
        command = [program, "--sandbox", "--json", f"--actor={self._actor}", *arguments]
        settings = _SETTINGS | {"BEADS_DIR": str(self._root / ".beads")}
        try:
            done = subprocess.run(
                command,
                cwd=self._root,
                env=os.environ | settings,
                input=stdin.encode(),
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                creationflags=NO_CONSOLE,
            )
        except subprocess.TimeoutExpired:
            raise Refused(f"bd did not answer within {_TIMEOUT_SECONDS} seconds.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise Refused(f"bd could not be started: {cause}.") from None
        if done.returncode:
            raise Refused(
                f"bd {arguments[0]} failed: {_complaint(done.stdout, done.stderr)}.",
                "If its server is not running, start it with `bd dolt start`.",
            )
        return done.stdout.decode(errors="replace")


def _bead(data: bytes | None) -> Bead | None:
    return None if data is None else bead.parse(data)


def _parse(text: str) -> _Export:
    export = _Export({}, {}, {}, [])
    for number, line in enumerate(text.split("\n"), 1):
        try:
            record = json.loads(line) if line.strip() else {"_type": "blank"}
            sort = record.get("_type", "issue")
            if sort == "memory":
                file = remembered.file_of(record["key"])
                export.remembered[file] = remembered.render(record.get("value", ""))
            elif sort == "issue" and record.get("status") != "tombstone":
                each = bead.from_record(record)
                export.beads[each.id] = each
                with suppress(ValueError, OverflowError):
                    at = datetime.fromisoformat(str(record.get("updated_at")))
                    at = at.replace(tzinfo=at.tzinfo or UTC)
                    export.modified[bead.PREFIX + each.id] = at.timestamp()
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            export.bad_lines.append(number)
    return export


def _complaint(stdout: bytes, stderr: bytes) -> str:
    """bd fails in JSON on either stream, or in plain text followed by its usage."""
    for stream in (stdout, stderr):
        text = stream.decode(errors="replace")
        try:
            message = json.JSONDecoder().raw_decode(text[text.index("{") :])[0]["error"]
            return shorten(str(message).partition("\n")[0], 200).rstrip(".")
        except (ValueError, KeyError):
            continue
    lines = stderr.decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if not line.lower().startswith("warning")] or ["no reason"]
    return shorten(errors[0].removeprefix("Error: "), 200).rstrip(".")


def _remembering(edit: FileEdit, now: bytes | None) -> Iterator[Call]:
    key = remembered.key_of(edit.file)
    if edit.after is None:
        if now is not None:
            yield ["forget", "--", key], ""
    elif now != remembered.render(value := remembered.value_of(edit.after)):
        yield ["remember", f"--key={key}", "--", value], ""


def _creation(new: Bead) -> Iterator[Call]:
    fields = ("id", "title", "type", "priority", "acceptance", "metadata", "design", "notes")
    flags = [f"--{name}={value}" for name in fields if (value := getattr(new, name))]
    flags.append(f"--labels={','.join(sorted(new.labels))}")
    flags.append("--force")  # An empty database shows no prefix to copy, and the id is free.
    yield ["create", *flags, "--body-file=-"], new.description
    fresh = replace(new, edges=frozenset(), status="open", reason="")
    yield from _changes(fresh, new, fresh)


def _changes(before: Bead, after: Bead, now: Bead) -> Iterator[Call]:
    """Only what the plan changes and is not yet so. An agent's other edits are left alone."""

    def due(*names: str) -> bool:
        def values(source: Bead) -> list[object]:
            return [getattr(source, name) for name in names]

        return values(before) != values(after) != values(now)

    target = ["--", after.id]
    # A closed canonical bead is served as a rule: reopen first, relabel, and close last.
    if due("status") and now.status == "closed":
        yield ["reopen", *target], ""
    fields = ("title", "type", "priority", "acceptance", "design", "notes")
    flags = [f"--{name}={getattr(after, name)}" for name in fields if due(name)]
    if due("metadata"):
        flags.append(f"--metadata={after.metadata or '{}'}")
    flags += [f"--remove-label={x}" for x in sorted((before.labels - after.labels) & now.labels)]
    flags += [f"--add-label={x}" for x in sorted(after.labels - before.labels - now.labels)]
    if due("status") and after.status != "closed":
        flags.append(f"--status={after.status}")
    if due("description"):
        flags.append("--body-file=-")
    if flags:
        yield ["update", *flags, *target], after.description
    for _, other in sorted((before.edges - after.edges) & now.edges):
        yield ["dep", "remove", *target, other], ""
    for relation, other in sorted(after.edges - before.edges - now.edges):
        if relation == bead.RELATES:
            yield ["dep", "relate", *target, other], ""
        elif relation == bead.SUPERSEDES:
            yield ["supersede", f"--with={other}", *target], ""
        else:
            yield ["dep", "add", f"--type={relation}", *target, other], ""
    if after.status == "closed" and after.reason and due("status", "reason"):
        yield ["close", f"--reason={after.reason}", *target], ""
    elif after.status == "closed" and due("status") and not after.linked(bead.SUPERSEDES):
        yield ["close", *target], ""
