import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memdesk.markdown.bullets import bullets
from memdesk.markdown.document import parse
from memdesk.markdown.links import find_links
from tests.support import HUB_SAMPLES

BLOCKS = (
    *(
        "- a",
        "* b",
        "+ c",
        "1. d",
        "1) e",
        "-\tf",
        "- a\n  - nested\n  - again",
        "- a\n  more",
        "- a\n- b",
    ),
    *(
        "# Title",
        "prose",
        "-no space",
        "* * *",
        "---",
        "**bold** - not",
        "| a | b |\n|---|---|\n| - | c |",
    ),
    *("```\n- in code\n```", "~~~py\n- in code\n```\n- still\n~~~", "````\n```\n- in code\n````"),
    *(
        "<!-- - no -->",
        "<!--\n- no\n-->",
        "- a\n  ```\n  - in code\n  ```",
        "- ```\n  - in code\n  ```",
    ),
)


def ours(text):
    return [bullet.start for bullet in bullets(parse(text))]


def oracle(text):
    return [token.map[0] for token in MarkdownIt().parse(text) if token.type == "list_item_open"]


@given(st.lists(st.sampled_from(BLOCKS), max_size=25), st.sampled_from(["\n", "\r\n"]))
def test_bullets_agree_with_a_markdown_parser(blocks, ending):
    text = "\n\n".join(blocks).replace("\n", ending)
    assert ours(text) == oracle(text)


@pytest.mark.parametrize("name", HUB_SAMPLES)
def test_bullets_agree_on_real_hubs(sample, name):
    text = sample(f"hub/{name}").read("MEMORY.md")
    assert ours(text) == oracle(text) != []


def test_quoted_lines_and_indented_code_are_not_bullets():
    assert ours("> - quoted\n\nprose\n\n        - deep\n") == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("[a](x.md) and [b](./sub/y.md#top)", {("x.md", "link"), ("sub/y.md", "link")}),
        (
            "[a](my%20file.md) [b](<other file.md>)",
            {("my file.md", "link"), ("other file.md", "link")},
        ),
        ("[[deploy-rules]](ask first)", {("deploy-rules", "wiki")}),
        ("[`code`](x.md)", {("x.md", "link")}),
        ("`[a](x)` and `[[ -f y ]]`, [web](https://example.org/a)", set()),
        ("```\n[[route]]\n```", set()),
        ("calls[0](x)", set()),
    ],
)
def test_links(text, found):
    assert {
        (link.target, link.form)
        for link in find_links("MEMORY.md", parse(text))
        if link.form != "mention"
    } == found
