import subprocess
import time
from unittest.mock import patch

import pytest

from memdesk.editing.intents import Edit
from memdesk.errors import Refused
from memdesk.service import store_service
from memdesk.storage import disk
from memdesk.storage.disk import Disk
from memdesk.writer import displaced
from tests.support import (
    MEMDESK,
    TIDY_HUB,
    Scratch,
    git,
    linux_only,
    needs_links,
    needs_moving_open_files,
)
from tests.writer.stress import WRITERS, race, remove_ours


@pytest.mark.parametrize("style", WRITERS)
@pytest.mark.exhaustive
def test_no_write_of_a_racing_agent_is_lost(style, any_protocol, tmp_path):
    outcome = race(style, 400, tmp_path / "race")
    assert (outcome.lost, outcome.joined, outcome.missing, outcome.leftovers) == (0, 0, 0, 0)
    assert outcome.commits > 0


@pytest.fixture
def at_the_last_moment(monkeypatch):
    """Lets an agent write after every check, just as the hub is swapped."""

    def arrange(write):
        exchange = Disk.exchange

        def late(disk, staged, target):
            if target.name == "MEMORY.md":
                monkeypatch.setattr(Disk, "exchange", exchange)
                write()
            return exchange(disk, staged, target)

        monkeypatch.setattr(Disk, "exchange", late)

    return arrange


