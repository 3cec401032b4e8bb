import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from memdesk.agent_check.own_agent import join_command, split_command
from memdesk.agent_check.presets import PRESETS
from tests.agent_check.stand_in import StandIn, project_store
from tests.support import TOKEN, Scratch, cli, needs_sh, not_on_windows, topic


@pytest.fixture
def store(tmp_path):
    return project_store(tmp_path)


@pytest.fixture
def agent(tmp_path):
    return StandIn(tmp_path)


@pytest.fixture
def settings(tmp_path):
    return tmp_path / "memdesk/config/agent.json"


def run(store, command, *arguments):
    return store.run("ask", "--run", "--yes", "--agent-command", command, *arguments)


def answered(store):
    return [file for change, file in store.changes() if change == "checked"]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("manner", ["good", "rambling"])
def test_an_answer_waits_in_the_inbox(store, agent, manner):
    before = store.files()
    ran = run(store, agent.command(manner), "ports.md")
    assert ran.code == 0, ran.err
    assert "[1/1] ports.md: holds; item" in ran.out
    assert (answered(store), store.files()) == (["ports.md"], before)
    [start] = agent.starts
    assert Path(start["folder"]).resolve() == store.root.parent
    assert "has the limit" in start["brief"]


def test_answered_entries_are_not_sent_again(store, agent):
    rows = run(store, agent.command("good"), "--format", "json").json["answers"]
    assert {(row["verdict"], row["problem"]) for row in rows} == {("holds", None)}
    assert "Every entry is answered" in store.ok("ask", "--run")
    assert len(agent.starts) == len(rows) == 4


@pytest.mark.parametrize(
    ("manner", "reason"),
    [("inventing", "app/limits.py"), ("straying", "for it"), ("chatting", "no JSON")],
)
def test_a_refused_answer_gets_one_more_try_with_the_reason(store, agent, manner, reason):
    assert run(store, agent.command(manner, "good"), "ports.md").code == 0
    assert reason in agent.starts[1]["brief"].partition("An earlier answer was refused.\n| ")[2]
    assert answered(store) == ["ports.md"]


def test_a_second_refusal_moves_on_to_the_next_entry(store, agent):
    ran = run(store, agent.command("inventing", "inventing", "good"))
    assert (ran.code, ran.out.count("was refused"), len(answered(store))) == (3, 1, 3)


def test_a_logged_out_agent_stops_the_run_and_earlier_answers_stay(store, agent, monkeypatch):
    monkeypatch.setenv("SCRIPTED_KEY", TOKEN)
    ran = run(store, agent.command("good", "logged-out"), "--show-secrets")
    assert (ran.code, len(agent.starts), len(answered(store))) == (2, 2, 1)
    assert "exit code 1" in ran.err and "\nNot logged in. <b>" in ran.err
    assert TOKEN not in ran.err


def test_a_hanging_agent_is_ended_with_its_children(store, agent):
    ran = run(store, agent.command("hanging"), "ports.md", "--time-limit", "2")
    assert (ran.code, len(agent.starts)) == (3, 1)
    assert "did not answer within 2 seconds" in ran.out
    eventually(lambda: not agent.running)


@pytest.mark.parametrize(("manner", "words"), [("chatting", "question!"), ("flooding", "too much")])
def test_an_agent_that_never_answers_is_given_up_on(store, agent, manner, words):
    ran = run(store, agent.command(manner))
    assert (ran.code, ran.out.count(words)) == (2, 2)
    assert "The rest were not sent" in ran.err


def many(store, count):
    for number in range(count):
        store.write(f"t{number}.md", topic(f"t{number}", f"Fact {number} is in `app/limits.py`."))
    return store


def test_a_whole_project_is_checked_in_a_few_requests_and_then_in_none(store, agent):
    other = Scratch(store.root.parent / ".claude/agent-memory/tester").tidy().add()
    command = ("ask", many(store, 18).root.parent, "--all", "--run", "--format=json")
    ran = cli(*command, "--yes", "--agent-command", agent.command("with-cost"))
    assert "26 entries in 4 requests" in ran.err
    assert (len(ran.json["answers"]), ran.json["cost_usd"], len(agent.starts)) == (26, 1, 4)
    assert (len(answered(store)), len(answered(other))) == (22, 4)
    assert (cli(*command).json["answers"], len(agent.starts)) == ([], 4)
    store.append("t3.md", "More.\n")
    assert [row["entry"] for row in cli(*command).json["answers"]] == ["t3.md"]


