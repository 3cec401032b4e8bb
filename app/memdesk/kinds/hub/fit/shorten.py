"""Makes a long or continued bullet one short line, without ever choosing among its words.

No rule can tell which clause holds a condition. So a bullet is joined, or gets a curator's
wording, or else stays whole and is listed for rewording.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import host_of
from memdesk.kinds.hub.outline import Outline, outline
from memdesk.kinds.hub.topics import is_topic, stem_of, topic_text
from memdesk.markdown import edits
from memdesk.markdown.bullets import Bullet, dedented
from memdesk.markdown.document import parse
from memdesk.markdown.edits import Effect
from memdesk.markdown.excerpt import Excerpts
from memdesk.markdown.inline import bold_opening, checkbox_of, inert, plain
from memdesk.markdown.links import link_text, path_of
from memdesk.markdown.meaning import content_of
from memdesk.markdown.nodes import BlockType, LinkForm, Span
from memdesk.model.fitting import REWORD
from memdesk.model.notes import Tone
from memdesk.model.store import Policy
from memdesk.text.encoding import decode
from memdesk.text.names import FreeNames, one_line, shorten, slug
from memdesk.text.secrets import redact

SHARED_TITLE = "More notes"
_MOVED = "The full text of lines in the hub"
_TITLE_WIDTH = 60
_AFTER_TITLE = re.compile(r"[.:;] | [—–-] | \(|[。：]")


class Home(NamedTuple):
    """The topic that holds a bullet's full text."""

    file: str
    title: str

    @property
    def link(self) -> str:
        label = inert(self.title).replace("\\", "/")
        label = label.replace("`", "") if label.count("`") % 2 else label
        return link_text(label or "Note", HUB, self.file)


def breaks_rule(bullet: Bullet, policy: Policy) -> bool:
    return len(bullet.text) > policy.bullet_codepoints or bullet.continued_at is not None


def too_long(draft: Draft, hub: Outline) -> list[Bullet]:
    """The bullet rule is for a hub that is an index."""
    applies = host_of(draft.store).memory.is_index
    return [bullet for bullet in hub.bullets if applies and breaks_rule(bullet, draft.policy)]


def new_files(draft: Draft) -> Callable[[str], str]:
    """Hands out free names, in the folder in which the host looks for them."""
    return partial(FreeNames(draft.taken).new, folder=host_of(draft.store).memory.topic_folder)


def outermost(bullets: Sequence[Bullet]) -> Iterator[Bullet]:
    """A bullet inside another one's lines goes wherever that one goes."""
    done = 0
    for bullet in bullets:
        if bullet.start >= done:
            done = bullet.end
            yield bullet


def title_from(text: str) -> str:
    """A name for a file or a link: the whole text, or else its first phrase, if that is short."""
    text = re.sub(r"^[^\w`.]+", "", redact(plain(text[:600])))
    bare = re.sub(r" \([^()]*+\)$", "", text)
    title = bare if len(bare) <= _TITLE_WIDTH // 2 else _AFTER_TITLE.split(bare)[0]
    return title.rstrip(".:") if len(title) <= _TITLE_WIDTH and not title.count("`") % 2 else ""


def list_for_rewording(draft: Draft, bullets: Iterable[Bullet]) -> None:
    limit = draft.policy.bullet_codepoints
    for bullet in bullets:
        size = f"has {len(bullet.text):,} of {limit} code points"
        fault = size if len(bullet.text) > limit else "takes several lines"
        words = shorten(redact(plain(bullet.text[:600])), 50)
        text = f"Line {bullet.start + 1} {fault}, and stays whole: “{words}”"
        draft.note(REWORD, text, Tone.WARNING)


def words_of(hub: Outline, bullet: Bullet) -> str:
    """What a curator starts from: all of it on one line, without its marker or checkbox."""
    text = hub.document.source(hub.document.span_of(bullet.lines)).removeprefix(bullet.prefix)
    return one_line(text.strip().removeprefix(checkbox_of(bullet.text)))


def shorten_bullets(
    draft: Draft, hub: Outline, bullets: Sequence[Bullet], wording: Mapping[Bullet, str] = {}
) -> None:
    shortener, lines = Shortener(draft, hub), dict[Bullet, str]()
    for bullet in outermost(bullets):
        if (words := one_line(wording.get(bullet, ""))) and words != words_of(hub, bullet):
            title = shortener.title(bullet) or SHARED_TITLE
            home = shortener.own_topic(bullet) or Home(new_files(draft)(slug(title)), title)
            lines[bullet] = shortener.line(bullet, home, words)
            shortener.write_topic(home.file, [bullet])
        elif joined := shortener.joined(bullet):
            lines[bullet] = joined
    if lines:
        document = hub.document
        changes = (edits.replace_lines(document, b.lines, t, Effect.MOVE) for b, t in lines.items())
        draft.edit(HUB, changes)
    whole = {bullet.text for bullet in bullets if bullet not in lines}
    left = too_long(draft, outline(draft.text(HUB)))
    list_for_rewording(draft, (bullet for bullet in left if bullet.text in whole))


class Shortener:
    def __init__(self, draft: Draft, hub: Outline) -> None:
        self._draft, self._document = draft, hub.document
        self._limit = draft.policy.bullet_codepoints

    def joined(self, bullet: Bullet) -> str:
        """The same words on one line, if that is within the rule."""
        leaves = self._document.leaves_in(span := self._span(bullet))
        wrapped = len(bullet.lines) > 1 and [b.type for b in leaves] == [BlockType.PARAGRAPH]
        source = self._document.source(span)
        text = " ".join(line.strip() for line in source.strip().split("\n"))
        same = wrapped and not re.search(r"\\\r?\n|<!--", source)
        return bullet.prefix + text if same and len(text) <= self._limit else ""

    def _span(self, bullet: Bullet) -> Span:
        start, end = self._document.span_of(bullet.lines)
        return Span(start + len(bullet.prefix), end)

    def own_topic(self, bullet: Bullet) -> Home | None:
        for link in self._document.links_in(self._span(bullet)):
            file = "" if link.form is LinkForm.HTML or link.image else path_of(HUB, link) or ""
            if file in self._draft.files and is_topic(file) and self._can_take(file):
                return Home(file, title_from(self._document.source(link.words)) or stem_of(file))
        return None

    def title(self, bullet: Bullet) -> str:
        words = bullet.text.removeprefix(checkbox_of(bullet.text))
        return title_from(bold_opening(words) or words)

    def line(self, bullet: Bullet, home: Home, wording: str) -> str:
        """A curator's wording gets the link to the full text if it lacks it."""
        document = parse(f"x {(wording := one_line(wording))}")
        linked = any(path_of(HUB, link) == home.file for link in document.links)
        box = "" if checkbox_of(wording) else checkbox_of(bullet.text)
        return bullet.prefix + box + (wording if linked else f"{wording} ({home.link})")

    def _can_take(self, file: str) -> bool:
        decoded = decode(self._draft.files[file])
        return decoded.codec == "utf-8" and not decoded.bad_line

    def write_topic(self, file: str, bullets: list[Bullet], description: str = "") -> None:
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
            draft.create(file, topic_text(file, description or _MOVED, "project", body))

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
