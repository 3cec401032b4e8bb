"""An edit keeps the meaning of whatever it touches, and keeps an entry's hub line true."""

import io
import re

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.support import TIDY_HUB, Scratch, ago, topic

DEPLOY_LINE = "- [Deploy](deploy.md) — from the release branch\n"
PORTS_LINE = "- [Ports](ports.md) — the API is on 8000\n"


def body(store, file):
    return store.read(file).split("---\n", 2)[2].lstrip("\n")


def two_topics(store, first, second):
    store.write("MEMORY.md", "- [A](a.md)\n- [B](b.md)\n")
    return store.write("a.md", topic("a", first)).write("b.md", topic("b", second)).add()


def heading_over(text, words):
    return re.findall(r"(?m)^#+ (.*)", text[: text.index(words)])[-1]


def test_a_merge_keeps_each_line_under_its_heading_and_code_as_it_was(store):
    code = "```py\na = 1\n\n\n\nb = 2\n```"
    two_topics(
        store,
        "## Never\n- Skip the tests\n\n## Always\n- Rebase first",
        f"## Never\n- Force-push to main\n\n## Always\n- Sign commits\n\n{code}",
    ).do("merge", "b.md", into="a.md")
    merged = store.read("a.md")
    said = ("Skip the tests", "Force-push", "Rebase first", "Sign commits")
    assert [heading_over(merged, each) for each in said] == ["Never", "Never", "Always", "Always"]
    assert code in merged


def test_merged_footnotes_keep_their_own_text(store):
    two_topics(store, "Ours.[^1]\n\n[^1]: Our source.", "Theirs.[^1]\n\n[^1]: Their source.")
    store.do("merge", "b.md", into="a.md")
    merged = store.read("a.md")
    notes = dict(re.findall(r"(?m)^\[\^(\w+)\]: (.*)", merged))
    uses = re.findall(r"(\w+)\.\[\^(\w+)\]", merged)
    assert {word: notes[label] for word, label in uses} == {
        "Ours": "Our source.",
        "Theirs": "Their source.",
    }


def test_a_merge_closes_a_fence_that_would_swallow_it(store):
    two_topics(store, "```sh\nmake", "Never on Fridays.").do("merge", "b.md", into="a.md")
    html = MarkdownIt().render(body(store, "a.md"))
    assert ">make\n</code>" in html and "<p>Never on Fridays.</p>" in html


def test_a_moved_bullet_takes_its_unindented_line_along(store):
    store.write("MEMORY.md", "## A\n- One\n- Deploy\nbut not on Fridays\n\n## B\n- Two\n").add()
    store.do("move", "MEMORY.md:3", to="B")
    assert store.read("MEMORY.md") == "## A\n- One\n\n## B\n- Two\n- Deploy\nbut not on Fridays\n"


def test_an_archived_section_ends_at_an_underlined_heading(store):
    store.write("MEMORY.md", "# Shop\n\n## Old\n- Gone\n\nRules\n-----\n- Stay\n").add()
    store.ok("archive", "MEMORY.md#old", "--reason=Done")
    assert store.read("MEMORY.md") == "# Shop\n\nRules\n-----\n- Stay\n"


def test_a_rename_leaves_commands_and_longer_names_alone(store):
    text = "```sh\ncat deploy.md\n```\n\nRender deploy.md.jinja or `deploy.md.jinja`."
    store.tidy().write("ports.md", topic("ports", text)).add()
    assert "is left as it is" in store.do("rename", "deploy.md", to="ship.md")
    assert store.read("ports.md") == topic("ports", text)


def test_a_rename_follows_wrapped_links_and_definitions(store):
    two_topics(store, "![Plan][i]\n\n[i]: d.png", "See [the long\nstory](a.md).")
    store.write("d.png", b"").do("rename", "a.md", to="ops/c.md")
    assert body(store, "b.md") == "See [the long\nstory](ops/c.md).\n"
    assert body(store, "ops/c.md") == "![Plan][i]\n\n[i]: ../d.png\n"


