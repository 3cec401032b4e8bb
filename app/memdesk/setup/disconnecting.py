"""Takes the hook and the server out of a project's settings."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from memdesk.errors import HistoryLost, Refused
from memdesk.model.plans import Plan
from memdesk.model.store import Store
from memdesk.review.settings import Disconnect
from memdesk.service.stores import Stores


def disconnect(stores: Stores, store: Store, *, dry_run: bool = False) -> Plan:
    """The change goes into the history of `store`, or of a neighbour if its folder is gone."""
    own = [each for each in stores.authorized() if each.project == store.project]
    services = [stores.service(each) for each in dict.fromkeys([store, *own])]

    def earlier(path: Path) -> list[bytes | None]:
        versions: list[bytes | None] = []
        for service in services:
            with suppress(HistoryLost):
                versions += service.earlier_versions(path)
        return versions

    service = next((each for each in services if each.store.root.is_dir()), None)
    if service is None:
        raise Refused(
            f"{store.root} is missing, and the change must be recorded in a store.",
            "Make that folder again, even empty, and try again.",
        )
    action = Disconnect(earlier=earlier)
    if dry_run:
        return service.preview(action)
    plan = service.apply(action).plan
    for folder in {Path(edit.file).parent for edit in plan.edits if edit.after is None}:
        if folder.name == ".claude":
            with suppress(OSError):  # It stays if anything else is in it.
                folder.rmdir()
    return plan
