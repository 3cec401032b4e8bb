"""The rules of hub stores."""

from memdesk.model.findings import Rule, Severity

_ERROR, _WARNING, _NOTE = Severity.ERROR, Severity.WARNING, Severity.NOTE

BULLET_TOO_LONG = Rule(
    "bullet-too-long",
    _ERROR,
    "Bullet too long",
    "The hub is loaded at every start. Detail belongs in a topic file, behind a short line.",
)
BULLET_CONTINUATION = Rule(
    "bullet-continuation",
    _ERROR,
    "Continues a bullet",
    "A hub bullet takes one line. Further lines spend the line budget on detail.",
)
HUB_MISSING = Rule(
    "hub-missing",
    _ERROR,
    "No hub",
    "Without MEMORY.md, a new session is told of none of these topics.",
)
SECTION_ORDER = Rule(
    "section-order",
    _WARNING,
    "Durable section comes last",
    "The host cuts from the end, so the lasting guidance would go before the passing work.",
)
JOURNAL_HUB = Rule(
    "journal-hub",
    _WARNING,
    "The hub is a journal",
    "A log of finished work grows without end and orients nobody.",
)
BROKEN_LINK = Rule(
    "broken-link",
    _ERROR,
    "Broken link",
    "The agent is promised a memory that it cannot open.",
)
BROKEN_WIKILINK = Rule(
    "broken-wikilink",
    _WARNING,
    "Broken wikilink",
    "No topic has this file name or name, so the reference leads nowhere.",
)
UNCHECKED_LINK = Rule(
    "unchecked-link",
    _NOTE,
    "Unchecked link",
    "The target is outside the store, ignored by git or only mentioned. It may well be fine.",
)
ORPHAN = Rule(
    "orphan",
    _WARNING,
    "Orphan",
    "Nothing leads from the hub to this topic, so the agent finds it only by chance.",
)
FRONTMATTER_UNSAFE = Rule(
    "frontmatter-unsafe",
    _WARNING,
    "Unsafe frontmatter",
    "A strict YAML reader rejects or cuts this, and the host may save back what it read.",
    automatic=True,
)
FRONTMATTER_INCOMPLETE = Rule(
    "frontmatter-incomplete",
    _NOTE,
    "Incomplete frontmatter",
    "The name, description and type are how an agent judges whether to open a topic.",
)
DUPLICATE_NAME = Rule(
    "duplicate-name",
    _WARNING,
    "Two topics share a name",
    "A wikilink to this name could mean either of them.",
)
SUPERSEDED_IN_HUB = Rule(
    "superseded-in-hub",
    _WARNING,
    "Superseded, but still listed",
    "The hub sends every new session to guidance that has been replaced.",
)
FEEDBACK_INCOMPLETE = Rule(
    "feedback-incomplete",
    _NOTE,
    "Feedback without Why or How",
    "Without the reason and the procedure, the agent cannot tell when a lesson applies.",
)
FILE_NAME = Rule(
    "file-name",
    _NOTE,
    "File name",
    "A lower-case, descriptive name is easier to find and works on every file system.",
)
CATALOGUE_STALE = Rule(
    "catalogue-stale",
    _WARNING,
    "Catalogue out of date",
    "The generated catalogue no longer matches the topics.",
    automatic=True,
)
