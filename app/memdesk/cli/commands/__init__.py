"""The commands, by subject. Only the module of the one that was asked for is imported."""

from __future__ import annotations

from importlib import import_module

from memdesk.cli.arguments import Command

# Each module with its commands, in the order of --help.
_SUBJECTS = (
    ("window", "demo"),
    ("checking", "check diff"),
    ("entries", "list claims origin related loaded"),
    ("context", "context"),
    ("checking", "report"),
    ("stores", "discover add init stores forget"),
    ("agent_check", "ask answer"),
    ("inbox", "inbox show propose promote reject"),
    ("actions", "verify archive restore"),
    ("one_kind", "fit"),
    ("actions", "fix"),
    ("one_kind", "index assemble"),
    ("actions", "do"),
    ("history", "log undo unlock recover purge"),
    ("agents", "hook mcp"),
)
_MODULE_OF = {name: module for module, names in _SUBJECTS for name in names.split()}
NAMES = tuple(_MODULE_OF)


def command(name: str) -> Command:
    found: Command = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), f"run_{name}")
    return found
