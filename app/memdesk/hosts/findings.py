"""The rules about how instruction files load. `memdesk context` reports them."""

from __future__ import annotations

from memdesk.model.findings import Rule, Severity

BROKEN_IMPORT = Rule(
    "broken-import",
    Severity.WARNING,
    "Broken import",
    "The agent does not get the text that this line points to, and nobody is told.",
    when="The file that an import or a link names is missing, is nested too deeply or is "
    "refused. Gemini CLI takes any `@word` for an import.",
    remedy="Correct the path, or put it in backticks.",
)
HIDDEN = Rule(
    "hidden-instructions",
    Severity.WARNING,
    "Hidden instructions",
    "The file looks as if it applied, but the agent never gets it.",
    when="The host skips a file, and the agent does not get the same text from another one.",
    remedy="Import it from a file that loads.",
)
CUT = Rule(
    "instructions-cut",
    Severity.WARNING,
    "Instructions pass the load limit",
    "Loading stops at a limit, so the agent does not get all of this file.",
    when="A host's size limit cuts a file short or drops it.",
    remedy="Shorten the instructions.",
)
IMPORT_CYCLE = Rule(
    "import-cycle",
    Severity.NOTE,
    "Files import each other",
    "Each file is loaded only once, so the import adds nothing new.",
    when="An import leads back to one of the files that led to it.",
    remedy="Remove the import.",
)
ALWAYS_LOADED = Rule(
    "rule-always-loaded",
    Severity.NOTE,
    "A rule for some files loads for all",
    "The files that it is for are not understood, so it uses tokens at every start.",
    when="A Claude Code rule has `globs` in place of `paths`, or its `paths` is not valid YAML.",
    remedy="Correct the frontmatter.",
)
