"""Turns a long or continued bullet into one short line, and moves its full text to a topic."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.hosts.registry import host_of
from memdesk.kinds.hub.fit import phrases
from memdesk.kinds.hub.outline import HUB, Outline
from memdesk.kinds.hub.topics import is_topic, stem_of, topic_text
from memdesk.markdown import edits
from memdesk.markdown.bullets import Bullet, dedented
from memdesk.markdown.document import parse
from memdesk.markdown.edits import Effect
from memdesk.markdown.excerpt import Excerpts
from memdesk.markdown.inline import bold_opening, checkbox_of, inert, plain
from memdesk.markdown.links import href, link_text, path_of
from memdesk.markdown.meaning import content_of
from memdesk.markdown.nodes import BlockType, LinkForm, LinkNode, Span
from memdesk.model.store import Policy
from memdesk.text.encoding import decode
from memdesk.text.names import FreeNames, one_line, shorten, slug
from memdesk.text.patterns import regex
from memdesk.text.secrets import redact

USUAL_WIDTH = 200
SHARED_TITLE = "More notes"
_MOVED = "Notes that were moved out of the hub"
_JOINT = regex(r"(?:[\s*_:;—–。，：]|[-.]+(?!\S))*")  # Spares `--flag` and `.env`.
_AFTER_TITLE = regex(r"[.:;] | [—–] |[。：]|$")
_USUAL_CUE = "before relying on this"
_CUES = {"feedback": "before similar work", "project": "when working on this"}  # By topic type.
_MORE_ON = "when you need more on "
_TITLE_WIDTH = 60
_BOLD = regex(r"\*\*([^*]++)\*\*")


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
    """A name for a file or a link: the whole text, or else its first phrase."""
    text = re.sub(r"^[^\w`.]+", "", redact(plain(text[:600])))
    bare = re.sub(r" \([^()]*+\)$", "", text)
    return bare if len(bare) <= _TITLE_WIDTH // 2 else phrases.any_opening(bare, _TITLE_WIDTH)


def shorten_bullets(draft: Draft, hub: Outline, bullets: Sequence[Bullet]) -> None:
    """Those that link no topic share one new file."""
    shortener, chosen = Shortener(draft, hub, USUAL_WIDTH), list(outermost(bullets))
    lines = {each: text for each in chosen if (text := shortener.split(each))}
    homes = {each: shortener.own_topic(each) for each in chosen if each not in lines}
    homeless = [each for each, home in homes.items() if not home]
    title = (len(homeless) == 1 and shortener.title(homeless[0])) or SHARED_TITLE
    shared = Home(new_files(draft)(slug(title)) if homeless else "", title)
    by_topic: dict[str, list[Bullet]] = {}
    for bullet, home in homes.items():
        lines[bullet] = shortener.line(bullet, home or shared)
        by_topic.setdefault((home or shared).file, []).append(bullet)
    for file, moved in by_topic.items():
        shortener.write_topic(file, moved, _MOVED if len(homeless) > 1 else "")
    if lines:
        document = hub.document
        changes = (edits.replace_lines(document, b.lines, t, Effect.MOVE) for b, t in lines.items())
        draft.edit(HUB, changes)


class Shortener:
    def __init__(self, draft: Draft, hub: Outline, width: int) -> None:
        self._draft, self._document = draft, hub.document
        self._limit = draft.policy.bullet_codepoints
        self._width = min(width, self._limit)

    def rearranged(self, bullet: Bullet) -> str:
        """The same words within the rule, if joining or splitting lines is enough."""
        return self._joined(bullet) or self.split(bullet)

    def _joined(self, bullet: Bullet) -> str:
        leaves = self._document.leaves_in(span := self._span(bullet))
        wrapped = len(bullet.lines) > 1 and [b.type for b in leaves] == [BlockType.PARAGRAPH]
        source = self._document.source(span)
        text = " ".join(line.strip() for line in source.strip().split("\n"))
        same = wrapped and not re.search(r"\\\r?\n|<!--", source)
        return bullet.prefix + text if same and len(text) <= self._limit else ""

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
        first, *rest = (each.strip().removesuffix(" ·") for each in lines)
        return "\n".join([bullet.prefix + first, *(prefix + each for each in rest)])

    def _before(self, link: LinkNode) -> int:
        """Where the link starts, with the emphasis or bracket that opens around it."""
        return len(self._document.text[: link.start].rstrip("*_("))

    def _own_link(self, bullet: Bullet) -> tuple[LinkNode | None, str]:
        usable = (each for each in self._topic_links(bullet) if self._can_take(each[1]))
        return next(usable, (None, ""))

    def own_topic(self, bullet: Bullet) -> Home | None:
        link, file = self._own_link(bullet)
        if link is None:
            return None
        room = self._limit - len(href(HUB, file)) - 40
        label = plain(self._document.source(link.words))
        titles = (label, phrases.any_opening(label, room), stem_of(file), "Note")
        return Home(file, next(each for each in titles if 0 < len(each) <= room))

    def title(self, bullet: Bullet) -> str:
        words = self._words(*self._text_span(bullet))
        return title_from(bold_opening(words) or words)

    def _text_span(self, bullet: Bullet) -> Span:
        """Without its checkbox."""
        start, end = self._span(bullet)
        source = self._document.text[start:end]
        return Span(start + len(source) - len(source.lstrip()) + len(checkbox_of(bullet.text)), end)

    def _phrase(self, bullet: Bullet, room: int, most: int = 0) -> str:
        words = inert(self._words(*self._text_span(bullet)))
        return phrases.opening(words, room, most) or phrases.any_opening(words, max(room, most))

    def line(self, bullet: Bullet, home: Home, wording: str = "") -> str:
        """The line that stands in its place. A curator's wording gets the link if it lacks it."""
        box = checkbox_of(bullet.text)
        if not wording:
            return bullet.prefix + box + self._short_form(bullet, home, self._limit - len(box))
        document = parse(f"x {(wording := one_line(wording))}")
        linked = any(path_of(HUB, link) == home.file for link in document.links)
        return bullet.prefix + box + (wording if linked else f"{wording} ({home.link})")

    def wording(self, bullet: Bullet, line: str, home: Home | None) -> str:
        """What a curator starts from. A new file's name may yet change, so its link is left out."""
        text = line.removeprefix(bullet.prefix).strip().removeprefix(checkbox_of(bullet.text))
        if home and not self.own_topic(bullet):
            text = text.removesuffix(f" ({home.link})").replace(f"Read {home.link}", "Read more")
        return one_line(text)

    def _short_form(self, bullet: Bullet, home: Home, limit: int) -> str:
        """Whole clauses of its own, and when to read the rest."""
        head, source = self._head_and_rest(bullet, home)
        words, topic = inert(source), self._draft.original.by_id.get(home.file)
        read, usual = f"Read {'' if head else home.link}".strip(), _USUAL_CUE
        usual = _CUES.get(topic.type, usual) if topic and head else usual
        fixed, warned = len(head) + len(read) + len(".  ."), phrases.warning(words)
        most = limit - fixed - len(warned or usual)
        room = most - max(limit - self._width, 0)
        phrase = phrases.opening(words, room, most)
        if head and not warned:
            # Beside a title, the author's own words say better than ours when to follow it.
            fuller = phrases.opening(words, self._width - len(head), limit - len(head))
            if len(fuller) > 2 * len(phrase):
                return head + _with_bold(fuller, source, limit - len(head))
        if not head:
            phrase = phrase or phrases.any_opening(words, most)
        elif topic and not phrase:
            phrase = phrases.opening(inert(redact(topic.description)), room, most)
        rest = words.removeprefix(phrase)
        spare = (self._width if phrase else limit) - fixed - len(phrase) - len(_MORE_ON)
        unsaid = (name for name in phrases.names_in(rest) if name.strip("`") not in phrase)
        names = phrases.listed(islice(unsaid, 3), spare)
        cue = phrases.warning(rest) or (_MORE_ON + names if names else usual)
        if not head and not phrase:
            cue = f"when you need the note that begins “{phrases.first_words(words, 50)}”"
        ending = f"{phrases.sentence(phrase)[len(phrase) :]} {read} {cue}."
        phrase = _with_bold(phrase, source, limit - len(head) - len(ending))
        line = head + (phrase + ending).lstrip()
        return line if len(line) <= limit else home.link

    def _head_and_rest(self, bullet: Bullet, home: Home) -> tuple[str, str]:
        """The link that opens the short line, if the bullet opens with its title, and the rest."""
        (start, end), (link, _) = self._text_span(bullet), self._own_link(bullet)
        marks = self._document.text[start : link.start] if link else ""
        if link and not re.search(r"[^\W_]|[\[\]`<~]", marks):
            head = f"{re.sub('[*_(]', '', marks).lstrip()}{home.link} — "
            return head, _JOINT.sub("", self._words(link.end, end), count=1)
        source = self._words(start, end)
        words = plain(source)
        if words.startswith(home.title) and _AFTER_TITLE.match(rest := words[len(home.title) :]):
            return f"{home.link} — ", _JOINT.sub("", rest, count=1)
        return "", source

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
            and len(href(HUB, file)) <= self._limit - 60
        )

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
            description = description or redact(self._phrase(bullets[0], 150)) or _MOVED
            draft.create(file, topic_text(file, description, "project", body))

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


def _with_bold(phrase: str, source: str, room: int) -> str:
    """With the source's bold words in bold again, as far as there is room."""
    marked = phrase
    for words in (plain(match[1]) for match in _BOLD.finditer(source[:1000])):
        words = words if words in phrase else words.rstrip(".:")
        trial = marked.replace(words, f"**{words}**", 1)
        if phrase.count(words) == 1 and len(trial) <= room and plain(trial) == phrase:
            marked = trial
    return marked
