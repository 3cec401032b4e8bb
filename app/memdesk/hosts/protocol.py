"""What Memdesk knows about one host. Each host's package has a `HOST`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memdesk.hosts.loading import Loading
    from memdesk.hosts.memory import Memory
    from memdesk.hosts.transcripts import Transcripts


class Host(NamedTuple):
    id: str  # As `--host` takes it.
    label: str
    memory: type[Memory]
    # Adds each file that the host would load, or pass over, in the host's order. It writes nothing.
    load_instructions: Callable[[Loading], None] | None = None
    transcripts: Callable[[], Transcripts] | None = None
