"""The manual names everything that exists, and its commands run."""

import re
import shlex
from pathlib import Path

import pytest

from memdesk.cli.commands import NAMES
from memdesk.config.policy import parse_policy
from memdesk.kinds.registry import all_rules
from memdesk.model.store import Policy
from tests.support import Scratch, cli

DOCS = Path(__file__).parents[1] / "docs"
PAGES = sorted([DOCS.parent / "README.md", *DOCS.rglob("*.md")])


def test_every_rule_policy_key_and_command_is_listed():
    rules, commands = ((DOCS / name).read_text("utf-8") for name in ("rules.md", "command-line.md"))
    assert [
        rule.id
        for rule in all_rules().values()
        if f"| `{rule.id}` | {rule.severity} |" not in rules
    ] == []
    assert [name for name in Policy._fields if f"`{name}`" not in rules] == []
    assert [name for name in NAMES if f"`{name}" not in commands] == []
    assert (
        parse_policy(re.search(r"```toml\n(.*?)```", rules, re.DOTALL)[1].encode()).review_days
        == 60
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["auditing.md", "setting-up.md", "command-line.md"])
def test_the_commands_shown_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(Scratch(tmp_path / "project").root)
    Scratch(Path("memory")).tidy().add()
    lines = re.findall(r"(?m)^memdesk (.*)", (DOCS / name).read_text("utf-8"))
    assert (
        {line: cli(*shlex.split(line, comments=True)).code for line in lines}
        == dict.fromkeys(lines, 0)
        != {}
    )
