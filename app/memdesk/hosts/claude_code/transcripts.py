"""Reads Claude Code's transcripts, a row at a time. Their form is observed, and not documented."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from memdesk.hosts.claude_code.folders import ClaudeFolders, host_slug, started_in
from memdesk.hosts.claude_code.tool_calls import deeds_of, words_of
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.hosts.transcripts import Cursor, Deed, Moment, Transcript
from memdesk.model.inbox import HELD
from memdesk.storage.disk import MIB
from memdesk.storage.git import repository_around

Row = Mapping[str, Any]
_LONGEST_ROW = 8 * MIB  # A longer one holds a picture, and is passed over.
_MOST_OPEN_CALLS, _NOT_UNDERSTOOD = 50, "?"
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
# A session in which nobody spoke has only these.
_BOOKKEEPING = re.compile(
    r"summary|system|progress|tag|api-request.*|tools-used|call-started"
    r"|.*(?:snapshot|operation|prompt|title|mode|name|link|latch|state)"
)
_RECALLED = re.compile(r'"path": ?("(?:[^"\\]|\\.)*+")')  # In an answer of Memdesk's server.
_ADDED_BY_THE_HOST = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>|</?command-\w+>", re.DOTALL)


class ClaudeTranscripts:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._environment = environment

    def of_project(self, checkouts: list[Path], known: Container[str]) -> Iterator[Transcript]:
        folders = ClaudeFolders(self._environment, files := SettingsFiles())
        own = {folders.project_folder(checkout) for checkout in checkouts}
        below = tuple(host_slug(checkout)[:199] for checkout in checkouts)
        for folder in files.subfolders(folders.config / "projects"):
            is_near = folder in own or folder.name.startswith(below)
            for file in folder.glob("*.jsonl") if is_near else ():
                # A name cannot tell a subfolder of `shop` from `shop-admin`, or `a_b` from `a-b`.
                start = None if str(file) in known else started_in(file)
                if (
                    _is_within(Path(start), checkouts)
                    if start
                    else folder in own or str(file) in known
                ):
                    yield Transcript(file, file.stem)
                    for each in file.with_suffix("").glob("subagents/**/*.jsonl"):
                        agent = files.json(each.with_suffix(".meta.json")).get("agentType")
                        yield Transcript(each, file.stem, str(agent or "a subagent"))

    def moments(self, path: Path, cursor: Cursor) -> Iterator[Moment]:
        is_subagents = "subagents" in path.parts[-4:-1]
        with path.open("rb") as file:
            file.seek(cursor.offset)
            while (line := _next_row(file)) is not None:
                try:
                    row = json.loads(line) if line.strip() else {"type": "system"}
                    yield from _moments_in(row, cursor, is_subagents)
                except _MALFORMED:
                    cursor.has_malformed_rows = True
                cursor.offset = file.tell()

    def words(self, path: Path, moment: Moment) -> str | None:
        with suppress(OSError, StopIteration, *_MALFORMED), path.open("rb") as file:
            file.seek(moment.offset)
            row = json.loads(_next_row(file) or b"")
            if row["timestamp"] != moment.at:
                return None
            if moment.deed is Deed.ASKED:
                return _ADDED_BY_THE_HOST.sub("", _text_of(row["message"]["content"])).strip()
            call = next(block for block in _blocks(row) if block.get("id") == moment.call)
            return words_of(moment.deed, call["name"], call["input"])
        return None


def _is_within(start: Path, checkouts: list[Path]) -> bool:
    """A repository inside another is a project of its own."""
    start = Path(os.path.realpath(start))
    around = (each for each in checkouts if start.is_relative_to(each))
    return repository_around(start) in map(repository_around, around)


def _next_row(file: IO[bytes]) -> bytes | None:
    """None at the end, or before a row that is still being written. Empty for one too long."""
    line = piece = file.readline(_LONGEST_ROW)
    while len(piece) == _LONGEST_ROW and not piece.endswith(b"\n"):
        line, piece = b"", file.readline(_LONGEST_ROW)
    if piece.endswith(b"\n"):
        return line
    with suppress(*_MALFORMED):  # A last row can be whole without its line's end.
        return line if json.loads(line) else None
    return None


def _blocks(row: Row) -> list[Row]:
    content = row["message"]["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _text_of(content: str | list[Row]) -> str:
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def _moments_in(row: Row, cursor: Cursor, is_subagents: bool) -> Iterator[Moment]:
    def moment(deed: Deed, subject: str, call: str) -> Moment:
        at, branch = row["timestamp"], str(row.get("gitBranch") or "")
        datetime.fromisoformat(at)
        return Moment(deed, subject, cursor.offset, str(call), cursor.turn, at, branch)

    if (sort := row["type"]) in ("user", "assistant") and not cursor.started:
        cursor.started, cursor.first_row = moment(Deed.ASKED, "", "").at, str(row.get("uuid", ""))
    if sort == "attachment":
        for file in row["attachment"].get("files", ()):
            if isinstance(file, dict) and file.get("type") == "AutoMem" and "timestamp" in row:
                yield moment(Deed.READ, file["path"], row.get("uuid", ""))
    elif sort == "assistant":
        cursor.has_answers = True
        for block in (each for each in _blocks(row) if each["type"] == "tool_use"):
            try:
                deeds = list(deeds_of(block["name"], block["input"], row.get("cwd", "")))
            except (KeyError, TypeError):  # The host may refuse it too.
                deeds = [(Deed.READ, _NOT_UNDERSTOOD)]
            if deeds:
                cursor.open_calls[block["id"]] = [moment(*each, block["id"]) for each in deeds]
    elif sort == "user":
        if results := [block for block in _blocks(row) if block["type"] == "tool_result"]:
            for result in results:
                yield from _finished(result, str(row.get("promptId") or ""), cursor)
        elif _starts_a_turn(row, cursor):
            cursor.turn = str(row.get("promptId") or row["timestamp"])
            cursor.open_calls = dict(list(cursor.open_calls.items())[-_MOST_OPEN_CALLS:])
            if not (is_subagents or row.get("isSidechain")):  # There, an agent is asking.
                yield moment(Deed.ASKED, "", "")
    elif not _BOOKKEEPING.fullmatch(sort):
        cursor.has_other_rows = True


def _starts_a_turn(row: Row, cursor: Cursor) -> bool:
    """The host also speaks as the user: for a hook, a summary, or a task that has ended."""
    by_the_host = row.get("isMeta") or row.get("isCompactSummary")
    is_human = (row.get("origin") or {}).get("kind", "human") == "human"
    return is_human and not by_the_host and row.get("promptId") != cursor.turn


def _finished(result: Row, turn: str, cursor: Cursor) -> Iterator[Moment]:
    for moment in cursor.open_calls.pop(result["tool_use_id"], ()):
        done, said = moment._replace(turn=turn or moment.turn), _text_of(result.get("content", ""))
        if result.get("is_error") and not said.startswith("Exit code"):  # That command did run.
            if done.deed is Deed.WROTE and HELD in said:
                yield done._replace(deed=Deed.PROPOSED)
        elif done.subject == _NOT_UNDERSTOOD:
            cursor.has_malformed_rows = True
        elif done.deed is Deed.READ and not done.subject:
            yield from (done._replace(subject=json.loads(path)) for path in _RECALLED.findall(said))
        else:
            yield done
