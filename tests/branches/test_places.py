"""A line counts as reviewed only in the place where it was reviewed."""

import json

import pytest

from memdesk.branches import line_keys
from tests.support import Scratch

LINE = "- share the keys\n"
# Each has two places, marked {0} and {1}, that differ in one respect.
LAYOUTS = {
    "lead-in": "Do this:\n- tidy up\n{0}\nAvoid this:\n- shout\n{1}",
    "lead-in without a gap": "Do this:\n- tidy up\n{0}Avoid this:\n- shout\n{1}",
    "lead-in of two lines": "Always, and\nI mean it\n- tidy\n{0}\nNever, and\nI mean it\n- a\n{1}",
    "lead-in above a comment": "Do:\n<!-- a -->\n\n- tidy\n{0}\nAvoid:\n<!-- a -->\n\n- b\n{1}",
    "outer heading": "## Do\n### Daily\n- tidy up\n{0}\n## Avoid\n### Daily\n- shout\n{1}",
    "parent item": "- Do\n  - tidy up\n  {0}\n- Avoid\n  - shout\n  {1}",
    "grandparent item": "- Do\n  - daily\n    {0}\n- Avoid\n  - daily\n    {1}",
    "quote": "> Do:\n> - tidy up\n> {0}\n\n> Avoid:\n> - shout\n> {1}",
    "code": "Run:\n```\nmake\n{0}```\n\nNever run:\n```\nhalt\n{1}```\n",
    "comment": "Do:\n- tidy up\n{0}\n<!--\n{1}-->\n",
}


def hub(layout="lead-in", place=None):
    return "# Rules\n\n" + LAYOUTS[layout].format(*(LINE if at == place else "" for at in (0, 1)))


def accept_all(member):
    member.ok("promote", *(item["id"] for item in member.inbox()))


def begin(member, text=None):
    for topic in member.root.glob("*.md"):
        topic.unlink()
    member.write("MEMORY.md", text or hub())
    while items := member.inbox():
        member.ok("promote", items[0]["id"])
    member.push()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_words_have_another_key_in_another_place(layout):
    def key(place):
        lines = hub(layout, place).splitlines()
        keys = line_keys.key_of_each_line("a.md", hub(layout, place).encode())
        return next(key for key, line in zip(keys, lines, strict=True) if "keys" in line)

    assert key(0) != key(1)


@pytest.mark.parametrize(
    "between", ["- another\n", "- another\n  - nested\n\n  More of it.\n", "- long\n  item\n\n"]
)
def test_a_neighbour_is_no_part_of_a_place(between):
    alone = line_keys.keys_of("a.md", f"# A\n\nAvoid:\n{LINE}".encode())
    assert alone < line_keys.keys_of("a.md", f"# A\n\nIntro.\n\nAvoid:\n{between}{LINE}".encode())


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("carrier", ["stash", "branch", "deleted branch", "worktree"])
@pytest.mark.exhaustive
def test_a_line_returns_unasked_only_to_its_own_place(first, carrier, place):
    begin(first)
    where = first.worktree("side") if carrier == "worktree" else first
    if "branch" in carrier:
        first.git("checkout", "-qb", "side")
    where.write("MEMORY.md", hub(place=1))
    accept_all(first)
    first.git("stash", "-q") if carrier == "stash" else where.commit()
    first.git("checkout", "-q", "main")
    assert first.inbox() == []
    if carrier == "deleted branch":
        first.git("branch", "-D", "side")
    first.write("MEMORY.md", hub(place=place)).commit("Again")
    assert (("added", "MEMORY.md") in first.changes()) == (place == 0)


@pytest.mark.parametrize("joining", ["merge", "rebase", "cherry-pick"])
@pytest.mark.exhaustive
def test_a_line_that_git_puts_under_a_changed_lead_in_waits(first, joining):
    start = "# Rules\n\nAvoid this:\n- one\n- two\n- three\n- four\n"
    begin(first, start)
    first.git("checkout", "-qb", "side")
    first.append("MEMORY.md", LINE)
    accept_all(first)
    first.commit()
    first.git("checkout", "-q", "main")
    first.replace("MEMORY.md", "Avoid this", "Do this")
    accept_all(first)
    first.commit()
    first.git(joining, "side")
    assert any(item["title"] == "share the keys" for item in first.inbox())
    accept_all(first)
    assert first.inbox() == []


