"""The commands, by job. Only the module of the one that was asked for is imported."""

from __future__ import annotations

from importlib import import_module

from memdesk.cli.arguments import Command

# By job, in the order of --help, each with its module.
JOBS = {
    "Start": {"window": "demo", "stores": "add init discover stores forget"},
    "Review what agents wrote": {
        "inbox": "inbox show promote reject propose",
        "history": "undo log",
    },
    "Keep memory true": {
        "entries": "list claims origin related",
        "agent_check": "ask answer",
        "actions": "verify archive restore fix do",
        "one_kind": "fit",
    },
    "Audit projects": {"checking": "check diff report", "context": "context", "entries": "loaded"},
    "Maintain a store": {"one_kind": "index assemble", "history": "unlock recover purge"},
    "Started by an agent's host": {"agents": "hook mcp"},
}


def names_of(job: str) -> list[str]:
    return " ".join(JOBS[job].values()).split()


_MODULE_OF = {
    name: module for job in JOBS.values() for module, names in job.items() for name in names.split()
}
NAMES = tuple(_MODULE_OF)


def command(name: str) -> Command:
    found: Command = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), f"run_{name}")
    return found
