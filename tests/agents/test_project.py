"""One hook and one server for all the stores of a project."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdesk.hosts.claude_code.settings import own_command
from memdesk.text.json_edit import with_value
from tests.agents.client import converse
from tests.kinds.stores import Nodes
from tests.support import TIDY_HUB, Scratch, cli, git, topic

SHARED, LOCAL, MCP = ".claude/settings.json", ".claude/settings.local.json", ".mcp.json"
ALL = ("--hook", "--gate", "--mcp")
THEIRS = (
    '{\r\n\t"permissions": {"allow": ["Read",   "Edit"]},\r\n'
    '\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "caf\\u00e9"}]}]}\r\n}'
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    project = Scratch(tmp_path / "shop")
    git(project.root, "init", "-q")
    return project.write(".git/info/exclude", "# The person's own.\n")


def agents(project, *names):
    return [Scratch(project.root / ".claude/agent-memory" / name).tidy() for name in names]


def hooks(project, event, file=SHARED):
    groups = json.loads(project.read(file))["hooks"][event]
    return [hook for group in groups for hook in group["hooks"]]


def fire(hook, folder, **event):
    """Runs an entry as Claude Code does."""
    done = subprocess.run(
        [*(own_command() if hook["command"] == "memdesk" else [hook["command"]]), *hook["args"]],
        input=json.dumps(event),
        cwd=folder,
        env=os.environ | {"CLAUDE_PROJECT_DIR": str(folder)},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout


def write(project, folder, path, content):
    [hook] = hooks(project, "PreToolUse")
    call = {"file_path": str(path), "content": content}
    return fire(hook, folder, hook_event_name="PreToolUse", tool_name="Write", tool_input=call)


def connect_as_released(project, stores):
    def launch(*words):
        return {"command": sys.executable, "args": ["-m", "memdesk", *map(str, words)]}

    def group(store, *flags):
        return {"hooks": [{"type": "command", **launch("hook", "--store", store.root, *flags)}]}

    events = {
        "Stop": [group(s) for s in stores],
        "PreToolUse": [group(s, "--gate") for s in stores],
    }
    servers = {f"memdesk-{s.root.name}": launch("mcp", s.root, "--kind", "hub") for s in stores}
    project.write(LOCAL, json.dumps({"model": "x", "hooks": events}, indent=2))
    project.write(MCP, json.dumps({"mcpServers": servers}, indent=2))


def test_nine_stores_share_one_hook_and_one_server_with_no_path_in_them(project, tmp_path):
    stores = [store.add(*ALL) for store in agents(project, *"abcdefghi")]
    assert len(hooks(project, "Stop")) == len(hooks(project, "PreToolUse")) == 1
    assert list(json.loads(project.read(MCP))["mcpServers"]) == ["memdesk"]
    assert "/" not in project.read(SHARED) + project.read(LOCAL) + project.read(MCP)
    assert "deny" in write(project, project.root, stores[7].root / "new.md", topic("new"))
    assert not write(project, project.root, project.root / "README.md", "Code.")
    assert [len(store.inbox()) for store in stores] == [0] * 7 + [1, 0]

    stores[2].write("MEMORY.md", "- a\n" * 300)
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "Connect")
    git(tmp_path, "clone", "-q", project.root, "teammate")
    for name in ("json.py", "token.py", "typing.py", "memdesk.py"):
        Scratch(tmp_path / "teammate").write(name, "raise SystemExit(9)\n")
    for folder in (project.root, tmp_path / "teammate"):
        said = json.loads(fire(*hooks(project, "Stop"), folder))["systemMessage"]
        assert said.startswith("Memdesk: in c/MEMORY.md, host-lines") and "\n" not in said


@pytest.mark.parametrize("place", ["../feature", ".claude/worktrees/feature"])
def test_a_write_in_a_worktree_is_held_and_takes_back_nothing_newer(project, place):
    [store] = agents(project, "reviewer")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "Start")
    git(project.root, "worktree", "add", "-q", place)
    store.append("MEMORY.md", "- Newer on main.\n")
    store.add("--gate")
    worktree = (project.root / place).resolve()
    hub = worktree / ".claude/agent-memory/reviewer/MEMORY.md"
    changed = TIDY_HUB.replace("on 8000", "on 9000")
    assert "deny" in write(project, worktree, hub, changed)
    assert not write(project, worktree, worktree / "README.md", "Code.")
    assert "worktree feature" in store.service.scan().items[0].actor
    store.promote()
    assert store.read("MEMORY.md") == changed + "- Newer on main.\n"


@pytest.mark.parametrize("own_project", [".", "api"])
def test_the_gate_is_in_the_file_that_is_read_from_a_subfolder(project, own_project):
    before = project.write("api/docs/a.txt", "").files()
    store = Scratch(project.root / own_project / "memory").tidy()
    store.add("--project", project.root / own_project, "--gate")
    [hook] = hooks(project, "PreToolUse", LOCAL)
    assert [hook] == hooks(project, "PreToolUse", f"{own_project}/{SHARED}")
    assert "settings.local" not in git(project.root, "status", "--porcelain", "-uall")
    call = {"file_path": str(store.root / "new.md"), "content": topic("new")}
    assert "deny" in fire(hook, project.root / "api/docs", tool_name="Write", tool_input=call)
    store.ok("forget", "--disconnect")
    assert {file for file in project.files() if "memory/" not in file} == set(before)
    assert "settings.local" not in project.read(".git/info/exclude")


def test_a_subfolder_with_its_own_store_is_still_inside_the_outer_project(project):
    [outer] = (store.add("--gate") for store in agents(project, "reviewer"))
    Scratch(project.root / "api/memory").tidy().add("--project", project.root / "api")
    assert "deny" in write(project, project.root / "api", outer.root / "new.md", topic("new"))


def test_a_hook_that_is_only_in_the_shared_settings_is_reported_and_repeated(project):
    [store] = (each.add("--hook", "--gate") for each in agents(project, "reviewer"))
    (project.root / LOCAL).unlink()
    shared = project.read(SHARED)
    assert store.faults() == {"hook-not-in-subfolders"}
    store.ok("fix")
    assert (store.faults(), project.read(SHARED)) == (set(), shared)
    assert json.loads(project.read(LOCAL)) == json.loads(shared)
    store.add("--no-gate")
    assert "--gate" not in project.read(LOCAL) + project.read(SHARED) and not store.faults()


def test_a_store_at_the_projects_root_does_not_gate_the_projects_own_pages(project):
    Nodes(project.root).build().add("--gate")
    assert not write(project, project.root, project.root / "README.md", "Code.")


def test_the_server_searches_every_store_and_asks_which_one_is_meant(project):
    reviewer, tester = (store.add("--mcp") for store in agents(project, "reviewer", "tester"))
    tester.write("zebra.md", topic("zebra", "Zebras have stripes."))
    found, unclear, queued, status, counted, shared = converse(
        project,
        ("recall", {"query": "stripes"}),
        ("propose", {"title": "Retry", "body": "Retry twice."}),
        ("propose", {"title": "Retry", "body": "Retry twice.", "store": "reviewer"}),
        ("status", {}),
        ("lesson_outcome", {"entry": "zebra.md", "outcome": "success"}),
        ("request_review", {"entry": "ports.md", "reason": "Moved."}),
        started_as=json.loads(project.read(MCP))["mcpServers"]["memdesk"]["args"],
    )
    assert [(r["store"], r["id"]) for r in found["results"]] == [("tester", "zebra.md")]
    assert "reviewer, tester" in unclear and "reviewer, tester" in shared
    assert queued["id"] == reviewer.item("Retry") and counted["success"] == 1
    assert status["stores"]["reviewer"]["waiting"] == 1


def test_released_entries_work_are_repaired_and_give_way_to_the_projects(project):
    stores = [store.add() for store in agents(project, "reviewer", "tester")]
    connect_as_released(project, stores)
    stores[0].append("MEMORY.md", "- a\n" * 300)
    project.write("json.py", "raise SystemExit(9)\n")
    assert "host-lines" in fire(hooks(project, "Stop", LOCAL)[0], project.root)
    assert len(stores[1].findings("unsafe-connection")) == 2
    stores[1].ok("fix")
    assert not stores[1].findings("unsafe-connection")
    assert "settings.local" not in git(project.root, "status", "--porcelain", "-uall")

    stores[1].add(*ALL)
    assert json.loads(project.read(LOCAL)) == {"model": "x"} | json.loads(project.read(SHARED))
    assert len(hooks(project, "Stop")) == 1 and "/" not in project.read(MCP)
    assert not stores[0].findings("unsafe-connection")


@pytest.mark.parametrize(
    "files",
    [
        {},
        {SHARED: THEIRS, MCP: '{"mcpServers": {"db": {"command": "db"}}}'},
        {SHARED: '\ufeff{ "hooks": {"Stop": []} }\n', MCP: "{}", LOCAL: ""},
    ],
)
def test_disconnecting_leaves_the_settings_byte_for_byte_as_they_were(project, files):
    first, second = agents(project, "reviewer", "tester")
    for file, text in files.items():
        project.write(file, text)
    before = project.files()
    first.add(*ALL)
    connected = project.files()
    second.add(*ALL)
    assert '"--gate"' in second.ok("forget", "--disconnect", "--dry-run")
    assert project.files() == connected != before
    assert "1 other store" in second.run("forget", "--disconnect").err
    assert project.files() == before


def test_disconnecting_keeps_later_changes_and_forgets_a_whole_project(project, store):
    project.write(SHARED, THEIRS)
    stores = [each.add() for each in agents(project, "reviewer", "tester")]
    connect_as_released(project, stores)
    store.tidy().add("--project", project.root, "--hook")
    project.replace(SHARED, '"Read"', '"Bash"')
    project.ok("forget", "--disconnect")
    assert project.read(SHARED) == THEIRS.replace('"Read"', '"Bash"')
    assert json.loads(project.read(LOCAL)) == {"model": "x"} and MCP not in project.files()
    assert cli("stores", "--format=json").json["stores"] == []


def test_a_program_that_is_not_on_the_path_is_pointed_out(project, hub, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(Path(sys.executable).parent), ""))
    assert "not on the PATH" in hub.ok("add", "--project", project.root, "--hook")


VALUES = st.recursive(
    st.none() | st.text(max_size=3) | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=2), VALUES, min_size=1), VALUES, st.sampled_from([None, 3]))
def test_a_member_that_is_added_and_removed_leaves_the_same_text(value, more, indent):
    text = json.dumps(value, indent=indent)
    longer = with_value(text, value | {"added": more})
    assert json.loads(longer) == value | {"added": more}
    assert with_value(longer, value) == text


@given(VALUES, VALUES)
def test_any_value_can_replace_any_other(old, new):
    assert json.loads(with_value(json.dumps(old), new)) == new


def test_disconnecting_takes_back_the_line_that_kept_released_hooks_out_of_git(project):
    [store] = (each.add() for each in agents(project, "reviewer"))
    before = project.read(".git/info/exclude")
    connect_as_released(project, [store])
    project.replace(LOCAL, '  "model": "x",\n', "")
    store.ok("fix")
    assert project.read(".git/info/exclude") != before
    store.ok("forget", "--disconnect")
    assert project.read(".git/info/exclude") == before and LOCAL not in project.files()
