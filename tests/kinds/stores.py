"""A small store of each kind, and an agent that writes to it as the real ones do."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support import Scratch, git

SECTIONS = (
    "Scope: Jobs.\nOut of Scope: Reports.\nRule: {}\nRationale: It broke.\nFailure Mode: It breaks."
)
ACCEPTANCE = "Given a job, when it runs, then it holds.\nVerification commands: make check"
AGENT_FILE = ".claude/agent-memory/{}/MEMORY.md"


def lesson(trigger, advice="Take care.", counters=""):
    return (
        f"### {trigger}\n{advice}\n<!-- enforcement: Advise -->\n"
        + f"<!-- {counters} -->\n" * bool(counters)
        + "\n"
    )


def node(name, body="A fact.", label="stable", readers=("alpha",), more=""):
    references = "references:\n" * bool(readers) + "".join(
        f"  - kind: agent\n    id: {each}\n" for each in readers
    )
    keys = f'id: {name}\nlabel: {label}\nsummary: "about {name}"\ncreatedAt: 2026-01-05\n'
    return f"---\n$schema: folio-memory/v1\n{keys}{references}{more}---\n{body}\n"


class Hub(Scratch):
    def build(self):
        return self.tidy()

    def agent_writes(self, words):
        self.agent_adds("noticed", words)

    def agent_rewords(self, old, new):
        self.replace("noticed.md", old, new)

    def spoil(self):
        self.write("deploy.md", b"\x00\xff\x01")


class Notes(Scratch):
    def build(self):
        self.write("activeContext.md", "# Active context\n\nRefunds are next.\n")
        return self.write("techContext.md", "# Technical context\n\nPostgres holds the orders.\n")

    def agent_writes(self, words):
        self.write("noticed.md", f"{words}\n")

    def agent_rewords(self, old, new):
        self.replace("noticed.md", old, new)

    def spoil(self):
        self.write("techContext.md", b"\x00\xff\x01")


class Hoangsa(Scratch):
    def build(self):
        self.write("MEMORY.md", "# MEMORY.md\nA preamble.\n### Times are UTC\ntags: time\n\n")
        self.write(
            "LESSONS.md",
            "# LESSONS.md\n"
            + lesson("before a refund", "Check the ledger.", "success: 3 / failure: 0"),
        )
        return self.write("config.toml", '# Ours.\n[curation]\nmemory_mode = "review"\n')

    def agent_writes(self, words):
        self.append("MEMORY.md", f"### Noticed\n{words}\n\n")

    def agent_rewords(self, old, new):
        self.replace("MEMORY.md", old, new)

    def spoil(self):
        self.write("USER.md", b"\x00\xff\x01")


class Nodes(Scratch):
    def build(self):
        for agent in ("alpha", "beta"):
            self.write(
                AGENT_FILE.format(agent),
                f"# {agent}\n<!-- folio:memory:begin -->\n\n\n\n<!-- folio:memory:end "
                "-->\nNotes.\n",
            )
        return self.write("memory/units.md", node("units", "Pressure is in kilopascals."))

    def agent_writes(self, words):
        self.write("memory/noticed.md", node("noticed", words))

    def agent_rewords(self, old, new):
        self.replace("memory/noticed.md", old, new)

    def spoil(self):
        self.write("memory/other.md", b"\x00\xff\x01")


class Beads(Scratch):
    def bd(self, *arguments):
        done = subprocess.run(
            ["bd", "--json", "--sandbox", *arguments],
            cwd=self.root,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def build(self):
        if not shutil.which("bd"):
            pytest.skip("bd is not installed")
        self.prefix = "t" + os.urandom(4).hex()
        git(self.root, "init", "-q")
        self.bd("init", f"--prefix={self.prefix}", "--skip-agents", "--skip-hooks", "--quiet")
        self.anchor = self.create(
            "[MEMORY-ANCHOR] Jobs", "--type=epic", "--labels=memory,memory-anchor,memory-jobs"
        )
        self.rule = self.memory("Lock before writing", ratified=True)
        self.bd("dep", "relate", self.rule, self.anchor)
        return self

    def create(self, title, *flags):
        return json.loads(self.bd("create", f"--title={title}", *flags))["id"]

    def memory(self, rule, *, ratified=False):
        flags = [
            "--type=decision",
            "--labels=memory,mem-canonical,mem-hard,memory-jobs",
            f"--acceptance={ACCEPTANCE}",
        ]
        bead = self.create(
            f"[MEMORY][JOBS][HARD] {rule}", *flags, f"--description={SECTIONS.format(rule)}"
        )
        if ratified:
            self.bd("close", bead, "--reason=Ratified canonical memory")
        return bead

    def served(self):
        query = "label=mem-canonical AND status=closed"
        return {
            bead["id"]: bead["title"] for bead in json.loads(self.bd("query", query, "--limit=0"))
        }

    def remembered(self):
        return json.loads(self.bd("memories"))

    def files(self):
        """The beads stand for the files; their times are bd's own business."""
        fields = ("title", "description", "acceptance_criteria", "status", "close_reason", "labels")
        return {
            bead["id"]: repr(
                [
                    *map(bead.get, fields),
                    sorted((e["type"], e["depends_on_id"]) for e in bead.get("dependencies", ())),
                ]
            ).encode()
            for bead in map(json.loads, self.bd("export").splitlines())
        } | {name: data for name, data in super().files().items() if name.startswith(".memdesk")}

    def agent_writes(self, words):
        self.noticed = self.memory(words, ratified=True)

    def agent_rewords(self, old, new):
        self.bd("update", self.noticed, f"--description={SECTIONS.format(new)}")

    def spoil(self):
        self.ok("forget")
        self.write(".beads/issues.jsonl", "{not json\n")


KINDS = {"hub": Hub, "hoangsa": Hoangsa, "nodes": Nodes, "beads": Beads, "notes": Notes}
