"""Every editing action on generated Markdown, judged by a parser that shares no code with ours.

Each word of the generated text is unique, so the judge can follow it wherever an action puts it.
"""

import posixpath
import re
from collections import Counter
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, unquote

import pytest
import yaml
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memdesk.editing import invariants
from memdesk.editing.common import Verify
from memdesk.editing.intents import FixAll, Place
from memdesk.errors import Refused
from memdesk.kinds.hub.actions.entries import ArchiveEntry, CorrectEntry, NewTopic, Supersede
from memdesk.kinds.hub.actions.merge import MergeTopic
from memdesk.kinds.hub.actions.move import Move
from memdesk.kinds.hub.actions.rename import Rename
from memdesk.kinds.hub.fit.actions import ExtractSection, Fit, MoveJournal, Reorder
from memdesk.kinds.hub.kind import HubKind
from memdesk.kinds.hub.rules.bullets import Shorten
from memdesk.markdown.document import Document
from tests.support import Scratch

HUB = "MEMORY.md"
# “§” becomes a new word, “¶” a label for this block, and “→” the address of a topic.
BLOCKS = (
    "§ § naïve 記憶 §",
    "- § §\n- §",
    "- § §\n§ §",
    "- §\n  §\n  - § §\n  - §",
    "1. §\n2. § `§ **`",
    "- §\n\n  ```\n  §\n  ```",
    "- § §\n  ```\n  §\n  ```",
    "- [ ] § §\n      §",
    "- > §\n  > §",
    "- §\n  - §\n\n  §",
    "- § " + "word " * 45 + "§",
    "### §",
    "#### §",
    "§\n---",
    "§ ends.\n\n    §\n\n\n    - § [x](nowhere.md)",
    "```sh\n# §\n\n\n- § →\n```",
    "~~~\n```\n§\n~~~",
    "§ see [§\n§](→) §",
    '§ [§](<→#part> "A title") §',
    "§ [§][r¶] §\n\n[r¶]: →",
    "- § [§][r¶] §\n\n[r¶]: <https://example.org/¶> 'A title'",
    "§ ![§][r¶]\n\n[r¶]: ↑pic.png",
    "§[^¶] §\n\n[^¶]: § §",
    "<details>\n<summary>§</summary>\n§\n</details>",
    "<!-- §\n- § -->",
    "| § | § |\n|---|---|\n| § | `§` |\n| § | § |",
    "> § §\n§\n> - §",
    "***",
)
ENDINGS = ("", "\n", "\n", "\n\n```\n§\n")
LISTINGS = ("- [§](→) — § §", "- [§\n  §](→) — §", "* **[§](→)**: §\n§", "- [§][l¶] §\n\n[l¶]: →")
NAMES = ("plain.md", "two words.md", "a(1).md", "sub/deep.md", "größe.md", "c#.md", "50%.md")
FRONTMATTER = ("", "---\nname: n¶\ntype: user\n---\n", "---\n{name: n¶, type: user}\n---\n\n")
WORD = re.compile(r"w\d+x")
PARSER = MarkdownIt("commonmark").enable("table")

blocks = st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=5)
endings, newlines = st.sampled_from(ENDINGS), st.sampled_from(["\n", "\r\n"])


class Case(NamedTuple):
    files: dict
    topics: list
    listing: set  # The words of the first topic's hub line.


@st.composite
def cases(draw):
    topics, numbers = draw(st.permutations(NAMES))[:3], count()

    def filled(template, file, target, label):
        folder = posixpath.dirname(f"/{file}")
        text = template.replace("→", quote(posixpath.relpath(f"/{target}", folder)))
        text = text.replace("↑", "../" * file.count("/")).replace("¶", str(label))
        return re.sub("§", lambda _: f"w{next(numbers)}x", text)

    def some_blocks(file, first_label=1):
        others = st.sampled_from([each for each in topics if each != file])
        chosen = enumerate(draw(blocks), first_label)
        text = ""
        for label, block in chosen:
            text += filled(block, file, draw(others), label)
            text += "\n\n" if "[^" in block else draw(st.sampled_from(["\n\n", "\n"]))
        return [text.rstrip()]

    def whole(file, parts):
        text = "\n\n".join(parts) + filled(draw(endings), file, file, 0)
        return text.replace("\n", draw(newlines))

    files = {}
    for n, file in enumerate(topics):
        opening = filled(draw(st.sampled_from(FRONTMATTER)) + "§ §", file, file, n)
        files[file] = whole(file, [opening, *some_blocks(file)])
    lines = [filled(draw(st.sampled_from(LISTINGS)), HUB, f, n) for n, f in enumerate(topics)]
    hub = ["# Title", "## Recent work", filled("- § §\n§", HUB, HUB, 0), *some_blocks(HUB, 10)]
    hub += ["Topics\n------", *lines, "## User Preferences", *some_blocks(HUB, 20)]
    files[HUB] = whole(HUB, hub)
    return Case(files, topics, set(WORD.findall(lines[0])))


