"""How time and space grow with the input. It needs no display and no peers.

`python -m tests.benchmarks.growth [fix] [fit] [commands] [markup] [history]` runs those parts.
Times are CPU times, which other work on the machine disturbs less.
"""

import gc
import io
import os
import random
import statistics
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.measure import HEADER, MEMDESK, once, report
from tests.support import git, topic

_WORDS = (
    "queue retry ledger invoice cache worker branch schema timeout refund index bucket token "
    "deploy shard replica cursor payload webhook tenant quota backlog rollout snapshot"
).split()
_ABOUT_LINEAR = 1.5  # Nine times the input may take this much more than nine times the time.
_MEGABYTE = 1_000_000
_DECISIONS, _HUB_LINES = 5000, 180


def _words(rng, count):
    return " ".join(rng.choices(_WORDS, k=count))


def _store(root, lines):
    root.mkdir()
    (root / "MEMORY.md").write_text("\n".join(["# Hub", "", *lines, ""]), "utf-8")
    return root


def broken_links(root, count, rng):
    return _store(root, [f"- [Note {n}](gone-{n}.md) — {_words(rng, 4)}" for n in range(count)])


def long_hub(root, count, rng):
    lines = [
        f"## Area {n // 100}" if n % 100 == 0 else f"- Fact {n}: {_words(rng, 8)}."
        for n in range(count)
    ]
    return _store(root, lines)


def _growth(work, scratch, make, sizes, command, *flags):
    """In this process, since the time that a new one takes to start would hide a steep curve."""
    from memdesk.cli.main import main

    def run(size, attempt):
        root = make(scratch / f"{command}-{size}-{attempt}", size, random.Random(attempt))
        before = (root / "MEMORY.md").read_bytes()
        with redirect_stdout(io.StringIO()):
            assert main(["add", str(root)]) == 0
            gc.collect()
            started = time.process_time()
            assert main([command, str(root), *flags]) == 0
        assert (root / "MEMORY.md").read_bytes() != before
        return time.process_time() - started

    gc.set_threshold(500_000)  # As the command line does.
    rounds = [[run(size, attempt) for size in sizes] for attempt in range(5)]
    seconds = [statistics.median(column) for column in zip(*rounds, strict=True)]
    linear = seconds[-1] / seconds[0] <= _ABOUT_LINEAR * sizes[-1] / sizes[0]
    report(work, ", ".join(f"{each:.2f}" for each in seconds) + " s", "About linear", linear)


def fix(scratch):
    work = "`fix --rule broken-link`: 100, 300, 900 links"
    _growth(work, scratch, broken_links, (100, 300, 900), "fix", "--rule", "broken-link")


def fit(scratch):
    _growth("`fit`: 1,000, 3,000, 9,000 lines", scratch, long_hub, (1000, 3000, 9000), "fit")


def waiting_items(project, count):
    """A committed store in which every topic waits for review."""
    lines = [f"- [Topic {n}](topic-{n}.md) — on part {n}" for n in range(count)]
    project.mkdir()
    root, rng = _store(project / "memory", lines), random.Random(count)
    for n in range(count):
        body = f"{_words(rng, 20)} in `src/part_{n}.py`, as http://wiki.test/{n} says."
        (root / f"topic-{n}.md").write_text(topic(f"topic-{n}", body), "utf-8")
    for arguments in (("init",), ("add", "-A"), ("commit", "-m", "Remember")):
        git(project, *arguments, days_ago=5)
    once([*MEMDESK, "add", root, "--review-all"])
    return root


def many_addresses(project, count):
    root = waiting_items(project, 1)
    (root / "topic-0.md").write_text("See http://wiki.test/page\n\n" * count, "utf-8")
    return root


def commands(scratch):
    """Each at the usual size and at ten times that, without the time that it takes to start."""
    start = once([*MEMDESK, "stores"]).cpu
    usual, large = (waiting_items(scratch / f"items-{size}", size) for size in (200, 2000))
    report_file = ("report", "-o", scratch / "report.html")
    reading = [(name,) for name in ("inbox", "check", "list", "claims", "log", "loaded", "ask")]
    runs = [("waiting items: 200, 2,000", usual, large, each) for each in (*reading, report_file)]
    few, many = (many_addresses(scratch / f"urls-{size}", size) for size in (8000, 80_000))
    runs.append(("web addresses: 8,000, 80,000", few, many, ("check",)))
    for work, *roots, (command, *flags) in runs:
        first, last = (once([*MEMDESK, command, root, *flags]).cpu for root in roots)
        linear = last - start <= _ABOUT_LINEAR * 10 * max(first - start, start / 2)
        report(f"`{command}`, {work}", f"{first:.2f}, {last:.2f} s", "About linear", linear)


