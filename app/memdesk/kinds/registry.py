"""Finds the kinds of store in a folder. A kind's code is imported only when a store needs it."""

from __future__ import annotations

from functools import cache
from types import ModuleType

from memdesk import rules
from memdesk.kinds import beads, hoangsa, hub, nodes, notes
from memdesk.kinds.protocol import Kind
from memdesk.model.findings import Rule
from memdesk.model.store import Reader
from memdesk.rules.checks import RuleSet

# In order of precedence, where a folder holds several. Each package has `detect` and `load`.
_KINDS = {"hoangsa": hoangsa, "nodes": nodes, "beads": beads, "notes": notes, "hub": hub}


def kinds_in(reader: Reader) -> list[str]:
    return [name for name, package in _KINDS.items() if package.detect(reader)]


def kind_named(name: str) -> Kind:
    kind: Kind = _KINDS[name].load()
    return kind


def rules_of(kind: Kind) -> RuleSet:
    """The shared rules run on every kind, whether or not it knows of them."""
    return _with_shared_rules(kind.rules)


@cache
def _with_shared_rules(own: ModuleType) -> RuleSet:
    return RuleSet(rules, own)


def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for name in _KINDS for rule in rules_of(kind_named(name)).rules}