def test_a_run_carries_on_after_a_usage_limit(store, agent):
    command = agent.command("at-its-limit", "good")
    ran = run(store, command, "--all")
    assert (ran.code, "Usage limit reached" in ran.err, len(answered(store))) == (2, True, 1)
    assert "3 entries in 1 request" in run(store, command, "--all").err
    assert (len(answered(store)), len(agent.starts)) == (4, 2)


def test_an_answer_from_before_the_time_limit_is_kept(store, agent):
    ran = run(store, agent.command("stalling"), "ports.md", "--time-limit", "3")
    assert (ran.code, answered(store)) == (0, ["ports.md"])


def test_what_an_agent_passes_over_is_sent_again(store, agent):
    assert run(store, agent.command("one-only"), "--all").code == 0
    assert [start["brief"].count("\nENTRY") for start in agent.starts] == [4, 3, 2, 1]


@not_on_windows("it sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_ending_the_command_ends_the_agent(store, agent, name):
    command = ["ask", store.root, "--run", "--yes", "--agent-command"]
    with subprocess.Popen(
        [sys.executable, "-m", "memdesk", *command, agent.command("good", "hanging")],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as memdesk:
        eventually(lambda: len(agent.starts) == 2)
        memdesk.send_signal(getattr(signal, name))
    assert (memdesk.returncode, len(answered(store))) == (130, 1)
    eventually(lambda: not agent.running)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-agent", "not found on the PATH"),
        ("tools/agent", "relative path"),
        ("agent.cmd", "run by a shell"),
        ("", "is empty"),
        ("agent 'open", "cannot be read"),
    ],
)
def test_a_command_that_cannot_start_is_explained_and_not_kept(store, settings, command, words):
    ran = run(store, command)
    assert (ran.code, words in ran.err, settings.exists()) == (2, True, False)


def test_nothing_is_sent_before_the_person_agrees_to_that_command(store, agent, settings):
    assert "No agent is chosen" in store.run("ask", "--run").err
    store.ok("ask", "--agent-command", agent.command("good"), "--time-limit", "90")
    declined = store.run("ask", "ports.md", "--run", stdin="n\n")
    assert (declined.code, agent.starts) == (3, [])
    assert "whichever service it uses" in declined.err
    store.ok("ask", "ports.md", "--run", stdin="y\n")
    store.ok("ask", "ports.md", "--run")
    saved = json.loads(settings.read_text())
    assert (saved["version"], saved["seconds"], len(agent.starts)) == (1, 90, 2)
    assert store.run("ask", "--run", "--agent-command", agent.command("rambling")).code == 3


@needs_sh
@pytest.mark.parametrize("name", PRESETS)
def test_a_dry_run_prints_a_presets_command(store, settings, tmp_path, monkeypatch, name):
    program = PRESETS[name].program
    folder = Scratch(tmp_path / "bin").write(program, "").root
    (folder / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    shown = store.ok("ask", "--run", "--agent", name, "--dry-run").splitlines()[0]
    fixed = (str(folder / program), *PRESETS[name].arguments)
    assert split_command(shown)[: len(fixed)] == fixed
    assert not settings.exists()


@needs_sh
def test_a_program_from_the_project_is_not_started(store, monkeypatch):
    folder = Scratch(store.root.parent / "bin").write("claude", "").root
    (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert "inside the project" in store.run("ask", "--run", "--agent", "claude-code").err


def test_geminis_policy_denies_whatever_it_does_not_name():
    arguments = PRESETS["gemini"].arguments
    policy = Path(arguments[arguments.index("--admin-policy") + 1])
    allow, deny = tomllib.loads(policy.read_text())["rule"]
    assert (deny["toolName"], deny["decision"]) == ("*", "deny")
    assert allow["priority"] > deny["priority"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[", "cannot be read"),
        ('{"version": 1, "agent": "custom", "command": "a b"}', "list of strings"),
        ('{"version": 1, "agent": "codex", "seconds": 0}', "time limit"),
        ('{"version": 2}', "newer Memdesk"),
    ],
)
def test_damaged_settings_are_explained(store, settings, text, words):
    settings.write_text(text)
    ran = store.run("ask", "--run", "--dry-run")
    assert (ran.code, words in ran.err) == (2, True)


def test_a_command_survives_being_shown_and_read_again():
    command = ("C:\\My tools\\agent", "", '{"a": 1}', "it's", "$HOME;#")
    assert split_command(join_command(command)) == command
