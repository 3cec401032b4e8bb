"""Finds a kind by name. A kind's package is imported only when a store needs it."""

from __future__ import annotations

from importlib import import_module

from memdesk.kinds import rules
from memdesk.kinds.protocol import Kind
from memdesk.model.findings import Rule
from memdesk.model.store import KIND_NAMES


def kind_named(name: str) -> Kind:
    kind: Kind = import_module(f"memdesk.kinds.{name}.kind").KIND
    return kind


def all_rules() -> dict[str, Rule]:
    modules = [rules, *(import_module(f"memdesk.kinds.{name}.rules") for name in KIND_NAMES)]
    values = (value for module in modules for value in vars(module).values())
    return {rule.id: rule for rule in values if isinstance(rule, Rule)}
