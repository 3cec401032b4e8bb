"""Copies one hub store into another that has a hub already. Nothing there is overwritten."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from memdesk.editing.draft import Draft
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.hub_lines import TOP, add_to_section
from memdesk.kinds.hub.outline import outline
from memdesk.kinds.hub.topics import is_topic
from memdesk.markdown import edits
from memdesk.markdown.document import Document, parse
from memdesk.markdown.links import href, path_of
from memdesk.markdown.nodes import Block, BlockType
from memdesk.text.encoding import decode
from memdesk.text.merge import same_lines
from memdesk.text.names import FreeNames, one_line


def join_hubs(draft: Draft, files: Mapping[str, bytes], modes: Mapping[str, int]) -> set[str]:
    """Returns the files that it has dealt with. A topic whose name is taken gets another."""
    topics = {file: data for file, data in files.items() if is_topic(file)}
    free, renamed = FreeNames([*draft.taken, *files]), dict[str, str]()
    known = {data: file for file, data in draft.files.items()}
    for file, data in topics.items():
        if file in draft.taken and not same_lines(draft.files.get(file), data):
            folder, name = posixpath.split(file)
            renamed[file] = known.get(data) or free.new(name[:-3], folder)
            draft.note("Renamed", f"{file} differs from the one here, and is {renamed[file]}.")
    for file, data in topics.items():
        if (name := renamed.get(file, file)) not in draft.taken:
            draft.put(name, _relinked(file, data, renamed))
            draft.modes[name] = modes[file]
    theirs = decode(_relinked(HUB, files[HUB], renamed))
    theirs.encode("", HUB)  # Refuses a hub that is not UTF-8.
    _add_missing_lines(draft, theirs.text)
    return {HUB, *topics}


def _relinked(file: str, data: bytes, renamed: Mapping[str, str]) -> bytes:
    decoded = decode(data)
    document = parse(decoded.text)
    changes = [
        edit
        for link in document.links
        if (new := renamed.get(path_of(file, link) or ""))
        for edit in edits.retarget(document, link, href(file, new))
    ]
    return decoded.encode(edits.apply(document, changes), file) if changes else data


def _said(document: Document, block: Block) -> tuple[tuple[str, ...], str]:
    """The same words under another heading, such as Never and Always, say another thing."""
    over = (each for each in document.headings_over(block.start) if each is not document.title)
    return tuple(map(document.heading_text, over)), one_line(document.source(block))


def _add_missing_lines(draft: Draft, text: str) -> None:
    ours, hub = draft.document(HUB), outline(text)
    present, theirs = {_said(ours, block) for block in ours.blocks}, hub.document
    for section in hub.sections:
        blocks = [
            block
            for block in theirs.blocks
            if not block.parent and section.body <= block.lines.start < section.end
            if block is not theirs.title
        ]
        new = [
            b for b in blocks if b.type is not BlockType.HEADING and _said(theirs, b) not in present
        ]
        # A subheading comes along with the new lines under it.
        needed = {*new, *(heading for b in new for heading in theirs.headings_over(b.start))}
        lines, previous = "", None
        for block in (each for each in blocks if each in needed):
            in_one_list = previous is block.type is BlockType.ITEM
            lines += "" if in_one_list or not lines else "\n"
            lines += "".join(theirs.lines[at] for at in block.lines).rstrip("\r\n") + "\n"
            previous = block.type
        if lines:
            add_to_section(draft, lines, section.title or TOP)
