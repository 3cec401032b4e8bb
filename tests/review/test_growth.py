"""Work grows in step with the number of waiting items. It is counted, since time is unsteady."""

import cProfile
import pstats
from collections import Counter

import pytest

from tests.support import Scratch, git, topic


@pytest.fixture
def calls(tmp_path):
    def count(command, size):
        """How often each function runs, for committed topics that all share a stock phrase."""
        store = Scratch(tmp_path / f"{command}-{size}" / "memory")
        store.write("MEMORY.md", "".join(f"- [Part {n}](t{n}.md)\n" for n in range(size)))
        for n in range(size):
            store.write(f"t{n}.md", topic(f"t{n}", f"As the team agreed, a{n} needs b{n} c{n}."))
        for arguments in (("init",), ("add", "-A"), ("commit", "-m", "Remember")):
            git(store.root.parent, *arguments, days_ago=5)
        store.ok("add", "--review-all")
        with cProfile.Profile() as profile:
            store.ok(command)
        counts = Counter()
        for (_, _, name), (_, number, *_) in pstats.Stats(profile).stats.items():
            counts[name] += number
        return counts

    return count


def test_the_inbox_takes_each_text_apart_a_fixed_number_of_times(calls):
    few, many = calls("inbox", 6), calls("inbox", 60)
    assert 0 < many["phrases_of"] <= 10 * few["phrases_of"]
    assert not many["followed"]


def test_the_log_builds_no_inbox_and_checks_no_project(calls):
    inbox, log = calls("inbox", 6), calls("log", 6)
    for work in ("build_inbox", "check_project", "with_origins"):
        assert inbox[work] and not log[work]
