"""Whether a sentence describes the past, or something that does not exist yet.

The main guard against flagging such a sentence is elsewhere: a claim is never refuted by a change
that is older than its line. These words only cover a line that was written along with the change.
"""

from __future__ import annotations

import re
from enum import Enum, auto

from memdesk.markdown.document import Document
from memdesk.markdown.nodes import Span
from memdesk.text.phrases import Phrases
from memdesk.text.secrets import lower_in_place

_NEAR = 70  # Characters on either side.
_PAST = re.compile(
    r"\b(?:remov(?:ed|es|ing|al)|delet(?:ed|es|ing|ion)|renam(?:ed|es|ing)|dropped|retired|replaced"
    r"|superseded|deprecated|obsolete|gone|no longer|used to|formerly|former|previously|originally"
    r"|old|earlier|moved (?:from|to)|e\.g|for example|such as|was|were)\b"
    r"|削除|廃止|以前|旧|删除|已移除|삭제|이전|entfernt|gelöscht|supprimé|eliminad[oa]|удал[её]н",
    re.IGNORECASE,
)
_ABSENT = re.compile(
    r"\b(?:not yet (?:exist|creat|writ|add|implement)|(?:does|do)(?: not|n't) (?:yet )?exist"
    r"|not (?:been )?(?:created|written|added) yet|to be (?:created|written|added))"
    r"|未作成|存在しない|尚未创建|不存在",
    re.IGNORECASE,
)
_OPEN = Phrases(
    *"todo still pending deferred currently remaining today unfixed missing gap follow-up".split(),
    *("not yet", "for now", "in progress", "in flight", "next step", "as of"),
    *("known bug", "known issue", "known problem", "open bug", "open issue", "open item"),
)
_BEFORE_A_WORD = frozenset(' \t\n*([/":,-?')  # “?” is any mark beyond ASCII.
_OPEN_IN_CJK = re.compile("未[作実対完]|現在|現状|残[っり]|待办|尚未|아직")
_WORD_END = re.compile(r"s?\b")
_LOG_HEADING = re.compile(r"\b(?:change ?log|history|log)\b|履歴|历史", re.IGNORECASE)
_DATED_LINE = re.compile(r"[\W_]{0,8}\d{4}-\d\d-\d\d")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|。|\n\s*(?:[-*+#|\n]|\d+\.)")


class Tense(Enum):
    PRESENT = auto()
    PAST = auto()
    NOT_YET = auto()


def tense_at(document: Document, span: Span) -> Tense:
    text = document.text
    before = _SENTENCE_END.split(text[max(span.start - _NEAR, 0) : span.start])[-1]
    after = _SENTENCE_END.split(text[span.end : span.end + _NEAR])[0]
    headings = document.headings_over(span.start)
    if (
        _PAST.search(f"{before} {after}")
        or before.endswith("~~")
        or _DATED_LINE.match(document.lines[document.line_of(span.start)])
        or any(_LOG_HEADING.search(document.source(h)) for h in headings if h is not document.title)
    ):
        return Tense.PAST
    return Tense.NOT_YET if _ABSENT.search(after[:30]) else Tense.PRESENT


def may_say_absent(text: str, end: int) -> bool:
    """A quick first test of whether the tense of what ends here can be `NOT_YET`."""
    return bool(_ABSENT.search(text[end : end + _NEAR]))


def open_matters(text: str) -> int:
    """How often a text speaks of unfinished work, which is what goes out of date soonest."""
    lowered = f" {lower_in_place(text)} "
    count = sum(
        lowered[start - 1] in _BEFORE_A_WORD and bool(_WORD_END.match(lowered, end))
        for start, end in _OPEN.spans_in(lowered)
    )
    return count if text.isascii() else count + len(_OPEN_IN_CJK.findall(text))
