"""Briefs as one text, for a person to paste into any agent."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.agent_check.answers import Brief
from memdesk.agent_check.own_agent import join_command
from memdesk.model.store import Store
from memdesk.text.as_data import as_data


def request_text(briefs: Sequence[Brief], store: Store) -> str:
    command = ("memdesk", "answer", str(store.root), "--kind", store.kind, "--file", "-")
    handing_in = (
        "Give your answers, one a line, on standard input to this command. If it refuses one, "
        "correct that answer and give it again.\n"
    )
    handing_in += "".join(f"{line}\n" for line in as_data(join_command(command)))
    return "\n\n==========\n\n".join([*(brief.text for brief in briefs), handing_in])
