"""Whether a text states a thing as current, or only mentions it.

“Never call `x`” stays right when `x` goes, and so does a record of finished work. Such wording
makes a lead weak. It never hides one.
"""

from __future__ import annotations

import re
from functools import cached_property
from itertools import filterfalse

from memdesk.facts.mentions import Mention
from memdesk.facts.source import uses
from memdesk.markdown.document import Document
from memdesk.markdown.nodes import Block, BlockType
from memdesk.model.claims import ClaimKind


class _Words:
    """Other languages have many endings for each word, and some scripts no spaces between them."""

    def __init__(self, english: str, others: str = "") -> None:
        stems = others.split("|") if others else []
        latin = "|".join([rf"(?:{english})(?![a-z])", *filter(str.isascii, stems)])
        self._latin = re.compile(rf"(?<![a-z])(?:{latin})")
        self._rest = "|".join(filterfalse(str.isascii, stems))

    def search(self, text: str) -> bool:
        text = text.lower()  # Far quicker than a pattern that ignores case.
        in_another = self._rest and not text.isascii() and re.search(self._rest, text)
        return bool(in_another or self._latin.search(text))


_NEAR = 300  # Characters on either side.
_LONG = 2500  # Characters.
_OPENING = 300  # Characters, which say what the whole text is.
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?:\*\*)?\s|。|\n\s*(?:[-*+#|]\s|\d+\.|\n)")
_CLAUSE_END = re.compile(r"[;—–]|, | - |: ")
_DIGIT = re.compile(r"[0-9]")
_YEAR = re.compile(r"20\d\d")
_DATE = re.compile(
    r"(?<!\d)20\d\d(?:[-_./年]?[01]\d[-_./月]?[0-3]\d|-[01]\d)(?!\d)"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:\d\d?, )?20\d\d"
)
_SIGNED_OFF = re.compile(r"\b(?:RESOLVED|DONE|FIXED|SHIPPED|SUPERSEDED|COMPLETED?)\b")
_BECAME = re.compile(r"[`*]* ?(?:→|->) ?[\^~v]?\d|[`*]* \((?:old|unused)\b")
_KEPT_UP = re.compile(
    r"(?i)(?:updated?|verified|更新|갱신)\W{0,6}(?:on |at )?(?:[a-z]+ )?20[\d/.-]+"
)
# A piece of work: a pull request, a commit, a ticket, or a numbered step of a project.
_WORK = re.compile(
    r"(?<![\w/])(?:PR ?[#-]?|#)\d+\b|\bcommit \W?[0-9a-f]{7}"
    r"|\b(?!UTF|SHA|ISO|AES|ADR)[A-Z]{2,}-\d+\b"
    r"|(?i:\b(?:phase|story|sprint|iter(?:ation)?|wave|round|issue|slice)[ -]?\d)"
)
_TICK = re.compile(r"\[[xX]\]|[✅✔✓☑]")
_TICKED_BOX = re.compile(r"\[[xX]\]")  # A bare tick as often marks what to do as what was done.
_BOX = re.compile(r"\[[xX ]\]")
_GONE = _Words(
    r"(?<!are )(?:removed|deleted)|renamed|dropped|retired|replac(?:e[ds]?|ing)|supersede[ds]|gone"
    r"|deprecated|obsolete|legacy|no longer|(?<!is )(?<!are )(?<!be )used to|former(?:ly)?"
    r"|previously|originally|moved|migrated|extracted"
    r"|(?:merged|split) into|(?:does|do|did)(?: not|n't) exist|temporar(?:y|ily)",
    r"削除[さし済]|廃止|已[删移]除|废弃|삭제[됨했]|제거[됨했]|entfernt|gelöscht|ersetzt"
    r"|supprimé|remplacé|eliminad[oa]|removid[oa]|удал[её]н|замен[её]н",
)
_GOES = _Words(
    r"was|were|had|old|dead|unused|(?:remove|delete|rename|drop|strip|split)s?", r"以前|旧|이전"
)
_AGAINST = _Words(
    r"(?:never|not|don't)(?! forget)|no|avoid|instead of|rather than|without|forbid(?:s|den)?"
    r"|wrong|away from",
    r"禁止|不要|不用|避け|금지|nicht|kein|nunca|não|jamais|нельзя|[❌✗]",
)
_CONDEMNED = re.compile(
    r"[\s\0]*(?:(?:must|should) (?:not|never) be|is (?:broken|(?:not |un)supported))"
)
_BAD_SAMPLE = re.compile(r"(?i)\W*(?:bad|wrong|don't)\W+$")
_EXAMPLE = _Words(
    r"e\.g|for example|for instance|such as|like|examples?|mirror(?:s|ing)|modell?ed on|same as",
    r"例|예시|예[:)]|z\. ?b\.|напр|p\. ?ej|\bex[.:]",
)
_FOR_ANY_PROJECT = re.compile(r"(?:^|/)(?:skills|templates?|examples?|drafts?)/")
_PLAN = _Words(r"would|planned|propos(?:ed|al)|consider|recommend(?:ed|ation)|suggested|to be|swap")
_TO_DO = re.compile(r"[\W\d_]*+(?:Create|Define|Introduce|Implement)\b|.*\[ \]")
_CONDITION = _Words(r"if|when|unless|whenever|otherwise", r"場合|如果|wenn|если")
_ORDER = _Words(r"set|keep|must|should|always|use|at (?:least|most)|pin(?:ned)?|only")
_DONE = re.compile(
    r"[\W\d_]*+(?:[A-Z][a-z]{2,}ed|Built|Wrote|Rewrote|Made|Found|Ran|Done)\b"
    r"(?! (?:in|by|at|on|via|to)\b|\W*:)"
)
_WITNESSED = _Words(r"(?:seen|observed|confirmed|reported) (?:\w+ )?(?:in|on)|root cause|came from")
_OF_ANOTHER = _Words(r"overrid\w+|(?:its|their) own|vendor|upstream|customer|staging|ships")
_FOLLOWS = re.compile(
    r"[\s\0]*(?:\(\w|(?:is|was|caused|means)\b)|.*\b(?:so|because|hence|therefore|which|i\.e)\b",
    re.DOTALL,
)
_RECORD = _Words(
    r"change ?log|history|historical|completed?|done|finished|shipped|merged|resolved|fixed|fixes"
    r"|archived?|retrospective|post-?mortem|implemented|created|modified|changed|changes|reviewed"
    r"|session|sprint|lessons?|incident",
    r"履歴|完了|修正|历史|修复|완료|erledigt|conclu[ií]d|выполнен|заверш",
)
_OF_ONE_OCCASION = _Words(
    r"review|verdict|audit|investigation|findings|plan|proposal|20[2-9]\d"
    r"|(?:phase|(?:sub)?task|story|issue|pr|epic|week)[-_]?\d+[a-z]?"
)
_UNDER_WAY = _Words(r"pending|in.progress|not started|to.?do|open|blocked")
_CURRENT = _Words(r"current", r"現在|当前|현재")
_STATUS = re.compile(r"(?im)^\W{0,6}(?:status|state|estado|статус|状態|状态|상태)\W.{0,40}")
_KEPT_CURRENT = ("MEMORY.md", "CLAUDE.md", "AGENTS.md", "GEMINI.md")  # Read at every start.
_NOT_YET = _Words(
    r"not yet (?:exist|creat|writ|add|implement)\w*|(?:does|do)(?: not|n't) (?:yet )?exist"
    r"|not (?:been )?(?:created|written|added) yet|to be (?:created|written|added)",
    r"未作成|存在しない|尚未创建|不存在",
)
_RANGE = re.compile(r"[`*]* ?(?:to|or|and|[-–~/]) ?\d|\+|[`*]* or (?:more|later|higher|newer)")
_ENDING = re.compile(r"\.[a-z]{1,4}\b(?!\()")  # After a name that is really that of a file.
_LINKING = {"a", "and", "by", "for", "from", "in", "is", "of", "on", "the", "to", "with"}
_BRIEF = 30  # Characters.
_DIAGRAM = re.compile(r"[─-╿→←↓↑⇒]|[-=]>")


def _is_dated(text: str) -> bool:
    """Other than by the day on which it was last kept up."""
    return bool(_YEAR.search(text) and _DATE.search(_KEPT_UP.sub("", text)))


class Wording:
    def __init__(self, file: str, document: Document) -> None:
        self._file, self._document = file, document

    def _sentence(self, mention: Mention) -> tuple[str, str]:
        """Its words before and after the mention. A name in code is no word."""
        prose, (start, end) = self._document.prose, mention.span
        leaf = self._document.leaf_on(mention.line)
        before = _SENTENCE_END.split(prose[max(start - _NEAR, leaf.start if leaf else 0) : start])[
            -1
        ]
        return before, _SENTENCE_END.split(prose[end : end + _NEAR] + " ")[0]

    def _lead_ins(self, line: int) -> list[str]:
        """The lines that introduce this one: its parent items, and a label above its block."""
        document, leaf = self._document, self._document.leaf_on(line)
        blocks: list[Block] = [leaf, *leaf.ancestors()] if leaf else []
        lines = [block.lines.start for block in blocks if block.type is BlockType.ITEM]
        above = blocks[-1].lines.start - 1 if blocks else -1
        while above >= 0 and (not document.lines[above].strip() or document.item_on(above)):
            above -= 1
        if above >= 0 and document.lines[above].rstrip(" *\r\n").endswith((":", "：")):
            lines.append(above)
        return [self._prose_on(each) for each in lines if each != line]

    def _prose_on(self, line: int) -> str:
        span = self._document.span_of(range(line, line + 1))
        return self._document.prose[span.start : span.end]

    def _paragraph(self, mention: Mention) -> str:
        leaf, (start, end) = self._document.leaf_on(mention.line), mention.span
        first, last = (leaf.start, leaf.end) if leaf else mention.span
        return self._document.prose[max(first, start - _NEAR) : min(last, end + _NEAR)]

    @cached_property
    def _status(self) -> str:
        found = _STATUS.search(self._document.prose[: 5 * _OPENING])
        return found[0] if found else ""

    @cached_property
    def _is_record(self) -> bool:
        """Whether the whole text is about one piece of work, or one day."""
        document, name = self._document, self._file.rpartition("/")[2]
        body = document.prose[document.frontmatter.body_offset :]
        opening = f"{document.frontmatter.values().get('description', '')} {body[:_OPENING]}"
        boxes = _BOX.findall(body)
        return name not in _KEPT_CURRENT and bool(
            _DATE.search(name)
            or _RECORD.search(self._file)
            or _OF_ONE_OCCASION.search(name)
            or _is_dated(opening)
            or (len(boxes) > 2 and 2 * sum(box != "[ ]" for box in boxes) > len(boxes))
            or _RECORD.search(self._status)
            or _TICK.search(self._status)
        )

    def _follows_a_date_or_is_signed_off(self, mention: Mention) -> bool:
        """These are slight signs of a record, and a path in such a topic is mostly still meant."""
        document, end = self._document, mention.span.start
        if mention.is_path or self._file.rpartition("/")[2] in _KEPT_CURRENT:
            return False
        starts = (heading.end for heading in document.headings_over(end))
        section = document.prose[max(document.frontmatter.body_offset, end - _LONG, *starts) : end]
        return self._is_signed_off or _is_dated(section)

    @cached_property
    def _is_signed_off(self) -> bool:
        return bool(
            _SIGNED_OFF.search(self._document.prose, self._document.frontmatter.body_offset)
        )

    def weakness(self, mention: Mention) -> str:
        """Why the text may be right whatever became of what it mentions."""
        document, (before, after) = self._document, self._sentence(mention)
        clause, paragraph = _CLAUSE_END.split(before)[-1], self._paragraph(mention)
        over = reversed(document.headings_over(mention.span.start))
        # The nearest first.
        context = [*self._lead_ins(mention.line), *(self._prose_on(h.lines.start) for h in over)]
        leaf, line = document.leaf_on(mention.line), self._prose_on(mention.line)[:_LONG]
        rest = "" if line.strip() in paragraph else line
        in_sample = bool(leaf and leaf.type is BlockType.CODE)
        if (
            any(map(_GONE.search, [paragraph, rest, *context[:1]]))
            or _BECAME.match(document.text, mention.span.end)
            or _GOES.search(clause[-30:])
            or before.count("~~") % 2
        ):
            return "the entry tells of its change"
        if (
            _AGAINST.search(clause)
            or _CONDEMNED.match(after)
            or _BAD_SAMPLE.match(before)
            or (in_sample and any(map(_AGAINST.search, context[:1])))
        ):
            return "the entry warns against it"
        if (
            any(map(_EXAMPLE.search, [before[-80:], *context[:2]]))
            or _FOR_ANY_PROJECT.search(self._file)
            or (
                leaf
                and in_sample
                and document.lines[leaf.lines.start].rstrip().endswith(("markdown", "md"))
            )
        ):
            return "it is an example"
        if mention.kind in (ClaimKind.VALUE, ClaimKind.VERSION):
            if _CONDITION.search(before):
                return "it is a condition"
            if _OF_ANOTHER.search(before):
                return "it may be the value somewhere else"
        if any(map(_PLAN.search, [f"{before} {after}", *context[:2]])) or _TO_DO.match(before):
            return "it is part of a plan"
        marked = " ".join([rest[:_OPENING], paragraph, *context])
        # An open task speaks of the project's files as they are, but its names are only sketches.
        under_way = _UNDER_WAY.search(self._status) and mention.kind is not ClaimKind.NAME
        current = any(map(_CURRENT.search, context))
        if (
            (self._is_record and (in_sample or not (current or under_way)))
            or _DONE.match(before)
            or _WITNESSED.search(before)
            or _is_dated(marked)
            or (self._follows_a_date_or_is_signed_off(mention) and not current)
            or _TICKED_BOX.search(marked)
            or (_DIGIT.search(rest + paragraph) and _WORK.search(f"{rest} {paragraph}"))
            or (any(map(_RECORD.search, context)) and not current)
        ):
            return "it reads as a record of past work"
        return ""

    def says_not_yet(self, mention: Mention) -> bool:
        return _NOT_YET.search(self._sentence(mention)[1][:30])

    def allows(self, mention: Mention, now: str) -> bool:
        """Whether a new text can take its place with no risk of a false statement."""
        document, (start, end) = self._document, mention.span
        line = document.lines[mention.line]
        others = line.replace(document.text[start:end], "")
        if _DIAGRAM.search(line) or (now in others and not now.isdecimal()):
            return False
        if mention.kind not in (ClaimKind.VALUE, ClaimKind.VERSION):
            # `by_id` became `by_email`, and the line says that it looks up an id.
            dropped = _parts_of(mention.text) - _parts_of(now)
            explained = mention.kind is ClaimKind.NAME and dropped & _parts_of(others)
            return " " not in now and not explained and not _ENDING.match(document.text, end)
        before, after = self._sentence(mention)
        rest = _CLAUSE_END.split(after)[0]
        clause = document.text[start - len(_CLAUSE_END.split(before)[-1]) : end + len(rest)]
        return not (
            _ORDER.search(before)
            # The rest of the line may restate the value, explain it, or draw a conclusion from it.
            or _FOLLOWS.match(after)
            or uses(mention.value, others)
            or document.text[start - 1 : start] == "."  # Of one class, which the look-up ignores.
            or _RANGE.match(document.text, end)
            or re.search(r"\d", document.text[end : end + len(rest)])  # It may follow from this.
            # More than a mention of a version is a finding about it, and may not hold for another.
            or (mention.kind is ClaimKind.VERSION and len(clause) > len(mention.text) + _BRIEF)
        )


def _parts_of(text: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)} - _LINKING


def is_discursive(file: str, text: str) -> bool:
    """Whether it is long enough to mention much in passing, and is not kept up as a hub is."""
    return len(text) > _LONG and file.rpartition("/")[2] not in _KEPT_CURRENT


def may_say_not_yet(text: str, mention: Mention) -> bool:
    """A quick first test, which needs no parse."""
    return _NOT_YET.search(text[mention.span.end : mention.span.end + 60])
