"""Turns the files of a hub store into a snapshot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memdesk.kinds.checks import text_findings
from memdesk.kinds.hub.graph import reach_from_hub, targets_of
from memdesk.kinds.hub.outline import (
    CATALOGUE,
    GENERATED,
    HUB,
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
from memdesk.markdown.links import citations, find_links, link_spans, plain, resolve
from memdesk.markdown.references import inlined
from memdesk.markdown.roles import Role
from memdesk.model.entries import Entry, Link, Reach, Snapshot, State
from memdesk.model.findings import Finding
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
    findings: tuple[Finding, ...]


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    files = sources.files
    hub = cache(read_hub, files.get(HUB, b""))
    topics = cache.each(
        read_topic,
        [(file, files[file], hub.titles.get(file, "")) for file in sorted(files) if is_topic(file)],
    )
    pending = [
        entry
        for file in sorted(f for f in files if f.lower().endswith(PENDING_SUFFIX))
        for entry in cache(_read_pending, file, files[file])
    ]
    loaded_text = loaded_hub(files.get(HUB, b""), policy)

    targets = targets_of(topics, sources.names)
    links_out = {t.id: targets.reached(t.file, t.links) for t in topics if t.links}
    if CATALOGUE in files:
        links_out[CATALOGUE] = targets.reached(CATALOGUE, cache(_links, files[CATALOGUE]))
    reach = reach_from_hub(hub.links, loaded_text, targets, links_out)
    links_out[HUB] = targets.reached(HUB, hub.links)
    for section in hub.sections:
        reach[section.id] = Reach.LOADED if loaded_text.loads(section.line) else Reach.PAST_CUT
        links_out[section.id] = targets.reached(HUB, section.links)
    return Snapshot(
        sources,
        policy,
        entries=(*topics, *hub.sections, *pending),
        loaded_texts=() if HUB in sources.unread else (loaded_text,),
        unread_loaded=(HUB,) if HUB in sources.unread or "." in sources.unread else (),
        findings=hub.findings,
        links_out=links_out,
        reach={} if HUB in sources.unread else reach,
        notices=tuple(_notices(loaded_text.text, text_of(files.get(PENDING_HUB)))),
    )


def _notices(hub: str, pending: str) -> Iterator[str]:
    if GENERATED.search(hub):
        yield _GENERATED_NOTICE
    lines, roles, *_ = outline(pending)
    prose = [
        n
        for n, role in enumerate(roles, 1)
        if role in (Role.TEXT, Role.TABLE, Role.CODE) and not lines[n - 1][0].isspace()
    ]
    if prose:
        yield f"{PENDING_HUB} has other text than bullets from line {prose[0]}. It is not queued."


def _links(data: bytes) -> tuple[Link, ...]:
    return find_links(CATALOGUE, text_of(data))


def read_hub(data: bytes) -> Hub:
    text = text_of(data)
    links = hub_links(text)
    titles = {
        target: plain(span.text).replace("\\[", "[").replace("\\]", "]")
        for span in reversed(link_spans(inlined(text)) if links else [])
        if (target := resolve(HUB, span.target)) and ".md" not in span.text
    }
    findings = tuple(text_findings(HUB, text))
    return Hub(links, titles, tuple(_sections(outline(text), links)), findings)


def _sections(hub: Outline, links: tuple[Link, ...]) -> Iterator[Entry]:
    """The parts of the hub that hold content of their own, and not just the way to it."""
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
        body = "".join(hub.lines[part.start + bool(part.level) : end])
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
            stamp=body_stamp(text, part.start + 1),
            written=first_date(part.title),
            links=own_links,
            citations=citations(body, own_links),
            sketch=sketch(body),
        )


def _holds_content(hub: Outline, part: Section, pointing: set[int]) -> bool:
    span = range(part.start, part.end)
    # Beside links, a sentence or a table's header only introduces them.
    introduces = () if pointing.isdisjoint(span) else (Role.TEXT, Role.TABLE)
    idle = (Role.BLANK, Role.HEADING, Role.COMMENT, Role.FRONTMATTER, *introduces)
    return any(hub.roles[index] not in idle and index not in pointing for index in span)


def _read_pending(file: str, data: bytes) -> tuple[Entry, ...]:
    if file != PENDING_HUB:
        topic = read_topic(file, data)
        title = topic.title.removesuffix(".pending")
        return (topic._replace(state=State.PENDING, title=title),) if data.strip() else ()
    pending, entries, end = outline(text_of(data)), [], 0
    for bullet in pending.bullets:
        if bullet.start >= end and bullet.text:
            end = pending.item_end(bullet.start)
            text = "".join(pending.lines[bullet.start : end])
            entry_id, spans = f"{file}#{digest(text.strip(), length=8)}", link_spans(bullet.text)
            title = spans[0].text if spans and spans[0].start == 0 else bullet.text
            entries.append(
                Entry(
                    id=entry_id,
                    file=file,
                    title=shorten(plain(title[:400]), 80),
                    text=text,
                    body=text,
                    revision=digest(text.strip()),
                    state=State.PENDING,
                    line=bullet.start + 1,
                    end_line=end,
                    findings=tuple(
                        text_findings(file, text, bullet.start + 1, entry_id, bullet.text)
                    ),
                )
            )
    return tuple(entries)
