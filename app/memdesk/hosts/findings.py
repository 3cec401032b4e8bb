"""The rules about how instruction files load. `memdesk context` reports them."""

from __future__ import annotations

from memdesk.model.findings import Rule, Severity

BROKEN_IMPORT = Rule(
    "broken-import",
    Severity.WARNING,
    "Broken import",
    "The agent does not get the text that this line points to, and nobody is told.",
)
HIDDEN = Rule(
    "hidden-instructions",
    Severity.WARNING,
    "Hidden instructions",
    "The file looks as if it were in force, but the host passes over it.",
)
CUT = Rule(
    "instructions-cut",
    Severity.WARNING,
    "Instructions are cut",
    "The host stops at a limit, so the agent does not get all of this file.",
)
IMPORT_CYCLE = Rule(
    "import-cycle",
    Severity.NOTE,
    "Files import each other",
    "The host breaks the cycle, so the import adds nothing new.",
)
ALWAYS_LOADED = Rule(
    "rule-always-loaded",
    Severity.NOTE,
    "A rule for some files loads for all",
    "The host does not understand which files it is for, so it is paid for at every start.",
)
