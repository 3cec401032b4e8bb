"""Turns a long or continued bullet into one short line, and moves its full text to a topic."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.hub_lines import hub_line
from memdesk.kinds.hub.outline import HUB, Outline
from memdesk.kinds.hub.topics import is_topic, topic_text
from memdesk.markdown import edits
from memdesk.markdown.bullets import Bullet, dedented
from memdesk.markdown.document import parse
from memdesk.markdown.edits import Effect
from memdesk.markdown.excerpt import Excerpts
from memdesk.markdown.inline import bold_opening, checkbox_of, inert, plain
from memdesk.markdown.links import href, path_of
from memdesk.markdown.meaning import content_of
from memdesk.markdown.nodes import BlockType, LinkForm, LinkNode, Span
from memdesk.model.store import Policy
from memdesk.text.encoding import decode
from memdesk.text.names import shorten, slug
from memdesk.text.secrets import redact

USUAL_WIDTH = 180
_NAME_SLACK = "-000"  # Room for a number, should the name of a new topic be taken.
_LEAD = re.compile(r"(.{8,70}?)(?::|;| —| -|\.|。|，|：)(?: |$|(?<=[。，：]))")
_JOINT = re.compile(r"(?:[\s*_:;—–。，：]|[-.]+(?!\S))*")  # Spares `--flag` and `.env`.
_DANGLING = re.compile(
    r"(?:[ ,]+(?:an?|the|and|or|but|of|to|in|on|for|with|by|from|at|as|is|are|that|if|when|its))+$"
)
_PROVISO = re.compile(r"\b(?:(?i:but (?:only|not|never)|unless|except)|NEVER|ONLY)\b[^.;]*+")
_BEGUN_SENTENCE = re.compile(r"(?<=\S{3})[.;](?:…|(?: [^\s`]++){1,2})$")  # Such as “. Never…”.
_TITLE_WIDTH, _NAME_WIDTH = 48, 40


def breaks_rule(bullet: Bullet, policy: Policy) -> bool:
    return len(bullet.text) > policy.bullet_codepoints or bullet.continued_at is not None


def shorten_bullets(
    draft: Draft, hub: Outline, bullets: Sequence[Bullet], width: int = USUAL_WIDTH
) -> None:
    shortener, document = Shortener(draft, hub, width), hub.document
    changes, by_topic = [], dict[str, list[Bullet]]()
    done = 0
    for bullet in bullets:
        if bullet.start < done:
            continue  # It moves with the bullet that holds it.
        done = bullet.end
        if not (line := shortener.split(bullet)):
            file, line = shortener.short_form(bullet, draft.free_names.new)
            by_topic.setdefault(file, []).append(bullet)
        changes.append(edits.replace_lines(document, bullet.lines, line, Effect.MOVE))
    for file, moved in by_topic.items():
        shortener.write_topic(file, moved)
    if changes:
        draft.edit(HUB, changes)


class Shortener:
    def __init__(self, draft: Draft, hub: Outline, width: int) -> None:
        self._draft, self._document = draft, hub.document
        self._width = min(width, draft.policy.bullet_codepoints)

    def estimate(self, bullet: Bullet) -> str:
        """What will stand in its place, or a few characters more."""
        if lines := self.split(bullet):
            return lines
        # The slack is added last. In the name, it would push out letters of several bytes each.
        file, line = self.short_form(bullet, lambda stem: f"{stem}.md")
        line += _NAME_SLACK * all(file != path for _, path in self._topic_links(bullet))
        return line + "\n" * edits.needs_gap_after(self._document, bullet.lines)

    def _span(self, bullet: Bullet) -> Span:
        start, end = self._document.span_of(bullet.lines)
        return Span(start + len(bullet.prefix), end)

    def _topic_links(self, bullet: Bullet) -> list[tuple[LinkNode, str]]:
        links = self._document.links_in(self._span(bullet))
        paths = (
            (k, path_of(HUB, k) or "") for k in links if k.form is not LinkForm.HTML and not k.image
        )
        return [
            (link, path) for link, path in paths if path in self._draft.files and is_topic(path)
        ]

    def split(self, bullet: Bullet) -> str:
        """A line that links several topics becomes several lines, so the hub keeps every link."""
        links, limit = self._topic_links(bullet), self._draft.policy.bullet_codepoints
        if len({path for _, path in links}) < 2 or len(bullet.lines) > 1:
            return ""
        start, end = self._span(bullet)
        cuts = [start, *(self._before(link) for link, _ in links[1:]), end]
        lines = [""]
        for piece in (self._document.text[a:b] for a, b in pairwise(cuts)):
            fits = len((lines[-1] + piece).strip()) <= limit or not lines[-1]
            lines[-1:] = [lines[-1] + piece] if fits else [lines[-1], piece]
        if len(lines) < 2 or any(len(line.strip()) > limit for line in lines):
            return ""
        # After a label, such as “Never use:”, the rest goes under it and not beside it.
        nested = links[0][0].start > self._before(links[0][0]) or links[0][0].start > start + 2
        prefix = f"{' ' * len(bullet.prefix)}- " if nested else bullet.prefix
        return "\n".join(
            [bullet.prefix + lines[0].rstrip(), *(prefix + each.strip() for each in lines[1:])]
        )

    def _before(self, link: LinkNode) -> int:
        """Where the link starts, with the emphasis or bracket that opens around it."""
        return len(self._document.text[: link.start].rstrip("*_("))

    def short_form(self, bullet: Bullet, new_file: Callable[[str], str]) -> tuple[str, str]:
        """The topic that will hold the bullet's text, and the line that will lead to it."""
        document, box = self._document, checkbox_of(bullet.text)
        prefix, width = bullet.prefix + box, self._width - len(box)
        start, end = self._span(bullet)
        start += len(document.text[start:end]) - len(document.text[start:end].lstrip()) + len(box)
        link, file = next(
            (each for each in self._topic_links(bullet) if self._can_take(each[1])), (None, "")
        )
        if link is None:
            title, hint = _title_and_hint(self._words(start, end))
            file = new_file(slug(shorten(redact(title), min(_NAME_WIDTH, width // 3))))
            return file, prefix + _line(title, file, hint, width)
        title = document.source(link.words)
        if not document.text[start : link.start].strip("*_ "):
            return file, prefix + _line(title, file, _unjoined(self._words(link.end, end)), width)
        ending = hub_line(shorten(plain(title), 40), file, "", width - 10)[2:]
        opening = _gist(inert(self._words(start, end)), width - len(ending) - 1)
        return file, f"{prefix}{opening} {ending}"

    def _words(self, start: int, end: int) -> str:
        """Its prose. Where there is little else, the first line of its code as well."""
        document, words = self._document, []
        leaves = document.leaves_in(Span(start, end))
        for leaf in leaves:
            if leaf.type is not BlockType.CODE:
                words.append(
                    document.words(Span(max(leaf.start, start), min(leaf.end, end, start + 4000)))
                )
            elif (
                len(words) < 2
                and (line := leaf.text.strip().partition("\n")[0])
                and "`" not in line
            ):
                words.append(f"`{line}`")
        return " ".join(words)

    def _can_take(self, file: str) -> bool:
        decoded = decode(self._draft.files[file])
        return (
            decoded.codec == "utf-8"
            and not decoded.bad_line
            and len(href(HUB, file)) <= self._width - 30
        )

    def write_topic(self, file: str, bullets: list[Bullet]) -> None:
        draft, there = self._draft, self._draft.document(file)
        excerpts = Excerpts(self._document, HUB, file, there)
        level = min((h.level for h in there.headings if h is not there.title), default=2)
        over = there.headings_over(len(there.text))
        blocks, current = [], there.heading_text(over[-1]) if over else ""
        for bullet in bullets:
            heading = ": ".join(filter(None, ("From the hub", self._context(bullet))))
            if heading != current and (file in draft.files or ":" in heading):
                blocks.append(f"{'#' * level} {heading}")
            current = heading
            first, _, rest = excerpts.take(self._span(bullet)).replace("\r\n", "\n").partition("\n")
            text = parse(f"{first.strip()}\n{dedented(rest, len(bullet.prefix.expandtabs(4)))}")
            blocks.append(f"{text.text.rstrip()}\n{text.unclosed_fence}".rstrip())
        body = "\n\n".join(filter(None, [*blocks, excerpts.footnotes()]))
        if file in draft.files:
            draft.edit(file, edits.append(there, body, Effect.ARRIVE))
        else:
            description = redact(shorten(plain(self._words(*self._span(bullets[0]))[:1000]), 150))
            draft.create(
                file, topic_text(file, description or "Moved from the hub", "project", body)
            )

    def _context(self, bullet: Bullet) -> str:
        """The headings and bullets over it, such as “Never”, which are part of what it says."""
        document, start = self._document, self._span(bullet).start
        headings = (each for each in document.headings_over(start) if each is not document.title)
        item = document.item_on(bullet.start)
        parents = (
            [b.children[0] for b in item.ancestors() if b.type is BlockType.ITEM] if item else []
        )
        names = [content_of(document, each).words for each in headings]
        return " › ".join(
            [*names, *(shorten(inert(document.source(b)), 60) for b in reversed(parents))]
        )


def _line(title: str, file: str, hint: str, width: int) -> str:
    room = width - len(hub_line(title, file, "", width)) - 1
    return hub_line(title, file, _gist(plain(hint), room), width)[2:]


def _gist(text: str, room: int) -> str:
    """Its opening. A proviso that would be cut off stays too, or a ban could read as leave."""
    opening = shorten(text, room)
    proviso = _PROVISO.search(text, max(len(opening) - 10, 0)) if opening != text else None
    if not proviso or proviso[0] in opening:
        return _BEGUN_SENTENCE.sub("…", opening) if opening != text else opening
    ending = shorten(proviso[0], room // 2)
    return f"{shorten(text[: proviso.start()], room - len(ending) - 1)} {ending}"


def _unjoined(text: str) -> str:
    return _JOINT.sub("", text, count=1)


def _title_and_hint(words: str) -> tuple[str, str]:
    flat = plain(words)
    lead = bold_opening(words) or ((match := _LEAD.match(flat)) and match[1])
    if lead:
        title = plain(lead).rstrip(":： ")
    elif address := re.match(r"https?://([^/\s]+)\S*", flat):
        return address[1], _unjoined(flat[address.end() :])
    else:
        flat = flat.replace("`", "") if flat[:_TITLE_WIDTH].count("`") % 2 else flat
        title = shorten(flat, _TITLE_WIDTH)
        title = _DANGLING.sub("", title[:-1]) if title.endswith("…") else title.rstrip(":： ")
    return title, _unjoined(flat.removeprefix(title))
