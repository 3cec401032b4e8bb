"""Turns the files of a hub store into a snapshot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memdesk.hosts.memory import HUB, Memory
from memdesk.kinds.hub.graph import reach_from_hub, targets_of
from memdesk.kinds.hub.outline import (
    CATALOGUE,
    GENERATED,
    PENDING_HUB,
    PENDING_SUFFIX,
    Outline,
    Section,
    hub_links,
    loaded_hub,
    outline,
)
from memdesk.kinds.hub.topics import body_stamp, is_topic, read_topic
from memdesk.kinds.parse_cache import ParseCache
from memdesk.markdown.document import Document
from memdesk.markdown.inline import opening_words, plain
from memdesk.markdown.links import find_links, path_of
from memdesk.markdown.nodes import BlockType, LinkForm
from memdesk.model.budgets import LoadedText
from memdesk.model.entries import Entry, Link, Reach, Snapshot, State
from memdesk.model.store import Policy, Sources
from memdesk.text.dates import first_date
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.names import shorten, slug
from memdesk.text.secrets import redact
from memdesk.text.similarity import sketch

_GENERATED_NOTICE = (
    "The part of this hub between the folio:memory markers is generated from memory nodes. "
    "Add the repository's root as a store to edit them."
)


class Hub(NamedTuple):
    links: tuple[Link, ...]
    titles: dict[str, str]  # What the hub calls each topic.
    sections: tuple[Entry, ...]


def read(sources: Sources, policy: Policy, cache: ParseCache, memory: Memory) -> Snapshot:
    files = sources.files
    hub = cache(read_hub, files.get(HUB, b""))
    topics = cache.entries(
        read_topic,
        [(file, files[file], hub.titles.get(file, "")) for file in sorted(files) if is_topic(file)],
    )
    pending = [
        entry
        for file in sorted(f for f in files if f.lower().endswith(PENDING_SUFFIX))
        for entry in cache(_read_pending, file, files[file])
    ]
    loaded = {each.file: each for each in loaded_hub(files, policy, memory)}
    loaded_text = loaded.get(HUB) or LoadedText(HUB, text_of(files.get(HUB)), "")

    targets = targets_of(topics, sources)
    linking = {topic.file: topic.links for topic in topics if topic.links}
    if CATALOGUE in files:
        linking[CATALOGUE] = cache(_links, files[CATALOGUE])
    links_out = {file: targets.reached(file, links) for file, links in linking.items()}
    broken = tuple(
        (file, link)
        for file, links in ({HUB: hub.links} | linking).items()
        for link in targets.resolve(file, links).missing
        if link.form != "mention"
    )
    reach = reach_from_hub(hub.links, loaded_text, targets, links_out)
    unlinked = (file for file, how in reach.items() if how is Reach.ORPHAN)
    reach |= {file: Reach.INDIRECT for file in unlinked if memory.finds_unaided(file)}
    reach |= {file: Reach.LOADED for file in loaded if file in reach}
    links_out[HUB] = targets.reached(HUB, hub.links)
    for section in hub.sections:
        loads = loaded_text.loads(section.line) or loaded_text.loads(section.end_line or 0)
        in_hub = Reach.LOADED if loads else Reach.PAST_CUT
        reach[section.id] = in_hub if HUB in loaded else Reach.INDIRECT
        links_out[section.id] = targets.reached(HUB, section.links)
    return Snapshot(
        sources,
        policy,
        entries=(*topics, *hub.sections, *pending),
        loaded_texts=tuple(each for each in loaded.values() if each.file not in sources.unread),
        unread_loaded=tuple(
            f for f in loaded if sources.unread.keys() & {f, "."} or not memory.is_understood
        ),
        broken_links=broken,
        leads_somewhere=lambda file, link: targets.of(file, link) is not None,
        links_out=links_out,
        reach={} if HUB in sources.unread else reach,
        notices=tuple(_notices(loaded_text.text, text_of(files.get(PENDING_HUB)))),
    )


def among_documents(snapshot: Snapshot) -> Snapshot:
    """Says that most of a project's folder is left alone, and names what the hub links there."""
    sources = snapshot.sources
    others = sources.names - sources.files.keys() - sources.unread.keys()
    targets = (link.target for link in hub_links(text_of(sources.files.get(HUB))))
    linked = sorted({name for name in targets if name in others and is_topic(name)})
    notice = "The hub lies in a project, whose own documents are not checked or changed."
    if linked:
        notice += f" It links to {len(linked)} of them: {shorten(redact(', '.join(linked)), 200)}."
    return snapshot._replace(notices=(*snapshot.notices, notice))


