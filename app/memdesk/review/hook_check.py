"""The Stop hook's check of one hub. It reads that file alone, and imports as little as it can."""

from __future__ import annotations

import os
from pathlib import Path

from memdesk.config.policy import parse_policy
from memdesk.errors import MemdeskError
from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import USUAL
from memdesk.kinds.hub.outline import loaded_hub, outline
from memdesk.model.plans import Area
from memdesk.model.store import POLICY_FILE, Policy, Store
from memdesk.records.app_dirs import AppDirs
from memdesk.storage.disk import read_small
from memdesk.text.encoding import decode

_LINES_NAMED = 10


def complaint(path: Path, name: str = "") -> str:
    """Counts and line numbers, or nothing if the hub is in order."""
    hub = path / HUB if path.is_dir() or path.suffix != ".md" else path
    name = name or hub.name
    try:
        root = Path(os.path.realpath(hub.parent))
        target = Path(os.path.realpath(hub))
        if not target.is_relative_to(root) and not _is_allowed(root, target):
            raise OSError(0, "it is a link that leads out of the store")
        data, policy = read_small(hub), _policy(root)
    except OSError as error:
        return f"Memdesk: {name} is unassessed: {str(error.strerror).lower()}."
    except MemdeskError as error:
        return f"Memdesk: {name} is unassessed: {error.problem}"
    if line := decode(data).bad_line:
        return f"Memdesk: {name} is unassessed: line {line} is not UTF-8."
    loaded_text = loaded_hub({HUB: data}, policy, USUAL.memory(root))[0]
    bullets = outline(loaded_text.text).bullets
    faults = [
        f"{b.id} is {b}, over from line {b.first_line_over}" for b in loaded_text.budgets if b.over
    ]
    for what, rule, lines in (
        (
            "too long",
            "bullet-too-long",
            [b.start + 1 for b in bullets if len(b.text) > policy.bullet_codepoints],
        ),
        (
            "continued",
            "bullet-continuation",
            [b.continued_at + 1 for b in bullets if b.continued_at],
        ),
    ):
        if lines and policy.severities.get(rule) != "off":
            named = ", ".join(map(str, lines[:_LINES_NAMED])) + (
                ", …" if len(lines) > _LINES_NAMED else ""
            )
            many = "s" if len(lines) > 1 else ""
            faults.append(f"{len(lines)} bullet{many} {what} (line{many} {named})")
    return f"Memdesk: in {name}, {'; '.join(faults)}. Run `memdesk fit`." if faults else ""


def _is_allowed(root: Path, target: Path) -> bool:
    from memdesk.records.registry import Registry

    stores = Registry(AppDirs.default().config).stores()
    return any(store.root == root and target in store.links for store in stores)


def _policy(root: Path) -> Policy:
    if not (root / POLICY_FILE).exists():
        return Policy()
    records = AppDirs.default().records_of(Store(root, "hub"))
    if not records.is_dir() and not records.with_suffix(".backup").exists():
        return parse_policy(read_small(root / POLICY_FILE))
    from memdesk.records.database import Database

    return parse_policy(Database(records).get(Area.REVIEWED, POLICY_FILE))
