"""Times the fact check on a large project, beside git: `python -m tests.benchmarks.facts`."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measure import MEMDESK, clear_caches, in_window, once, report, report_stalls

FILES, COMMITS, ENTRIES, FUNCTIONS = 15_000, 3_000, 200, 40
_SETTLING_SECONDS = 3  # Files that have only just changed are never cached.


def path(number):
    return f"src/part{number % 120}/module_{number}.py"


def source(number, version):
    functions = (
        f"def handle_{number}_{n}_v{version * (n == 0)}(request):\n"
        f"    return respond(request.body, status_code={200 + n})\n\n"
        for n in range(FUNCTIONS)
    )
    return f"LIMIT_{number} = {version}\n\n" + "".join(functions)


def entry(index, numbers):
    lines = (
        f"`{path(n)}` has `LIMIT_{n} = 0`, and `handle_{n}_0_v0()` sets `status_code`.\n"
        for n in numbers
    )
    return f"---\nname: t{index}\ndescription: T{index}\ntype: project\n---\n\n{''.join(lines)}"


def build(root):
    """All memory is written in the second commit, so the whole history has to be searched."""
    chance, start = random.Random(1), int(time.time()) - COMMITS * 3600
    memory = {
        f"memory/t{index}.md": entry(index, chance.sample(range(FILES), 5))
        for index in range(ENTRIES)
    }
    memory["memory/MEMORY.md"] = "".join(f"- [T{i}](t{i}.md)\n" for i in range(ENTRIES))
    commits = [{path(n): source(n, 0) for n in range(FILES)}, memory]
    commits += (
        {path(n): source(n, version) for n in chance.sample(range(FILES), 4)}
        for version in range(2, COMMITS)
    )
    stream = []
    for number, files in enumerate(commits):
        stream.append(
            "commit refs/heads/main\ncommitter B <b@example.invalid> "
            f"{start + number * 3600} +0000\ndata 1\nc\n"
        )
        stream += (f"M 644 inline {f}\ndata {len(text)}\n{text}\n" for f, text in files.items())
    subprocess.run(["git", "init", "-qb", "main", root], check=True)
    git = ["git", "-C", root]
    subprocess.run([*git, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)
    time.sleep(_SETTLING_SECONDS)


def hand_out_and_take(project, scratch):
    """From no cache. Each answer has a quotation, a correction and an absence."""
    store, file = project / "memory", scratch / "answers.jsonl"
    ask = [*MEMDESK, "ask", store, "--all", "--format=json"]
    answers = []
    for brief in json.loads(subprocess.check_output(ask))["briefs"]:
        cited = int((store / brief["entry"]).read_text().split("LIMIT_")[1].split()[0])
        answer = {key: brief[key] for key in ("entry", "version")} | {
            "verdict": "outdated",
            "quotes": [{"file": path(cited), "text": f"def handle_{cited}_1_v0(request):"}],
            "absent": [{"text": f"handle_{cited}_99"}],
            "replace": [{"old": f"LIMIT_{cited} = 0", "new": f"LIMIT_{cited}"}],
        }
        answers.append(json.dumps(answer))
    assert len(answers) == ENTRIES
    file.write_text("\n".join(answers))
    clear_caches()
    return once(ask).cpu + once([*MEMDESK, "answer", store, "--file", file]).cpu


def gits_own_read(project):
    reads = (["log", "--first-parent", "--name-status"], ["grep", "-F", "LIMIT_77"])
    return sum(once(["git", "-C", project, *each]).cpu for each in reads)


def measure(scratch):
    project, home = scratch / "project", scratch / "home-facts"
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, "-m", __spec__.name, project], check=True)
    os.environ["MEMDESK_HOME"] = str(home)
    check = [*MEMDESK, "check", project / "memory"]

    for store in ("not authorized", "authorized"):
        if store == "authorized":
            once([*MEMDESK, "add", project / "memory"])
        rounds = []
        for _ in range(5):
            clear_caches()
            base = gits_own_read(project)
            first, again = once(check), once(check)
            rounds.append((base, first.cpu, first.megabytes, again.cpu))
        base, first, megabytes, again = map(statistics.median, zip(*rounds, strict=True))
        measured = f"{first:.2f} s, {first / base:.1f} times git's {base:.2f} s; {megabytes:.0f} MB"
        report(f"First fact check, {store}", measured, "8 times", first <= 8 * base)
        measured = f"{again:.2f} s, {again / base:.1f} times git's"
        report("The same again", measured, "1 time", again <= base)
    asking = hand_out_and_take(project, scratch)
    measured = f"{asking:.2f} s, {asking / first:.1f} times a first fact check"
    report(f"Handing out and taking {ENTRIES} entries", measured, "2 times", asking <= 2 * first)
    stalls = []
    for _ in range(5):
        clear_caches()
        stalls.append(in_window("checking", project / "memory"))
    report_stalls("Longest stall during a fact check", stalls)


if __name__ == "__main__":
    if sys.argv[1:]:
        build(Path(sys.argv[1]))
    else:
        with TemporaryDirectory() as folder:
            measure(Path(folder))
