"""Whole phrases from an author's own words, and the words that say when to read the rest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from memdesk.text.patterns import regex

# No phrase ends inside one of these.
_ENCLOSED = regex(
    r"""(`++).*?\1|~~.*?~~|\((?:[^()`]++|`[^`]*+`|\([^()]*+\))*+\)|"[^"]*+"|“[^”]*+”"""
    r"|（[^）]*+）|「[^」]*+」|(?<![\w*/])\*(?=[^\s*])[^*`]++\*"
)
_CLAUSE_END = regex(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\bincl)(?<!\bapprox)(?<!\.)(?<!\b\d)\.(?= |$)"
    r"|(?<=[!?])(?= |$)|;(?= )| [—–·] | -- |(?<=[\w`)]{3}) - (?=[^\W\d]{2})|[。；]|(?<=[！？])"
)
_LESSER_END = regex(r":(?= )|：|,? (?:because|so that|which|since) |, (?:so|and|but|while) ")
_LAST_RESORT = regex(r",(?= )|[，、]| and ")
# What opens so needs its second half.
_UNFINISHED = regex(r"(?i)\W*+(?:if|when(?:ever)?|before|after|unless|once|while|for|on|in)\b")
_CONDITION = regex(
    r"\b(?:(?i:but (?:only|not|never)|unless|except|only (?:if|when|after|with))|NEVER|ONLY)\b"
)
_REVERSAL = regex(r"\b(?:SUPERSEDED|RESOLVED|OBSOLETE|REVERTED|(?i:no longer))\b")
_NAME = regex(
    r"`([A-Za-z_.][\w./:-]{3,34}(?:\(\))?)`|`[^`]*+`"
    r"|(?<![\w./-])([a-z]+(?:_[a-z]+)+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+)(?![\w/-]|\.\w)"
)
_SPECIFIC = regex(r"[a-z][A-Z]|\w[_./]\w|::|\(\)")
_DATED_ASIDE = regex(r"\([^()]*+\)|\S*\d\S*")
_FEWEST_WORDS = 3
_LONGEST = 1200  # No phrase is this long, so no more is searched.


def opening(text: str, room: int, most: int = 0) -> str:
    """As many whole clauses as fit in `room`, or else the first if it fits in `most`."""
    most = max(room, most)
    if len(text) <= room:
        return text
    text = text[:_LONGEST] + "…" * (len(text) > _LONGEST)
    attempts = (
        (text, _CLAUSE_END),
        (_without_asides(text), _CLAUSE_END),
        (text, _LESSER_END),
        (_without_asides(text), _LESSER_END),
    )
    best = ""
    for source, ending in attempts:
        fitting = [each for each in _openings(source, ending, most) if _says_something(each)]
        found = max((each for each in fitting if len(each) <= room), key=len, default="")
        found = found or next(iter(fitting), "")
        # A weaker ending must earn its place by saying much more.
        best = found if len(found) > len(best) * 1.5 and (len(found) <= room or not best) else best
    return best


def any_opening(text: str, room: int) -> str:
    """For a line that has nothing else to show: a label, or the words up to a comma."""
    text = text[:_LONGEST] + "…" * (len(text) > _LONGEST)
    endings = [_CLAUSE_END, _LESSER_END] + [_LAST_RESORT] * (not _UNFINISHED.match(text))
    found = (each for ending in endings for each in _openings(text, ending, room))
    return next((each for each in found if len(each) > 2), "")


def _openings(text: str, ending: re.Pattern[str], room: int) -> Iterator[str]:
    outside = _ENCLOSED.sub(lambda match: "x" * len(match[0]), text)
    for end in [*(match.start() for match in ending.finditer(outside)), len(text)]:
        if end > room or "`" in outside[:end] or "(" in outside[:end]:
            return
        yield text[:end].rstrip(" ,:")


def _without_asides(text: str) -> str:
    def kept(match: re.Match[str]) -> str:
        aside = match[0][0] == "(" and text[match.start() - 1 : match.start()] == " "
        matters = re.search(r"(?i)\b(?:not|no|never|only|unless|except|if)\b", match[0])
        return "\0" if aside and not matters else match[0]

    return _ENCLOSED.sub(kept, text).replace(" \0", "")


def _says_something(phrase: str) -> bool:
    """More than a ticket's number and a date."""
    words = re.findall(r"[\u2e80-\u9fff]{1,2}|[^\W\d]{2,}", _DATED_ASIDE.sub("", phrase))
    return len(words) >= _FEWEST_WORDS


def warning(rest: str) -> str:
    """When to read words that were left out, if they may limit or reverse those that stay."""
    if _REVERSAL.search(rest):
        return "first, as part of this has changed"
    return "first for the conditions" if _CONDITION.search(rest) else ""


def names_in(text: str) -> list[str]:
    """The files and symbols that a text is about, the most often named first."""
    found = (quoted or bare for quoted, bare in _NAME.findall(text))
    names = Counter(name for name in found if _SPECIFIC.search(name))
    return [f"`{name}`" for name, _ in names.most_common(6)]


def listed(names: Iterable[str], room: int, last: str = "or") -> str:
    """As many whole names as fit, as in “a, b or c”."""
    chosen: list[str] = []
    for name in names:
        if name and len(_joined([*chosen, name], last)) <= room:
            chosen.append(name)
    return _joined(chosen, last)


def _joined(names: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def first_words(text: str, room: int) -> str:
    """For quoting, where the text has no phrase short enough."""
    words = re.sub(r"[`*_“”]", "", text[: room + 1]).split()
    return " ".join((words[:-1] if len(text) > room else words)[:6]) or text[:12].strip("`*_")


def sentence(phrase: str) -> str:
    return phrase if not phrase or phrase[-1] in ".!?。！？" else f"{phrase}."
