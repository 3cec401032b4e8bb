"""Checks and files what agents propose. Nothing here touches the store."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from memdesk.errors import MemdeskError, Refused
from memdesk.markdown.document import parse
from memdesk.markdown.links import path_of
from memdesk.model.inbox import FileEdit, Proposal
from memdesk.model.plans import Area
from memdesk.model.store import own_file_title
from memdesk.records import formats as stored
from memdesk.review.store_state import StoreState
from memdesk.text.encoding import text_of, well_formed
from memdesk.text.lines import digest
from memdesk.text.merge import Collision, changed_lines, reapply
from memdesk.text.names import one_line

MAX_BYTES = 64 * 1024
MAX_TITLE_CHARACTERS = 300
MAX_WAITING = 200


def proposal_key(proposal: Proposal) -> str:
    """The same text proposed twice is one item."""
    return digest(stored.dump(proposal._replace(actor="", at="")), length=8)


def checked(state: StoreState, proposal: Proposal) -> Proposal:
    """The proposal as it will be stored, or an error that tells the proposer what to change."""
    types = state.kind.entry_types
    subject = proposal.replaces or proposal.about
    if subject and subject not in state.snapshot.by_id:
        raise MemdeskError(
            f"There is no entry {subject!r}.", "Use an id from a recall or a listing."
        )
    usual = state.snapshot.by_id[subject].type if subject else ""
    wanted = proposal.type.lower()
    proposal = proposal._replace(
        title=one_line(well_formed(proposal.title)),
        description=one_line(well_formed(proposal.description)),
        body=well_formed(proposal.body).replace("\r\n", "\n"),
        at=datetime.now(UTC).isoformat(timespec="seconds"),
        type=state.kind.type_aliases.get(wanted, wanted) or (usual if usual in types else types[0]),
    )
    if not proposal.title or not proposal.body.strip():
        raise MemdeskError("A proposal needs a title and a body.")
    if "\0" in proposal.title + proposal.description + proposal.body:
        raise MemdeskError("The proposal holds a NUL character.", "Send plain text.")
    if len(proposal.title) > MAX_TITLE_CHARACTERS:
        raise Refused(f"The title is over {MAX_TITLE_CHARACTERS} characters.", "Shorten it.")
    if (size := len((proposal.body + proposal.description).encode())) > MAX_BYTES:
        raise Refused(
            f"The proposal is {size:,} bytes; the limit is {MAX_BYTES:,}.", "Keep only the lesson."
        )
    if not proposal.about:
        if proposal.type not in types:
            raise MemdeskError(
                f"{proposal.type!r} is not a type here.", f"Use one of {', '.join(types)}."
            )
        state.kind.candidate(state.snapshot, proposal)
    return proposal


def filing(state: StoreState, proposal: Proposal, absorbed: list[str]) -> dict[str, bytes | None]:
    """The records to write. The first key is the new item's."""
    key, waiting = proposal_key(proposal), state.records[Area.PROPOSAL]
    if len(waiting) >= MAX_WAITING and key not in waiting and not absorbed:
        raise Refused(
            f"{MAX_WAITING} proposals are waiting already, which is the limit.",
            "Do not retry; a person has to review them first.",
        )
    stamped = proposal._replace(at=datetime.now(UTC).isoformat(timespec="seconds"))
    return {
        key: waiting.get(key) or stored.dump(stamped),
        **{old: None for old in absorbed if old != key},
    }


def _versions(state: StoreState, file: str) -> list[bytes]:
    """The live file, and then the versions of it that wait at the gate, newest first."""
    waiting = map(stored.load_proposal, state.records[Area.PROPOSAL].values())
    held = [edit.after for each in waiting for edit in each.edits if edit.file == file]
    return list(filter(None, [state.snapshot.files.get(file), *reversed(held)]))


def _is_memory(state: StoreState, file: str) -> bool:
    """Where the store's folder is the whole project, only the folders that hold memory count."""
    if state.store.root == state.store.project and state.store.kind == "nodes":
        folders = {posixpath.dirname(each) for each in state.snapshot.files} - {""}
        return state.kind.reviews(file) and posixpath.dirname(file) in folders
    return state.kind.reviews(file)


def held_write(
    state: StoreState, file: str, write: Callable[[list[bytes]], bytes], actor: str
) -> tuple[Proposal, list[str]]:
    """An agent's write as a proposal, and the keys of the waiting ones that it has absorbed."""
    if file in state.snapshot.sources.unread or not (
        _is_memory(state, file) or own_file_title(file)
    ):
        raise Refused(f"{file} is not a file that the Inbox can hold.")
    edit = FileEdit(file, state.snapshot.files.get(file), write(_versions(state, file)))
    edits, absorbed = {file: edit}, []
    for key, data in state.records[Area.PROPOSAL].items():
        earlier = stored.load_proposal(data).edits
        if any(_belong_together(edit, other) for other in earlier):
            absorbed.append(key)
            for other in earlier:
                edits[other.file] = (
                    _joined(other, edits[other.file]) if other.file in edits else other
                )
    loaded = {each.file for each in state.snapshot.loaded_texts}
    ordered = sorted(
        edits.values(), key=lambda each: (each.before is not None, each.file in loaded, each.file)
    )
    main = ordered[0]
    sources = state.snapshot.sources._replace(
        files={**state.snapshot.files, main.file: main.after or b""}
    )
    entry = state.reread(sources).by_id.get(main.file)
    title, entry_type = (entry.title, entry.type) if entry else (f"An edit to {main.file}", "")
    return Proposal(title, entry_type, edits=tuple(ordered), actor=actor), absorbed


def _belong_together(one: FileEdit, other: FileEdit) -> bool:
    """A file and the line that links it, or a second go at the same new file."""

    def names(edit: FileEdit, linked: FileEdit) -> bool:
        lines = (line for side in changed_lines(edit.before, edit.after) for line in side)
        links = parse("\n".join(text_of(line).strip() for line in lines)).links
        return edit.before is not None and any(path_of(edit.file, k) == linked.file for k in links)

    return (one.file == other.file and one.before is None) or names(one, other) or names(other, one)


def _joined(earlier: FileEdit, later: FileEdit) -> FileEdit:
    """Both edits where they touch different lines; otherwise the agent's last word."""
    with suppress(Collision):
        if earlier.before is not None and not set(
            changed_lines(earlier.before, earlier.after)[1]
        ) <= set(changed_lines(later.before, later.after)[1]):
            return later._replace(after=reapply(earlier.before, earlier.after, later.after))
    return later