class Use(NamedTuple):
    """One place where a word stands."""

    file: str
    block: tuple  # Code as it is; for other blocks, their words.
    headings: frozenset
    parents: frozenset  # The first words of the items and the table that hold it.
    link: str | None
    note: str | None


def split(text):
    match = re.match(r"(?s)---\n(.*?)\n---\n", text := text.replace("\r\n", "\n"))
    return (yaml.safe_load(match[1]), text[match.end() :]) if match else ({}, text)


def linked_words(file, inline):
    link = None
    for child in inline.children:
        if address := child.attrs.get("href") or child.attrs.get("src"):
            path, _, anchor = address.partition("#")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(path)))
            link = f"{address if '://' in address else path}|{anchor}|{child.attrs.get('title')}"
        yield from ((word, link) for word in WORD.findall(child.content))
        link = None if child.type in ("link_close", "image") else link


def uses_in(file, text):
    body = split(text)[1]
    notes = dict(reversed(re.findall(r"(?m)^\[\^(\w+)\]: (\w+)", body)))
    noted = {word: notes.get(label) for word, label in re.findall(r"(w\d+x)\[\^(\w+)\]", body)}
    tokens, headings, parents = PARSER.parse(body), {}, []
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("list_item_open", "table_open"):
            parents.append(None)
        elif token.type in ("list_item_close", "table_close"):
            parents.pop()
        words = WORD.findall(token.content)
        if token.type == "inline" and previous.type == "heading_open":
            headings = {tag: names for tag, names in headings.items() if tag < previous.tag}
            headings[previous.tag] = re.findall(r"w\d+x|Recent|Topics|User", token.content)
        floats = token.content.startswith("[^")
        over = frozenset(name for names in headings.values() for name in names if not floats)
        code = token.type in ("fence", "code_block")
        block = ("code", token.content.rstrip("\n")) if code else (token.type, *words)
        linked = dict(linked_words(file, token)) if token.children else {}
        for word in words:
            above = frozenset(filter(None, parents))
            yield word, Use(file, block, over, above, linked.get(word), noted.get(word))
        if words and parents and not parents[-1]:
            parents[-1] = words[0]


def uses(files):
    found = {}
    for file, text in files.items():
        for word, use in uses_in(file, text):
            found.setdefault(word, []).append(use)
    return found


class Expected(NamedTuple):
    gone: set = frozenset()
    free: set = frozenset()  # These may go, or be reworded.
    regrouped: set = frozenset()
    files: tuple = ("", "")  # An old name, and where its text and the links to it must be now.
    spills: bool = False  # Whether hub text may go to a topic.


def judge(case, old, files, expected):
    new, (old_name, new_name) = uses(files), expected.files
    assert not expected.gone & new.keys()
    for word in old.keys() - expected.gone - expected.free:
        [was] = old[word]
        home = new_name if was.file == old_name else was.file
        link = was.link
        if link and link.startswith(f"{old_name}|"):
            link = new_name and new_name + link.removeprefix(old_name)
        to_itself = link and link.startswith(f"{home}|")
        assert any(
            (now.file == home or (expected.spills and home == HUB))
            and (now.block, now.note) == (was.block, was.note)
            and (now.link == link or (to_itself and not now.link))
            and (word in expected.regrouped or now.headings >= was.headings)
            and (now.parents == was.parents or (now.file != home and now.parents <= was.parents))
            for now in new.get(word, ())
        ), f"{word} was {was}, and is {new.get(word)}"
    for file in case.topics:
        if file in files:
            assert split(files[file])[0].items() >= split(case.files[file])[0].items()


