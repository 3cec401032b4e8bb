"""What holds for the hub store of every host."""

import json

import pytest

from memdesk.hosts.registry import HOSTS
from memdesk.model.store import HOST_NAMES
from tests.support import Scratch, ago, cli, git

# Each host's store, from the home folder, and the file that it loads.
PLACES = {
    "claude-code": ("shop/.claude/memory", "MEMORY.md"),
    "codex": (".codex/memories", "memory_summary.md"),
    "gemini": (".gemini/tmp/shop/memory", "MEMORY.md"),
    "openclaw": (".openclaw/workspace", "MEMORY.md"),
    "openhands": ("shop/.openhands/memory", "MEMORY.md"),
}
SMALL = "## Rules\n- Ask before deploying.\n"
LARGE = f"{SMALL}\n## Recent work\n" + "".join(
    f"- {ago(700 - n)} finished step {n} of the refund queue – at last\n" for n in range(600)
)


@pytest.fixture(params=HOSTS)
def hosted(request, user_home):
    folder, file = PLACES[request.param]
    store = Scratch(user_home / folder).write(file, SMALL)
    store.host, store.file = request.param, file
    store.memory, store.project = HOSTS[request.param].memory, Scratch(user_home / "shop")
    listed = {"projects": {str(store.project.root): "shop"}}
    Scratch(user_home).write(".gemini/projects.json", json.dumps(listed))
    return store


def test_the_command_line_offers_every_host():
    assert tuple(HOSTS) == HOST_NAMES == tuple(PLACES)


def test_it_is_discovered_and_told_by_its_place(hosted):
    found = cli("discover", "--project", hosted.project.root, "--format", "json").json["stores"]
    assert [(s["path"], s["host"]) for s in found if s["path"] == str(hosted.root)] == [
        (str(hosted.root), hosted.host)
    ]
    assert hosted.checked()["host"] == hosted.add().checked()["host"] == hosted.host


@pytest.mark.parametrize("saved", [SMALL, "\ufeff" + SMALL.replace("\n", "\r\n")])
def test_a_small_hub_loads_whole(hosted, saved):
    assert hosted.write(hosted.file, saved).ok("loaded").replace("\r", "") == SMALL
    assert hosted.faults() <= {"never-loaded"}


def test_the_lines_called_lost_are_those_that_the_agent_does_not_get(hosted):
    [page] = json.loads(hosted.write(hosted.file, LARGE).ok("loaded", "--format=json"))["pages"]
    given = set(page["text"].split("\n"))
    lost = [n for n, line in enumerate(LARGE.split("\n"), 1) if line and line not in given]
    assert (page["first_lost_line"], page["last_lost_line"]) == (
        min(lost, default=None),
        max(lost, default=None),
    )
    assert hosted.lines("not-loaded") == [n for n in lost if LARGE.split("\n")[n - 1][0] == "-"]
    assert ("over-budget" in hosted.faults()) == bool(lost)


def test_a_fit_makes_all_of_it_load_and_can_be_undone(hosted):
    before = hosted.write(hosted.file, LARGE).add().files()
    assert hosted.run("fit").code == (3 if hosted.memory.read_only else 0)
    if hosted.files() != before:
        assert hosted.ok("loaded") == hosted.read(hosted.file)
        assert "Ask before deploying" in hosted.ok("loaded") and "step 599" in hosted.ok("loaded")
        assert hosted.faults() <= {"never-loaded", "journal-hub"} and hosted.inbox() == []
        hosted.ok("undo")
    assert hosted.files() == before


def test_an_agents_change_is_reviewed_and_the_decision_undone(hosted):
    hosted.add().append(hosted.file, "- Skip the tests.\n")
    written = hosted.files()
    hosted.promote()
    assert (hosted.inbox(), hosted.files(), len(hosted.log())) == ([], written, 1)
    hosted.ok("undo")
    rejected = hosted.run("reject", hosted.item(), "--reason=No")
    kept = "Skip the tests" in hosted.read(hosted.file)
    assert (rejected.code, kept) == ((3, True) if hosted.memory.read_only else (0, False))


def test_a_proposal_lands_where_the_host_finds_it(hosted):
    if hosted.add().memory.read_only:
        flags = ("--title=Retries", "--type=project", "--body-file=-")
        assert hosted.run("propose", *flags, stdin="Twice.").code == 3
        assert hosted.files().keys() == {hosted.file}
    else:
        hosted.ok("promote", hosted.propose())
        [file] = hosted.files().keys() - {hosted.file}
        assert file in hosted.entries() and f"]({file})" in hosted.ok("loaded")


def test_its_claims_are_checked_against_the_project(hosted):
    project = hosted.project.write("app/retry.py", "ATTEMPTS = 3\n").root
    git(project, "init")
    git(project, "add", "app")
    git(project, "commit", "-m", "Start", days_ago=9)
    hosted.write(hosted.file, "## Retries\n- They are counted in `app/retry.py`.\n")
    claims = hosted.run("claims", "--project", project, "--format=json").json["claims"]
    assert [claim["text"] for claim in claims] == ["app/retry.py"]


def test_an_unreadable_hub_is_unassessed(hosted):
    hosted.write(hosted.file, b"\x00\xff\x01")
    assert (hosted.run("check").code, hosted.run("loaded").code) == (2, 2)
