"""A receipt that cannot be read is reported, and may withdraw any earlier one."""

import pytest

DAMAGE = {
    "a newer Memdesk": lambda data: data.replace(b'"version": 2', b'"version": 3'),
    "damaged": lambda data: data[:40],
    "conflict markers": lambda data: b"<<<<<<< ours\n%b=======\n>>>>>>> theirs\n" % data,
}


def receipts(member):
    return {file: data for file, data in member.files().items() if "reviews/" in file}


@pytest.fixture
def second(team):
    return team.member("Second")


@pytest.fixture
def first(team):
    member = team.member("First", "--share-reviews")
    member.agent_adds("cache")
    member.promote()
    return member


@pytest.mark.parametrize("fault", DAMAGE)
def test_an_undo_that_cannot_be_read_leaves_no_review_standing(second, first, fault):
    earlier = receipts(first)
    first.ok("undo")
    [(name, data)] = receipts(first).items() - earlier.items()
    first.write(name, DAMAGE[fault](data)).push()
    second.pull()
    for ran in (second.run("inbox"), second.run("check")):
        assert ran.code == 2 and name in ran.out + ran.err and fault in ran.out + ran.err
    assert second.run("promote", "--reviewed").code == 3
    (second.root / name).unlink()  # The commit still has it.
    ran = second.run("inbox")
    assert name in ran.err and "reviewed by" not in ran.out


@pytest.mark.parametrize(
    ("name", "reviewer"),
    [("20200101-000000-ab", "First"), ("29990101-000000-ab", None), ("undated", None)],
)
def test_only_a_later_receipt_than_an_unreadable_one_counts(second, first, name, reviewer):
    first.push()
    second.pull()
    (second.root / f".memdesk/reviews/{name}.json").mkdir()
    assert [item["reviewed_by"] for item in second.inbox()] == [reviewer]
    assert second.faults() >= {"unassessed"}
