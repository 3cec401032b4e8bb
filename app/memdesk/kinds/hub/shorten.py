"""Turns a long or continued bullet into one short line, and moves its full text to a topic."""

from __future__ import annotations

import re
from textwrap import dedent

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.listing import hub_line
from memdesk.kinds.hub.outline import HUB, Outline
from memdesk.kinds.hub.topics import is_topic, topic_text
from memdesk.markdown.links import Span, href, link_spans, plain, resolve, retarget, with_target
from memdesk.markdown.references import spelled_out
from memdesk.markdown.roles import Bullet, Role, open_fence
from memdesk.model.store import Policy
from memdesk.text.encoding import decode
from memdesk.text.lines import append_block
from memdesk.text.names import shorten, slug, unused_file
from memdesk.text.secrets import redact

USUAL_WIDTH = 180
_MOVED_HEADING = "## From the hub"
_LEAD = re.compile(r"\*\*(.{3,80}?)\*\*|(.{8,70}?)(?::|;| —| -|\.|。|，|：)(?: |$|(?<=[。，：]))")
_JOINT = re.compile(r"(?:[\s*_:;—–。，：]|[-.]+(?!\S))*")  # Spares `--flag` and `.env`.
_DANGLING = re.compile(
    r"(?:[ ,]+(?:an?|the|and|or|but|of|to|in|on|for|with|by|from|at|as|is|are|that|if|when|its))+$"
)
_PROVISO = re.compile(r"\b(?:(?i:but (?:only|not|never)|unless|except)|NEVER|ONLY)\b[^.;]*+")
_TITLE_WIDTH, _NAME_WIDTH = 48, 40
_CHECKBOX = re.compile(r"\[[ xX]\] ")


def breaks_rule(bullet: Bullet, policy: Policy) -> bool:
    return len(bullet.text) > policy.bullet_codepoints or bullet.continued_at is not None


def shorten_bullets(
    draft: Draft, hub: Outline, start: int, end: int, width: int = USUAL_WIDTH
) -> list[str]:
    """These lines with every offending bullet shortened. The topics are written to the draft."""
    lines, at = [], start
    for bullet in hub.bullets:
        if at <= bullet.start < end and breaks_rule(bullet, draft.policy):
            lines += [*hub.lines[at : bullet.start], move_to_topic(draft, hub, bullet, width)]
            at = bullet.end
    return lines + hub.lines[at:end]


def move_to_topic(draft: Draft, hub: Outline, bullet: Bullet, width: int = USUAL_WIDTH) -> str:
    file, line = short_form(draft, hub, bullet, width, draft.taken)
    rest = dedent("".join(hub.lines[bullet.start + 1 : bullet.end])).replace("\r\n", "\n")
    full = spelled_out(f"{bullet.text}\n{rest}", hub.definitions)
    if file not in draft.files:
        description = redact(shorten(plain(bullet.text[:1000]), 150)) or "Moved from the hub"
        draft.write(file, topic_text(file, description, "project", full))
        return line
    text = draft.text(file)
    text = append_block(text, fence) if (fence := open_fence(text)) else text
    text = text if _MOVED_HEADING in text else append_block(text, _MOVED_HEADING)
    draft.write(file, append_block(text, rebase_links(full, file)))
    return line


def short_form(
    draft: Draft, hub: Outline, bullet: Bullet, width: int, taken: frozenset[str] = frozenset()
) -> tuple[str, str]:
    """The topic that would hold the bullet's text, and the line that would lead to it."""
    width = min(width, draft.policy.bullet_codepoints)
    box = _CHECKBOX.match(bullet.text)
    prefix, text = bullet.prefix + (box[0] if box else ""), bullet.text[box.end() if box else 0 :]
    width -= box.end() if box else 0
    text = spelled_out(text, hub.definitions)
    words = " ".join([text, *_continuation(hub, bullet)])[:4000]
    span = next(
        (s for s in link_spans(text) if _can_take(draft, resolve(HUB, s.target), width)), None
    )
    if span is None:
        title, hint = _title_and_hint(plain(words), words)
        stem = slug(shorten(redact(title), min(_NAME_WIDTH, width // 3)))
        file = unused_file(stem, taken)
        return file, prefix + _line(title, file, hint, width)
    file = resolve(HUB, span.target) or ""
    if not text[: span.start].strip("*_ "):
        return file, prefix + _line(span.text, file, _unjoined(words[span.end :]), width)
    return file, prefix + _ending_in_link(words, span, file, width)


def _continuation(hub: Outline, bullet: Bullet) -> list[str]:
    """Its further prose, or failing that the first line of its code."""
    further = [(hub.roles[i], hub.lines[i].strip()) for i in range(bullet.start + 1, bullet.end)]
    code = [line for role, line in further if role is Role.CODE and line and "`" not in line]
    return [line for role, line in further if role is Role.TEXT] or [f"`{x}`" for x in code[:1]]


def _line(title: str, file: str, hint: str, width: int) -> str:
    room = width - len(hub_line(title, file, "", width)) - 1
    return hub_line(title, file, _gist(plain(hint), room), width)[2:]


def _gist(text: str, room: int) -> str:
    """Its opening. A proviso that would be cut off stays too, or a ban could read as leave."""
    opening = shorten(text, room)
    proviso = _PROVISO.search(text, max(len(opening) - 10, 0)) if opening != text else None
    if not proviso or proviso[0] in opening:
        return opening
    ending = shorten(proviso[0], room // 2)
    return f"{shorten(text[: proviso.start()], room - len(ending) - 1)} {ending}"


def _unjoined(text: str) -> str:
    return _JOINT.sub("", text, count=1)


def _can_take(draft: Draft, file: str | None, width: int) -> bool:
    if file not in draft.files or not is_topic(file) or len(href(HUB, file)) > width - 30:
        return False
    decoded = decode(draft.files[file])
    return decoded.codec == "utf-8" and not decoded.bad_line


def _title_and_hint(flat: str, source: str) -> tuple[str, str]:
    lead = _LEAD.match(source) if source.startswith("**") else _LEAD.match(flat)
    if lead:
        title = plain(lead[1] or lead[2]).rstrip(":： ")
    elif address := re.match(r"https?://([^/\s]+)\S*", flat):
        return address[1], _unjoined(flat[address.end() :])
    else:
        flat = flat.replace("`", "") if flat[:_TITLE_WIDTH].count("`") % 2 else flat
        title = shorten(flat, _TITLE_WIDTH)
        title = _DANGLING.sub("", title[:-1]) if title.endswith("…") else title.rstrip(":： ")
    return title, _unjoined(flat.removeprefix(title))


def _ending_in_link(words: str, span: Span, file: str, width: int) -> str:
    link = hub_line(shorten(plain(span.text), 40), file, "", width - 10)[2:]
    opening = plain(words).replace("[", "(").replace("]", ")").replace("<!--", "<! --")
    return f"{_gist(opening, width - len(link) - 1)} {link}".strip()


def rebase_links(text: str, file: str) -> str:
    """Text from the hub, with links that still work from a topic in a subfolder."""
    up = "../" * file.count("/")

    def rebased(span: Span) -> str | None:
        target = resolve(HUB, span.target)
        local = target is not None and not target.startswith(("/", "~"))
        return with_target(text, span, up + href(HUB, target)) if target and local else None

    return retarget(text, rebased) if up else text