def test_a_fit_keeps_the_definition_of_a_link_that_stays(store):
    filler = "".join(f"- fact {n}\n" for n in range(220))
    store.write("api notes.md", topic("api"))
    store.write("MEMORY.md", f"## Notes\n- [API][a]\n{filler}\n[a]: <api notes.md>\n")
    store.add().ok("fit")
    assert '<a href="api%20notes.md">API</a>' in MarkdownIt().render(store.read("MEMORY.md"))


def test_verifying_keeps_frontmatter_in_flow_style_valid(store):
    store.write("MEMORY.md", "- [A](a.md)\n")
    store.write("a.md", "---\n{name: a, description: 'One, two', type: user}\n---\nA fact.\n")
    store.add().ok("verify", "a.md", "--evidence=Asked")
    values = yaml.safe_load(store.read("a.md").split("---\n")[1])
    assert (values["description"], values["last_verified"]) == ("One, two", str(ago(0)))
    assert store.state("a.md") == "verified"


@pytest.mark.parametrize("line", ["last_verified: {}", "**Last verified:** {}"])
def test_verifying_leaves_one_date(store, line):
    two_topics(store, f"A fact.\n\n{line.format(ago(400))}", "Other.")
    store.ok("verify", "a.md", "--evidence=Asked")
    assert set(re.findall(r"\d{4}-\d\d-\d\d", store.read("a.md"))) == {str(ago(0))}
    assert store.state("a.md") == "verified"


def test_a_correction_changes_the_hub_line_in_the_same_preview(hub):
    text = "The API listens on port 9000 during development."
    values = (f"--set=text={text}", "--set=reason=Moved")
    assert "the API is on 9000" in hub.ok("do", "correct", "ports.md", *values, "--dry-run")
    hub.ok("do", "correct", "ports.md", *values)
    assert (hub.read("MEMORY.md"), hub.inbox()) == (TIDY_HUB.replace("8000", "9000"), [])


@pytest.mark.parametrize(
    "line",
    [
        "- [Ports](ports.md) — the API is on 8000\n",
        "- [Port 8000](ports.md)\n",
        "- [Port 8000][p] — for the API\n\n[p]: ports.md\n",
        "- The API is on 8000, see [ports](ports.md)\n",
        "- [Ports](ports.md) — the API is\non 8000\n",
        "- [[ports]] — the API is on 8000\n",
        "- `ports.md` — the API is on 8000\n",
        "| Topic | Says |\n|---|---|\n| [Ports](ports.md) | the API is on 8000 |\n",
        "- [Deploy](deploy.md) — by hand; [Ports](ports.md) — the API is on 8000\n",
    ],
)
def test_no_form_of_hub_line_keeps_a_corrected_fact(store, line):
    store.tidy().write("MEMORY.md", f"{DEPLOY_LINE}\n{line}").add()
    store.do("correct", "ports.md", text="Use a Unix socket.", reason="Changed")
    after = store.read("MEMORY.md")
    assert after.startswith(DEPLOY_LINE) and "8000" not in after and "ports" in after
    assert after.count("by hand") == line.count("by hand")


def test_a_replacement_changes_the_hub_line(hub):
    hub.propose("Ports", "The API is on a Unix socket.", "reference", "--replaces", "ports.md")
    hub.promote()
    assert hub.read("MEMORY.md") == TIDY_HUB.replace(
        "the API is on 8000", "The API is on a Unix socket."
    )


SHARED = "- [A](a.md) — always rebase; [B](b.md) — never squash\n"


@pytest.mark.parametrize(
    ("order", "left"),
    [("ab", "- [B](b.md) — never squash\n"), ("ba", "- [A](a.md) — always rebase\n")],
)
@pytest.mark.parametrize("rejects", [False, True])
def test_entries_that_share_a_line_each_take_their_own_words(store, order, left, rejects):
    store.tidy()
    if rejects:
        store.add()
    store.write("a.md", topic("a")).write("b.md", topic("b")).append("MEMORY.md", SHARED)
    if not rejects:
        store.add()
    for name, expected in zip(order, (left, ""), strict=True):
        if rejects:
            store.reject(f"{name}.md")
        else:
            store.ok("archive", f"{name}.md", "--reason=Old")
        assert store.read("MEMORY.md") == TIDY_HUB + expected
    assert store.inbox() == []


