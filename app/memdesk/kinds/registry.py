"""Finds the kinds of store in a folder. A kind's code is imported only when a store needs it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import NamedTuple

from memdesk import rules
from memdesk.kinds import beads, hoangsa, hub, nodes, notes
from memdesk.kinds.protocol import Kind
from memdesk.model.findings import Rule
from memdesk.model.store import Reader
from memdesk.rules.checks import RuleSet


class _Known(NamedTuple):
    detect: Callable[[Reader], bool]
    load: Callable[[], Kind]


# In order of precedence, where a folder holds several.
_KINDS = {
    "hoangsa": _Known(hoangsa.detect, hoangsa.load),
    "nodes": _Known(nodes.detect, nodes.load),
    "beads": _Known(beads.detect, beads.load),
    "notes": _Known(notes.detect, notes.load),
    "hub": _Known(hub.detect, hub.load),
}


def kinds_in(reader: Reader) -> list[str]:
    return [name for name, known in _KINDS.items() if known.detect(reader)]


def kind_named(name: str) -> Kind:
    return _KINDS[name].load()


def rules_of(kind: Kind) -> RuleSet:
    """The shared rules run on every kind, whether or not it knows of them."""
    return _with_shared_rules(kind.rules)


@cache
def _with_shared_rules(own: ModuleType) -> RuleSet:
    return RuleSet(rules, own)


def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for name in _KINDS for rule in rules_of(kind_named(name)).rules}
