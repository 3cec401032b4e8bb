from pathlib import Path, PurePosixPath

import pytest

from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code.folders import folder_name
from memdesk.hosts.claude_code.memory import ClaudeCodeMemory
from memdesk.model.store import Policy


def load(text):
    return ClaudeCodeMemory(Path("memory")).load({"MEMORY.md": text.encode()}, Policy())[0]


def hub(count, width, filler="x", ending="\n"):
    return ending.join(f"line {n:05d} " + filler * (width - 11) for n in range(1, count + 1))


@pytest.mark.parametrize(
    ("count", "width", "filler", "ending", "size", "units", "last"),
    [
        (200, 126, "x", "\n", 25_399, 25_399, 196),
        (200, 126, "漢", "\n", 71_399, 25_399, 196),
        (200, 126, "😀", "\n", 94_399, 48_399, 103),
        (200, 126, "x", "\r\n", 25_598, 25_598, 195),
        (150, 200, "x", "\n", 30_149, 30_149, 124),
        (200, 2000, "x", "\n", 400_199, 400_199, 12),
        (300, 20, "x", "\n", 6_299, 6_299, 200),
    ],
)
def test_measured_load_vectors(store, count, width, filler, ending, size, units, last):
    store.write("MEMORY.md", hub(count, width, filler, ending))
    budgets = store.budgets()
    assert (budgets["hub-bytes"]["used"], budgets["host-size"]["used"]) == (size, units)
    assert store.ok("loaded").split("\n")[-2].startswith(f"line {last:05d}")


def test_many_short_lines_break_only_the_line_limit(store):
    store.write("MEMORY.md", "".join(f"- short fact number {n:04d}\n" for n in range(238)))
    assert {name: budget["first_line_over"] for name, budget in store.budgets().items()} == {
        "hub-bytes": None,
        "host-size": None,
        "host-lines": 201,
    }
    assert store.lines("not-loaded") == list(range(201, 239))


def test_cjk_hub_is_over_the_house_rule_yet_loaded_whole(store):
    store.write("MEMORY.md", hub(150, 100, "漢"))
    assert [finding["message"].split(":")[0] for finding in store.findings("over-budget")] == [
        "hub-bytes"
    ]
    assert store.ok("loaded") == hub(150, 100, "漢") + "\n"


@pytest.mark.parametrize(("length", "cut"), [(25_000, None), (25_001, 1)])
def test_exactly_at_the_limit_fits_and_a_single_line_is_cut_inside(length, cut):
    loaded_text = load("x" * length + "\n\n  ")
    assert (loaded_text.first_lost_line, len(loaded_text.loaded)) == (cut, 25_000)


def test_frontmatter_and_block_comments_are_not_loaded_but_fenced_ones_are():
    text = "---\nname: x\n---\n\n<!-- one\ntwo -->\nA\n```\n<!-- kept -->\n```\n<!-- c --> B\n"
    assert load(text).loaded == "A\n```\n<!-- kept -->\n```\n B"


@pytest.mark.parametrize(("gap", "is_kept"), [("", True), ("\n", False), ("- item\n", False)])
def test_a_comment_between_prose_and_an_underline_is_loaded_as_part_of_a_title(gap, is_kept):
    assert ("<!-- c -->" in load(f"A\n<!-- c --> B\n{gap}---\n").loaded) is is_kept


@pytest.mark.parametrize("between", ["", "\n", "- item\n\n", "```\n<!-- code -->\n```\n"])
@pytest.mark.parametrize("titles", [1, 9])
def test_a_comment_left_open_in_a_title_hides_no_later_one(titles, between):
    kept = "A\n<!-- open\n---\n" * titles + between
    assert load(kept + "<!-- c -->\nB\n").loaded == kept + "B"


def test_too_many_comments_left_open_are_refused():
    with pytest.raises(MemdeskError, match="never closed"):
        load("A\n<!-- open\n---\n" * 10 + "<!-- c -->\n")


def test_the_cut_is_numbered_as_on_disk():
    text = "---\nname: x\n---\n<!-- c -->\n" + "- a\n" * 201
    assert load(text).first_lost_line == 205


@pytest.mark.parametrize(
    ("text", "loaded"),
    [
        ("---\nProse.\n...\nMore --- rest\n", "rest"),
        ("A\r\n<!-- c -->\r\n\r\n\r\nB\r\n", "A\nB"),
        ("- A\n  <!-- c -->\n", "- A\n  <!-- c -->"),
        ("\ufeff<!-- c -->\nA\n", "<!-- c -->\nA"),
    ],
)
def test_the_hosts_own_way_of_stripping(text, loaded):
    assert load(text).loaded == loaded


def test_the_folder_of_a_project_is_named_in_utf16_units():
    assert folder_name(PurePosixPath("/cafe\u0301 😀")) == "-cafe----"
    assert folder_name(PurePosixPath("/" + "x" * 210)) == "-" + "x" * 199 + "-j91wtr"
