import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdesk.text.collisions import merge_preferring
from memdesk.text.merge import Collision, follow, hunks, reapply
from memdesk.ui.editor_text import from_editor, to_editor

few_lines = st.lists(st.sampled_from("abcd"), max_size=14)
awkward = st.text(st.sampled_from("ab \n\r\t\xa0\u200b\u202e\u2028\ufeff⟦U+0041⟧😀"))


@given(few_lines, few_lines)
def test_hunks_turn_the_old_lines_into_the_new(old, new):
    patched = list(old)
    for run in reversed(hunks(old, new)):
        patched[run.old_start : run.old_end] = new[run.new_start : run.new_end]
    assert patched == new


@pytest.mark.parametrize(
    ("before", "after", "onto", "expected"),
    [
        (b"a\nours\n", b"a\n", b"a\nours\ntheirs\n", b"a\ntheirs\n"),
        (b"a\nours", b"a", b"a\nours\ntheirs\n", b"a\ntheirs\n"),
        (b"a\n", b"a\nours\n", b"top\na\n", b"top\na\nours\n"),
        (b"a\nours\n", b"a\n", b"a\r\nours\r\nz\r\n", b"a\r\nz\r\n"),
    ],
)
def test_a_change_moves_onto_a_file_that_has_changed_beside_it(before, after, onto, expected):
    assert reapply(before, after, onto) == expected


def test_a_change_to_lines_that_someone_else_changed_collides():
    with pytest.raises(Collision):
        reapply(b"a\nours\n", b"a\n", b"a\nours, reworded\n")


def test_our_line_counts_as_reviewed_and_the_agents_beside_it_does_not():
    assert follow(b"a\n", b"a\ntheirs\n", b"a\ntheirs\nours\n") == b"a\nours\n"


def test_a_line_that_every_entry_has_stays_with_its_own_entry():
    a, b, c, d = (b"### %b\nfooter\n\n" % name for name in (b"a", b"b", b"c", b"d"))
    assert follow(a, b + a + c, b + a + d + c) == a + d


@given(awkward)
def test_untouched_text_comes_back_from_the_editor_byte_for_byte(text):
    assert from_editor(text, to_editor(text)) == text


def test_editing_one_line_keeps_the_endings_of_the_others():
    text = "one\r\ntwo\u200b\nthree\r\nlast"
    assert from_editor(text, to_editor(text).replace("three", "3")) == "one\r\ntwo\u200b\n3\r\nlast"


@given(few_lines, few_lines)
def test_a_side_that_changed_nothing_never_matters(old, new):
    base, changed = ("".join(f"{line}\n" for line in lines).encode() for lines in (old, new))
    assert merge_preferring(base, base, changed) == merge_preferring(base, changed, base) == changed


def test_only_a_line_that_both_changed_goes_to_the_winner():
    base = b"one cat\ntwo dogs\nthree hens\n"
    winner, loser = (
        b"one cat\ntwo DOGS\nthree hens\n",
        b"one cat!\nnew\ntwo dogs?\nthree hens\nend\n",
    )
    assert merge_preferring(base, winner, loser) == b"one cat!\nnew\ntwo DOGS\nthree hens\nend\n"
