"""A store on disk, driven through the real command line and workspace."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import pytest

from memdesk.cli.main import main
from memdesk.service.stores import Stores

MEMDESK = [sys.executable, "-m", "memdesk"]
TOKEN = "github_" + "pat_11ABCDEFG0" + "k3J9xQ2mZ7vB4nL8pR5tW1yC6dF0hS"  # Made up.
HUB_SAMPLES = (
    "envkit-reviewer",
    "orchestrator-reconciler",
    "orchestrator-auditor",
    "wardnet-engineer",
    "fastsense-reviewer",
)
TIDY_HUB = """\
# Shop

## User Preferences
- [Short answers](short-answers.md) — lead with the result

## Detailed References
- [Deploy](deploy.md) — from the release branch
- [Ports](ports.md) — the API is on 8000

## Upcoming Tasks
- Finish the refund queue.
"""


def not_on_windows(reason):
    return pytest.mark.skipif(sys.platform == "win32", reason=reason)


needs_links = not_on_windows("Windows lets only some accounts make symbolic links, and Wine none")
needs_modes = not_on_windows("Windows has no permission bits")
needs_sh = not_on_windows("its stand-in for a program is a shell script")
needs_fork = not_on_windows("it interrupts a forked process")
needs_any_name = not_on_windows("Windows does not allow such a file name")
needs_moving_open_files = not_on_windows("Windows does not move a file that is open")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def ago(days):
    return date.today() - timedelta(days)


def topic(name, body="A plain fact.", type="project", more=""):
    return f"---\nname: {name}\ndescription: About {name}\ntype: {type}\n{more}---\n\n{body}\n"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
    ):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as leaving:
            code = leaving.code
    return Ran(code, out.getvalue(), err.getvalue())


def process(*arguments, stdin="", **settings):
    done = subprocess.run(
        [*MEMDESK, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **settings,
    )
    return Ran(done.returncode, done.stdout, done.stderr)


@cache
def _git_has_a_shell():
    echo = ["git", "-c", "alias.try=!echo $0", "try"]
    return subprocess.run(echo, capture_output=True).returncode == 0


def git(folder, *arguments, days_ago=0):
    if {"clone", "submodule", "fetch", "pull", "push"} & set(arguments) and not _git_has_a_shell():
        pytest.skip("this git has no shell, so it cannot reach another repository")
    when = f"{ago(days_ago)}T12:00:00"
    identity = {
        f"GIT_{who}_{what}": value
        for who in ("AUTHOR", "COMMITTER")
        for what, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"), ("DATE", when))
    }
    return subprocess.run(
        ["git", "-c", "maintenance.auto=false", *map(str, arguments)],  # One process fewer.
        cwd=folder,
        env=os.environ | identity,
        check=True,
        capture_output=True,
        text=True,
    ).stdout.strip()


class Scratch:
    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()

    def write(self, file, content):
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def append(self, file, text):
        with (self.root / file).open("ab") as opened:
            opened.write(text.encode())

    def replace(self, file, old, new):
        assert old in self.read(file)
        self.write(file, self.read(file).replace(old, new))

    def read(self, file):
        return (self.root / file).read_bytes().decode()

    def files(self):
        paths = (
            path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts
        )
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def tidy(self):
        self.write(
            "short-answers.md",
            topic("short-answers", "Lead with the result, then explain.", "user"),
        )
        self.write(
            "deploy.md",
            topic("deploy", "Deploy from the release branch, never from main.", "reference"),
        )
        self.write(
            "ports.md",
            topic("ports", "The API listens on port 8000 during development.", "reference"),
        )
        return self.write("MEMORY.md", TIDY_HUB)

    def agent_adds(self, name, body="Something that an agent noticed."):
        self.write(f"{name}.md", topic(name, body))
        self.append("MEMORY.md", f"- [{name}]({name}.md) — new\n")

    def add(self, *flags):
        self.ok("add", *flags)
        return self

    @property
    def service(self):
        return Stores.default().open(self.root)

    def run(self, command, *arguments, stdin=""):
        return cli(command, self.root, *arguments, stdin=stdin)

    def ok(self, command, *arguments, stdin=""):
        ran = self.run(command, *arguments, stdin=stdin)
        assert ran.code == 0, ran.err
        return ran.out

    def do(self, action, *entry, **values):
        settings = [f"--set={name}={value}" for name, value in values.items()]
        return self.ok("do", action, *entry, *settings)

    def propose(
        self, title="Retry policy", body="Retry twice, then give up.", type="project", *flags
    ):
        return self.ok(
            "propose", "--title", title, "--type", type, "--body-file", "-", *flags, stdin=body
        ).strip()

    def checked(self, *flags):
        return self.run("check", "--format", "json", *flags).json["stores"][0]

    def findings(self, rule=None):
        return [
            finding for finding in self.checked()["findings"] if rule in (None, finding["rule"])
        ]

    def faults(self):
        """The rules that fire as errors, warnings or unassessed."""
        return {finding["rule"] for finding in self.findings() if finding["severity"] != "note"}

    def lines(self, rule):
        return [finding["line"] for finding in self.findings(rule)]

    def budgets(self):
        return {budget["id"]: budget for budget in self.checked()["budgets"]}

    def entries(self, *flags):
        return {
            entry["id"]: entry
            for entry in self.run("list", "--format", "json", *flags).json["entries"]
        }

    def state(self, entry, *flags):
        return self.entries(*flags)[entry]["verification"]

    def inbox(self):
        return self.run("inbox", "--format", "json").json["items"]

    def changes(self):
        return sorted((item["change"], item["file"]) for item in self.inbox())

    def item(self, text=""):
        """The id of the one item that has `text` in its title, file or change."""
        [found] = [
            i["id"] for i in self.inbox() if text in f"{i['change']} {i['title']} {i['file']}"
        ]
        return found

    def promote(self, text="", *flags):
        return self.ok("promote", self.item(text), *flags)

    def reject(self, text=""):
        return self.ok("reject", self.item(text), "--reason", "Not wanted")

    def log(self):
        return json.loads(self.ok("log", "--format", "json"))["operations"]
