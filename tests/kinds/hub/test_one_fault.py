"""One fault gives one finding."""

import pytest

from tests.support import TIDY_HUB, git, topic

LONG = "Ship only from the release branch, after the smoke tests have passed on staging. " * 3


def misspelt_link(store):
    store.replace("MEMORY.md", "(deploy.md)", "(deplyo.md)")


def invisible_character_in_a_link(store):
    store.replace("MEMORY.md", "(deploy.md)", "(dep\u200bloy.md)")


def copied_file(store):
    store.write("deploy.md", topic("deploy", LONG)).write("shipping.md", topic("deploy", LONG))


def unreadable_file(store):
    store.write("deploy.md", b"\0\xff").write("rollback.md", topic("rollback"))


def unlinked_pair(store):
    store.write("cache.md", topic("cache")).write("queue.md", topic("queue", "[It](cache.md)"))


def long_hub(store):
    store.write("MEMORY.md", TIDY_HUB + "\n" + "word " * 4400)


def lost_hub(store):
    store.append("deploy.md", "[Back](MEMORY.md)\n")
    (store.root / "MEMORY.md").unlink()


def deleted_script(store):
    store.write("ship.sh", "true\n").append("deploy.md", "Run [this](ship.sh).\n")
    git(store.root.parent, "init", "-q")
    git(store.root, "add", ".")
    git(store.root, "commit", "-qm", "Start", days_ago=9)
    git(store.root, "rm", "-q", "ship.sh")
    git(store.root, "commit", "-qm", "Remove the script", days_ago=2)


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        (misspelt_link, "broken-link"),
        (invisible_character_in_a_link, "hidden-text"),
        (copied_file, "duplicate"),
        (unreadable_file, "unassessed"),
        (unlinked_pair, "orphan"),
        (long_hub, "near-budget"),
        (lost_hub, "hub-missing"),
        (deleted_script, "broken-link"),
    ],
)
def test_a_fault_is_reported_once(store, fault, rule):
    fault(store.tidy())
    assert [finding["rule"] for finding in store.findings()] == [rule]


def test_unrelated_faults_stay_apart(store):
    store.tidy().write("cache.md", topic("cache")).append("deploy.md", "[Old](rollback.md)\n")
    assert store.faults() == {"broken-link", "orphan"}


def test_a_finding_is_not_hidden_behind_one_that_the_policy_rates_lower(store):
    misspelt_link(store.tidy())
    store.write(".memdesk.toml", '[severities]\nbroken-link = "note"\n')
    assert store.faults() == {"orphan"}
