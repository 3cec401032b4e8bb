"""Canonical memories kept as beads in `bd`, following the BeadBoard convention."""

from __future__ import annotations

from memdesk.kinds.protocol import Kind
from memdesk.model.store import Reader


def detect(reader: Reader) -> bool:
    return ".beads" in reader.list_only()[1]


def load() -> Kind:
    from memdesk.kinds.beads.kind import KIND

    return KIND