def test_a_late_append_is_carried_and_becomes_a_conflict_if_it_then_vanishes(
    hub, any_protocol, at_the_last_moment
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md").endswith("- Late.\n") and hub.changes() == [("added", "MEMORY.md")]
    hub.replace("MEMORY.md", "- Late.\n", "")
    hub.promote("conflict")
    assert hub.read("MEMORY.md").endswith("- Late.\n") and hub.inbox() == []


def test_a_late_append_survives_the_removal_of_the_displaced_file(
    hub, any_protocol, at_the_last_moment, monkeypatch, state_elsewhere
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    sync_folder = disk.sync_folder
    monkeypatch.setattr(disk, "sync_folder", lambda at: (remove_ours(hub.root), sync_folder(at)))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md").endswith("- Late.\n") and "(retry-policy.md)" in hub.read(
        "MEMORY.md"
    )


def test_a_late_append_that_the_agent_saves_again_is_not_doubled(
    hub, any_protocol, at_the_last_moment, monkeypatch
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    saved = TIDY_HUB + "- Late.\n- Later.\n"
    monkeypatch.setattr(disk, "sync_folder", lambda at: hub.write("MEMORY.md", saved))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md") == saved


@needs_moving_open_files
def test_late_text_is_not_appended_in_place(hub, any_protocol):
    """A reader could see half of such an append, and join its next line to it."""
    with (hub.root / "MEMORY.md").open("ab", buffering=0) as agent:
        archive_without_leases(hub)
        agent.write(b"- Late.\n")
    with (hub.root / "MEMORY.md").open("rb") as reader:
        assert hub.changes() == [("added", "MEMORY.md")]
        assert b"Late" not in reader.read() and hub.read("MEMORY.md").endswith("- Late.\n")


def archive_without_leases(hub):
    with patch.object(disk, "_lease", return_value=None):
        hub.ok("archive", "ports.md", "--reason=Old")


@needs_moving_open_files
def test_each_write_through_a_file_that_stays_open_arrives_once(hub, any_protocol):
    with (hub.root / "MEMORY.md").open("ab", buffering=0) as agent:
        archive_without_leases(hub)
        expected = hub.read("MEMORY.md")
        for piece in ("- First.\n", "- Sec", "ond.\n", "- First.\n"):
            agent.write(piece.encode())
            expected += piece
            time.sleep(0.06)  # A line that has just stopped halfway is taken to be unfinished.
            assert {change for change, _ in hub.changes()} == {"added"}
            assert hub.read("MEMORY.md") == expected
    assert [operation["op"] for operation in hub.log()] == ["archive"]
    hub.ok("undo")
    assert "(ports.md)" in hub.read("MEMORY.md") and "- Second.\n" in hub.read("MEMORY.md")


@needs_moving_open_files
def test_a_rewrite_through_a_file_that_stays_open_is_one_conflict(hub, any_protocol):
    with (hub.root / "MEMORY.md").open("r+b", buffering=0) as agent:
        archive_without_leases(hub)
        agent.truncate()
        for piece in ("# Market\n", TIDY_HUB.removeprefix("# Shop\n")):
            agent.write(piece.encode())
            assert hub.changes() == [("conflict", "MEMORY.md")]
    hub.promote()
    assert "# Market" in hub.read("MEMORY.md") and "(ports.md)" not in hub.read("MEMORY.md")
    assert hub.inbox() == []


@needs_moving_open_files
def test_a_write_to_a_topic_that_was_archived_meanwhile_is_not_lost(hub, any_protocol):
    with (hub.root / "ports.md").open("ab", buffering=0) as agent:
        archive_without_leases(hub)
        agent.write(b"The admin port is 9000.\n")
    assert "The admin port is 9000." in hub.ok("show", hub.item())


@needs_moving_open_files
def test_kept_files_are_out_of_the_way_of_git(hub, state_elsewhere):
    git(hub.root.parent, "init")
    with (hub.root / "MEMORY.md").open("ab", buffering=0) as agent:
        archive_without_leases(hub)
        assert hub.files().keys() == {"MEMORY.md", "deploy.md", "short-answers.md"}
        agent.write(b"- Late.\n")
    assert hub.changes() == [("added", "MEMORY.md")]
    hub.ok("forget")
    assert list((hub.root.parent / ".git" / "memdesk").iterdir()) == []


@pytest.mark.parametrize("end", ["a week", "purge", "forget"])
def test_kept_files_do_not_stay_for_ever(hub, end, monkeypatch):
    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", "1")
    hub.ok("archive", "ports.md", "--reason=Old")
    kept = hub.service.records_folder / "commit"
    assert hub.inbox() == [] and len(list(kept.iterdir())) == 2
    if end == "a week":
        monkeypatch.setattr(displaced, "KEPT_SECONDS", 0)
        assert hub.inbox() == []
    else:
        hub.ok(*{"purge": ("purge", "ports.md", "--yes"), "forget": ("forget",)}[end])
    assert list(kept.iterdir()) == []


def test_without_an_exchange_a_file_renamed_in_at_the_last_moment_is_kept(hub, monkeypatch):
    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", "1")
    item, link = hub.propose(), disk.link

    def then_rename(path, second_name):
        linked = link(path, second_name)
        if path.name == "MEMORY.md":
            monkeypatch.setattr(disk, "link", link)
            (hub.write("draft", TIDY_HUB + "- Late.\n").root / "draft").replace(path)
        return linked

    monkeypatch.setattr(disk, "link", then_rename)
    hub.ok("promote", item)
    assert hub.read("MEMORY.md").endswith("- Late.\n") and "retry-policy" in hub.read("MEMORY.md")


def test_a_volume_with_no_hard_links_loses_nothing(hub, monkeypatch, at_the_last_moment):
    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", "1")
    monkeypatch.setattr(disk, "link", lambda *_: False)
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md").endswith("- Late.\n") and "retry-policy" in hub.read("MEMORY.md")


@needs_links
@pytest.mark.parametrize("file", ["linked/new.md", "linked/deeper/new.md", "linked/own.md"])
def test_a_write_through_a_linked_folder_is_refused(hub, tmp_path, file):
    outside = Scratch(tmp_path / "outside").write("own.md", "Not memory.\n")
    (hub.root / "linked").symlink_to(outside.root)
    before = outside.files().get(file.removeprefix("linked/"))
    with pytest.raises(Refused, match="outside the store"):
        hub.service.apply(Edit(file, before, b"Planted.\n"))
    with pytest.raises(Refused, match="outside the store"):
        hub.service.hold(file, lambda _: b"Planted.\n", "an agent")
    assert outside.files() == {"own.md": b"Not memory.\n"}


def test_rejecting_a_carried_append_is_no_conflict(hub, at_the_last_moment):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    hub.ok("promote", hub.propose())
    hub.reject()
    assert hub.inbox() == []


def test_a_late_rewrite_is_kept_as_a_conflict(hub, any_protocol, at_the_last_moment):
    at_the_last_moment(lambda: hub.write("MEMORY.md", TIDY_HUB.replace("# Shop", "# Market")))
    hub.ok("promote", hub.propose())
    assert hub.changes() == [("conflict", "MEMORY.md")]
    hub.promote()
    assert "# Market" in hub.read("MEMORY.md") and "retry-policy.md" in hub.read("MEMORY.md")


@linux_only
def test_a_half_written_file_is_never_built_on(hub, monkeypatch):
    monkeypatch.setattr(store_service, "_BUSY_SECONDS", 0)
    item = hub.propose()
    with (hub.root / "MEMORY.md").open("wb", buffering=0) as file:
        file.write(TIDY_HUB.encode()[:40])
        refused = hub.run("promote", item)
        file.write(TIDY_HUB.encode()[40:])
    assert (refused.code, "keeps MEMORY.md open" in refused.err, hub.read("MEMORY.md")) == (
        3,
        True,
        TIDY_HUB,
    )


def test_several_processes_never_interleave(hub):
    items = [hub.propose(f"Idea {n}", f"Number {n}.") for n in range(5)]
    racers = [
        subprocess.Popen(
            [*MEMDESK, "promote", hub.root, item],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for item in [*items, items[0]]
    ]
    assert sorted(racer.wait() for racer in racers) == [0, 0, 0, 0, 0, 3]
    assert [hub.read("MEMORY.md").count(f"(idea-{n}.md)") for n in range(5)] == [1] * 5
    assert (len(hub.log()), hub.inbox()) == (5, [])
