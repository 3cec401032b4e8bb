"""A check that builds on earlier ones says what a first check would say, and does less work."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from memdesk.facts.fact_check import FactCheck
from memdesk.facts.fact_files import FactFiles
from memdesk.facts.working_tree import WorkingTree
from memdesk.service.stores import Stores
from memdesk.storage.git.repository import Repository
from tests.support import git, topic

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
    cache = store.service.records_folder / "cache"
    aside = cache.rename(cache.with_name("aside"))
    found = facts(store)
    shutil.rmtree(cache)
    aside.rename(cache)
    return found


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


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 13, 47])
def test_after_any_work_on_the_project_the_cache_changes_no_answer(project, seed, monkeypatch):
    monkeypatch.setattr("memdesk.facts.code_search._COMMON_FILES", 3)
    monkeypatch.setattr("memdesk.facts.code_search._MOST_FILES", 4)
    monkeypatch.setattr("memdesk.storage.git.repository._COMMITS_WORTH_KEEPING", 3)
    work = Work(project, seed)
    for file in FILES[::2] + FILES[1::4]:
        work.write(file)
    work.commit()
    for _ in range(14):
        work.remember()
    for _ in range(25):
        work.step()
        assert facts(project.store) == facts_without_the_cache(project.store)


def test_after_a_commit_only_what_it_bears_on_is_read_and_judged(project, monkeypatch):
    project.write("mail/send.py", "def send_all(): ...\n").write("other.py", "x = 1\n")
    project.commit(days_ago=50)
    project.remember("`MAX_ATTEMPTS = 3`").remember("Call `send_all`.", name="mail")
    facts(project.store)
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit()
    judged, read, judge, read_file = [], set(), FactCheck.facts, WorkingTree.read
    monkeypatch.setattr(FactCheck, "facts", lambda s, e: judged.append(e.text) or judge(s, e))
    monkeypatch.setattr(WorkingTree, "read", lambda s, file: read.add(file) or read_file(s, file))
    now = facts(project.store)
    assert (now["note.md"].claims[0].now, now["mail.md"].code) == ("5", "unchanged")
    assert (judged, read) == ([project.store.read("note.md")], {"billing/retry.py"})


@pytest.mark.parametrize("project", ["inside"], indirect=True)
def test_a_kept_log_is_continued_only_along_the_same_first_parents(project):
    kept, root = FactFiles(None), project.root

    def logs():
        histories = (Repository.open(root, None, cache).history for cache in (kept, None))
        return [(each.timeline, dict(each.changes)) for each in histories]

    git(root, "switch", "-qc", "side")
    project.write("\x01odd name.py", "x\n").commit()
    logs()
    git(root, "switch", "-q", "main")
    git(root, "merge", "-q", "--no-ff", "side")
    cached, fresh = logs()
    assert cached == fresh and len(fresh[0]) == 2
    git(root, "mv", "billing/retry.py", "billing/again and again.py")
    project.commit()
    cached, fresh = logs()
    assert cached == fresh and len(kept.log().commits) == 2
    assert fresh[1]["billing/retry.py"][0].other_name == "billing/again and again.py"


def checked_both_ways(store):
    cached = facts(store)
    assert cached == facts_without_the_cache(store)
    return cached["note.md"].code


def test_a_pattern_outside_the_project_s_files_is_followed(project):
    project.write("gen/out.py", "x = 1\n").commit(days_ago=50)
    project.remember("See `gen/out.py`.")
    git(project.root, "rm", "-q", "gen/out.py")
    project.commit(days_ago=10)
    project.write(".git/info/exclude", "gen/\n")
    assert checked_both_ways(project.store) == "nothing-to-check"
    project.write(".git/info/exclude", "")
    assert checked_both_ways(project.store) == "out-of-date"


@pytest.mark.parametrize("project", ["outside"], indirect=True)
def test_a_commit_with_an_earlier_date_gives_the_same_answer_as_a_first_check(project):
    project.remember("`MAX_ATTEMPTS = 3`")
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    assert checked_both_ways(project.store) == "out-of-date"
    project.write("other.py", "y = 1\n").commit(days_ago=45)
    checked_both_ways(project.store)


@pytest.mark.parametrize("project", ["inside"], indirect=True)
def test_archiving_one_of_a_bulk_import_does_not_change_the_age_of_the_others(project):
    project.commit(days_ago=55)
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=45)
    for n in range(4):
        project.store.write(f"n{n}.md", topic(f"n{n}", f"Plain fact {n}."))
    project.remember("`MAX_ATTEMPTS = 3`")
    assert checked_both_ways(project.store) == "out-of-date"
    project.store.ok("archive", "n0.md", "--reason", "Done")
    assert checked_both_ways(project.store) == "out-of-date"


@pytest.mark.parametrize("project", ["outside"], indirect=True)
@pytest.mark.parametrize(
    ("clone", "fetch"),
    [("--depth=1", ["--deepen=2"]), ("--filter=blob:none", ["--refetch", "--no-filter"])],
)
def test_history_that_is_fetched_later_is_used(project, tmp_path, clone, fetch):
    project.write("other.py", "y = 1\n").commit(days_ago=55)
    project.write("other.py", "y = 2\n").commit(days_ago=50)
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    project.write("other.py", "y = 3\n").commit(days_ago=5)
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", clone, project.root.as_uri(), "clone")
    project.store.add("--project", tmp_path / "clone")
    project.remember("`MAX_ATTEMPTS = 3`")
    assert checked_both_ways(project.store) == "unassessed"
    git(tmp_path / "clone", "fetch", "-q", *fetch)
    assert checked_both_ways(project.store) == "out-of-date"


@pytest.mark.parametrize("project", ["outside"], indirect=True)
def test_a_damaged_cache_that_is_still_json_is_not_believed(project):
    project.remember("`MAX_ATTEMPTS = 3`")
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    facts(project.store)
    cache = project.store.service.records_folder / "cache/facts.jsonl"
    assert '"out-of-date"' in cache.read_text()
    cache.write_text(cache.read_text().replace('"out-of-date"', '"unchanged"'))
    assert checked_both_ways(project.store) == "out-of-date"


@pytest.mark.parametrize("project", ["outside"], indirect=True)
def test_the_cache_keeps_no_text_of_an_entry_that_has_gone(project):
    def cached():
        return "".join(map(Path.read_text, project.store.service.records_folder.glob("cache/*")))

    project.remember("`MAX_ATTEMPTS = 3`")
    project.remember('Use `MAX_ATTEMPTS = "hunter_two"`, or `hunter_two`.', name="key")
    facts(project.store)
    assert "hunter_two" in cached()
    (project.store.root / "key.md").unlink()
    facts(project.store)
    assert "hunter_two" not in cached()