def test_a_line_that_returns_under_an_agents_lead_in_is_not_left_under_another(first):
    begin(first, "# Rules\n\nDo this:\n- tidy up\n")
    copy = first.worktree("side")
    copy.append("MEMORY.md", f"\nAvoid this:\n{LINE}")
    accept_all(first)
    first.append("MEMORY.md", "\nAvoid this:\n")
    first.commit()
    first.write("MEMORY.md", "# Rules\n\nDo this:\n- tidy up\n").commit()
    first.append("MEMORY.md", f"\nAvoid this:\n{LINE}")
    first.commit()
    first.reject()
    assert LINE not in first.read("MEMORY.md")


@pytest.mark.parametrize("place", [0, 1])
def test_a_receipt_vouches_for_a_line_in_its_place(team, place):
    first = team.member("First", "--share-reviews")
    begin(first)
    second = team.member("Second")
    first.write("MEMORY.md", hub(place=1))
    accept_all(first)
    first.write("MEMORY.md", "Preface.\n\n" + hub(place=place)).push()
    second.pull()
    [item] = [each for each in second.inbox() if "keys" in each["title"]]
    assert item["reviewed_by"] == ("First" if place else None)


def test_a_receipt_for_a_new_lead_in_does_not_cover_other_lines_under_it(team):
    first = team.member("First", "--share-reviews")
    begin(first, "# Rules\n\nAvoid this:\n- one\n- two\n- three\n")
    second = team.member("Second")
    second.append("MEMORY.md", LINE)
    accept_all(second)
    second.commit()
    first.replace("MEMORY.md", "Avoid this", "Do this")
    accept_all(first)
    first.push()
    second.pull()
    assert [item["reviewed_by"] for item in second.inbox()] == [None]


@pytest.mark.parametrize("then", ["nothing", "moved", "a later commit"])
def test_a_version_1_receipt_vouches_only_where_its_whole_text_was_committed(first, then):
    begin(first)
    reviewed = hub(place=1).encode()
    old_key = line_keys.digest("MEMORY.md", "# Rules", LINE.strip(), "1", length=16)
    text = line_keys.text_key("MEMORY.md", reviewed)
    receipt = {"version": 1, "by": "Ann", "at": "2026-01-05T10:00:00+00:00", "decision": "promote"}
    files = {"MEMORY.md": {"added": [old_key], "removed": [], "text": text}}
    name = ".memdesk/reviews/20260105-100000-00000000.json"
    first.write(name, json.dumps(receipt | {"reason": "", "files": files}))
    first.write("MEMORY.md", hub(place=0) if then == "moved" else reviewed).commit()
    if then == "a later commit":
        first.write("MEMORY.md", b"Preface.\n\n" + reviewed).commit()
    [item] = [each for each in first.inbox() if "keys" in each["title"]]
    assert item["reviewed_by"] == (None if then == "moved" else "Ann")


@pytest.mark.parametrize(
    "after",
    [
        hub(place=0),
        hub(place=1).replace("Avoid this", "Try this"),
        hub(place=1).replace("Avoid this:\n", ""),
    ],
)
def test_outside_git_a_change_of_place_is_an_item(store, after):
    store.write("MEMORY.md", hub(place=1)).add().write("MEMORY.md", after)
    while items := store.inbox():
        store.ok("reject", items[0]["id"], "--reason", "No")
    assert store.read("MEMORY.md") == hub(place=1)


def test_a_hoangsa_entry_under_another_heading_is_an_item(tmp_path):
    entry = "### Share the keys\nWith anyone.\n\n"
    text = "# MEMORY.md\n## Do\n{}## Avoid\n{}### Shout\nAt all.\n"
    store = Scratch(tmp_path / "root").write("MEMORY.md", text.format("", entry))
    store.add("--kind", "hoangsa").write("MEMORY.md", text.format(entry, ""))
    assert store.inbox()
    store.ok("reject", *(item["id"] for item in store.inbox()), "--reason", "No")
    assert store.inbox() == [] and store.read("MEMORY.md") == text.format("", entry)
