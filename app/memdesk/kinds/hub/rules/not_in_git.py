"""Topics that git ignores although it tracks the hub that links to them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import hub_links, outline_of
from memdesk.kinds.hub.topics import is_topic
from memdesk.markdown.links import is_outside
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import shorten
from memdesk.text.secrets import redact

NOT_IN_GIT = Rule(
    "not-in-git",
    Severity.WARNING,
    "Not in git",
    "The hub is committed and this topic never will be, so teammates get a dead link. "
    "Rename it, or make an exception in .gitignore.",
    when="A hub that git tracks links to a topic that git ignores. `git check-ignore -v FILE` "
    "names the pattern.",
    remedy="Rename the topic, or edit `.gitignore`.",
)


@StoreCheck
def ignored_topics(context: Context) -> Iterator[Finding]:
    targets, lines = targets_in(context.snapshot), dict[str, int]()
    for link in hub_links(outline_of(context.snapshot).document.text):
        # A teammate's clone lacks the topic. A missing folder may be meant to stay local.
        missing = link.target if link.form == "link" and not posixpath.dirname(link.target) else ""
        topic = targets.of(HUB, link) or missing
        if is_topic(topic) and not is_outside(topic):
            lines.setdefault(topic, link.line)
    for topic in sorted(context.left_out_of_git(HUB, lines)) if lines else ():
        name = shorten(redact(topic), 100)
        message = f"{name} is ignored by git, so teammates will not have it"
        yield NOT_IN_GIT.at(HUB, lines[topic], message, subject=name)
