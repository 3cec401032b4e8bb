"""Times the fact check on a large project, beside git: `python -m tests.benchmarks.facts`."""

import os
import random
import shutil
import subprocess
import time
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.run import MEMDESK, once, report

FILES, COMMITS, ENTRIES, FUNCTIONS = 15_000, 3_000, 200, 40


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
    time.sleep(3)  # Files that have only just changed are never cached.


def measure(scratch):
    os.environ["MEMDESK_HOME"] = str(scratch / "home")
    git, check = ["git", "-C", scratch / "p"], [*MEMDESK, "check", scratch / "p/memory"]
    once([*MEMDESK, "add", scratch / "p/memory"])
    rounds = []
    for _ in range(3):
        for cache in scratch.glob("home/**/cache"):
            shutil.rmtree(cache)
        log = once([*git, "log", "--first-parent", "--name-status"])[0]
        rounds.append((log + once([*git, "grep", "-F", "LIMIT_77"])[0], once(check), once(check)))
    base, first, repeat = (sorted(column)[1] for column in zip(*rounds, strict=True))
    for work, (seconds, megabytes), most in (("First", first, 10), ("Repeated", repeat, 1)):
        measured = (
            f"{seconds:.2f} s, {seconds / base:.1f} times git's {base:.2f} s, {megabytes:.0f} MB"
        )
        met = seconds <= most * base and megabytes <= 500
        report(f"{work} fact check", measured, f"{most} times, 500 MB", met)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        builder = Process(target=build, args=(Path(folder) / "p",))
        builder.start()
        builder.join()
        measure(Path(folder))