def _notices(hub: str, pending: str) -> Iterator[str]:
    if GENERATED.search(hub):
        yield _GENERATED_NOTICE
    queued = (
        BlockType.ITEM,
        BlockType.HEADING,
        BlockType.COMMENT,
        BlockType.DEFINITION,
        BlockType.RULE,
    )
    if other := [block for block in Document(pending).blocks if block.type not in queued]:
        line = other[0].lines.start + 1
        yield f"{PENDING_HUB} has other text than bullets from line {line}. It is not queued."


def _links(data: bytes) -> tuple[Link, ...]:
    return find_links(CATALOGUE, Document(text_of(data)))


def read_hub(data: bytes) -> Hub:
    hub = outline(text := text_of(data))
    named = (
        (path_of(HUB, link), hub.document.source(link.words))
        for link in reversed(hub.document.links)
        if link.form in (LinkForm.INLINE, LinkForm.REFERENCE)
    )
    titles = {
        target: plain(words).replace("\\[", "[").replace("\\]", "]")
        for target, words in named
        if target and ".md" not in words
    }
    return Hub(hub_links(text), titles, tuple(_sections(hub, hub_links(text))))


def _sections(hub: Outline, links: tuple[Link, ...]) -> Iterator[Entry]:
    """The parts of the hub that hold content of their own, and not just links to topics."""
    by_line: dict[int, list[Link]] = {}
    for link in links:
        by_line.setdefault(link.line - 1, []).append(link)
    pointing = {
        index for index, found in by_line.items() if any(k.form != "mention" for k in found)
    }
    seen: Counter[str] = Counter()
    for part in hub.parts:
        name = slug(redact(part.title), "top")
        seen[name] += 1
        if not _holds_content(hub, part, pointing):
            continue
        end = hub.filled_end(part)
        text = "".join(hub.lines[part.start : end])
        body = hub.document.source(hub.document.span_of(range(part.body, end)))
        own_links = tuple(k for index in range(part.start, end) for k in by_line.get(index, ()))
        yield Entry(
            id=f"{HUB}#{name}" + (f"-{seen[name]}" if seen[name] > 1 else ""),
            file=HUB,
            title=shorten(plain(part.title[:400]), 120) or "Top of the hub",
            text=text,
            body=body,
            revision=digest(text),
            type="section",
            line=part.start + 1,
            end_line=end,
            stamp=body_stamp(hub.document, hub.document.span_of(range(part.start, end))),
            written=first_date(part.title),
            links=own_links,
            sketch=sketch(body),
        )


def _holds_content(hub: Outline, part: Section, pointing: set[int]) -> bool:
    idle = [BlockType.HEADING, BlockType.COMMENT, BlockType.DEFINITION, BlockType.RULE]
    if not pointing.isdisjoint(range(part.start, part.end)):
        idle += [BlockType.PARAGRAPH, BlockType.ROW]  # Beside links, these only introduce them.
    leaves = hub.document.leaves_in(hub.document.span_of(range(part.start, part.end)))
    return any(
        (leaf.item() or leaf.type not in idle) and pointing.isdisjoint(leaf.lines)
        for leaf in leaves
    )


def _read_pending(file: str, data: bytes) -> tuple[Entry, ...]:
    if file != PENDING_HUB:
        topic = read_topic(file, data)
        title = topic.title.removesuffix(".pending")
        return (topic._replace(state=State.PENDING, title=title),) if data.strip() else ()
    document = Document(text_of(data))
    items = (block for block in document.blocks if block.type is BlockType.ITEM and block.children)
    return tuple(
        Entry(
            id=f"{file}#{digest(text.strip(), length=8)}",
            file=file,
            title=shorten(opening_words(text.partition("\n")[0]), 80),
            text=text,
            body=text,
            revision=digest(text.strip()),
            state=State.PENDING,
            line=item.lines.start + 1,
            end_line=item.lines.stop,
        )
        for item in items
        if (text := document.source(document.span_of(item.lines)))
    )
