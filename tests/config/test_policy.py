import pytest

from tests.support import ago, topic

LONG = "- " + "x" * 300 + "\n"


def test_limits_intervals_and_severities(store):
    store.tidy().write(
        "ports.md", topic("ports", type="reference", more=f"last_verified: {ago(20)}\n")
    )
    store.write(
        ".memdesk.toml",
        'hub_bytes = 100\nhost_unit = "bytes"\n[review_days_by_type]\nreference = 10\n'
        '[severities]\nover-budget = "note"\n',
    )
    assert [(f["rule"], f["severity"]) for f in store.findings()] == [
        ("overdue", "warning"),
        ("over-budget", "note"),
    ]
    assert store.budgets()["host-size"]["unit"] == "bytes"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("owner = 'a'\nhub_byte = 5\n", 2, "did you mean hub_bytes"),
        ("\n\nreview_days = '90'\n", 3, "whole number"),
        ("owner = 'a'\nreview_days = = 3\n", 2, "not valid TOML"),
        ("[severities]\norphan = 'note'\norphen = 'note'\n", 3, "not a rule"),
        ("[severities]\nunassessed = 'off'\n", 2, "stays unassessed"),
        ("version = 2\n", 1, "newer"),
    ],
)
def test_a_mistake_is_reported_with_its_line(store, text, line, words):
    [finding] = store.tidy().write(".memdesk.toml", text).findings()
    assert (finding["severity"], finding["line"], store.run("check").code) == (
        "unassessed",
        line,
        2,
    )
    assert words in finding["message"]


def test_the_reviewed_policy_stays_in_force_until_a_person_accepts_the_change(store):
    store.write("MEMORY.md", LONG).add().write(".memdesk.toml", "bullet_codepoints = 999\n")
    assert (store.faults(), store.changes()) == ({"bullet-too-long"}, [("added", ".memdesk.toml")])
    store.promote()
    assert store.faults() == set()
    store.write(".memdesk.toml", "bullet_codepoints = oops\n")
    assert store.run("promote", store.item()).code == 3


def test_a_dismissal_follows_its_line_and_ends_when_the_text_changes(store):
    [finding] = store.write("MEMORY.md", LONG).write(".memdesk.toml", "# Ours.\n").add().findings()
    store.do(
        "dismiss",
        reason="A quotation",
        **{key: finding[key] for key in ("rule", "file", "fingerprint")},
    )
    assert store.read(".memdesk.toml").startswith("# Ours.\n") and store.inbox() == []
    assert store.write("MEMORY.md", "# Title\n" + LONG).findings() == []
    assert store.write("MEMORY.md", LONG.replace("x\n", "y\n")).faults() == {"bullet-too-long"}
