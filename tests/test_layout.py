"""What the layout promises: a rule is one file, and installed connections go on working."""

import ast
import asyncio
import json
import os
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest
from mcp import Client, StdioServerParameters

from tests.support import TIDY_HUB, Ran, topic

ARCHITECTURE = Path(__file__).parents[1] / "docs" / "architecture.md"
SOURCE = Path(__file__).parents[1] / "app"
WITH_ONE_MORE_FOLDER = """\
import importlib, sys
importlib.import_module(sys.argv.pop(1)).__path__.append(sys.argv.pop(1))
from memdesk.cli.main import run
run()
"""


@pytest.mark.parametrize("package", ["memdesk.rules", "memdesk.kinds.hub.rules"])
def test_one_new_module_adds_a_rule_with_its_fix(hub, tmp_path, package):
    """The module is the example in the manual."""
    [example] = re.findall(r"```python\n(.*?)```", ARCHITECTURE.read_text("utf-8"), re.DOTALL)
    (folder := tmp_path / "more-rules").mkdir()
    (folder / "placeholder.py").write_text(example, "utf-8")

    def run(command, *flags):
        program = [sys.executable, "-c", WITH_ONE_MORE_FOLDER, package, folder]
        done = subprocess.run(
            [*program, command, hub.root, *flags], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)

    def found():
        findings = run("check", "--format", "json").json["stores"][0]["findings"]
        return [(each["rule"], each["file"], each["line"]) for each in findings]

    code = "```\nTODO\n```"
    hub.write("ports.md", before := topic("ports", f"Port 8000.\n\nTODO\n\n{code}\n\nTODO"))
    assert hub.findings() == []
    assert found() == [("placeholder", "ports.md", 9), ("placeholder", "ports.md", 15)]

    run("fix")
    assert hub.read("ports.md") == before
    run("fix", "--rule", "placeholder")
    assert hub.read("ports.md").split() == topic("ports", f"Port 8000.\n\n{code}").split()
    assert found() == []

    run("undo")
    assert hub.read("ports.md") == before


def test_no_class_name_is_defined_twice():
    modules = (ast.parse(file.read_bytes()) for file in SOURCE.rglob("*.py"))
    names = Counter(n.name for each in modules for n in each.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count too."""
    graph = grimp.build_graph("memdesk", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert list(TopologicalSorter(imports).static_order())  # It raises, naming the circle.


def as_released(*arguments):
    """An entry as Memdesk 1.0.0 wrote it into Claude Code's settings. This must never change."""
    return {"command": sys.executable, "args": ["-m", "memdesk", *arguments]}


def fire(hook, **event):
    done = subprocess.run(
        [hook["command"], *hook["args"]],
        input=json.dumps(event),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_a_released_stop_hook_still_warns(hub):
    hub.write("MEMORY.md", TIDY_HUB + "- More.\n" * 200)
    reply = fire(as_released("hook", "--store", str(hub.root)), hook_event_name="Stop")
    assert "of 200" in reply["systemMessage"]


def test_a_released_gate_still_queues_a_write(hub):
    reply = fire(
        as_released("hook", "--store", str(hub.root), "--gate"),
        hook_event_name="PreToolUse",
        tool_name="Write",
        tool_input={"file_path": str(hub.root / "cache.md"), "content": topic("cache")},
    )
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert hub.changes() == [("proposed", "cache.md")]


def test_a_released_server_entry_still_answers(hub):
    entry = as_released("mcp", str(hub.root), "--kind", "hub")

    async def recall():
        async with Client(StdioServerParameters(**entry, env=dict(os.environ))) as client:
            return await client.call_tool("memory_recall", {"query": "release branch"})

    result = asyncio.run(recall())
    assert not result.is_error and "deploy.md" in json.dumps(result.structured_content)
