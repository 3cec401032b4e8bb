import pytest

from memdesk.markdown.styles import styles_in


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("## A `b`", [("## A `b`", "HEADING")]),
        ("Plain, with snake_case and #12", []),
        ("- é **bold** `a`", [("- ", "MARKS"), ("**bold**", "STRONG"), ("`a`", "CODE")]),
        ("      [Ports](ports.md)", [("[Ports](ports.md)", "MARKS"), ("Ports", "LINK_WORDS")]),
        ("See [[ports]]", [("[[ports]]", "MARKS"), ("ports", "LINK_WORDS")]),
        ("`[a](b.md)`", [("`[a](b.md)`", "CODE")]),
    ],
)
def test_a_line_is_coloured_as_the_parser_reads_it(line, parts):
    assert [(line[start:end], style.name) for (start, end), style in styles_in(line)] == parts
