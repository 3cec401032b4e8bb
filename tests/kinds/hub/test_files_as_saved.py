"""Files as people save them read like clean ones, and hostile ones do not stop the rest."""

import os

import pytest

from memdesk.storage import folder
from tests.support import ago, cli, needs_links, process, topic

DAY = ago(10)
CLEAN = (
    "---\nname: café\ndescription: Ships on Tuesdays\ntype: project\nlast_verified: "
    f"{DAY}\n---\n\nThe body.\n"
)
FORMS = {
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "mixed endings": (CLEAN.replace("\n", "\r\n", 3), None),
    "bom": ("\ufeff" + CLEAN, None),
    "no final newline": (CLEAN.rstrip(), None),
    "spaces after the dashes": (CLEAN.replace("---\n", "---  \n"), None),
    "type in capitals": (CLEAN.replace("project", "Project"), None),
    "quoted": (
        CLEAN.replace("Ships on Tuesdays", "'Ships on Tuesdays'").replace(str(DAY), f'"{DAY}"'),
        None,
    ),
    "folded": (CLEAN.replace("Ships on ", ">-\n  Ships on\n  "), None),
    "wrapped": (CLEAN.replace("Ships on ", "Ships on\n  "), None),
    "slashes": (CLEAN.replace(str(DAY), f"{DAY:%Y/%m/%d}"), None),
    "month name": (CLEAN.replace(str(DAY), f"{DAY:%d %B %Y}"), None),
    "timestamp": (CLEAN.replace(str(DAY), f"{DAY}T09:00:00Z"), None),
    "blank line first": ("\n" + CLEAN, "frontmatter-unsafe"),
    "keys in capitals": (
        CLEAN.replace("description", "Description").replace("last_v", "Last_V"),
        "frontmatter-unsafe",
    ),
    "utf-16": (CLEAN.encode("utf-16"), "not-utf8"),
}


@pytest.mark.parametrize("form", FORMS)
def test_reads_like_the_clean_file_and_can_be_verified(store, form):
    content, fault = FORMS[form]
    clean = store.write("MEMORY.md", "- [A](çay%20ş.md)\n").write("çay ş.md", CLEAN).entries()
    assert store.write("çay ş.md", content).entries() == clean
    assert store.faults() == {fault} - {None}
    store.add().ok("verify", "çay ş.md", "--evidence", "Looked")
    store.ok("fix", *(["--rule", fault] if fault == "not-utf8" else []))
    assert (store.state("çay ş.md"), store.faults()) == ("verified", set())


def test_changing_one_field_keeps_every_other_byte_and_the_mode(store):
    original = ("\ufeff" + CLEAN).replace("\n", "\r\n")
    (store.write("a.md", original).root / "a.md").chmod(0o640)
    mode = (store.root / "a.md").stat().st_mode
    store.add().do("describe", "a.md", description="New words")
    assert store.read("a.md") == original.replace("Ships on Tuesdays", '"New words"')
    assert (store.root / "a.md").stat().st_mode == mode


@needs_links
def test_what_cannot_be_read_is_unassessed_and_the_rest_is_reviewed(hub, tmp_path):
    (tmp_path / "outside.md").write_text("- private words")
    hub.write("binary.md", bytes(range(256))).write("huge.md", b"x" * (4 * 1024 * 1024 + 1))
    os.mkfifo(hub.root / "pipe.md")
    for name, target in {
        "loop.md": "loop.md",
        "out.md": tmp_path / "outside.md",
        "away": tmp_path,
    }.items():
        (hub.root / name).symlink_to(target)
    hub.append("MEMORY.md", "- [Out](out.md) " + "x" * 251 + "\n")
    unassessed = {finding["file"] for finding in hub.findings("unassessed")}
    assert unassessed == {"binary.md", "huge.md", "pipe.md", "loop.md", "out.md", "away"}
    assert (hub.run("check").code, hub.faults()) == (
        2,
        {"unassessed", "bullet-too-long"},
    )
    hub.ok("fit")
    assert (tmp_path / "outside.md").read_text() == "- private words"


def test_lines_that_end_in_cr_alone_are_not_misread_as_one(store):
    assert "CR alone" in store.write("MEMORY.md", "- a\r- b\r").findings("unassessed")[0]["message"]


def test_a_file_that_becomes_unreadable_is_not_reported_as_removed(hub):
    hub.write("deploy.md", b"\x00\xff\x01" * 9)
    assert hub.inbox() == []


def test_a_folder_that_is_far_too_large_is_refused(store, monkeypatch, user_home):
    monkeypatch.setattr(folder, "MAX_NAMES", 20)
    for number in range(30):
        store.write(f"sub/{number}.md", "x")
    refused = store.write("MEMORY.md", "").run("add")
    assert (refused.code, "too much for a memory store" in refused.err) == (2, True)
    assert cli("add", user_home).code == 2
    assert cli("stores", "--format", "json").json["stores"] == []


def test_folders_past_the_depth_limit_are_unassessed(hub):
    hub.write("d/" * 12 + "deep.md", "x")
    assert hub.faults() == {"unassessed"}


@pytest.mark.parametrize(
    "piece",
    [
        "[a](",
        "[[",
        "`",
        "` ",
        "<!--",
        "<!--\n",
        "[",
        "a.md",
        "- ",
        "password=",
        "eyJ-",
        "\u200b",
        "```\n",
    ],
)
@pytest.mark.exhaustive
def test_a_megabyte_of_unclosed_markup_gets_an_answer(store, piece):
    """A quadratic pattern would need hours here; the benchmark has the times."""
    text = piece * (1_000_000 // len(piece))
    store.write("MEMORY.md", text).write(
        "topic.md", f"---\ndescription: {text[:300_000]}\n---\n{text}"
    )
    assert "over-budget" in process("check", store.root).out


@pytest.mark.parametrize(
    "title",
    [
        "../../escape",
        "/etc/cron.d/x",
        "MEMORY",
        "CON",
        "a\\b",
        "index_all_topics",
        "x.pending",
        "]( evil.md) [",
        "漢字" * 80,
        "…",
    ],
)
def test_no_title_leads_outside_the_store_or_onto_another_file(hub, title, tmp_path):
    before = hub.files()
    hub.ok("promote", hub.propose(title))
    [created] = hub.files().keys() - before.keys()
    assert "/" not in created and created.lower() not in (
        "memory.md",
        "con.md",
        "index_all_topics.md",
    )
    assert hub.entries()[created]["reach"] == "linked"
    assert hub.faults() == set()


def test_terminal_output_spells_out_control_characters(hub):
    hub.write("x.md", topic("\x1b]0;owned\x07 title", "a\x1b[2Jb\rc"))
    shown = hub.ok("inbox") + hub.ok("show", hub.item()) + hub.ok("list")
    assert not {"\x1b", "\x07", "\r"} & set(shown)
    assert "a⟦U+001B⟧[2Jb⟦U+000D⟧c" in shown


@needs_links
def test_removing_a_link_never_removes_its_target(hub):
    (hub.root / "alias.md").symlink_to("deploy.md")
    assert hub.run("reject", hub.item(), "--reason=A copy").code == 3
    assert "deploy.md" in hub.files()
