"""Hub bullets that hold detail which belongs in a topic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.errors import Stale
from memdesk.kinds.hub.fit.shorten import shorten_bullets
from memdesk.kinds.hub.outline import HUB, outline, outline_of
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.intents import Place
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.lines import line_digest

BULLET_TOO_LONG = Rule(
    "bullet-too-long",
    Severity.ERROR,
    "Bullet too long",
    "The hub is loaded at every start. Detail belongs in a topic file, behind a short line.",
    when="A hub bullet has more than 250 code points after its marker.",
    remedy="Move the detail to a topic.",
)
BULLET_CONTINUATION = Rule(
    "bullet-continuation",
    Severity.ERROR,
    "Continues a bullet",
    "A hub bullet should take one line, because only so many lines are loaded.",
    when="An indented line that is not a bullet itself continues a hub bullet.",
    remedy="Move the detail to a topic.",
)


@StoreCheck
def long_bullets(context: Context) -> Iterator[Finding]:
    hub, limit = outline_of(context.snapshot), context.snapshot.policy.bullet_codepoints
    for bullet in hub.bullets:
        line = bullet.start + 1
        fix = Shorten(place=Place(HUB, line, line_digest(hub.lines[bullet.start])))
        if len(bullet.text) > limit:
            yield BULLET_TOO_LONG.at(
                HUB, line, f"{len(bullet.text)} of {limit} code points", fix=fix
            )
        if bullet.continued_at:
            yield BULLET_CONTINUATION.at(
                HUB, bullet.continued_at + 1, f"Continues line {line}", fix=fix
            )


class Shorten(Action):
    id = "shorten"
    label = "Move to a topic file"
    scope = Scope.LINE

    def plan(self, draft: Draft) -> None:
        self.plan_all(draft, [self])

    @classmethod
    def plan_all(cls, draft: Draft, actions: Sequence[Self]) -> None:
        hub = outline(draft.text(HUB))
        on_line = {index: bullet for bullet in hub.bullets for index in bullet.lines}
        lines = [draft.line(each.place) if each.place.file == HUB else -1 for each in actions]
        if other := [index for index in lines if index not in on_line]:
            raise Stale(
                f"Line {other[0] + 1} is not a bullet of the hub.", "Choose a bullet first."
            )
        shorten_bullets(draft, hub, sorted({on_line[index] for index in lines}))
