"""The stores that a person has authorized. It lives outside them: none can authorize itself."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.model.store import HOST_NAMES, KIND_NAMES, Store
from memdesk.storage.disk import save_own_file
from memdesk.storage.mutex import mutex

VERSION = 3  # Version 2 added `links` and `host`, and this one `read_transcripts`.


class Registry:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "stores.json"

    def stores(self) -> list[Store]:
        try:
            document = json.loads(self.path.read_bytes())
            if document["version"] > VERSION:
                raise MemdeskError(f"{self.path} is from a newer Memdesk.", "Upgrade Memdesk.")
            stores = [_store(**row) for row in document["stores"]]
            namesakes: dict[str, list[Store]] = {}
            for store in stores:
                namesakes.setdefault(store.full_name, []).append(store)
            return [s._replace(qualifier=_qualifier(s, namesakes[s.full_name])) for s in stores]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MemdeskError(
                f"The list of stores in {self.path} cannot be read: {error}.",
                "Fix it, or move it away and add the stores again; their history is kept.",
            ) from None

    def add(self, store: Store) -> None:
        self._update(lambda stores: [*({s.key: s for s in stores} | {store.key: store}).values()])

    def remove(self, store: Store) -> None:
        self._update(lambda stores: [each for each in stores if each.key != store.key])

    def allow_transcripts(self, project: Path, allowed: bool) -> None:
        self._update(lambda stores: stores, {project: allowed})

    def _update(
        self, change: Callable[[list[Store]], list[Store]], consent: Mapping[Path, bool] = {}
    ) -> None:
        with mutex(self.path.with_name("writer"), timeout=10):
            before = self.stores()
            allowed = {s.project: s.reads_transcripts for s in before if s.project} | dict(consent)
            rows = [
                {
                    "path": str(s.root),
                    "kind": s.kind,
                    "project": s.project and str(s.project),
                    "links": list(map(str, s.links)),
                    "trust": s.trusted_ref,
                    "share_reviews": s.shares_reviews,
                    "host": s.host,
                    "read_transcripts": bool(s.project and allowed.get(s.project)),
                }
                for s in change(before)
            ]
            save_own_file(
                self.path, json.dumps({"version": VERSION, "stores": rows}, indent=2).encode()
            )


def _qualifier(store: Store, namesakes: list[Store]) -> str:
    """Its kind, or else the last part of its path, that no store of the same name shares."""
    others = [each for each in namesakes if each is not store]
    if not others:
        return ""
    theirs = {part for each in others for part in (each.plain_name, each.kind, *each.root.parts)}
    own = (part for part in (store.kind, *reversed(store.root.parts)) if part not in theirs)
    return next(own, store.root.parent.name)[-24:]


def _store(
    path: str,
    kind: str,
    project: str | None,
    links: Iterable[str] = (),
    trust: str = "",
    share_reviews: bool = False,
    host: str = "",
    read_transcripts: bool = False,
) -> Store:
    if kind not in KIND_NAMES:
        raise ValueError(f"{kind!r} is not a kind of store")
    if host not in ("", *HOST_NAMES):
        raise ValueError(f"{host!r} is not a host")
    return Store(
        Path(path),
        kind,
        Path(project) if project else None,
        authorized=True,
        links=tuple(map(Path, links)),
        trusted_ref=str(trust),
        shares_reviews=share_reviews is True,
        host=host,
        reads_transcripts=read_transcripts is True,
    )
