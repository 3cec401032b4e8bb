"""A small project with its memory, and the scripted agent that checks it."""

import json
import subprocess
import sys
from pathlib import Path

from memdesk.agent_check.own_agent import join_command
from tests.support import Scratch, git, topic


def project_store(tmp_path):
    project = Scratch(tmp_path / "project").write("app/limits.py", "LIMIT = 60\n")
    git(project.root, "init", "-q")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start", days_ago=50)
    store = Scratch(project.root / "memory").tidy()
    return store.write("ports.md", topic("ports", "`app/limits.py` has the limit.")).add()


def disagreeing(store):
    """Adds two entries that disagree, and gives the answer that says so."""
    rules = "- Tag each release.\n- Never squash a branch.\n- Sign each tag."
    store.write("squash.md", topic("squash", "Always squash a branch.\n\n**Why:** it is tidy."))
    store.write("history.md", topic("history", rules))
    store.ok("promote", *(item["id"] for item in store.inbox()))
    [brief] = store.run("ask", "squash.md", "--format=json").json["briefs"]
    return {
        "entry": "squash.md",
        "version": brief["version"],
        "verdict": "contradicts",
        "summary": "They disagree.",
        "own": "Always squash a branch.",
        "other": {"entry": "history.md", "text": "Never squash a branch."},
    }


class StandIn:
    def __init__(self, tmp_path):
        self.log = tmp_path / "starts.jsonl"
        self.log.touch()

    def command(self, *manners):
        script = Path(__file__).with_name("scripted.py")
        return join_command((sys.executable, str(script), str(self.log), *manners))

    @property
    def starts(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    @property
    def running(self):
        return [pid for start in self.starts for pid in start["pids"] if _is_running(pid)]


def _is_running(pid):
    if sys.platform == "win32":
        listing = subprocess.run(["tasklist", "/FI", f"PID eq {pid}"], capture_output=True)
        return f" {pid} ".encode() in listing.stdout
    if sys.platform == "linux":  # A slim container has no ps.
        try:
            return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")
