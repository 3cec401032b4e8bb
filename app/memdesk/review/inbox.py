"""Assembles the Inbox: conflicts, undone decisions, agents' live changes, and proposals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from memdesk.agent_check.answers import Answer, version_of
from memdesk.agent_check.quoting import has
from memdesk.agent_check.standing import latest
from memdesk.agent_check.waiting import entry_of
from memdesk.errors import MemdeskError
from memdesk.kinds.changes import live_item, own_file_items, whole_file
from memdesk.kinds.protocol import Kind
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.entries import Snapshot, State
from memdesk.model.inbox import Change, FileEdit, Item
from memdesk.model.plans import Area, Operation
from memdesk.records import formats as stored
from memdesk.records.database import Database
from memdesk.records.working_copy import Records
from memdesk.review.overwritten import overwritten_items
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import bare, byte_lines

_URGENT = (Change.CONFLICT, Change.OVERWRITTEN)


def build_inbox(
    kind: Kind,
    snapshot: Snapshot,
    records: Records,
    database: Database | None,
    history: Sequence[Operation],
    answers: Sequence[Answer],
) -> tuple[Item, ...]:
    items = [
        *_conflicts(snapshot, records),
        *_pending(snapshot),
        *_proposals(kind, snapshot, records),
        *_answers(snapshot, answers),
    ]
    # A read-only copy, such as bd's export, may be old and show changes that never happened.
    if database and not snapshot.sources.read_only:
        undone, reviewed = overwritten_items(
            kind, snapshot, records[Area.REVIEWED], database, history
        )
        live = [*undone, *kind.changes(snapshot, reviewed)]
        live = _merges_whole(live, snapshot, records[Area.REVIEWED])
        # An entry that an agent sent back to the queue is first of all that agent's change.
        changed = {(item.file, item.entry) for item in live}
        items = [i for i in items if i.record or (i.file, i.entry) not in changed] + live
        items += own_file_items(snapshot, reviewed)

    seen: Counter[str] = Counter()
    by_weight = sorted(answers, key=lambda each: (each.says_wrong, bool(each.other)))
    opinions = {(each.entry, each.version): each for each in by_weight if each.waiting}
    for position, item in enumerate(items):
        if opinions and (entry := entry_of(item, snapshot)):
            item = item._replace(opinion=opinions.get((entry.id, version_of(entry))))
        modified = snapshot.sources.modified.get(item.file)
        is_new = item.change in (Change.PROPOSED, Change.ADDED)
        at = item.at or (snapshot.arrived.get(item.entry or "") if is_new else None)
        at = at or (datetime.fromtimestamp(modified, UTC) if modified else None)
        twin = digest(item.id, str(seen[item.id]), length=8) if seen[item.id] else item.id
        seen[item.id] += 1
        items[position] = item._replace(id=twin, at=at)
    return tuple(
        sorted(
            items, key=lambda i: (i.change not in _URGENT, -(i.at.timestamp() // 60 if i.at else 0))
        )
    )


def _merges_whole(
    items: list[Item], snapshot: Snapshot, reviewed: Mapping[str, bytes]
) -> list[Item]:
    """A file with conflict markers is one item, since its pieces mean nothing apart."""
    files = {patch.file for item in items for patch in item.patches}
    unfinished = sorted(file for file in files if conflict_lines(snapshot.files.get(file, b"")))
    if not unfinished:
        return items
    kept = [
        item._replace(patches=tuple(p for p in item.patches if p.file not in unfinished))
        for item in items
        if item.file not in unfinished
    ]
    for file in unfinished:
        patch = whole_file(FileEdit(file, reviewed.get(file), snapshot.files[file]))
        entry = next((e for e in snapshot.entries if e.file == file and not e.end_line), None)
        kept.append(live_item(snapshot.files, [patch], f"An unfinished merge in {file}", entry))
    return kept


def _pending(snapshot: Snapshot) -> Iterator[Item]:
    for entry in snapshot.entries:
        if entry.state is State.PENDING:
            item_id = digest(entry.file, entry.revision, length=8)
            yield Item(
                item_id,
                Change.PROPOSED,
                entry.file,
                entry.title,
                entry.text,
                entry.id,
                entry.type,
                candidate=entry,
            )


def _proposals(kind: Kind, snapshot: Snapshot, records: Records) -> Iterator[Item]:
    for key, data in records[Area.PROPOSAL].items():
        proposal = stored.load_proposal(data)
        subject = snapshot.by_id.get(proposal.replaces or proposal.about)
        item = Item(
            # Approving a replacement is also approving the loss of the text that it replaces.
            id=digest(key, subject.revision, length=8) if subject and proposal.replaces else key,
            change=Change.PROPOSED,
            file=subject.file if subject else "",
            title=proposal.title,
            text=proposal.body,
            entry=subject.id if subject else None,
            type=proposal.type,
            at=datetime.fromisoformat(proposal.at),
            actor=proposal.actor,
            proposal=proposal,
            record=key,
        )
        if proposal.edits:
            main = proposal.edits[0]
            item = item._replace(file=main.file, entry=main.file, text=text_of(main.after))
        elif not proposal.about:
            with suppress(MemdeskError):  # It stays in the Inbox, where promoting it says why not.
                entry = kind.candidate(snapshot, proposal)
                item = item._replace(
                    file=entry.file, entry=entry.id, text=entry.text, candidate=entry
                )
        yield item


def _answers(snapshot: Snapshot, answers: Sequence[Answer]) -> Iterator[Item]:
    """An answer goes when its entry changes."""
    for answer in (*latest(answers).values(), *(each for each in answers if each.other)):
        entry = snapshot.by_id.get(answer.entry)
        if not (answer.waiting and entry and entry.state is State.ACTIVE):
            continue
        other = snapshot.by_id.get(answer.other.entry) if answer.other else None
        settled = answer.other and other and not has(other.text, answer.other.text)
        if version_of(entry) == answer.version and not settled:
            yield Item(
                answer.id,
                Change.CHECKED,
                entry.file,
                entry.title,
                entry.text,
                entry.id,
                entry.type,
                datetime.fromisoformat(answer.at),
                answer.agent,
                summary=answer.verdict,
                record=answer.key,
                answer=answer,
            )


def holds_lines(files: Mapping[str, bytes], file: str, tail: bytes | None) -> bool:
    """Whether the file still has every line that an agent appended during a commit."""
    live = files.get(file, b"")
    return all(line in live for line in bare(byte_lines(tail)))


def _conflicts(snapshot: Snapshot, records: Records) -> Iterator[Item]:
    for area in (Area.CONFLICT, Area.CARRIED):
        for key, data in records[area].items():
            conflict = stored.load_conflict(data)
            file, theirs = conflict.file, conflict.theirs
            if area is Area.CONFLICT or not holds_lines(snapshot.files, file, theirs):
                entry = snapshot.by_id.get(file)
                yield Item(
                    id=key[:8],
                    change=Change.CONFLICT,
                    file=file,
                    title=entry.title if entry else file,
                    text=text_of(theirs),
                    entry=entry.id if entry else None,
                    at=datetime.fromisoformat(conflict.at),
                    summary="both texts are kept",
                    record=key,
                )
