"""A check that uses the cache says what a first check would say, and does less work."""

import os
import random
import time

import pytest

from memdesk.facts import judge
from memdesk.service.stores import Stores
from memdesk.storage.cache import Cache
from tests.support import Scratch, cli, git, topic

FILES = [f"{folder}/{name}.py" for folder in ("api", "core", "web") for name in ("aa", "bb", "cc")]
FILES += ["Makefile", "docs/notes.md", "web/page.fog"]
LINES = [f"{name} = {value}" for name in ("MAX_A", "MAX_B") for value in (1, 2)]
LINES += [f"def step_{n}(request_body):" for n in range(5)] + ["deploy:", "lint:", "pass"]
CLAIMS = [f"`{each}`" for each in (*FILES, "bb.py", "core/", "web/", "page.fog", "api/aa.py:2")]
CLAIMS += [f"`step_{n}()`" for n in range(5)] + ["`request_body`"] * 2
CLAIMS += ["`MAX_A = 1`", "`MAX_B = 2`", "`make deploy`", "`make lint`"]


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    monkeypatch.setattr("memdesk.storage.disk.settled_before", lambda: time.time() + 60)


def facts(store):
    """From a new reader, as a new process would have."""
    stores = Stores.default()
    scan = stores.reader(stores.find(store.root)).assess()
    return {name: each.facts for name, each in scan.trust.items()}


def facts_without_the_cache(store):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(Cache, "read", lambda *_: None)
        patched.setattr(Cache, "write", lambda *_: None)
        return facts(store)


@pytest.fixture
def judged(monkeypatch):
    """For each reading of the project, the entries that it was for."""
    readings, real = [], judge.judge

    def counting(tree, questions, progress):
        readings.append([question.subject.id for question in questions])
        return real(tree, questions, progress)

    monkeypatch.setattr(judge, "judge", counting)
    return readings


class Work:
    """Random work on a project. Each step is a day after the last."""

    def __init__(self, project, seed):
        self.project, self.chance, self.days_ago = project, random.Random(seed), 55

    def present(self):
        return [file for file in FILES if (self.project.root / file).exists()]

    def write(self, file=None):
        lines = self.chance.sample(LINES, 3)
        self.project.write(file or self.chance.choice(FILES), "\n".join(lines) + "\n")

    def remove(self):
        for file in self.chance.sample(self.present(), 1) if self.present() else ():
            (self.project.root / file).unlink()

    def move(self):
        free = [file for file in FILES if file not in self.present()]
        if free and self.present():
            old, new = self.chance.choice(self.present()), self.chance.choice(free)
            os.renames(self.project.root / old, self.project.root / new)

    def ignore(self):
        self.project.write(".gitignore", self.chance.choice(["", "bb.py\n", "web/\n"]))

    def commit(self, *flags):
        git(self.project.root, "add", "-A")
        git(
            self.project.root, "commit", "-qm", "c", "--allow-empty", *flags, days_ago=self.days_ago
        )

    def amend(self):
        self.commit("--amend")

    def take_back(self):
        if int(git(self.project.root, "rev-list", "--count", "HEAD")) > 2:
            git(self.project.root, "reset", "-q", "HEAD~")

    def remember(self):
        name, store = f"n{self.days_ago}-{self.chance.randrange(999)}", self.project.store
        claims = ", ".join(self.chance.sample(CLAIMS, 2))
        store.write(f"{name}.md", topic(name, f"{claims} ({name})"))
        seconds = time.time() - self.days_ago * 86400
        os.utime(store.root / f"{name}.md", (seconds, seconds))

    def step(self):
        self.days_ago -= 1
        edits = [self.write] * 6 + [self.remove, self.move] * 2 + [self.remember, self.ignore]
        for edit in self.chance.sample(edits, self.chance.randint(0, 2)):
            edit()
        if ending := self.chance.choice(
            [None] * 4 + [self.commit] * 5 + [self.amend, self.take_back]
        ):
            ending()


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_after_any_work_on_the_project_the_cache_changes_no_answer(project, seed, monkeypatch):
    monkeypatch.setattr("memdesk.facts.search._COMMON_FILES", 3)
    work = Work(project, seed)
    for file in FILES[::2] + FILES[1::4]:
        work.write(file)
    work.commit()
    for _ in range(14):
        work.remember()
    for _ in range(15):
        work.step()
        assert facts(project.store) == facts_without_the_cache(project.store)


def test_only_a_changed_entry_is_judged_again_even_where_nothing_is_authorized(project, judged):
    project.remember("`MAX_ATTEMPTS = 3`").remember("Call `backoff_for`.", name="wait")
    project.store.ok("forget")
    judged.clear()
    claims = project.store.ok("claims", "--project", project.root)
    assert project.store.ok("claims", "--project", project.root) == claims
    assert judged == [["note.md", "wait.md"]]
    project.store.append("wait.md", "And `FIRST_DELAY_S`.\n")
    project.store.ok("claims", "--project", project.root)
    assert judged[1:] == [["wait.md"]]


def test_the_stores_of_a_project_share_one_reading(tmp_path, judged):
    project = Scratch(tmp_path / "shop").write("cart.py", "def add_item(): ...\n")
    for agent in ("planner", "tester"):
        store = Scratch(project.root / ".claude/agent-memory" / agent)
        store.write("MEMORY.md", f"- [N]({agent}.md)\n").write(
            f"{agent}.md", topic(agent, "`add_item`")
        )
    git(project.root, "init", "-q")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start", days_ago=5)
    project.write("cart.py", "")
    assert cli("check", project.root).out.count("Mentions add_item") == 2
    assert judged == [["planner.md", "tester.md"]]


def test_the_cache_holds_no_memory_text_survives_damage_and_is_purged(project):
    project.remember("`MAX_ATTEMPTS = 3`, and `some_library_call(a, b)`.")
    first = project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").claims()
    folder = Stores.default().folders.cache_of(project.store.root).folder
    kept = b"".join(file.read_bytes() for file in folder.iterdir())
    assert b"retry.py:1" in kept and b"MAX_ATTEMPTS" not in kept and b"some_library" not in kept
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"now 5", b"now 6"))
    assert project.claims() == first
    project.store.ok("purge", "note.md", "--yes")
    assert not folder.exists()