@pytest.fixture
def imported(tmp_path):
    Scratch(tmp_path / "shop").write("CLAUDE.md", "# Shop\n\n@memory/deploy.md\n")
    return Scratch(tmp_path / "shop/memory").tidy().add()


@pytest.mark.parametrize(
    "command",
    [("archive", "deploy.md", "--reason=Old"), ("do", "rename", "deploy.md", "--set=to=ship")],
)
def test_breaking_an_import_names_its_line_and_needs_a_yes(imported, command):
    before = imported.files()
    refused = imported.run(*command)
    assert (refused.code, "CLAUDE.md:3" in refused.err, imported.files()) == (3, True, before)
    assert "CLAUDE.md:3" in imported.ok(*command, "--dry-run")
    imported.ok(*command, "--yes")
    assert "deploy.md" not in imported.files()


@pytest.mark.parametrize(("answer", "stays"), [("y\n", False), ("\n", True)])
def test_a_terminal_is_asked_before_an_import_breaks(imported, monkeypatch, answer, stays):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    monkeypatch.setattr("io.TextIOWrapper", Terminal)
    imported.run("archive", "deploy.md", "--reason=Old", stdin=answer)
    assert ("deploy.md" in imported.files()) == stays


def test_a_status_section_keeps_its_newest_lines(store):
    steps = "".join(f"- Finished step {n}\n" for n in range(240))
    store.write("MEMORY.md", f"# Shop\n\n## Status\n{steps}- Next: refunds\n").add().ok("fit")
    hub = store.read("MEMORY.md")
    assert (
        "step 238\n- Finished step 239\n- Next: refunds\n" in hub
        and "- Finished step 0\n" not in hub
    )


def test_a_footnote_leaves_with_the_last_line_that_uses_it(store):
    lines = "- [A](a.md) — one[^1][^2]\n- [B](b.md) — two[^2]\n\n[^1]: Of A.\n[^2]: Of both.\n"
    store.write("a.md", topic("a")).write("b.md", topic("b")).write("MEMORY.md", lines)
    store.add().ok("archive", "a.md", "--reason=Old")
    assert store.read("MEMORY.md") == "- [B](b.md) — two[^2]\n\n[^2]: Of both.\n"


def test_a_merged_list_does_not_join_the_one_above_it(store):
    two_topics(store, "B says never:\n- about tests", "- Rebase").do("merge", "b.md", into="a.md")
    assert MarkdownIt().render(body(store, "a.md")).count("<ul>") == 2


def test_text_after_a_shortened_listing_stays_apart(store):
    store.write("MEMORY.md", "- Run:\n  ```\n  make\n  ```\nNever on Fridays.\n").add()
    store.do("shorten", "MEMORY.md:1", wording="Run make")
    assert store.read("MEMORY.md").endswith(".md))\n\nNever on Fridays.\n")


def test_no_section_is_moved_under_another(store):
    text = "### Recent work\n- Push to main\n\n## Rules: never\n- Skip tests\n"
    store.write("MEMORY.md", text).add().ok("fit")
    assert store.run("do", "move", "MEMORY.md:1", "--set=to=(end)").code == 3
    assert store.read("MEMORY.md") == text


def test_text_that_resumes_a_bullet_does_not_leave_with_its_child(store):
    store.write("MEMORY.md", "- Deploy by hand\n  - with make\n\n  Never on Fridays.\n").add()
    assert store.lines("bullet-continuation") == [4]
    store.do("shorten", "MEMORY.md:1", wording="Deploy by hand, never on Fridays")
    [file] = re.findall(r"\]\((.+?)\)", store.read("MEMORY.md"))
    assert body(store, file) == "Deploy by hand\n- with make\n\nNever on Fridays.\n"
