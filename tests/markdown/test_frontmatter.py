import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memdesk.markdown import frontmatter
from memdesk.text.dates import parse_date


def key(line):
    return frontmatter.parse(f"---\n{line}\n---\nbody\n").keys[0]


@pytest.mark.parametrize(
    "value",
    [
        "fixed in PR #456",
        "Note: use tabs",
        '"fast path" is only for reads',
        "`make all` skips the docs",
        "[a.md, notes? ]",
        "*star",
        "ends with:",
    ],
)
def test_what_strict_yaml_gets_wrong_is_read_whole_and_flagged(value):
    read = key(f"description: {value}")
    assert (read.value, bool(read.unsafe)) == (value, True)


@pytest.mark.parametrize(
    "line",
    [
        'd: "a: b # c"',
        "d: 'a: b # c'",
        "d: >\n  a: b\n  # c",
        'd: "a: b\n  # c"',
        'd: "a\\x3a b # c" # remark',
    ],
)
def test_quoted_folded_and_wrapped_values(line):
    assert (key(line).value, key(line).unsafe) == ("a: b # c", "")


@pytest.mark.parametrize(
    "value", ["C# and issue#4", "https://example.org/a", "at 12:30", "-5 degrees", "[a, b]"]
)
def test_plain_values_that_are_safe(value):
    assert (key(f"d: {value}").value, key(f"d: {value}").unsafe) == (value, "")


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_what_we_write_reads_the_same_to_us_and_to_yaml(value):
    text = frontmatter.set_values("body\n", {"description": value})
    assert frontmatter.parse(text).values()["description"] == value
    assert yaml.safe_load(text.split("\n")[1]) == {"description": value}


def test_a_key_is_set_where_it_stands_and_its_fellows_go_beside_it():
    text = "---\nname: a\nmetadata: \n  last_verified: 2020-01-01\n  type: user\n---\nbody"
    assert frontmatter.set_values(text, {"last_verified": "x", "verified_by": "y"}) == (
        '---\nname: a\nmetadata: \n  last_verified: "x"\n  verified_by: "y"\n'
        "  type: user\n---\nbody"
    )


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-05",
        "2026/01/05",
        "2026.1.5",
        "5 January 2026",
        "Jan 5th, 2026",
        "2026-01-05T08:30:00.000Z",
        "Monday, 5 Jan 2026",
        "2026年1月5日",
    ],
)
def test_dates_as_people_write_them(text):
    assert parse_date(text).isoformat() == "2026-01-05"


@pytest.mark.parametrize(
    ("text", "fault"),
    [("03/04/2026", "ambiguous"), ("2026-02-30", "impossible"), ("soon", "not a date")],
)
def test_dates_that_cannot_be_used(text, fault):
    with pytest.raises(ValueError, match=fault):
        parse_date(text)
