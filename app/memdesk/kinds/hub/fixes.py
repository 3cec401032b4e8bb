"""The fixes that hub findings offer."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.errors import Refused, Stale
from memdesk.kinds.checks import HARMLESS
from memdesk.kinds.hub import listing
from memdesk.kinds.hub.outline import HUB, outline
from memdesk.kinds.hub.promote import first_sentence
from memdesk.kinds.hub.shorten import move_to_topic
from memdesk.kinds.hub.topics import TYPES, is_harmless, is_topic, misread_keys, repeats, stem_of
from memdesk.kinds.protocol import Action, Scope
from memdesk.markdown import frontmatter
from memdesk.markdown.links import Span, href, resolve, retarget, with_target, without_code
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.intents import Act, Field, Input, plain_options
from memdesk.text.lines import splice
from memdesk.text.names import fold, slug
from memdesk.text.secrets import redact

_DROP = "(drop)"
_SURELY_THE_SAME = 88


def _quote(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    text = draft.text(file)
    block = frontmatter.parse(text)
    everything = act.values != HARMLESS
    misread = {key for key, _ in misread_keys(block) if everything or is_harmless(block, key)}
    repeated = repeats(text, block)
    for key in reversed(block.keys):
        if key in repeated:
            text = splice(text, key.start, key.end, [])
        elif key in misread and key.unsafe:
            text = frontmatter.rewrite(text, key, key.value)
        elif key in misread:
            line = text.split("\n")[key.start].replace(key.spelling, key.name, 1)
            text = splice(text, key.start, key.start + 1, [line])
    draft.write(file, splice(text, 0, block.start, []))


def _describe_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    entry = snapshot.by_id[act.entry or ""]
    stem = stem_of(entry.file)
    shared = any(other.name == entry.name and other.id != entry.id for other in snapshot.entries)
    guess = next((name for name in TYPES if stem.startswith(name)), TYPES[0])
    description = entry.description or first_sentence(entry.body) or entry.title
    yield Field(
        "name",
        "Name",
        default=slug(stem) if shared or not entry.name else entry.name,
        required=True,
    )
    yield Field("description", "Description", default=description, required=True)
    options = plain_options(*dict.fromkeys([*TYPES, entry.type or guess]))
    yield Field("type", "Type", Input.CHOICE, entry.type or guess, options)


def _describe(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    if second := frontmatter.second_block_line(entry.text):
        raise Refused(
            f"{entry.file} has a second frontmatter block, on line {second}.",
            "Join the two in the editor.",
        )
    standing = {"name": entry.name, "description": entry.description, "type": entry.type}
    changed = {key: act.values[key] for key, value in standing.items() if act.values[key] != value}
    draft.write(entry.file, frontmatter.set_values(entry.text, changed))


def _line_for(snapshot: Snapshot, entry: Entry) -> str:
    hint = redact(entry.description) or first_sentence(entry.body)
    return listing.hub_line(redact(entry.title), entry.file, hint, listing.line_limit(snapshot))


def _link_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield listing.section_field(snapshot, snapshot.by_id[act.entry or ""].type)


def _link(draft: Draft, act: Act) -> None:
    listing.add_lines(draft, [_line_for(draft.snapshot, draft.entry(act))], act.values["section"])


def _unlist(draft: Draft, act: Act) -> None:
    listing.unlist(draft, HUB, draft.entry(act).file)


def _create_hub(draft: Draft, act: Act) -> None:
    snapshot = draft.snapshot
    lines = [_line_for(snapshot, entry) for entry in snapshot.active if is_topic(entry.file)]
    listing.add_lines(draft, lines, listing.DEFAULT_SECTION)


def _relink_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    from rapidfuzz import fuzz, process

    wanted = fold(act.values.get("target", "").rpartition("/")[2])
    names = {
        entry.file: fold(stem_of(entry.file)) for entry in snapshot.entries if is_topic(entry.file)
    }
    near = process.extract(wanted, names, scorer=fuzz.ratio, limit=30)
    digits = re.findall(r"\d+", wanted)  # log-01 is not a misspelling of log-02.
    sure = [
        file
        for name, score, file in near[:1]
        if score >= _SURELY_THE_SAME and re.findall(r"\d+", name) == digits
    ]
    options = ((_DROP, "Nothing: drop the link and keep its words"), *((f, f) for _, _, f in near))
    yield Field("to", "Point it at", Input.CHOICE, sure[0] if sure else _DROP, options)


def _relink(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    relink(
        draft,
        file,
        act.values.get("target", ""),
        None if act.values["to"] == _DROP else act.values["to"],
    )


def relink(draft: Draft, file: str, old: str, new: str | None) -> None:
    """Point every link and wikilink to `old` at `new`, or leave only their words."""
    text = draft.text(file)

    def repointed(span: Span) -> str | None:
        wanted = resolve(file, span.target) == old
        return with_target(text, span, href(file, new)) if new and wanted else None

    changed = retarget(text, repointed) if new else listing.drop_link(file, text, old)
    wikilink = re.compile(rf"\[\[ ?{re.escape(old)} ?([|#][^\[\]\n]*)?\]\]")
    for match in reversed(list(wikilink.finditer(without_code(changed)))):
        words = f"[[{stem_of(new)}{match[1] or ''}]]" if new else old + (match[1] or "")
        changed = changed[: match.start()] + words + changed[match.end() :]
    if changed != text:
        draft.write(file, changed)


def _shorten(draft: Draft, act: Act) -> None:
    _, index = draft.locate(act)
    hub = outline(draft.text(HUB))
    bullet = next((each for each in hub.bullets if each.start <= index < each.end), None)
    if bullet is None:
        raise Stale(f"Line {index + 1} is not a bullet.", "Choose a bullet first.")
    draft.splice(HUB, bullet.start, bullet.end, [move_to_topic(draft, hub, bullet)])


ACTIONS = (
    Action("shorten", "Move to a topic file", Scope.LINE, _shorten),
    Action(
        "quote",
        "Fix the frontmatter",
        Scope.LINE,
        _quote,
        listed=False,
        other_values=tuple(HARMLESS),
    ),
    Action(
        "describe",
        "Edit the frontmatter",
        Scope.ENTRY,
        _describe,
        _describe_form,
        lambda entry: is_topic(entry.file),
    ),
    Action(
        "link",
        "Link it from the hub",
        Scope.ENTRY,
        _link,
        _link_form,
        listed=False,
        applies=lambda entry: True,
    ),
    Action(
        "unlist",
        "Take it off the hub",
        Scope.ENTRY,
        _unlist,
        listed=False,
        applies=lambda entry: True,
    ),
    Action("create-hub", "Create the hub", Scope.STORE, _create_hub, listed=False),
    Action(
        "relink",
        "Repoint or drop the link",
        Scope.LINE,
        _relink,
        _relink_form,
        listed=False,
        other_values=("target",),
    ),
)
