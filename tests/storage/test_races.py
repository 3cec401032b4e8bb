import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memdesk.model.intents import Promote
from memdesk.service import store_service
from memdesk.storage import disk
from memdesk.storage.disk import Disk
from tests.storage.stress import WRITERS, race, remove_ours
from tests.support import MEMDESK, TIDY_HUB, linux_only, posix_only


@posix_only
@pytest.mark.parametrize("style", WRITERS)
@pytest.mark.exhaustive
def test_no_write_of_a_racing_agent_is_lost(style, either_protocol, tmp_path):
    outcome = race(style, 400, tmp_path / "race")
    assert (outcome.lost, outcome.joined, outcome.leftovers) == (0, 0, 0)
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
    hub, either_protocol, at_the_last_moment
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md").endswith("- Late.\n") and hub.changes() == [("added", "MEMORY.md")]
    hub.replace("MEMORY.md", "- Late.\n", "")
    hub.promote("conflict")
    assert hub.read("MEMORY.md").endswith("- Late.\n") and hub.inbox() == []


def test_a_late_append_survives_the_removal_of_the_displaced_file(
    hub, either_protocol, at_the_last_moment, monkeypatch, state_elsewhere
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    sync_folder = disk.sync_folder
    monkeypatch.setattr(disk, "sync_folder", lambda at: (remove_ours(hub.root), sync_folder(at)))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md").endswith("- Late.\n") and "(retry-policy.md)" in hub.read(
        "MEMORY.md"
    )


def test_a_late_append_that_the_agent_saves_again_is_not_doubled(
    hub, either_protocol, at_the_last_moment, monkeypatch
):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    saved = TIDY_HUB + "- Late.\n- Later.\n"
    monkeypatch.setattr(disk, "sync_folder", lambda at: hub.write("MEMORY.md", saved))
    hub.ok("promote", hub.propose())
    assert hub.read("MEMORY.md") == saved


@linux_only
def test_no_reader_sees_half_of_a_carried_append(hub, at_the_last_moment, monkeypatch):
    """An agent that saved such a reading would join its next line to the half line."""
    path, late = hub.root / "MEMORY.md", b"- A late line, one of many.\n" * 100_000
    at_the_last_moment(lambda: hub.append("MEMORY.md", late.decode()))
    append, sizes = disk.append, set()

    def watched(*arguments, **options):
        before = path.stat().st_size
        with ThreadPoolExecutor(1) as pool:
            appending = pool.submit(append, *arguments, **options)
            while not appending.done():
                sizes.add(len(disk.read_small(path)) - before)
                time.sleep(0.00005)
        sizes.add(path.stat().st_size - before)

    monkeypatch.setattr(disk, "append", watched)
    hub.service.apply(Promote(hub.propose()))
    assert sizes - {0} == {len(late)}


def test_rejecting_a_carried_append_is_no_conflict(hub, at_the_last_moment):
    at_the_last_moment(lambda: hub.append("MEMORY.md", "- Late.\n"))
    hub.ok("promote", hub.propose())
    hub.reject()
    assert hub.inbox() == []


def test_a_late_rewrite_is_kept_as_a_conflict(hub, either_protocol, at_the_last_moment):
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
