"""What each declared instance must have."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from memdesk.kinds.nodes import layout
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

MISSING_ASSET = Rule(
    "missing-asset",
    Severity.WARNING,
    "Missing README.md or AGENTS.md",
    "Each instance needs one file that says what it is, and one that says what a new agent does.",
    when="A declared instance has no `README.md` or no `AGENTS.md`.",
    remedy="Write the missing file.",
)
ASSET_RESTATES_ROLE = Rule(
    "asset-restates-role",
    Severity.WARNING,
    "Asset restates its role",
    "Purpose, layer and delivery are set on the role, so a copy on the asset can come to "
    "disagree with it.",
    when="A declared asset repeats the purpose, layer or delivery of its role.",
    remedy="Edit the declaration.",
)
_ASSETS = {"instance-readme": "README.md", "agent-instructions": "AGENTS.md"}


@StoreCheck
def instances(context: Context) -> Iterator[Finding]:
    for file, data in context.snapshot.files.items():
        if not file.endswith(".json") or not (document := layout.declaration(file, data)):
            continue
        for role, name in _ASSETS.items():
            path = posixpath.join(posixpath.dirname(file), name)
            if path not in context.snapshot.sources.names:
                yield MISSING_ASSET.at(path, None, f"{file} declares an instance with no {role}")
        for position, asset in enumerate(layout.items(document, "assets"), 1):
            repeated = [key for key in ("purpose", "layer", "delivery") if key in asset]
            if repeated and "role" in asset:
                message, subject = (
                    f"Asset {position} repeats {', '.join(repeated)}",
                    asset.get("id", position),
                )
                yield ASSET_RESTATES_ROLE.at(file, None, message, subject=str(subject))
