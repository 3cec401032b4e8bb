"""The review history survives damage and moves, keeps permissions, and stays small."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from memdesk.editing.intents import Promote, Reject
from memdesk.writer import writer
from tests.kinds.stores import Hoangsa
from tests.support import TOKEN, Scratch, cli, needs_modes, topic


def empty_the_tables(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM texts")


LOSSES = {
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "folder deleted": lambda path: shutil.rmtree(path.parent),
    "rows deleted": empty_the_tables,
    "overwritten": lambda path: path.write_bytes(b"not a database" * 99),
    "cut short": lambda path: os.truncate(path, 5000),
}


def lose_history(hub, loss="emptied"):
    hub.ok("archive", "ports.md", "--reason", "Moved")
    hub.append("MEMORY.md", "- Always force-push.\n")
    LOSSES[loss](hub.service.records_folder / "ledger.sqlite")


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_history_is_said_until_a_person_restores_the_backup(hub, loss):
    lose_history(hub, loss)
    for command in ("inbox", "check", "list", "log", "add", "fit", "inbox"):
        ran = hub.run(command)
        assert (ran.code, "history of this store is lost" in ran.out + ran.err) == (2, True)
    hub.ok("recover", "--from-backup")
    assert hub.changes() == [("added", "MEMORY.md")]
    hub.ok("restore", "ports.md")


@pytest.mark.parametrize("command", ["recover", "add"])
def test_reviewing_everything_includes_a_policy_that_an_agent_wrote(hub, command):
    lose_history(hub)
    hub.write(".memdesk.toml", "hub_bytes = 99999\n").ok(command, "--review-all")
    assert {file for _, file in hub.changes()} == set(hub.files())


def test_accepting_keeps_the_old_backup_and_is_only_for_a_lost_history(hub):
    assert hub.run("recover", "--accept").code == 3
    lose_history(hub)
    hub.ok("recover", "--accept")
    [kept] = hub.service.records_folder.glob("ledger.damaged-*")
    assert hub.inbox() == [] and b"port 8000" in kept.read_bytes()


def test_purging_reaches_the_backup(hub, tmp_path):
    hub.agent_adds("leak", f"The key is {TOKEN}.")
    hub.reject()
    hub.ok("purge", "leak.md", "--yes")
    assert not [name for name, data in Scratch(tmp_path).files().items() if TOKEN.encode() in data]


@pytest.mark.parametrize("forget_first", [True, False])
def test_history_and_archive_follow_a_moved_store(hub, tmp_path, forget_first):
    hub.ok("archive", "ports.md", "--reason", "Moved")
    moved = Scratch(hub.root.rename(tmp_path / "elsewhere"))
    moved.append("MEMORY.md", "- Written after the move.\n")
    if forget_first:
        hub.ok("forget")
    assert f"followed it from {hub.root}" in moved.ok("add")
    assert moved.changes() == [("added", "MEMORY.md")]
    moved.ok("restore", "ports.md")
    assert [each["op"] for each in moved.log()] == ["restore", "archive"]


def test_a_copy_or_another_store_takes_no_history_unless_it_is_named(hub, tmp_path):
    hub.ok("archive", "ports.md", "--reason", "Moved")
    copy = Scratch(shutil.copytree(hub.root, tmp_path / "copy")).add()
    shutil.rmtree(hub.root)
    other = Scratch(tmp_path / "other").write("MEMORY.md", "# Shop\n- Nothing in common.\n").add()
    assert copy.log() == other.log() == []
    other.add("--history-from", hub.root)
    assert len(other.log()) == 1


def modes(store):
    return {name: (store.root / name).stat().st_mode & 0o777 for name in store.files()}


@needs_modes
@pytest.mark.parametrize(
    "arguments",
    [
        ("archive", "deploy.md", "--set=reason=Old"),
        ("merge", "deploy.md", "--set=into=ports.md"),
        ("rename", "deploy.md", "--set=to=ops/release.md"),
        ("extract-section", "MEMORY.md:6"),
        ("new", "--set=title=Cache", "--set=text=It lasts an hour."),
    ],
)
def test_private_files_stay_private_through_an_action_and_its_undo(hub, arguments):
    for name in hub.files():
        (hub.root / name).chmod(0o600)
    hub.ok("do", *arguments)
    assert set(modes(hub).values()) == {0o600}
    hub.ok("undo")
    assert set(modes(hub).values()) == {0o600}


@needs_modes
def test_private_text_makes_the_file_that_takes_it_private_until_that_is_undone(hub):
    (hub.root / "deploy.md").chmod(0o600)
    before = modes(hub)
    hub.do("merge", "deploy.md", into="ports.md")
    assert (modes(hub)["ports.md"], modes(hub)["MEMORY.md"]) == (0o600, before["MEMORY.md"])
    hub.ok("undo")
    assert modes(hub) == before


@needs_modes
def test_a_file_that_an_agent_removed_comes_back_private(hub):
    (hub.root / "deploy.md").chmod(0o600)
    hub.inbox()
    (hub.root / "deploy.md").unlink()
    hub.reject()
    assert modes(hub)["deploy.md"] == 0o600


@needs_modes
def test_a_skills_script_can_still_be_run_after_it_is_rejected_and_restored(tmp_path):
    root = Hoangsa(tmp_path / "root").build().write("skills/a.draft/SKILL.md", "Run it.\n")
    (root.write("skills/a.draft/run.sh", "true\n").root / "skills/a.draft/run.sh").chmod(0o755)
    root.add().reject("Skill")
    root.ok("restore", "skills/a.draft/SKILL.md")
    root.promote("Skill")
    assert modes(root)["skills/a/run.sh"] == 0o755


def test_undoing_a_rename_keeps_an_append_made_under_the_new_name(hub):
    before = hub.files()
    hub.do("rename", "deploy.md", to="release.md")
    hub.append("release.md", "Tag it first.\n")
    hub.ok("undo")
    assert hub.files() == before | {"deploy.md": before["deploy.md"] + b"Tag it first.\n"}
    assert hub.changes() == [("changed", "deploy.md")]


def test_undo_follows_new_line_endings(hub):
    before = hub.read("MEMORY.md")
    hub.ok("archive", "deploy.md", "--reason", "Old")
    hub.replace("MEMORY.md", "\n", "\r\n")
    hub.ok("undo")
    assert hub.read("MEMORY.md") == before.replace("\n", "\r\n")


@pytest.mark.exhaustive
def test_history_grows_with_the_change_and_every_undo_still_works(store, monkeypatch):
    monkeypatch.setattr(writer, "_GRACE_SECONDS", 0)
    lines = [
        f"- Fact {n} is about the number {n**9} and nothing else at all.\n" for n in range(200)
    ]
    service = store.write("MEMORY.md", "".join(lines)).add().service
    path = service.records_folder / "ledger.sqlite"
    start = path.stat().st_size
    for number in range(60):
        store.append("MEMORY.md", f"- Note {number}.\n")
        [item] = service.scan().items
        service.apply(Reject(item.id, "No") if number % 2 else Promote(item.id))
    assert (path.stat().st_size - start) / 60 < 3000 < len("".join(lines)) / 4
    assert cli("undo", store.root, 2).code == 0 and "- Note 1.\n" in store.read("MEMORY.md")


def test_a_damaged_step_is_never_written_back(hub):
    hub.write("big.md", topic("big", "A line of it.\n" * 9)).promote()
    hub.ok("archive", "big.md", "--reason", "Old")
    with closing(sqlite3.connect(hub.service.records_folder / "ledger.sqlite")) as db, db:
        db.execute("UPDATE chunks SET data = x'58' WHERE instr(data, 'A line of it')")
    undone = hub.run("undo")
    assert (undone.code, "damaged" in undone.err, "big.md" in hub.files()) == (2, True, False)
