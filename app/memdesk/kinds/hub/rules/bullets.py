"""Hub bullets that hold detail which belongs in a topic."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Place
from memdesk.errors import Stale
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.fit.shorten import shorten_bullets, words_of
from memdesk.kinds.hub.outline import outline, outline_of
from memdesk.model.entries import Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.lines import line_digest

BULLET_TOO_LONG = Rule(
    "bullet-too-long",
    Severity.ERROR,
    "Bullet too long",
    "The hub is loaded at every start. Detail belongs in a topic file, behind a short line.",
    when="A hub bullet has more than 250 code points after its marker.",
    remedy="Write a short line that keeps the rule and its conditions. "
    "The full text moves to a topic.",
)
BULLET_CONTINUATION = Rule(
    "bullet-continuation",
    Severity.ERROR,
    "Continues a bullet",
    "A hub bullet should take one line, because only so many lines are loaded.",
    when="An indented line that is not a bullet itself continues a hub bullet.",
    remedy="Join its lines, or write a short line. The full text then moves to a topic.",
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
    label = "Shorten the bullet"
    scope = Scope.LINE
    wording: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        hub, index = outline_of(snapshot), self.place.line - 1
        before = bisect_right(hub.bullets, index, key=lambda bullet: bullet.start)
        own = (hub.bullets[at] for at in range(before)[::-1] if index in hub.bullets[at].lines)
        now = next((words_of(hub, bullet) for bullet in own), "")
        limit = snapshot.policy.bullet_codepoints
        label = f"Shorten it to {limit} characters, keeping the rule and its conditions"
        yield Field("wording", label, Input.TEXT, now)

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
        wording = {on_line[i]: each.wording for i, each in zip(lines, actions, strict=True)}
        shorten_bullets(draft, hub, sorted(wording), wording)
