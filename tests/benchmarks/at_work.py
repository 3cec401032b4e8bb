"""Times the hooks and the reading of transcripts: `python -m tests.benchmarks.at_work`."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from memdesk.hosts.claude_code.folders import folder_name
from tests.benchmarks import facts
from tests.benchmarks.measure import MEMDESK, once, report

_GIGABYTE, _TRANSCRIPTS = 2**30, 20


def hook(project, event, session, **fields):
    """Its processor time, and whether it said anything."""
    given = {"hook_event_name": event, "session_id": str(session), "cwd": str(project)} | fields
    command = [*MEMDESK, "hook", "--project", ".", "--advise"]
    before = os.times()
    said = subprocess.check_output(command, input=json.dumps(given).encode())
    return sum(os.times()[2:4]) - sum(before[2:4]), bool(said)


def reads(project):
    hook(project, "SessionStart", "start")
    bare = statistics.mean(once([sys.executable, "-c", "pass"]).cpu for _ in range(30))
    for work, file in (("code", facts.path(1)), ("an entry in doubt", "memory/t1.md")):
        call = {"tool_name": "Read", "tool_input": {"file_path": file}}
        costs, said = zip(
            *(hook(project, "PostToolUse", n, **call) for n in range(30)), strict=True
        )
        assert all(said) == file.endswith(".md")
        cost = statistics.mean(costs)
        measured = f"{cost * 1000:.0f} ms; {cost / bare:.1f} times a bare Python"
        report(f"Advice with a read of {work}", measured, "6 times", cost <= 6 * bare)


def turns(project):
    git = statistics.median(facts.gits_own_read(project) for _ in range(5))
    texts = "".join(file.read_text() for file in project.glob("memory/t*.md"))
    files = (project / facts.path(n) for n in range(facts.FILES) if f"LIMIT_{n} " in texts)
    file = next(each for each in files if "_0_v0(" in each.read_text())
    before = file.read_text()
    for work, text in (
        ("adds code", before + "MORE = 1\n"),
        ("changes code that no memory mentions", before.replace("_3_v0(", "_3_new(")),
        ("breaks a memory", before.replace("_0_v0(", "_0_new(")),
    ):
        costs = []
        for session in range(5):
            hook(project, "UserPromptSubmit", f"{work}{session}")
            file.write_text(text)
            cost, said = hook(project, "Stop", f"{work}{session}")
            assert said == (work == "breaks a memory")
            costs.append(cost)
        cost = statistics.median(costs)
        measured = f"{cost:.2f} s, {cost / git:.1f} times git's {git:.2f} s"
        report(f"The end of a turn that {work}", measured, "1 time", cost <= git)
    file.write_text(before)


def transcripts(project, home):
    (folder := home / ".claude/projects" / folder_name(project)).mkdir(parents=True)
    for session in range(_TRANSCRIPTS):
        with (folder / f"s{session}.jsonl").open("w") as file:
            while (n := file.tell()) < _GIGABYTE / _TRANSCRIPTS:
                given = {"file_path": "memory/t1.md" if n % 10 == 0 else facts.path(1)}
                call = {"type": "tool_use", "id": f"{session}-{n}", "name": "Read", "input": given}
                result = {"type": "tool_result", "tool_use_id": call["id"], "content": "x" * 20_000}
                for sort, content in (("user", "Go."), ("assistant", [call]), ("user", [result])):
                    row = {"type": sort, "promptId": f"p{n}", "message": {"content": content}}
                    more = {"cwd": str(project), "timestamp": "2026-01-05T10:00:00Z"}
                    print(json.dumps(row | more), file=file)
    once([*MEMDESK, "add", project / "memory", "--read-transcripts"])
    first, again = (once([*MEMDESK, "origin", project / "memory", "t1.md"]) for _ in range(2))
    measured = f"{first.cpu:.1f} s and {first.megabytes:.0f} MB; {again.cpu:.2f} s again"
    report("Reading 1 GB of transcripts", measured, "200 MB", first.megabytes <= 200)


def measure(scratch):
    project, home = scratch / "project-at-work", scratch / "home-at-work"
    subprocess.run([sys.executable, "-m", facts.__name__, project], check=True)
    os.environ.update(MEMDESK_HOME=str(home / "memdesk"), CLAUDE_CONFIG_DIR=str(home / ".claude"))
    once([*MEMDESK, "add", project / "memory"])
    reads(project)
    turns(project)
    transcripts(project, home)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(Path(folder).resolve())
