"""The stores behind one server, and which of them a call means."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.errors import MemdeskError
from memdesk.service.store_service import StoreService


class Served:
    def __init__(self, services: Sequence[StoreService]) -> None:
        self._by_name = {service.store.name_in_project: service for service in services}
        if len(self._by_name) < len(services):
            self._by_name = {service.store.key: service for service in services}

    def name_of(self, service: StoreService) -> str:
        return next(name for name, each in self._by_name.items() if each is service)

    def named(self, store: str) -> list[StoreService]:
        """That one, or with no name all of them."""
        if not self._by_name:
            raise MemdeskError(
                "This project has no memory store yet.", "A person can add one with `memdesk add`."
            )
        if store and store not in self._by_name:
            raise self._choose(f"There is no store {store!r}.", list(self._by_name.values()))
        return [self._by_name[store]] if store else list(self._by_name.values())

    def one(self, store: str, entry: str = "") -> StoreService:
        """The store that is named, or that alone has the entry, or else the main session's."""
        services = self.named(store)
        if len(services) > 1 and entry:
            services = [each for each in services if entry in each.assess().snapshot.by_id]
            if not services:
                raise MemdeskError(f"There is no entry {entry!r}.", "Use an id from a recall.")
        elif len(services) > 1:
            services = [each for each in services if not each.store.is_an_agents] or services
        if len(services) > 1:
            raise self._choose("Several stores could be meant.", services)
        return services[0]

    def _choose(self, problem: str, services: Sequence[StoreService]) -> MemdeskError:
        names = ", ".join(map(self.name_of, services))
        return MemdeskError(problem, f"Pass one of these as `store`: {names}.")
