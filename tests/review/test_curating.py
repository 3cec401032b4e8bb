"""Parts of a change, related entries, finished work and batches, through the command line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdesk.model.inbox import FileEdit
from memdesk.review.finished_work import finished_work
from memdesk.text.changed_words import changed_words
from memdesk.text.parts import parts_of, reverting
from tests.support import TIDY_HUB, TOKEN, topic

LINES = st.lists(st.sampled_from(["", "one two three", "one two four", "five", "- six seven"]))


@given(LINES, LINES)
def test_reverting_every_part_gives_the_old_text_and_none_the_new(old, new):
    edit = FileEdit("a.md", *("".join(f"{x}\n" for x in lines).encode() for lines in (old, new)))
    assert reverting(edit, parts_of([edit])) == edit.before
    assert reverting(edit, []) == edit.after


def test_each_of_several_vanished_hub_lines_is_restored_alone(hub):
    deploy, ports = (
        line for line in TIDY_HUB.splitlines(True) if "loy.md" in line or "rts" in line
    )
    hub.replace("MEMORY.md", deploy + ports, "")
    item = hub.item()
    assert "Part 2, removed: - [Ports]" in hub.ok("show", item)
    assert hub.run("promote", item, "--revert", "3").code == 2
    hub.ok("promote", item, "--revert", "2")
    assert (hub.read("MEMORY.md"), hub.inbox()) == (TIDY_HUB.replace(deploy, ""), [])


def test_a_part_keeps_the_files_line_endings_and_can_be_undone(store):
    store.tidy().write("a.md", "One.\r\n\r\nTwo.\r\n").add()
    store.write("a.md", "One, again.\r\n\r\nTwo.\r\n\r\nThree.\r\n")
    store.promote("", "--revert", "2")
    assert store.read("a.md") == "One, again.\r\n\r\nTwo.\r\n"
    store.ok("undo")
    assert "Three." in store.read("a.md") and store.changes() == [("changed", "a.md")]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        (["Retry three times."], ["Retry five times."], ["three", "five"]),
        (["Retry three", "times, then stop."], ["Retry three times,", "then stop."], []),
        (["Retry three times."], ["Something else altogether"], []),
        (["上限は三回です"], ["上限は五回です"], ["三", "五"]),
    ],
)
def test_changed_words(old, new, marked):
    spans = zip([*old, *new], changed_words(old, new), strict=True)
    assert [line[a:b] for line, own in spans for a, b in own] == marked


def test_related_entries_come_closest_first_with_secrets_masked(hub):
    hub.write("hotfix.md", topic("hotfix", "A hotfix is cut from the release branch."))
    hub.write("tags.md", topic("tags", f"Unrelated words. Cut hotfix release tags with {TOKEN}."))
    ran = hub.run("related", "hotfix.md", "--format", "json")
    first, second, *_ = ran.json["entries"]
    assert {first["id"], second["id"]} == {"deploy.md", "tags.md"}
    assert first["score"] >= second["score"] and TOKEN not in ran.out
    assert hub.run("related", "nothing.md").code == 2


def test_several_entries_are_archived_as_one_operation_or_not_at_all(hub):
    before = hub.files()
    assert hub.run("archive", "deploy.md", "nothing.md", "--reason", "Old").code == 3
    assert hub.files() == before
    hub.ok("archive", "deploy.md", "ports.md", "--reason", "Old")
    hub.ok("restore", "deploy.md")
    assert "(deploy.md)" in hub.read("MEMORY.md") and "ports.md" not in hub.files()
    hub.ok("undo")
    hub.ok("undo")
    assert hub.files() == before


@pytest.mark.parametrize(
    ("hub_text", "entry_type", "finished"),
    [
        ("- [Export plan (done)](a.md)", "project", True),
        ("- [Export](a.md) — SHIPPED in March", "project", True),
        ("## Completed work\n- [Export](a.md)", "project", True),
        ("- [Export](a.md) — how shipped orders are merged", "project", False),
        ("- [Export](a.md) — DONE, but the totals are still wrong", "project", False),
        ("- [Export plan (done)](a.md)", "feedback", False),
    ],
)
def test_finished_work_is_told_by_its_status(store, hub_text, entry_type, finished):
    store.write("MEMORY.md", f"# Hub\n\n{hub_text}\n").write("a.md", topic("a", type=entry_type))
    assert ("a.md" in finished_work(store.service.assess().snapshot)) == finished
