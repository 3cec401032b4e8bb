"""Every host, and which of them a store belongs to."""

from __future__ import annotations

from pathlib import Path

from memdesk.hosts import claude_code, codex, gemini, openclaw, openhands, unread_formats
from memdesk.hosts.memory import Memory
from memdesk.hosts.protocol import Host
from memdesk.model.store import Store

USUAL = claude_code.HOST
HOSTS = {h.id: h for h in (USUAL, codex.HOST, gemini.HOST, openclaw.HOST, openhands.HOST)}
WITH_INSTRUCTIONS = tuple(host.id for host in HOSTS.values() if host.load_instructions)


def host_at(root: Path) -> Host:
    """The one that a hub's place suggests."""
    hosts = (*HOSTS.values(), unread_formats.HOST)
    return next((host for host in hosts if host.memory(root).is_in_place()), USUAL)


def host_of(store: Store) -> Host:
    """An authorized store keeps its host until a person changes it."""
    if store.kind == "hub" and not (store.host or store.authorized):
        return host_at(store.root)
    host = HOSTS.get(store.host, USUAL)
    # Earlier versions recorded the usual host for whatever they did not recognize.
    assumed = store.kind == "hub" and store.authorized and host is USUAL
    return unread_formats.HOST if assumed and unread_formats.note_on(store.root) else host


def memory_of(store: Store) -> Memory:
    return host_of(store).memory(store.root)


def doubt_about_host(store: Store) -> str:
    """For a store that was authorized before Memdesk knew other hosts."""
    if store.kind != "hub" or store.host or (likely := host_at(store.root)) is host_of(store):
        return ""
    return (
        f"This looks like the memory of {likely.label}, but {USUAL.label}'s limits are applied. "
        f"Choose its program in the Store menu, or with `memdesk add --host {likely.id}`."
    )