def trials(case, old):
    first, second, _ = case.topics
    own = {word for word, [use] in old.items() if use.file == first}
    bullet = set(WORD.findall(case.files[HUB])[:3])
    section = {
        word for word, [use] in old.items() if use.file == HUB and use.headings == {"Recent"}
    }
    notes = {word for word, [use] in old.items() if use.file == HUB and not use.headings}
    listed = {word for word, [use] in old.items() if use.headings == {"Topics"}}
    spills = Expected(spills=True, free=listed)
    yield NewTopic(title="Fresh", text="```\nopen"), Expected()
    yield Verify(entry=first, evidence="Asked"), Expected()
    yield CorrectEntry(entry=first, text="Other.", reason="Wrong"), Expected(own, case.listing)
    yield (
        Supersede(entry=first, by=second, reason="Old"),
        Expected(case.listing, in_hub(old, first)),
    )
    yield Rename(entry=first, to="new dir/b (2).md"), Expected(files=(first, "new dir/b (2).md"))
    yield MergeTopic(entry=first, into=second), Expected(free=case.listing, files=(first, second))
    yield ArchiveEntry(entry=first, reason="Old"), Expected(own | case.listing, files=(first, None))
    yield ArchiveEntry(entry=f"{HUB}#recent-work", reason="Old"), Expected(section, notes)
    yield Move(place=Place(HUB, 5), to="User Preferences"), Expected(regrouped=bullet)
    yield Move(place=Place(HUB, 3), to="(end)"), Expected()
    yield Shorten(place=Place(HUB, 5)), Expected(spills=True)
    yield ExtractSection(place=Place(HUB, 3)), Expected(spills=True)
    yield from ((Fit(), spills), (MoveJournal(), spills), (Reorder(), Expected()))
    yield FixAll(), Expected()


def in_hub(old, topic):
    """The words with which the hub links a topic."""
    return {w for w, [use] in old.items() if use.file == HUB and f"{use.link}".startswith(topic)}


def run_all(tmp_path_factory, examples, phases=tuple(Phase)):
    outcomes = Counter()

    @seed(1)
    @settings(max_examples=examples, phases=phases, report_multiple_bugs=False)
    @given(cases())
    def run(case):
        store = Scratch(tmp_path_factory.mktemp("store")).write("pic.png", b"")
        store.write(".memdesk.toml", f"host_lines = {len(case.files[HUB].splitlines())}")
        for file, text in case.files.items():
            store.write(file, text)
        service, old = store.service, uses(case.files)
        for action, expected in trials(case, old):
            try:
                plan = service.preview(action)
            except Refused as refusal:
                outcomes[type(action), refusal.problem] += 1
                continue
            outcomes[type(action), None] += 1
            changed = {edit.file: edit.after and edit.after.decode() for edit in plan.edits}
            files = {f: text for f, text in (case.files | changed).items() if text is not None}
            judge(case, old, {f: t for f, t in files.items() if f.endswith(".md")}, expected)

    run()
    return outcomes


@pytest.mark.exhaustive
def test_every_action_keeps_the_meaning_of_any_markdown(tmp_path_factory):
    outcomes = run_all(tmp_path_factory, 30)
    refusals = Counter({key: number for key, number in outcomes.items() if key[1]})
    assert refusals.total() <= outcomes.total() * 0.02, refusals
    assert all(outcomes[action, None] >= 25 for action in HubKind.actions), refusals


@pytest.fixture
def careless_append(monkeypatch):
    """Text that is added to a file no longer closes the fence that the file left open."""
    monkeypatch.setattr(Document, "unclosed_fence", property(lambda document: ""))


def test_the_judge_sees_a_broken_edit_that_the_planner_lets_through(
    tmp_path_factory, careless_append, monkeypatch
):
    monkeypatch.setattr(invariants, "faults", lambda edited, document_of: ())
    with pytest.raises(AssertionError, match=r"was Use\(.*'code'"):
        run_all(tmp_path_factory, 30, [Phase.generate])


def test_the_planner_refuses_a_broken_edit(tmp_path_factory, careless_append):
    outcomes = run_all(tmp_path_factory, 5, [Phase.generate])
    assert any(problem and problem.startswith("This would") for _, problem in outcomes)
