"""The rules of hoangsa stores."""

from memdesk.model.findings import Rule, Severity

CONFIG_RESET = Rule(
    "config-reset",
    Severity.WARNING,
    "The server ignores config.toml",
    "One mistake makes the server use its defaults for caps and curation, which turns review off.",
)
CONTENT_POLICY = Rule(
    "content-policy",
    Severity.WARNING,
    "Against the content policy",
    "A handoff, or only a hash, date or path, uses up the cap and tells a later session nothing.",
)
MISPLACED_PREFERENCE = Rule(
    "misplaced-preference",
    Severity.NOTE,
    "Reads like a preference",
    "What a person prefers belongs in USER.md, which has a cap of its own.",
)
TRIGGER_CONFLICT = Rule(
    "trigger-conflict",
    Severity.WARNING,
    "Two lessons share a trigger",
    "The agent gets both pieces of advice, and the server cannot tell the two apart.",
)
MISREAD_ENTRY = Rule(
    "misread-entry",
    Severity.WARNING,
    "The server misreads this",
    "Recall misses this text, and the server's next rewrite of the file may erase it.",
)