def pathological():
    """About 1 MB each, by a name for the table."""
    repeated = ("[a](", "[[", "[", "]", "![", "[a][", "[^a]", "`", "` ", "*a ", "*_", "<!--")
    repeated += ("<!--\n", "<a ", ">", "> ", "- ", "1. ", "|", "- a\n", "[a](a.md)", "[a]: a\n")
    texts = {repr(piece): piece * (_MEGABYTE // len(piece)) for piece in repeated}
    return texts | {
        "nested brackets": "[" * (_MEGABYTE // 2) + "]" * (_MEGABYTE // 2),
        "nested emphasis": "*a " * (_MEGABYTE // 6) + "a* " * (_MEGABYTE // 6),
        "indented lists": "".join(f"{'  ' * n}- a\n" for n in range(1000)),
        "growing backticks": "".join(f"{'`' * n} " for n in range(1, 1414)),
    }


def markup(scratch):
    root, runs = _store(scratch / "markup", []), {}
    for name, text in pathological().items():
        (root / "MEMORY.md").write_text(text, "utf-8")
        runs[name] = once([*MEMDESK, "check", root])
    slowest = max(runs, key=lambda name: runs[name].cpu)
    seconds, megabytes = runs[slowest].cpu, max(run.megabytes for run in runs.values())
    quick = sum(run.cpu < 1 for run in runs.values())
    report(
        f"`check`, 1 MB of pathological markup, {len(runs)} forms",
        f"{quick} under 1 s; at worst {seconds:.1f} s ({slowest}) and {megabytes:.0f} MB",
        "1 s, 1 GB",
        seconds < 1 and megabytes < 1024,
    )


def history(scratch):
    """An agent rewrites a line and the curator keeps it. The first is undone at the end."""
    from memdesk.editing.intents import Promote, Reject, Undo
    from memdesk.model.store import Store
    from memdesk.records.app_dirs import AppDirs
    from memdesk.service.stores import Stores

    rng = random.Random(0)
    lines = [f"- Fact {n}: {_words(rng, 9)}." for n in range(_HUB_LINES)]
    root = _store(scratch / "history", ["## Facts", *lines]).resolve()
    hub, folders = root / "MEMORY.md", AppDirs.under(scratch / "history-home")
    service = Stores(folders).authorize(Store(root, "hub"))
    original, operations, seconds = lines[0], [], []
    for number in range(_DECISIONS):
        at = rng.randrange(1, _HUB_LINES) if number else 0
        old, lines[at] = lines[at], f"- Fact {at}: {_words(rng, 9)}."
        hub.write_text(hub.read_text("utf-8").replace(old, lines[at]), "utf-8")
        started = time.process_time()
        [item] = service.scan().items
        operations.append(service.apply(Promote(item.id)).operation)
        seconds.append(time.process_time() - started)
    service.apply(Undo(operations[0]))
    [item] = service.scan().items
    service.apply(Reject(item.id, "A test of the oldest undo"))
    assert original in hub.read_text("utf-8")

    backup = service.records_folder.with_suffix(".backup")
    os.utime(backup, (0, 0))  # So that it is renewed now, and is as large as it gets.
    service.history.back_up()
    files = (path for path in folders.state.rglob("*") if path.is_file())
    megabytes = sum(path.stat().st_size for path in files) / _MEGABYTE
    first, last = (sum(part) / len(part) * 1000 for part in (seconds[:100], seconds[-100:]))
    report(
        f"History and backup, {_DECISIONS:,} decisions on a {hub.stat().st_size / 1000:.0f} KB hub",
        f"{megabytes:.1f} MB; a scan and a decision take {first:.0f} ms, and {last:.0f} ms at last",
        "30 MB",
        megabytes < 30,
    )


PARTS = {part.__name__: part for part in (fix, fit, commands, markup, history)}

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["MEMDESK_HOME"] = str(Path(folder, "home"))
        print(HEADER)
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(folder))
