"""The rules of node stores."""

from memdesk.model.findings import Rule, Severity

_ERROR, _WARNING, _NOTE = Severity.ERROR, Severity.WARNING, Severity.NOTE
_STOPS = "One invalid node stops the assembler for every agent."

BAD_LABEL = Rule(
    "bad-label",
    _ERROR,
    "Bad label",
    f"A label is stable, trap or baseline, in lower case. {_STOPS}",
)
BASELINE_UNMEASURED = Rule(
    "baseline-unmeasured",
    _ERROR,
    "Incomplete measurement",
    f"A measurement is a command, a date and a result, and a baseline must have one. {_STOPS}",
)
REPEATED_ID = Rule(
    "repeated-id", _ERROR, "Repeated id", f"An id is unique over all memory folders. {_STOPS}"
)
INVALID_NODE = Rule("invalid-node", _ERROR, "Invalid node", _STOPS)
NODE_DROPPED = Rule(
    "node-dropped",
    _ERROR,
    "Silently dropped",
    "The assembler sees no frontmatter here, so the node reaches nobody and nothing says so.",
    automatic=True,
)
NODE_MISREAD = Rule(
    "node-misread",
    _WARNING,
    "Misread by the assembler",
    "Its reader is not YAML, and takes this form differently from how it was meant.",
    automatic=True,
)
RETIRED_AGENTS_KEY = Rule(
    "retired-agents-key",
    _WARNING,
    "Retired agents key",
    "Current assemblers stop at an agents key, and want references. Older ones need it.",
)
UNKNOWN_AGENT = Rule(
    "unknown-agent",
    _WARNING,
    "Unknown agent",
    "A misspelt reader gets nothing, and the assembler does not complain.",
)
UNTAGGED_NODE = Rule(
    "untagged-node",
    _WARNING,
    "Reaches everyone",
    "A node with no reader spends every agent's budget.",
)
TRAP_WITHOUT_INCIDENT = Rule(
    "trap-without-incident",
    _NOTE,
    "Trap with no incident",
    "A trap names what went wrong. One that only states a rule is stable.",
)
GENERATED_STALE = Rule(
    "generated-stale",
    _WARNING,
    "Generated file is stale",
    "Until it is assembled again, the agent gets the old text.",
)
DETAIL_STALE = Rule(
    "detail-stale",
    _WARNING,
    "Detail file is stale",
    "The project's own check does not look at detail files.",
)
NOT_OPTED_IN = Rule(
    "not-opted-in",
    _NOTE,
    "Not opted in",
    "Without a MEMORY.md that has both markers, this agent gets no node.",
)
LONG_TAIL = Rule(
    "long-tail",
    _WARNING,
    "Hand-written tail is cut",
    "Every node loads, but the notes after them do not. Shorten them, "
    "or split a node's detail off.",
)
MISSING_ASSET = Rule(
    "missing-asset",
    _WARNING,
    "Missing README.md or AGENTS.md",
    "Each instance needs one file that says what it is, and one that says what a new agent does.",
)
ASSET_RESTATES_ROLE = Rule(
    "asset-restates-role",
    _WARNING,
    "Asset restates its role",
    "Purpose, layer and delivery belong to the role. A copy on the asset can only drift.",
)
