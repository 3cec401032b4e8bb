"""Text that Memdesk only moves or relinks keeps its age."""

import os
import time

import pytest

from tests.support import Scratch, ago, git, topic

DAYS = 90
HUB = (
    "# Shop\n\n## Topics\n- [Cache](cache.md) — entries expire hourly\n"
    "- [Queue](queue.md) — one worker drains it\n- [Ports](ports.md) — the usual ones\n\n"
    "## Habits\n- Deploy from\n  the main branch\n- Write short subjects\n\n## Facts\n"
) + "".join(f"- Fact {n} about shipping\n" for n in range(220))
EDITS = {
    "fit": [("fit",)],
    "fit and undo": [("fit",), ("undo",)],
    "extract": [("do", "extract-section", "MEMORY.md:8")],
    "shorten": [("do", "shorten", "MEMORY.md:4", "--set=wording=Hourly expiry")],
    "merge": [("do", "merge", "cache.md", "--set=into=queue.md")],
    "rename": [("do", "rename", "cache.md", "--set=to=caching")],
    "archive and restore": [("archive", "cache.md", "--reason", "Old"), ("restore", "cache.md")],
}


def old_store(tmp_path, where):
    project = Scratch(tmp_path / "shop").write("app.py", "x = 1\n")
    store = Scratch(project.root / "memory" if where != "outside" else tmp_path / "memory")
    store.write("MEMORY.md", HUB).write("queue.md", topic("queue", "# Queue\n\n## Use\nJobs wait."))
    store.write("cache.md", topic("cache", "Prices are cached. See [the queue](queue.md) too."))
    store.write("ports.md", topic("ports", "Port 80 serves [cache](cache.md).\n\nSee [[cache]]."))
    git(project.root, "init", "-q")
    commit(project.root, DAYS)
    for file in store.files() if where == "outside" else ():
        os.utime(store.root / file, (time.time(), time.mktime(ago(DAYS).timetuple()) + 43200))
    return store.add("--project", project.root)


def commit(folder, days_ago=0):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work", days_ago=days_ago)


def days(store):
    return {id: entry["written"] for id, entry in store.entries().items()}


@pytest.mark.parametrize(
    "where",
    [
        "committed",
        pytest.param("uncommitted", marks=pytest.mark.exhaustive),
        pytest.param("outside", marks=pytest.mark.exhaustive),
    ],
)
@pytest.mark.parametrize("edit", EDITS)
def test_moving_text_does_not_make_it_young(tmp_path, where, edit):
    store = old_store(tmp_path, where)
    for command in EDITS[edit]:
        store.ok(*command)
        if where == "committed":
            commit(store.root)
        assert not {id for id, day in days(store).items() if day not in (str(ago(DAYS)), None)}


@pytest.mark.parametrize("where", ["outside", "uncommitted"])
def test_a_new_line_beside_moved_text_is_young(tmp_path, where):
    store = old_store(tmp_path, where)
    store.ok("fit")
    store.append("facts-continued.md", "- Parcels now go by rail\n")
    assert days(store)["facts-continued.md"] == str(ago(0))
