"""The hooks, the server, the transcripts and the presets, in the real programs."""

import json
import re

import pytest

from tests.real_hosts.model import Call, Refusal
from tests.support import Scratch, cli, git, topic
from tests.worklist.projects import RENAMED, commit, project

EDITS = ("--permission-mode", "acceptEdits")


@pytest.fixture
def store(tmp_path):
    return project(tmp_path, "shop").add("--load", "--read-transcripts")


def read(path):
    return Call("Read", {"file_path": str(path)})


def rename_in(path):
    change = {"old_string": "guess_kind", "new_string": "classify"}
    return read(path), Call("Edit", {"file_path": str(path)} | change)


@pytest.mark.parametrize("gate", ["--gate", "--no-gate"])
@pytest.mark.parametrize("start", [".", "memory"])
def test_an_edit_leads_to_advice_a_correction_and_one_row_with_its_origin(
    machine, store, gate, start
):
    shop = store.add("--advise", "--hook", gate).root.parent
    script = (*rename_in(shop / "devices.py"), "Renamed.", *rename_in(store.root / "devices.md"))
    flags = (*EDITS, "--add-dir", shop)
    requests = machine.talk("claude-code", shop / start, *script, prompt="Rename it.", flags=flags)
    assert len(requests) == 6 and "Memdesk:" not in requests[2]
    assert re.search(r"devices\.md:7 mentions `guess_kind`: .*classify", requests[3])
    assert "may be out of date" not in requests[5]
    (row,) = cli("inbox", "--all", "--format=json").json["items"]
    assert row["group"] == ("proposal" if gate == "--gate" else "change")
    (origin,) = store.run("origin", row["id"], "--format=json").json["origins"]
    assert (origin["asked"], origin["sources"]) == ("Rename it.", [])
    assert origin["branch"] == git(shop, "branch", "--show-current")
    reads = {name: entry["reads"] for name, entry in store.entries().items()}
    assert (reads["devices.md"], reads["ports.md"]) == (1, 0)


def test_notes_come_at_the_start_and_with_a_read(machine, store):
    store.append("MEMORY.md", "\n## Code\n\n- Sort with `guess_kind`.\n")
    git(shop := store.root.parent, "commit", "-qam", "Note it", days_ago=40)
    commit(store.add("--advise"), RENAMED)
    files = [store.root / name for name in ("ports.md", "devices.md", "devices.md")]
    requests = machine.talk("claude-code", shop, *map(read, files))
    assert re.search(r"MEMORY\.md:\d+ mentions `guess_kind`", requests[0])
    assert [each.count("devices.md:7 mentions") for each in requests] == [0, 0, 1, 1]


def test_with_the_plain_hook_only_the_person_is_told(machine, store):
    shop = store.add("--hook").root.parent
    flags = (*EDITS, "--verbose", "--output-format", "stream-json")
    requests = machine.talk("claude-code", shop, *rename_in(shop / "devices.py"), flags=flags)
    assert len(requests) == 3 and "Memdesk:" not in requests[-1]
    (transcript,) = machine.home.root.glob(".claude/projects/*/*.jsonl")
    assert "(devices.md:7)" in transcript.read_text()


def test_a_subagent_is_told_of_its_hub_and_its_write_has_an_origin(machine, store):
    shop = Scratch(store.add("--advise").root.parent)
    shop.write(
        ".claude/agents/scout.md", "---\nname: scout\ndescription: d\nmemory: project\n---\nHi"
    )
    own = Scratch(shop.root / ".claude/agent-memory/scout")
    own.write("MEMORY.md", "# Scout\n\n## Code\n\n- Sort with `guess_kind`.\n")
    git(shop.root, "add", "-A")
    git(shop.root, "commit", "-qm", "Scout", days_ago=40)
    commit(store, RENAMED)
    own.add()
    task = {
        "subagent_type": "scout",
        "description": "d",
        "prompt": "Go.",
        "run_in_background": False,
    }
    fetch = Call("Bash", {"command": f"curl -s {machine.model.url}/page"})
    write = Call("Write", {"file_path": str(own.root / "day.md"), "content": topic("day")})
    flags = (*EDITS, "--allowedTools", "Bash(curl:*)")
    requests = machine.talk(
        "claude-code", shop.root, fetch, Call("Agent", task), write, flags=flags
    )
    assert ["mentions `guess_kind`" in each for each in requests[:3]] == [False, False, True]
    (origin,) = own.run("origin", "day.md", "--format=json").json["origins"]
    assert (origin["agent"], origin["asked"]) == ("scout", "Hello.")
    assert origin["sources"] == [f"{machine.model.url}/page"]


def test_claude_code_recalls_and_proposes_through_the_server(machine, store):
    shop, tool = store.add("--mcp").root.parent, "mcp__memdesk__memory_"
    script = (
        Call("ToolSearch", {"query": f"select:{tool}recall,{tool}propose"}),
        Call(f"{tool}recall", {"query": "port"}),
        Call(f"{tool}propose", {"title": "Day", "body": "Ship on Fridays.", "type": "project"}),
    )
    flags = ("--mcp-config", shop / ".mcp.json", "--allowedTools", "mcp__memdesk")
    assert "listens on port 8000" in machine.talk("claude-code", shop, *script, flags=flags)[2]
    (origin,) = store.run("origin", store.item("Day"), "--format=json").json["origins"]
    assert (origin["asked"], origin["sources"]) == ("Hello.", [])
    assert store.entries()["ports.md"]["reads"] == 1


def test_codex_recalls_without_asking_first(machine, store):
    server = f'command = "memdesk"\nargs = ["mcp", "{store.root}"]\nenv_vars = ["MEMDESK_HOME"]\n'
    machine.home.append(".codex/config.toml", f"[mcp_servers.memdesk]\nrequired = true\n{server}")
    recall = Call("exec", 'text(await tools.mcp__memdesk__memory_recall({query: "port"}))')
    assert "listens on port 8000" in machine.talk("codex", store.root.parent, recall)[1]


def holds(request):
    version = re.search(r'"entry": "devices.md", "version": "(\w+)"', request)
    quote = {"file": "devices.py", "text": "def guess_kind(maker):"}
    answer = {"entry": "devices.md", "verdict": "holds", "summary": "Yes.", "quotes": [quote]}
    return json.dumps(answer | {"version": version[1]})


def ask(machine, store, agent):
    words = ("ask", store.root, "devices.md", "--run", "--agent", agent, "--yes")
    return machine.run(store.root.parent, "memdesk", *words)


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
def test_each_preset_brings_an_answer_back(machine, store, agent):
    machine.model.script = [holds]
    ran = ask(machine, store, agent)
    assert ran.code == 0, ran
    assert store.entries()["devices.md"]["status"] == "confirmed"


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
def test_a_rejected_key_is_reported_after_few_tries(machine, store, agent):
    machine.model.script = [Refusal(401)]
    ran = ask(machine, store, agent)
    assert ran.code != 0 and re.search(r"401|key", ran.out + ran.err)
    assert len(machine.model.requests) <= 6
