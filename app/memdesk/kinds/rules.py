"""The rules that every kind of store shares."""

from memdesk.model.findings import Rule, Severity

_ERROR, _WARNING, _NOTE = Severity.ERROR, Severity.WARNING, Severity.NOTE

UNASSESSED = Rule(
    "unassessed",
    Severity.UNASSESSED,
    "Could not be assessed",
    "Nothing can be said about what was not read, so it never counts as fine.",
)
OVER_BUDGET = Rule(
    "over-budget",
    _ERROR,
    "Over budget",
    "Past its limit, memory is cut or refused, and no person is told.",
)
NEAR_BUDGET = Rule(
    "near-budget",
    _WARNING,
    "Near the budget",
    "Above 80%, the host starts telling the agent to prune, and the agent chooses what goes.",
)
NOT_LOADED = Rule(
    "not-loaded",
    _ERROR,
    "Not loaded",
    "It lies past the host's cut. The file looks complete, but the agent never sees it.",
)
HALF_LOADED = Rule(
    "half-loaded",
    _ERROR,
    "Half loaded",
    "The agent gets the start and not the end, and cannot tell that anything is missing.",
)
SECRET = Rule(
    "secret",
    _ERROR,
    "Likely secret",
    "Memory is sent to the model and is often committed. Redact it, purge it and rotate it.",
)
HIDDEN_TEXT = Rule(
    "hidden-text",
    _ERROR,
    "Hidden characters",
    "The agent reads characters that a reviewer cannot see, and they can carry instructions.",
    automatic=True,
)
NOT_UTF8 = Rule(
    "not-utf8",
    _ERROR,
    "Not UTF-8",
    "Agents read memory as UTF-8, so this file reaches them garbled or not at all.",
)
CONFLICT_MARKERS = Rule(
    "conflict-markers",
    _ERROR,
    "Unfinished merge",
    "The agent gets both sides of a conflict, and cannot tell which one holds.",
)
UNSAFE_CONNECTION = Rule(
    "unsafe-connection",
    _WARNING,
    "Unsafe hook or server entry",
    "It can run a Python file of the project, or could be committed with your own paths in it.",
    automatic=True,
)
DUPLICATE = Rule(
    "duplicate",
    _WARNING,
    "Nearly the same as another entry",
    "Two copies drift apart, and the agent then believes whichever it opens.",
)
RELATIVE_DATE = Rule(
    "relative-date",
    _NOTE,
    "Relative date",
    "“Next Friday” means something else every time that it is read.",
)
EPHEMERAL = Rule(
    "ephemeral",
    _NOTE,
    "Passing detail",
    "A handoff, a bare hash or a transcript records a moment and teaches a later session nothing.",
)
PERSONAL_DATA = Rule(
    "personal-data",
    _NOTE,
    "Personal data",
    "An address or a home path reaches everyone who can read this store.",
)
MISSING_PATH = Rule(
    "missing-path",
    _NOTE,
    "Cited path is gone",
    "Git once tracked this path. Most such mentions are history, and a few mislead.",
)
OVERDUE = Rule(
    "overdue",
    _WARNING,
    "Overdue for review",
    "Nobody has checked it within the review interval, yet the agent still trusts it.",
)
EDITED_SINCE = Rule(
    "edited-since",
    _WARNING,
    "Edited since it was verified",
    "The stamp vouches for a text or a date that is no longer there.",
)
SOURCE_CHANGED = Rule(
    "source-changed",
    _WARNING,
    "A cited file changed",
    "The code that this entry describes has moved on since it was checked.",
)
BAD_DATE = Rule(
    "bad-date",
    _WARNING,
    "Unusable date",
    "An impossible, future or ambiguous date cannot show when the entry is due.",
)
FAILING_LESSON = Rule(
    "failing-lesson",
    _WARNING,
    "Lesson keeps failing",
    "Following it has mostly gone wrong, and the agent still gets it as advice.",
)
STALE_LOCK = Rule(
    "stale-lock",
    _WARNING,
    "Stale lock",
    "Its owner is gone. Memdesk's lock blocks every write; the host's can stall consolidation.",
)
RETENTION_DUE = Rule(
    "retention-due",
    _NOTE,
    "Due for purging",
    "This rejected or archived text is older than the store's retention period.",
)
