import os
import time

import pytest

from tests.support import Scratch, git, topic

RETRY = """\
MAX_ATTEMPTS = 3
FIRST_DELAY_S = 0.5


def backoff_for(attempt):
    return FIRST_DELAY_S * 2**attempt
"""


class Project(Scratch):
    """A project whose memory is committed with it, or lies outside it."""

    def commit(self, subject="Change", days_ago=0):
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", subject, days_ago=days_ago)
        return (self.root / ".git/refs/heads/main").read_text().strip()

    def remember(self, body, days_ago=40, name="note"):
        self.store.write(f"{name}.md", topic(name, body))
        seconds = time.time() - days_ago * 86400
        os.utime(self.store.root / f"{name}.md", (seconds, seconds))
        if self.inside:
            self.commit("Remember", days_ago)
        return self

    def claims(self):
        ran = self.store.run("claims", "--format", "json")
        return {claim["text"]: claim for claim in ran.json["claims"]}

    def states(self):
        return {text: claim["state"] for text, claim in self.claims().items()}

    def strong(self):
        return {text for text, claim in self.claims().items() if claim["strong"]}

    @property
    def note(self):
        return self.store.entries()["note.md"]


@pytest.fixture(params=["inside", "outside"])
def project(request, tmp_path):
    made = Project(tmp_path / "project")
    made.inside = request.param == "inside"
    made.store = Scratch(made.root / "memory" if made.inside else tmp_path / "memory")
    made.write("billing/retry.py", RETRY).write("Makefile", "publish:\n\ttwine upload\n")
    made.write("package.json", '{"scripts": {"lint": "x"},\n"dependencies": {"react": "^18.2.0"}}')
    git(made.root, "init", "-qb", "main")
    made.commit("Start", days_ago=60)
    made.store.write("MEMORY.md", "- [Note](note.md) — on retries\n").add("--project", made.root)
    return made
