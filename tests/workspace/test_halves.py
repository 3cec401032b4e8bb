"""Only a process with one thread shares its work, so each test starts one."""

import subprocess
import sys

import pytest

from memdesk.service.halves import FEWEST_CALLS
from tests.support import TOKEN, cli, linux_only, process, topic

SCRIPT = """
import os
from memdesk.workspace.halves import FEWEST_CALLS, in_halves

parent = os.getpid()
def work(number):
    if os.getpid() != parent:
        {in_the_child}
    return number, os.getpid()

numbers, processes = zip(*in_halves(work, [(n,) for n in range(FEWEST_CALLS)]))
print(numbers == tuple(range(FEWEST_CALLS)), len(set(processes)))
"""


@linux_only
@pytest.mark.parametrize(
    ("in_the_child", "processes"),
    [("pass", 2), ("raise ValueError", 1), ("os.kill(os.getpid(), 9)", 1)],
)
def test_the_results_are_whole_whatever_becomes_of_the_child(in_the_child, processes):
    script = SCRIPT.format(in_the_child=in_the_child)
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == (f"True {processes}\n", "")


def test_a_large_store_gets_the_same_findings_from_two_processes_as_from_one(store, monkeypatch):
    repeated = "Deploys go out from the release branch on weekdays, and never from main."
    for number in range(FEWEST_CALLS):
        store.write(f"fact-{number}.md", topic(f"fact-{number}", f"See [[fact-{number + 1}]]."))
    store.tidy().write("a-copy.md", topic("a-copy", repeated))
    store.write("z-copy.md", topic("z-copy", repeated)).write("z-key.md", topic("z-key", TOKEN))
    shared = process("check", store.root, "--format", "json")
    monkeypatch.setattr("memdesk.workspace.halves.FEWEST_CALLS", sys.maxsize)
    assert shared.json == cli("check", store.root, "--format", "json").json
    found = {(each["rule"], each["file"]) for each in shared.json["stores"][0]["findings"]}
    assert found >= {("duplicate", "z-copy.md"), ("secret", "z-key.md")}
