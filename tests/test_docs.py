"""The manual agrees with the code, its links lead somewhere, and its commands run."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from memdesk.cli import commands
from memdesk.cli.parser import parser_for
from memdesk.config.policy import parse_policy
from memdesk.model.store import Policy
from tests.support import Scratch, cli

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([ROOT / "README.md", *DOCS.rglob("*.md")])


def text_of(path):
    return path.read_text("utf-8")


def test_the_references_are_what_the_code_gives():
    for page, text in runpy.run_path(str(ROOT / "packaging/references.py"))["pages"]().items():
        assert text_of(page) == text, "Run `make references`."
        assert re.findall(r"(?m)^.*\|  \|.*$", text) == [], "A rule or an argument is unexplained."


def test_every_rule_in_the_code_is_in_the_reference():
    sources = "".join(map(text_of, (ROOT / "app").rglob("*.py")))
    declared = re.findall(r'= Rule\(\s*"([^"]+)"', sources)
    listed = re.findall(r"(?m)^\| `([^`]+)` \|", text_of(DOCS / "rule-reference.md"))
    only_in_the_inbox = ["finished-work", "never-read", "hub-line-out-of-date"]
    assert sorted(listed + only_in_the_inbox) == sorted(declared)


@pytest.mark.parametrize("name", commands.NAMES)
def test_the_example_of_a_command_is_a_valid_call(name):
    command = commands.command(name)
    assert parser_for(name).parse_intermixed_args(shlex.split(command.example)).run is command.run


def test_every_policy_key_is_listed():
    page = text_of(DOCS / "rules.md")
    assert [name for name in Policy._fields if f"`{name}`" not in page] == []
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    assert parse_policy(example.encode()).review_days == 60


def test_the_packages_are_listed_in_the_order_of_their_layers():
    layers = re.search(r"(?s)\nlayers = \[(.*?)\]", text_of(ROOT / "pyproject.toml"))[1]
    section = text_of(DOCS / "architecture.md").partition("## Packages")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", section))
    assert re.findall(r"\w+", first_cells) == re.findall(r"\w+", layers)


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", text_of(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors_in(target))

    links = re.findall(r"\]\(([^)]+)\)", text_of(page))
    assert [link for link in links if not leads_somewhere(link)] == []


def test_the_readme_links_every_page_and_every_picture_is_shown():
    readme, manual = text_of(ROOT / "README.md"), "".join(map(text_of, PAGES))
    pages = (page.relative_to(ROOT).as_posix() for page in DOCS.rglob("*.md"))
    assert [page for page in pages if f"({page})" not in readme] == []
    assert [each for each in DOCS.glob("images/*") if f"images/{each.name})" not in manual] == []


@pytest.mark.parametrize(
    "name", ["auditing.md", "command-line.md", "fact-check.md", "setting-up.md"]
)
def test_the_commands_shown_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(Scratch(tmp_path / "project").root)
    Scratch(Path("memory")).tidy().add()
    lines = re.findall(r"(?m)^memdesk (.*)", text_of(DOCS / name))
    assert (
        {line: cli(*shlex.split(line, comments=True)).code for line in lines}
        == dict.fromkeys(lines, 0)
        != {}
    )
